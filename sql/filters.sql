-- Filters that the scan tests itself: the plan, then the rows.
\i sql/include/setup_both_parsers.sql
\i sql/include/reading.sql

CALL make_table('id int, n bigint, f float8, m numeric, s text, c char(3), b boolean, at timestamptz, j jsonb',
$${"id":1,"n":10,"f":0.5,"m":1.10,"s":"café","c":"a","b":true,"at":"2024-01-31T10:00:00Z"}
{"id":2,"n":1e1,"f":NaN,"m":1.1,"s":"caf\u00e9","c":"a  ","b":0,"at":"31 Jan 2024 12:00 +0200"}
{"id":3,"n":"10","f":-0.0,"m":NaN,"s":"50%\\_","b":"yes","at":"2024-02-01","j":{"k":1}}
{"id":4,"n":-9223372036854775808,"f":Infinity,"s":10,"at":"infinity"}
{"id":5,"n":null,"s":null}$$);

-- Gives the plan's filters and the rows, having compared those with the executor's.
CREATE FUNCTION filter(condition text, OUT plan text, OUT ids int[]) LANGUAGE plpgsql AS $$
DECLARE
	query text := 'SELECT id FROM t WHERE ' || condition;
	line text;
	unpushed int[];
BEGIN
	SET LOCAL jsonl_fdw.enable_filter_pushdown = off;
	EXECUTE format('SELECT ARRAY(%s)', query) INTO unpushed;
	SET LOCAL jsonl_fdw.enable_filter_pushdown = on;
	EXECUTE format('SELECT ARRAY(%s)', query) INTO ids;
	ASSERT ids = unpushed, condition;
	FOR line IN EXECUTE 'EXPLAIN (COSTS OFF) ' || query LOOP
		CONTINUE WHEN line NOT LIKE '%Filter: %';
		plan := concat_ws('; ', plan, btrim(line));
	END LOOP;
END $$;
\pset format unaligned
\pset fieldsep '  =>  '
\pset tuples_only on

-- Numbers, however they are spelled
SELECT f.* FROM unnest(ARRAY['n = 10', 'n <> 10', '10 > n', 'n >= -9223372036854775807', 'n IN (10, 11, NULL)',
	'n NOT IN (10, 11)', 'n NOT IN (11, NULL)', $$n <> ALL ('{}')$$, 'n IS NULL', 'id < 3000000000 AND id > 3',
	'f = 0', 'f > 1e308', $$f = 'NaN'$$, 'm = 1.1', 'm > 2']) c, filter(c) f;

-- Text, however it is escaped
SELECT f.* FROM unnest(ARRAY[$$s = 'café'$$, $$s = 'caf\u00e9'$$, $$s <> 'café'$$, $$s IN ('10', 'null')$$,
	$$s LIKE 'caf%'$$, $$s LIKE '%é'$$, $$s LIKE '%u00%'$$, $$s LIKE 'caf_'$$, $$s LIKE '50\%\\\_'$$,
	$$s NOT LIKE '%0%'$$, $$s < 'c'$$, 's IS NOT NULL', $$s ILIKE 'CAF%'$$, $$s !~ 'af|50'$$]) c, filter(c) f;

-- Booleans and times
SELECT f.* FROM unnest(ARRAY['b', 'NOT b', $$at = '2024-01-31 10:00Z'$$, $$at > date '2024-01-31' + 1$$,
	'at < now()']) c, filter(c) f;

-- What is left to the executor
SELECT f.* FROM unnest(ARRAY['n = 10 OR id = 5', 'id < n', $$c = 'a'$$, $$j ? 'k'$$,
	'id > random() - 1', $$id > 1 AND length(s) = 4$$, $$id < n AND s ~ 'f'$$]) c, filter(c) f;

-- A volatile condition sees the rows that it would see without the others pushed.
CREATE SEQUENCE calls;
CREATE FUNCTION called() RETURNS boolean LANGUAGE plpgsql COST 1 AS $$BEGIN RETURN nextval('calls') > 0; END$$;
SELECT id FROM t WHERE called() AND id = 2;
SELECT currval('calls');

-- Of ORDER BY with LIMIT, and of jsonb, only what can show is built.
EXPLAIN (COSTS OFF) SELECT id, j->>'k' FROM t ORDER BY f DESC LIMIT 2 OFFSET 1;
SELECT id, j->>'k' FROM t ORDER BY f DESC LIMIT 2 OFFSET 1;
EXPLAIN (COSTS OFF) SELECT j FROM t WHERE j ? 'k' ORDER BY f LIMIT 2;

-- Parameters of a generic plan, and of each rescan
SET plan_cache_mode = force_generic_plan;
PREPARE search (bigint, text) AS SELECT id FROM t WHERE n = $1 AND s LIKE $2;
EXPLAIN (COSTS OFF) EXECUTE search(10, 'caf%');
EXECUTE search(10, 'caf%');
EXECUTE search(10, '_0%');
EXECUTE search(NULL, '%');
SELECT p, ARRAY(SELECT id FROM t WHERE s NOT LIKE p) FROM unnest(ARRAY['c%', '_0', NULL, '%0%', '10']) p;

-- A bad value in a filter's column is never just a mismatch.
CALL make_table('id int, n int', E'{"id":1,"n":1}\n{"id":2,"n":1.5}\n{"id":3,"n":3}\n');
SELECT id FROM t WHERE n = 3;
ALTER FOREIGN TABLE t OPTIONS (reject 'log');
SELECT id FROM t WHERE id = 3;
ALTER FOREIGN TABLE t ALTER n OPTIONS (bad_value 'null');
SELECT * FROM filter('n IS NULL');
SET jsonl_fdw.enable_filter_pushdown = off;
EXPLAIN (COSTS OFF) SELECT id FROM t WHERE n = 3;

\i sql/include/teardown.sql
