\i sql/include/setup.sql
LOAD 'jsonl_fdw';
CREATE TABLE t (n int);
CALL write_file('jsonl_test/dirty.jsonl', E'{"n": 1}\n\n{"n":\n{"n": 4}\n{"n": "x"}\n');

-- A failed load leaves no rows.
COPY t FROM 'jsonl_test/dirty.jsonl' (FORMAT jsonl);
COPY t FROM 'jsonl_test/dirty.jsonl' (FORMAT jsonl, REJECT skip, REJECT_LIMIT 1);
SELECT count(*) FROM t;
COPY t FROM 'jsonl_test/dirty.jsonl' (FORMAT jsonl, REJECT skip, REJECT_LIMIT 2);
\echo :ROW_COUNT
COPY t FROM 'jsonl_test/dirty.jsonl' (FORMAT jsonl, REJECT log);
TABLE t;

-- A reject table's columns go by name, and it may have more of them.
CREATE SCHEMA etl;
CREATE TABLE etl."Bad; lines" (id serial, raw text, reason text, column_name text,
	byte_offset bigint, line int, filename text, loaded_by name DEFAULT 'default');
COPY t FROM 'jsonl_test/dirty.jsonl' (FORMAT jsonl, REJECT_TABLE 'etl."Bad; lines"');
COPY t FROM STDIN (FORMAT jsonl, REJECT log, REJECT_TABLE 'ETL."Bad; lines"');
'); DROP TABLE t; --
\.
TABLE etl."Bad; lines";

-- Its rows share the load's fate.
CREATE TABLE bad (filename text, line bigint, byte_offset bigint, column_name text, reason text, raw text);
COPY t FROM 'jsonl_test/dirty.jsonl' (FORMAT jsonl, REJECT_TABLE bad, REJECT_LIMIT 1);
BEGIN;
COPY t FROM 'jsonl_test/dirty.jsonl' (FORMAT jsonl, REJECT_TABLE bad);
SELECT count(*) FROM bad;
ROLLBACK;
SELECT count(*) FROM bad;

-- Over many batches, they are the rows that jsonl_rejects() gives.
CALL write_query('jsonl_test/many.jsonl',
	$$SELECT format('{"n": %s%s}', i, (ARRAY['', '.5', ','])[i % 3 + 1]) FROM generate_series(1, 30000) i$$);
CREATE FOREIGN TABLE many (n int) SERVER jsonl OPTIONS (filename 'jsonl_test/many.jsonl');
BEGIN;
TRUNCATE t;
COPY t FROM 'jsonl_test/many.jsonl' (FORMAT jsonl, REJECT_TABLE bad, FREEZE);
COMMIT;
SELECT (SELECT count(*) FROM t) AS loaded, (SELECT count(*) FROM bad) AS rejected;
SELECT * FROM jsonl_rejects('many') EXCEPT TABLE bad;

-- A table that cannot take rejects is refused, even for clean input.
CALL write_file('jsonl_test/clean.jsonl', '{"n": 1}');
COPY t FROM 'jsonl_test/clean.jsonl' (FORMAT jsonl, REJECT_TABLE missing);
COPY t FROM 'jsonl_test/clean.jsonl' (FORMAT jsonl, REJECT_TABLE 'bad; DROP TABLE t');
COPY t FROM 'jsonl_test/clean.jsonl' (FORMAT jsonl, REJECT_TABLE t);
CREATE TEMP TABLE scratch (n int);
BEGIN READ ONLY;
COPY scratch FROM 'jsonl_test/clean.jsonl' (FORMAT jsonl, REJECT_TABLE bad);
ROLLBACK;

-- The caller's privileges and policies apply.
TRUNCATE bad;
CREATE ROLE regress_jsonl_loader IN ROLE pg_read_server_files;
GRANT INSERT ON t TO regress_jsonl_loader;
SET ROLE regress_jsonl_loader;
COPY t FROM 'jsonl_test/clean.jsonl' (FORMAT jsonl, REJECT_TABLE bad);
RESET ROLE;
GRANT INSERT ON bad TO regress_jsonl_loader;
ALTER TABLE bad ENABLE ROW LEVEL SECURITY;
CREATE POLICY early ON bad FOR INSERT WITH CHECK (line < 5);
SET ROLE regress_jsonl_loader;
COPY t FROM 'jsonl_test/dirty.jsonl' (FORMAT jsonl, REJECT_TABLE bad);
COPY t FROM STDIN (FORMAT jsonl, REJECT_TABLE bad);
{"n": "x"}
\.
RESET ROLE;
SELECT filename, line, column_name, raw FROM bad;

-- A limit does nothing while the first bad line is an error.
CREATE TABLE unlimited (n int);
COPY unlimited FROM PROGRAM 'true' (FORMAT jsonl, REJECT_LIMIT 5);
\i sql/include/teardown.sql
