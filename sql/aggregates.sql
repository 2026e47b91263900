-- Aggregates that the scan computes itself: the plan, then the rows.
\i sql/include/setup_both_parsers.sql
\i sql/include/reading.sql

CALL make_table('k text, i int, n bigint, f float8, m numeric, b boolean, d date',
$${"k":"é","i":2147483647,"n":9223372036854775807,"f":0.5,"m":1.10,"b":true,"d":"2024-01-31"}
{"k":"\u00e9","i":2147483647,"n":9223372036854775807,"f":1.5,"m":2,"b":false,"d":"1 Jan 2024"}
{"k":"","i":-1e0,"n":"-5","f":NaN,"m":NaN,"b":true}
{"k":null,"i":3,"f":-Infinity}
{}$$);

EXPLAIN (COSTS OFF) SELECT count(*), sum(n) FROM t WHERE i > 0;
SELECT count(*), sum(n) FROM t WHERE i > 0;
SELECT count(k), sum(i), avg(i), avg(n), min(n), max(f), min(f), sum(f), max(k), min(d), bool_and(b) FROM t;
SELECT count(*), count(i), sum(i), avg(f), max(k) FROM t WHERE i = 0;

-- Groups, with NULL as one; FILTER, HAVING and expressions
EXPLAIN (COSTS OFF) SELECT k, sum(m) FILTER (WHERE b) FROM t GROUP BY k HAVING count(*) > 1;
SELECT k, sum(m) FILTER (WHERE b) FROM t GROUP BY k HAVING count(*) > 1 ORDER BY k;
SELECT length(k), i > 0 AS positive, count(*), sum(i::bigint * 2), max(octet_length(k)) FROM t GROUP BY 1, 2 ORDER BY 1, 2;
SELECT k, count(*) FROM t WHERE i = 0 GROUP BY k;

-- Keys that can be equal in different spellings are left to a final step.
EXPLAIN (COSTS OFF) SELECT m, count(*) FROM t GROUP BY m;

-- count(DISTINCT)
EXPLAIN (COSTS OFF) SELECT b, count(DISTINCT k), count(*) FROM t GROUP BY b;
SELECT b, count(DISTINCT k), count(*) FROM t GROUP BY b ORDER BY b;
SELECT count(DISTINCT k), count(DISTINCT i) FILTER (WHERE b), sum(n) FROM t WHERE i = 0;

-- Percentiles
EXPLAIN (COSTS OFF) SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY f) FROM t;
SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY f), percentile_disc(1) WITHIN GROUP (ORDER BY f),
	percentile_cont(0.5) WITHIN GROUP (ORDER BY f), percentile_disc(0) WITHIN GROUP (ORDER BY d),
	percentile_disc(0.5) WITHIN GROUP (ORDER BY i) FILTER (WHERE i = 0) FROM t;

-- An aggregate needs its privilege, as does a function that the node stands in for.
CREATE ROLE regress_jsonl_counter;
GRANT SELECT ON t TO regress_jsonl_counter;
REVOKE EXECUTE ON FUNCTION sum(int), length(text) FROM PUBLIC;
SET ROLE regress_jsonl_counter;
SELECT k, sum(i) FROM t GROUP BY k;
SELECT max(length(k)) FROM t;
RESET ROLE;

-- Aggregates that share one state
SELECT sum(f), avg(f), var_pop(f), sum(n), avg(n) FROM t WHERE k = 'é';

-- Rescans
SELECT g, (SELECT sum(i) FROM t WHERE i <= g) FROM unnest('{3, -2, 0}'::int[]) g;

-- What is left to the executor
EXPLAIN (COSTS OFF) SELECT string_agg(k, '+') FROM t;
SELECT string_agg(k, '+') FROM t;
SELECT count(DISTINCT k) FROM t;
SELECT b, count(*) FROM t GROUP BY ROLLUP (b) ORDER BY 1, 2;
SET jsonl_fdw.enable_aggregate_pushdown = off;
EXPLAIN (COSTS OFF) SELECT count(*) FROM t;
RESET jsonl_fdw.enable_aggregate_pushdown;

