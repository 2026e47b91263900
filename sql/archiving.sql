\i sql/include/setup.sql
CALL shell('mkdir -p jsonl_test/lake');
SELECT current_setting('data_directory') || '/jsonl_test' AS folder \gset
\set location :folder/lake
CREATE SERVER lake FOREIGN DATA WRAPPER jsonl_fdw OPTIONS (location :'location', writable 'true', reject 'skip');
CREATE ROLE regress_jsonl_owner;
CREATE ROLE regress_jsonl_reader;
GRANT USAGE ON FOREIGN SERVER lake, jsonl TO regress_jsonl_owner;
GRANT CREATE ON SCHEMA public TO regress_jsonl_owner;
CREATE VIEW files AS SELECT pg_ls_dir('jsonl_test/lake') AS name ORDER BY 1;

-- Gives an error without the folder's name, which differs between runs.
CREATE FUNCTION refusal(arguments text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	detail text;
BEGIN
	EXECUTE format('CALL jsonl_archive(%s)', arguments);
	RETURN 'none';
EXCEPTION WHEN OTHERS THEN
	GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
	RETURN concat_ws(E'\n', regexp_replace(SQLERRM, '"/.*jsonl_test/', '"'), nullif(detail, ''));
END $$;

-- A role with only USAGE archives a partition that has its own key and order of columns.
SET ROLE regress_jsonl_owner;
CREATE TABLE v (n int NOT NULL, "Page's" text DEFAULT 'none', f float8, tags text[], doc jsonb) PARTITION BY RANGE (n);
CREATE TABLE "V 0" (gone int, doc jsonb, tags text[], f float8, "Page's" text, n int PRIMARY KEY);
ALTER TABLE "V 0" DROP gone;
ALTER TABLE v ATTACH PARTITION "V 0" FOR VALUES FROM (0) TO (10);
CREATE TABLE v1 PARTITION OF v FOR VALUES FROM (10) TO (20);
CREATE TABLE v2 PARTITION OF v DEFAULT;
INSERT INTO v VALUES (1, 'a', 0.1::float8 + 0.2, '{x,NULL}', '{"a": 1.50}'), (2, NULL, 'NaN', '{}', NULL), (11, '', -1, NULL, '"s"');
GRANT SELECT (n) ON "V 0" TO regress_jsonl_reader;
GRANT SELECT ON v1 TO regress_jsonl_reader WITH GRANT OPTION;
SET extra_float_digits = 0;
CALL jsonl_archive('"V 0"', 'v0.jsonl.zst', server => 'lake');
RESET extra_float_digits;
SELECT tableoid::regclass, * FROM v ORDER BY n;
SELECT ftoptions FROM pg_foreign_table;

-- Refusals, after which all is as it was
SELECT refusal($$'v1', 'v0.jsonl.zst', 'lake'$$);
SELECT refusal($$'v1', '../v1', 'lake'$$);
SELECT refusal($$'v1', 'v1.xz', 'lake'$$);
SELECT refusal($$'v1', 'v*', 'lake'$$);
SELECT refusal($$'v1', '/v1'$$);
SELECT refusal($$'v1', NULL, 'lake'$$);
SELECT refusal($$'v', 'v', 'lake'$$);
SELECT refusal($$'"V 0"', 'again', 'lake'$$);
SELECT refusal($$'files', 'files', 'lake'$$);
INSERT INTO v (n, doc) VALUES (12, 'null');
SELECT refusal($$'v1', 'v1', 'lake'$$);
UPDATE v1 SET doc = NULL, tags = '[0:0]={a}' WHERE n = 12;
SELECT refusal($$'v1', 'v1', 'lake'$$);
DELETE FROM v1 WHERE n = 12;
CREATE VIEW w AS TABLE v1;
SELECT refusal($$'v1', 'v1', 'lake'$$);
DROP VIEW w;
ALTER TABLE v1 ENABLE ROW LEVEL SECURITY;
SELECT refusal($$'v1', 'v1', 'lake'$$);
ALTER TABLE v1 DISABLE ROW LEVEL SECURITY;
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT refusal($$'v1', 'v1', 'lake'$$);
ROLLBACK;
CREATE TABLE keyed (n int PRIMARY KEY) PARTITION BY LIST (n);
CREATE TABLE keyed1 PARTITION OF keyed FOR VALUES IN (1);
CALL jsonl_archive('keyed1', 'keyed1', 'lake');
BEGIN;
SAVEPOINT s;
CALL jsonl_archive('v1', 'v1', 'lake');
RELEASE s;
ROLLBACK;
RESET ROLE;
TABLE files;

-- A superuser leaves the table to its owner. A partition may be empty.
\set path :location/v1.gz
CALL jsonl_archive('v1', :'path');
CALL jsonl_archive('v2', 'v2', 'lake');
TABLE files;
SELECT relname, relkind, relowner::regrole, pg_get_expr(relpartbound, oid) AS bound,
	has_column_privilege('regress_jsonl_reader', oid, 'n', 'SELECT') AS reads_n,
	has_table_privilege('regress_jsonl_reader', oid, 'SELECT WITH GRANT OPTION') AS grants_all
FROM pg_class WHERE relkind = 'f' ORDER BY 1;
CREATE SERVER second FOREIGN DATA WRAPPER jsonl_fdw;
CALL jsonl_archive('keyed1', '/keyed1');

-- Columns that the table fills by itself
CREATE TABLE filled (id serial, twice int GENERATED ALWAYS AS (id * 2) STORED CHECK (twice > 0)) PARTITION BY HASH (id);
CREATE TABLE filled0 PARTITION OF filled FOR VALUES WITH (MODULUS 1, REMAINDER 0);
INSERT INTO filled DEFAULT VALUES;
CALL jsonl_archive('filled0', 'years/2031/filled0', 'lake');
TABLE filled;

-- A scan would compute a generated column anew, and get another value.
CREATE FUNCTION price(int) RETURNS int IMMUTABLE RETURN $1 * 2;
CREATE TABLE priced (n int, price int GENERATED ALWAYS AS (price(n)) STORED) PARTITION BY LIST (n);
CREATE TABLE priced1 PARTITION OF priced DEFAULT;
INSERT INTO priced VALUES (1);
CREATE OR REPLACE FUNCTION price(int) RETURNS int IMMUTABLE RETURN $1 * 3;
CALL jsonl_archive('priced1', 'priced1', 'lake');
TABLE priced;

-- The session's style of dates, default privileges and a server's parser change nothing.
CREATE TABLE timed (at timestamptz, big numeric) PARTITION BY RANGE (at);
CREATE TABLE timed0 PARTITION OF timed FOR VALUES FROM ('2031-01-01') TO ('2031-02-01');
INSERT INTO timed VALUES ('2031-01-01 00:10', 1e30);
BEGIN;
ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC, regress_jsonl_reader;
ALTER SERVER lake OPTIONS (ADD parser 'json-c');
SET LOCAL timezone = 'Asia/Kolkata';
SET LOCAL datestyle = 'SQL, DMY';
CALL jsonl_archive('timed0', 'timed0', 'lake');
COMMIT;
SELECT * FROM timed WHERE at < '2031-01-01 01:00';
SELECT pg_get_expr(relpartbound, oid) AS bound, has_table_privilege('regress_jsonl_reader', oid, 'SELECT') AS reads
FROM pg_class WHERE relname = 'timed0';

-- The archive follows later changes to the table.
ALTER TABLE v RENAME "Page's" TO url;
ALTER TABLE v ADD kind int DEFAULT 7;
SELECT n, url, kind FROM v ORDER BY n;
\i sql/include/teardown.sql
