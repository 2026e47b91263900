-- Where the strict parser and json-c differ.
\i sql/include/setup.sql
\i sql/include/reading.sql

-- What only json-c takes
\set lenient '$$''a'' | True | FALSE | NULL | [1,] | {"a":1,} | /* note */ 1 | {''a'':''it "is"''}$$'
SELECT * FROM read_as('text', :lenient, brief => true);
SELECT * FROM read_as('text', :lenient, $$parser 'json-c'$$);

-- The strict parser says when json-c would help.
CALL make_table('n int', E'{''n'': 1}\n{"n": 2} // two\n{"n": oops}\n{"n": 04}\n', $$reject 'log'$$);
SELECT * FROM t;

-- What json-c would alter is rejected, in whichever value it stands.
\set delicate '$$18446744073709551615 | 18446744073709551616 | -9223372036854775808 | -9223372036854775809 | 123456789012345678901234567890.5 | -0 | -0.0 | 1E400 | "\\ud83d" | "\\ud876\\udc00" | {"a\\u0000b":1} | "a\\u0000b"$$'
SELECT * FROM read_as('json', :delicate);
SELECT * FROM read_as('json', :delicate, $$parser 'json-c'$$);

-- Neither reads a malformed number as some other number.
\set malformed '$$012 | -012 | 1. | .5 | +1 | 1e | 1e+ | - | 0x1F | 1.2.3 | 1-2 | 1_000 | -NaN | Inf$$'
SELECT * FROM read_as('numeric', :malformed, brief => true);
SELECT * FROM read_as('numeric', :malformed, $$parser 'json-c'$$, brief => true);

-- Digits and escapes survive json-c's rendering of a line.
SELECT * FROM read_as('text', $$1.10, | 1e2, | 0.1234567890123456789012345, | NaN, | -Infinity,
	"a\/b\u00e9\t", | [1.0, 'x'],$$, $$parser 'json-c'$$);

-- A comment ends at its first closing mark, however many stars lead up to it.
SELECT * FROM read_as('text', $$[1, /** x **/ 2, /* y */ 3] | [/***/ 1 /****/] | ["**/", /**/ '/** **/']$$, $$parser 'json-c'$$);

-- A long line, which json-c is given in pieces
CALL make_table('a text[]', format($${'a': [%s 1.50,]} /* %s */$$, repeat($$'x,\u00e9', 12e3, /*,**/$$, 20000), repeat(',', 70000)),
	$$parser 'json-c'$$);
SELECT e, count(*) FROM t, unnest(a) e GROUP BY e ORDER BY e;

-- A failed line leaves nothing behind for the next.
SELECT * FROM read_as('text', $$"\ud83d\ude" | "caf\u00e9", | ["\ud83d | 'next'$$, $$parser 'json-c'$$, true);

-- json-c has a line limit of its own.
CALL make_table('s text', format(E'{"s":"%s"}\n{"s":"y"}\n', repeat('x', 8 * 1024 * 1024)));
SELECT length(s) FROM t;
ALTER FOREIGN TABLE t OPTIONS (parser 'json-c');
SELECT line, reason FROM jsonl_rejects('t');

\i sql/include/teardown.sql
