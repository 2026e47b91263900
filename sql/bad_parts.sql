-- bad_value 'null' makes only the innermost bad element or field NULL.
\i sql/include/setup_both_parsers.sql
\i sql/include/reading.sql

CREATE DOMAIN digit AS int NOT NULL CHECK (VALUE < 10);
CREATE DOMAIN full_list AS int[] CHECK (array_position(VALUE, NULL) IS NULL);
CREATE TYPE stop AS (n int, days date[], d digit);

SELECT * FROM read_as($$int[] OPTIONS (bad_value 'null')$$,
	'[1, "x", 2.5, null] | ["x"] | [[1, "x"], [3, 4]] | [1, [2]] | "{1,x}" | [[1], [2, 3]] | "x"');
SELECT * FROM read_as($$stop[] OPTIONS (bad_value 'null')$$, $$[{"n": "x", "days": ["today", "2024-01-31"], "d": 1}, 7]
	[{"n": "x", "d": 10}, {"d": 1}] | ["(x,{today},1)"] | [{"Days": [], "DAYS": [], "d": 1}]$$);

-- Where a domain refuses NULL, the value around it goes.
SELECT * FROM read_as($$digit[] OPTIONS (bad_value 'null')$$, '[1, 10]');
SELECT * FROM read_as($$full_list[] OPTIONS (bad_value 'null')$$, '[[1], ["x"]]');

-- A bad bound never opens its range, and NULLs never make a wrong shape fit.
SELECT * FROM read_as($$int4range[] OPTIONS (bad_value 'null')$$,
	'["[1,x)", "[1,2)"] | [[1, 2], [3, 4]] | [[1, 2], [3, "x"]] | [["[1,2)", "x"]]');

-- Only what is NULL in the result is counted: 3 in r, and 2 in s.
CALL make_table($$r int4range[] OPTIONS (bad_value 'null'), s stop[] OPTIONS (bad_value 'null')$$,
$${"r": ["x", "y"], "s": [{"n": "x", "d": 10}]}
{"r": [[1, 2], [3, "x"]], "s": [{"n": "x", "d": 1}]}$$);
TABLE t;

-- A long array, whose elements are converted a part at a time
CALL make_table($$a inet[] OPTIONS (bad_value 'null')$$, '');
CALL write_query('jsonl_test/t.jsonl', $$SELECT json_build_object('a',
	array_agg(CASE WHEN i % 1000 = 0 THEN 'x' ELSE host('10.0.0.0'::inet + i) END)) FROM generate_series(1, 5000) i$$);
SELECT array_positions(a, NULL), a[4999] FROM t;

\i sql/include/teardown.sql
