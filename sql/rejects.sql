-- Rejected lines: raised, logged or skipped, counted, and listed.
\i sql/include/setup_both_parsers.sql
\i sql/include/reading.sql

CALL make_table('n int, d date', $${"n":1}

{"n":
{"n":4,"d":"2024-01-31"}
{"n":"five"}
[6]
{"n":7,"d":"2024-02-30"}
{"n":8}
$$);
\set VERBOSITY terse
SELECT * FROM t;
\echo :LAST_ERROR_SQLSTATE
-- The rows before a bad line are served.
SELECT * FROM t LIMIT 1;

ALTER FOREIGN TABLE t OPTIONS (reject 'log');
SELECT * FROM t;
SELECT * FROM t LIMIT 2;
ALTER FOREIGN TABLE t OPTIONS (SET reject 'skip');
SELECT * FROM t;

-- Neither the columns nor the filters change which lines are rejected.
SELECT count(*) FROM t;
SELECT n FROM t WHERE n = 7;
SELECT n FROM t WHERE d IS NULL;

-- reject_limit is the most that may be rejected.
ALTER FOREIGN TABLE t OPTIONS (reject_limit '4');
SELECT count(*) FROM t;
-- A rescan counts and reports no line again.
ALTER FOREIGN TABLE t OPTIONS (SET reject 'log');
SELECT g, (SELECT count(*) FROM t WHERE n > g) FROM generate_series(0, 8, 4) g;
SELECT g, (SELECT n FROM t WHERE n > g LIMIT 1) FROM unnest('{0, 1, 0, 4, 1}'::int[]) g;
ALTER FOREIGN TABLE t OPTIONS (SET reject 'skip', SET reject_limit '3');
SELECT count(*) FROM t;
\echo :LAST_ERROR_SQLSTATE
ALTER FOREIGN TABLE t OPTIONS (SET reject_limit '0');
SELECT count(*) FROM t;
\set VERBOSITY default

-- jsonl_rejects lists every bad line, whatever the options.
SELECT * FROM jsonl_rejects('t');
ALTER FOREIGN TABLE t OPTIONS (DROP reject);
SELECT count(*) FROM jsonl_rejects('t');
SELECT * FROM jsonl_rejects('pg_class');

-- The limit and the total span files; line numbers start again in each.
CALL write_file('jsonl_test/d/1.jsonl', E'{"n":1}\r\n{"n":1.5}\r\n');
CALL write_file('jsonl_test/d/2.jsonl', E'{"n":2.5}\n{"n":2}');
CALL shell('gzip jsonl_test/d/2.jsonl');
ALTER FOREIGN TABLE t OPTIONS (SET filename 'jsonl_test/d', reject 'log', SET reject_limit '1');
SELECT * FROM t;
SELECT * FROM jsonl_rejects('t');

-- Line numbers stay true far into a file.
CALL make_table('n int', '', $$reject 'log'$$);
CALL write_query('jsonl_test/t.jsonl', $$
	SELECT CASE WHEN i % 10 = 0 THEN '' WHEN i % 33333 = 0 THEN format('{"n":%s.5}', i) ELSE format('{"n":%s}', i) END
	FROM generate_series(1, 100000) i$$);
SELECT count(*) FROM t;

-- A message clips a long value; raw keeps all of it.
CALL make_table('n int', format('{"n":"%s"}', repeat('é', 5000)));
SELECT * FROM t;
SELECT length(raw) FROM jsonl_rejects('t');

-- Each cause has an SQLSTATE of class 22.
\set VERBOSITY sqlstate
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE DOMAIN present AS int NOT NULL;
CALL make_table('a smallint, b varchar(1), c date, d int[], e positive, f int NOT NULL, g present, h text, i regclass',
	E'{"a":99999,"b":"xx","c":1,"d":[[1],2],"e":0,"h":"\\u0000","i":"no_such_table"}');
SELECT a FROM t;
SELECT b FROM t;
SELECT c FROM t;
SELECT d FROM t;
SELECT e FROM t;
SELECT f FROM t;
SELECT g FROM t;
SELECT h FROM t;
SELECT i FROM t;

\i sql/include/teardown.sql
