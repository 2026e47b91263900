-- Character types, bad characters, and types read by their input functions.
\i sql/include/setup_both_parsers.sql
\i sql/include/reading.sql

\pset format unaligned
\pset fieldsep '  =>  '
\pset tuples_only on
-- A string is unescaped; anything else is as written.
SELECT * FROM read_as('text', $$"" | "null" | null | "\"q\" C:\\new a\/b" | "\\u0000" | "caf\u00e9 café"
	"\u20AC \ud83d\ude00" | 1.10 | 1E+2 | true | NaN | {"a": [1, "\u00e9"]} | [ ]$$);
SELECT input, convert_to(result, 'UTF8') FROM read_as('text', $$"\b\f\n\r\t\u0001\u007f" | "\uffff\ufeff"$$);

-- Lengths count characters, and nothing is cut.
SELECT * FROM read_as('varchar(3)', $$"abc" | "名前é" | "\u00e9\u00e9\u00e9" | 123 | "abcd" | "abc " | "名前éé" | true$$);
SELECT input, '[' || result || ']' FROM read_as('char(3)', $$"a" | "名前é" | "abc  " | "abcd" | 1$$);
SELECT length(input) - 2, left(result, 40) FROM read_as('name', format('"%s" | "%1$sx"', repeat('n', 63)));
SELECT * FROM read_as('"char"', '"a" | "ab"');

-- \u0000 and lone surrogates
\set bad '$$"a\\u0000b" | "half \\ud83d" | "\\ude00\\ud83d" | "\\ud83d\\u0041" | "\\ud83d\\ud83d\\ude00" | {"k":"\\u0000"} | "\\ud876\\udc00"$$'
SELECT * FROM read_as('text', :bad, $$parser 'strict'$$);
SELECT * FROM read_as('text', :bad, $$parser 'strict', bad_characters 'replace'$$);

-- They affect no other column, and counting or filtering does not overlook them.
CALL make_table('n int', E'{"n":1,"s":"a\\u0000b"}\n{"n":2,"s":"ab"}\n');
SELECT * FROM t;
ALTER FOREIGN TABLE t ADD s text;
SELECT count(s) FROM t;
ALTER FOREIGN TABLE t OPTIONS (reject 'skip');
SELECT n FROM t WHERE s LIKE 'a%';
ALTER FOREIGN TABLE t OPTIONS (bad_characters 'replace');
SELECT n FROM t WHERE s = E'a\uFFFDb';

-- Any other type gets the string, or else the JSON text.
SELECT * FROM read_as('uuid', $$"A0EEBC99-9c0b-4ef8-bb6d-6bb9bd380a11" | "a0eebc999c0b4ef8bb6d6bb9bd380a11"
	"\u00610eebc99-9c0b-4ef8-bb6d-6bb9bd380a11" | "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a1g" | "" | 1$$, brief => true);
SELECT * FROM read_as('inet', '"10.0.0.1" | "::1/64" | "10.0.0.256"');
CREATE TYPE mood AS ENUM ('sad', 'glad', '1');
SELECT * FROM read_as('mood', '"glad" | 1 | "Glad"');
SELECT * FROM read_as('int4range', '"[1,5)" | [1,5] | "[5,1)"');
SELECT * FROM read_as('bytea', $$"\\x00ff" | "\\x0"$$);
SELECT * FROM read_as('interval', '"P1DT2H" | "90 minutes" | "soon" | {"days":1} | [1]');
SELECT * FROM read_as('bit(3)', '"101" | 101 | "10"');
SELECT * FROM read_as('point', '"(1,2)" | "1"');

\i sql/include/teardown.sql
