-- Arrays and composite types.
\i sql/include/setup_both_parsers.sql
\i sql/include/reading.sql

SELECT * FROM read_as('int[]', $$[1, null, 3] | [] | null | [null] | [1.0, "2", 3e0] | [[1, 2], [3, null]] | [ [ [1] ] ]
	[[[[[[1]]]]]] | "{1,2}" | [[[[[[[1]]]]]]] | [[1], [2, 3]] | [[1], 2] | [1, [2]] | [[1], null] | [[1], []] | [[]]
	[1.5] | [2147483648] | 1 | {"0": 1}$$);
SELECT * FROM read_as('text[]', $$["a,b", "", "NULL", null, "q\"\\", "{x}"] | [1.10, true, {"a": [1]}] | [["x"], ["y"]]
	["\u0000"] | "plain"$$, brief => true);

-- Elements follow the rules of their type, with its modifier.
SELECT * FROM read_as('varchar(2)[]', '["ab"] | ["ab", "abc"]');
SELECT * FROM read_as('numeric(3,1)[]', '[1, 1.25, NaN] | [100]');
SELECT * FROM read_as('float8[]', '[0.1, NaN, -Infinity, null]');
SELECT * FROM read_as('boolean[]', '[true, 0, null]');
SELECT * FROM read_as('timestamp[]', '["2024-01-31T12:00:00+02:00"] | ["03/04/2024"] | ["now"]');
SELECT * FROM read_as('jsonb[]', '[{"a": 1}, "s", null, NaN] | [[1], [2]] | [[1], 2]');

-- Where an array is one element, that does not depend on the reject option.
CREATE TYPE span AS RANGE (subtype = float8);
SELECT * FROM read_as('span[]', '[[1, 2], [3, 4]]');
ALTER FOREIGN TABLE t OPTIONS (DROP reject);
SELECT v FROM t;

-- A composite's fields are found as a table's columns are.
CREATE TYPE place AS (x int, gone int, label varchar(4), "geo.lat" float8);
ALTER TYPE place DROP ATTRIBUTE gone;
SELECT * FROM read_as('place', $${"label": "a,b", "x": 1, "other": [0]} | {} | null | {"X": 1, "geo": {"lat": 0.5}}
	{"x": "bad", "x": 2} | "(1,a,2)" | {"x": 1.5} | {"label": "too long"} | {"LABEL": "a", "Label": "b"} | [1] | 1$$);
CREATE TYPE route AS (stops place[], start place, day date, extra jsonb);
SELECT * FROM read_as('route[]', $$[{"stops": [{"x": 1}, null, {"label": "b"}], "start": {"x": 2}, "extra": [NaN]}, {}]
	[[{"day": "31 Jan 2024"}]] | [{"stops": [{"x": 1}, {"x": true}]}] | [{"day": "today"}]$$);

-- A format passes over the fields that it does not fit.
CREATE TYPE shift AS (starts timestamp, ends time, lasts interval);
SELECT * FROM read_as($$shift OPTIONS (datetime_format 'epoch_s')$$, '{"starts": 60, "ends": "17:30", "lasts": 90}');

-- The row type of a table, also after it has changed
CREATE TABLE pair (a int, b text);
CALL make_table('p pair', '{"p": {"a": 1, "b": "x", "c": true}}');
PREPARE everything AS SELECT p FROM t;
EXECUTE everything;
ALTER TABLE pair DROP a;
EXECUTE everything;

-- A long array
CALL make_table('a bigint[]', '');
CALL write_query('jsonl_test/t.jsonl', $$
	SELECT json_build_object('a', array_agg(nullif(i, 7))) FROM generate_series(1, 100000) i$$);
SELECT cardinality(a), a[6:8], (SELECT sum(i) FROM unnest(a) i) FROM t;

\i sql/include/teardown.sql
