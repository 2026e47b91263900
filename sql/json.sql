-- json and jsonb columns.
\i sql/include/setup_both_parsers.sql
\i sql/include/reading.sql

\set values '$${"b": 1,  "aa": [1.10, 1e2], "a": {}, "b": 2} | [] | [null, true] | "caf\\u00e9" | "{\\"a\\":1}" | 1.50 | false | null | NaN | [-Infinity, {"NaN": Infinity}, "NaN"] | "a\\u0000b" | {"k": ["\\u0000"]} | 1e200000$$'
SELECT * FROM read_as('json', :values);
SELECT * FROM read_as('jsonb', :values);

-- Bad characters in keys too; keys that become equal are duplicates.
\set bad '$$"half \\ud83d" | {"a\\u0000": 1} | {"\\ud800": 1, "\\u0000": 2}$$'
SELECT * FROM read_as('json', :bad, $$parser 'strict', bad_characters 'replace'$$);
SELECT * FROM read_as('jsonb', :bad, $$parser 'strict'$$);
SELECT * FROM read_as('jsonb', :bad, $$parser 'strict', bad_characters 'replace'$$);

-- The whole line, without what surrounds it
CALL make_table($$j json OPTIONS (path '$'), b jsonb OPTIONS (path '$')$$, E'\uFEFF {"z": 1,"\\u0061": [ ]} \r\n');
SELECT '<' || j || '>' AS j, b, b ? 'a' AS has_key, b @> '{"z": 1.0}' AS contains FROM t;

-- Deep, wide and large values are what jsonb's own input makes of them.
CALL write_query('jsonl_test/t.jsonl', $$
	SELECT repeat('[', 1000) || repeat(']', 1000)
	UNION ALL SELECT json_object_agg(i * 7919 % 4000, i)::text FROM generate_series(1, 5000) i
	UNION ALL SELECT json_agg(repeat('é', i))::text FROM generate_series(1, 700) i$$);
SELECT jsonb_typeof(b), b::text = j::jsonb::text AS same, b = j::jsonb AS equal FROM t;

\i sql/include/teardown.sql