-- Errors are the executor's, and FILTER guards its argument.
CALL make_table('i int, f float8', E'{"i":0,"f":1e308}\n{"i":5,"f":1e308}\n');
SELECT sum(f) FROM t;
SELECT sum(10 / i) FROM t;
SELECT sum(10 / i) FILTER (WHERE i <> 0) FROM t;

-- avg() fails where the executor's does, when its squares overflow.
CALL make_table('k int, f float8', concat_ws(E'\n', '{"k":1,"f":1e200}', '{"k":1,"f":-1e200}',
	'{"k":2,"f":1e200}', '{"k":2,"f":1e200}', '{"k":3,"f":1e150}', '{"k":3,"f":-1e150}',
	'{"k":4,"f":1e200}', '{"k":4,"f":Infinity}', '{"k":4,"f":1}'));
SELECT avg(f) FROM t WHERE k = 1;
SELECT k, avg(f) FROM t WHERE k > 1 GROUP BY k ORDER BY k;

-- Volatile conditions see the rows one at a time.
CALL make_table('n int', '');
CALL write_query('jsonl_test/t.jsonl', $$
	SELECT json_build_object('n', i) FROM generate_series(0, 1999) i$$);
CREATE SEQUENCE s;
SELECT count(*) FROM t WHERE nextval('s') > 0 AND currval('s') % 10 = 0;
SELECT count(DISTINCT n) FROM t WHERE nextval('s') > 0 AND currval('s') % 10 = 0;

-- Expressions over a key, also where the planner has merged the two.
SELECT n / 500 * 500, count(*) FROM t GROUP BY n / 500 ORDER BY 1;
SELECT NOT (n < 500), count(*) FROM t GROUP BY n < 500 ORDER BY 1;

-- Large computed values are taken a few rows at a time.
SELECT length(k), count(*), sum(n), length(max(repeat('y', n * 10)))
FROM (SELECT repeat('x', n % 3 * 20000) AS k, n FROM t) q GROUP BY k ORDER BY 1;

-- Counting a column checks its values, and rejected lines are in no group.
CALL make_table('k text, i int', E'{"k":"a","i":1}\n{"k":"b","i":1.5}\n');
SELECT count(i) FROM t;
ALTER FOREIGN TABLE t OPTIONS (reject 'skip');
SELECT k, count(*) FROM t GROUP BY k;

-- hashtext() leaves the upper half of a negative result zero.
CALL make_table('s text, h int, g int GENERATED ALWAYS AS (hashtext(s)) STORED', '');
CALL write_query('jsonl_test/t.jsonl', $$
	SELECT json_build_object('s', i::text, 'h', hashtext(i::text)) FROM generate_series(1, 50) i$$);
SELECT min(h) < 0, min(hashtext(s)) = min(h), max(hashtext(s)) = max(h), min(g) = min(h) FROM t;
SELECT sum((SELECT count(*) FROM t WHERE h = hashtext(i::text))) FROM generate_series(1, 50) i;

-- jsonb that is only counted is not built, yet is rejected just when it would be.
CALL make_table('j jsonb', concat_ws(E'\n', '{"j": [1e999]}', '{"j": null}', '{}',
	format('{"j": ["%s"]}', repeat('7', 20000))), $$reject 'skip'$$);
SELECT count(*), count(j) FROM t;
CALL make_table('j jsonb', '{"j": [1e999999]}'::text, $$reject 'skip'$$);
SELECT count(*), count(j) FROM t;
CALL make_table('j jsonb', format('{"j": [0.%s]}', repeat('7', 20000)), $$reject 'skip'$$);
SELECT count(*), count(j) FROM t;
CALL make_table('j jsonb', '{"j": {"\u0000": 1}}'::text, $$reject 'skip'$$);
SELECT count(*), count(j) FROM t;

-- json as text, and single calls with NULL inputs and NULL results.
CALL make_table('j json, a int[]', E'{"j": ["é", 1], "a": [5, 6]}\n{"a": []}\n{}'::text);
SELECT sum(length(j::text)), sum(octet_length(j::text)), max(j::text),
	sum(cardinality(a)), count(cardinality(a)), count(array_length(a, 1)) FROM t;

\i sql/include/teardown.sql
