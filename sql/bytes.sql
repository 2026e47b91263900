-- bytea and binary_format.
\i sql/include/setup_both_parsers.sql
\i sql/include/reading.sql

SELECT * FROM read_as('bytea', $$"\\x00ff" | "\\x" | [104, 105, 0, 255] | [] | "3q2+7w==" | "abc" | "\\001" | [256] | [-1]
	[1.5] | [null] | ["1"] | [[1]] | 12 | true | {"type": "Buffer", "data": [1]}$$);
SELECT * FROM read_as($$bytea OPTIONS (binary_format 'base64')$$, $$"3q2+7w==" | "3q2-7w" | "__8" | "\/\/8=" | "aGk=\n"
	"3q2+\r\n7w==" | "" | "\\x00ff" | [1] | "a" | "aGk==" | "aQ=" | "aQ==aQ==" | "a k=" | "====" | "é"$$);
SELECT * FROM read_as($$bytea OPTIONS (binary_format 'text')$$, $$"hé" | "a\u0000\n" | "\ud83d\ude00" | "\\x41" | "" | "\ud83d" | 1$$,
	$$parser 'strict'$$);
SELECT * FROM read_as($$bytea OPTIONS (binary_format 'text')$$, $$"\ud83d"$$, $$parser 'strict', bad_characters 'replace'$$);

-- The rule and the option reach elements and fields.
CREATE TYPE part AS (body bytea);
SELECT * FROM read_as('bytea[]', $$[[1, 2], [3]] | [["\\x01"], ["\\x02"]] | "{\"\\\\x01\"}" | "{aGk=}"$$);
SELECT * FROM read_as($$part[] OPTIONS (binary_format 'base64')$$, $$[{"body": "aGk="}] | "{(aGk=)}"$$);

SELECT * FROM read_as($$bytea OPTIONS (binary_format 'rot13')$$, '1');

\i sql/include/teardown.sql
