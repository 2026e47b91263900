\i sql/include/setup.sql
\i sql/include/scans.sql
\pset null ~
\set SHOW_CONTEXT never

-- Values come from folders, never from the file's own name or its keys.
DO $$
DECLARE
	folder text;
BEGIN
	FOREACH folder IN ARRAY ARRAY[
		'k=10%3A30%2f+%25', 'k=caf%C3%A9', 'k=50%', 'k=%zz%4', 'k=', 'k=a=b', 'k=null',
		'k=__HIVE_DEFAULT_PARTITION__', 'kk=other', 'k=outer/k=inner', 'plain/k=deep/er']
	LOOP
		CALL write_file(format('jsonl_test/v/%s/k=file', folder), '{"k": "key"}');
	END LOOP;
END $$;
CREATE FOREIGN TABLE v (k text OPTIONS (partition 'k'), file text OPTIONS (meta 'filename'))
	SERVER jsonl OPTIONS (filename 'jsonl_test/v');
SELECT * FROM v;
SELECT * FROM scans('SELECT * FROM v WHERE k IS NULL');

-- The files of 2023 raise an error if they are so much as opened.
CALL write_file('jsonl_test/d/year=2023/day=2023-12-31/a.jsonl', '\xfffe7b00'::bytea);
CALL write_file('jsonl_test/d/year=2024/day=2024-01-01/a.jsonl', E'{"n": 1}\n{"n": 2}\n');
CALL write_file('jsonl_test/d/year=2024/day=2024-01-01/b.jsonl', E'{"n": 3}\n');
CALL write_file('jsonl_test/d/year=2024/day=2024-01-02/a.jsonl', E'{"n": 4}\n');
CALL write_file('jsonl_test/d/year=2025/day=2025-06-01/a.jsonl', E'{"n": 5}\nbad\n');
CALL shell('gzip jsonl_test/d/year=2024/day=2024-01-02/a.jsonl');
CREATE FOREIGN TABLE t (
	n int,
	year int OPTIONS (partition 'year'),
	day date OPTIONS (partition 'day'),
	file text OPTIONS (meta 'filename')
) SERVER jsonl OPTIONS (filename 'jsonl_test/d', reject 'skip');
SELECT count(*) FROM t;
SELECT * FROM t WHERE year = 2024;
EXPLAIN (COSTS OFF) SELECT n FROM t WHERE year = 2024 AND n > 1 AND n + year > 0;

SELECT condition, files_read, folders_pruned, bytes_read, lines_rejected
FROM unnest(ARRAY[
		'year > 2023', 'year IN (2025, 2026)', 'year = 1999', 'year % 2 = 0 AND n = 1',
		$$day BETWEEN '2024-01-02' AND '2024-12-31'$$, $$year = 2025 OR day = '2024-01-02'$$,
		$$extract(month FROM day) = 1$$, $$day > now() + '500 years'$$,
		$$file LIKE '%/b.jsonl'$$, $$file ~ '\.gz$'$$, 'year = (SELECT 2024)']) AS condition,
	scans('SELECT n FROM t WHERE ' || condition);

-- Aggregates in the scan, and views, prune as well.
SELECT day, count(*), sum(n) FROM t WHERE year = 2024 GROUP BY day ORDER BY day;
CREATE VIEW recent AS SELECT * FROM t WHERE year >= 2024;
SELECT * FROM scans($$SELECT * FROM recent WHERE day < '2024-01-02'$$);

-- A clause that needs the line, or is volatile, passes over no file.
SELECT n FROM t WHERE year = 2024 OR n = 5;
CREATE SEQUENCE calls;
SELECT n FROM t WHERE year = 2024 AND year + nextval('calls') > 2025;

-- Parameters.
SET plan_cache_mode = force_generic_plan;
PREPARE in_years(int[]) AS SELECT n FROM t WHERE year = ANY ($1);
EXECUTE in_years('{2024}');
EXECUTE in_years('{2025}');
EXECUTE in_years(NULL);
SELECT * FROM scans($$EXECUTE in_years('{2024, 1999}')$$);

-- Each rescan prunes anew, and a bad line counts once.
\set rescans 'SELECT y, (SELECT sum(n) FROM t WHERE year = y) FROM unnest(ARRAY[2024, 2025, 1999, 2025, 2024]) AS y'
:rescans;
SELECT * FROM scans(:'rescans');

-- Totals are summed over workers, however many ranges a file has.
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET jsonl_fdw.range_size = 4;
SELECT * FROM scans('SELECT n FROM t WHERE year > 2023');
SELECT * FROM scans('SELECT sum(n) FROM t WHERE year = (SELECT 2024)');
SELECT sum(n) FROM t WHERE year = (SELECT 2024);
RESET ALL;

-- A folder's value that does not fit its column is a bad value of each line.
CALL write_file('jsonl_test/d/year=soon/day=2026-01-01/a.jsonl', E'{"n": 6}\n{"n": 7}\n');
ALTER FOREIGN TABLE t OPTIONS (SET reject 'log');
SELECT n FROM t WHERE year = 2024;
ALTER FOREIGN TABLE t OPTIONS (SET reject 'raise');
SELECT n FROM t WHERE year = 2024;

-- Another column's filter still skips that file.
SELECT n, year FROM t WHERE day = '2024-01-02';
SELECT n FROM t WHERE year = 2024 AND day < '2026-01-01';
ALTER FOREIGN TABLE t ALTER year OPTIONS (bad_value 'null');
SELECT n, year, day FROM t WHERE year IS NULL;

-- A folder's value must be UTF-8.
CALL write_file('jsonl_test/v/k=caf%E9/f', '{}');
SELECT count(k) FROM v;
\i sql/include/teardown.sql
