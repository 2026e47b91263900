-- A wrong kind of file gets its cause and the way out.
\i sql/include/setup_both_parsers.sql
\i sql/include/reading.sql

-- The parsers word the fault differently, so show only the SQLSTATE and the advice.
CREATE FUNCTION advice(content bytea) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	hint text;
BEGIN
	CALL make_table('n int', content);
	RETURN (SELECT count(*) || ' rows' FROM t);
EXCEPTION WHEN OTHERS THEN
	GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
	RETURN concat_ws(E'\n', SQLSTATE || CASE WHEN SQLERRM !~ '^bad JSON' THEN ' ' || SQLERRM END, hint);
END $$;
\pset format unaligned
\pset tuples_only on

-- JSON that is not in lines
SELECT advice('[{"n":1},{"n":2}]');
SELECT advice('[\012  {"n":1},\012  {"n":2}\012]\012');
SELECT advice('\357\273\277[{"n":1},\015\012{"n":2}]');
SELECT advice('{\012  "n": 1\012}\012');
SELECT advice('{"n": 1,\012 "m": 2}\012');
SELECT advice('{"rows": [\012 {"n": 1}\012]}\012');
SELECT advice('{"n":1}{"n":2}');
SELECT advice('{"n":1}\015{"n":2}\015');
SELECT advice('```jsonl\012{"n":1}\012```\012');
SELECT advice('"{\\"n\\":1}"\012');

-- Other encodings, with and without a byte order mark
SELECT advice('\377\376{\000}\000\012\000');
SELECT advice('\376\377\000{\000}\000\012');
SELECT advice('{\000"\000n\000"\000:\0001\000}\000\012\000');
SELECT advice('\377\376\000\000{\000\000\000}\000\000\000');
SELECT advice('{"n":1,"s":"caf\351"}\012');

-- Other formats
CALL write_file('jsonl_test/a', E'{"n":1}\n');
CALL shell('cd jsonl_test && xz -k a && bzip2 -k a && zip -q a.zip a && tar -cf a.tar a');
SELECT advice(pg_read_binary_file('jsonl_test/a.xz'));
SELECT advice(pg_read_binary_file('jsonl_test/a.bz2'));
SELECT advice(pg_read_binary_file('jsonl_test/a.zip'));
SELECT advice(pg_read_binary_file('jsonl_test/a.tar'));
SELECT advice('PAR1\025\004');

-- The command that a hint names does read the file.
CREATE FUNCTION follow_advice(content text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
	hint text := advice(convert_to(content, 'UTF8'));
BEGIN
	RETURN NEXT hint;
	CALL make_table('n int', content);
	EXECUTE format('ALTER FOREIGN TABLE t ADD s text, OPTIONS (DROP filename, ADD %s)',
		replace(substring(hint FROM $r$program '.*'$r$), 'FILE', 'jsonl_test/t.jsonl'));
	RETURN QUERY SELECT t::text FROM t;
END $$;
SELECT follow_advice(E'2031-05-06T10:00:00.1Z stdout F {"n":1,"s":"{"}\n');
-- It leaves a line without an object to be reported.
SELECT follow_advice(E'10:00:00 stdout F {"n":1}\n10:00:01 stderr F panic\n');
SELECT follow_advice(E'[2031-05-06 10:00:00]\tapp.web\t{"n":1}\n');
SELECT follow_advice(E'{"n":1},\r\n{"n":2,"s":","}\n');
SELECT follow_advice($${"n":1,"s":"\x22caf\xC3\xA9\x22 \\x41"}$$);

-- COPY spells the way out in its own words.
CREATE TABLE loaded (n int);
CALL write_file('jsonl_test/b', E'F {"n":1}\n');
SELECT current_setting('data_directory') || '/jsonl_test/b' AS path \gset
CREATE FUNCTION copy_hint(path text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	hint text;
BEGIN
	EXECUTE format('COPY loaded FROM %L (FORMAT jsonl)', path);
EXCEPTION WHEN OTHERS THEN
	GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
	RETURN hint;
END $$;
LOAD 'jsonl_fdw';
SELECT copy_hint(:'path'), copy_hint(replace(:'path', 'test/b', 'test/a.xz'));
-- An archive is unpacked first, and a role that cannot run a program converts the file.
CALL shell('cd jsonl_test && gzip -k b && zstd -q b');
SELECT copy_hint(:'path' || '.gz'), copy_hint(:'path' || '.zst');
CREATE ROLE regress_jsonl_loader IN ROLE pg_read_server_files;
GRANT INSERT ON loaded TO regress_jsonl_loader;
SET ROLE regress_jsonl_loader;
SELECT copy_hint(:'path');
RESET ROLE;
SELECT * FROM jsonl_describe('jsonl_test/b');
COPY loaded FROM STDIN (FORMAT jsonl);
F {"n":1}
\.
COPY loaded FROM STDIN (FORMAT jsonl);
"text"
\.

-- Skipping every line does not hide the cause.
CALL make_table('n int', E'{\n  "n": 1\n}\n', $$reject 'skip'$$);
SELECT count(*) FROM t;
CALL make_table('n int', '\377\376{\000}\000\012\000'::bytea, $$reject 'skip'$$);
SELECT count(*) FROM t;

\i sql/include/teardown.sql
