-- What a line is, and files as people save them.
\i sql/include/setup_both_parsers.sql
\i sql/include/reading.sql

CALL make_table('name varchar(64), type varchar(32), height integer',
$${ "name": "Everest", "type":"mountain", "height": 29029, "hike_safety": 34.1  }
{ "name": "Mt St Helens", "type": "volcano", "hike_safety": 15.4 }
$$);
SELECT * FROM t;
ALTER FOREIGN TABLE t DROP type, ADD hike_safety real;
SELECT t, tableoid::regclass FROM t;
SELECT FROM t;

-- CRLF, byte order marks (of files joined by cat too), blank lines, no last LF
CALL make_table($$n int, line int OPTIONS (meta 'line')$$,
	E'\uFEFF{"n":1}\r\n\r\n \t \n\uFEFF\n\uFEFF{"n":2}\r\r\n\t{ "n"\r:\t3 } \n{"n":4}');
SELECT * FROM t;

-- Files without rows
CALL make_table('n int', '');
SELECT count(*) FROM t;
CALL make_table('n int', E'\uFEFF');
SELECT count(*) FROM t;
CALL make_table('n int', E'\n\r\n ');
SELECT count(*) FROM t;

-- Only LF ends a line.
CALL make_table('s text', E'{"s":"a\u2028b\u2029c\u0085d\\ne\\rf"}\n');
SELECT length(s) FROM t;

-- A broken line takes neither neighbour with it, and each line is accounted for.
CALL make_table('n int', $${"n":1}
{"n":2,"s":"open
{"n":3}
{"n":4,"x":[{"y":

{"n":6}
{"n":7,"s":"ends in \
{"n":8}
{"n":9}{"n":9}
{"n":10},
}
{"n":12,"x":[1,,2]}
{"n":13,"x":"\q"}
{"n":14,"x":"\u12"}
{"n":15,"x":[1}}
{"n":16 "x":1}
2024-01-31 INFO {"n":17}
{"n":18}
{"n":19$$, $$reject 'skip'$$);
SELECT array_agg(n) FROM t;
SELECT count(*) FROM t;
SELECT array_agg(line) FROM jsonl_rejects('t');

-- Invalid UTF-8, in a value that no column reads too; and NUL bytes
CALL make_table('n int', '{"n":1,"s":"caf\351"}
{"n":2,"s":"\300\257"}
{"n":3,"s":"\355\240\200"}
{"n":4,"s":"\364\220\200\200"}
{"n":5,"\342\202":1}
{"n":6,"s":"\364\217\277\277"}
{"n":7}\000
\000\000{"n":8}
{"n":9,"s":"a\000b"}
'::bytea, $$reject 'skip'$$);
SELECT * FROM t;
SELECT line, raw FROM jsonl_rejects('t');

-- bad_characters 'replace' gives U+FFFD for each broken sequence, in any type.
CALL make_table($$at int OPTIONS (meta 'offset'), s text, j json OPTIONS (key 's'), b jsonb OPTIONS (path '$'), n int$$,
'{"s":"caf\351 \360\237\230 \300\257"}
{"s":"caf\303\251","k\377":["\377"]}
{"s":"\377","n":"\377"}
{"s":"\377\377"\377}
{"s":"end"}
'::bytea, $$bad_characters 'replace', reject 'skip'$$);
SELECT * FROM t;
SELECT line, byte_offset, column_name, raw FROM jsonl_rejects('t');
CALL make_table($$at int OPTIONS (meta 'offset'), s text$$, '[{"s":\012"\377\377"},{"s":"b"}]'::bytea,
	$$bad_characters 'replace', layout 'document'$$);
SELECT * FROM t;

-- NULs and record separators are passed over before a line, whatever their amount.
CALL make_table($$n int, line int OPTIONS (meta 'line'), at int OPTIONS (meta 'offset'), whole json OPTIONS (path '$')$$,
	'\000\012\000{"n":1}\012\036{"n":2}\012'::bytea || decode(repeat('00', 300000), 'hex') ||
	'\357\273\277{"n":3}\012\357\273\277\036 {"n":4}\012\000\000oops\012'::bytea || decode(repeat('00', 3000), 'hex') ||
	'{"n":5}\012\000\000'::bytea, $$reject 'skip'$$);
SET jsonl_fdw.max_line_size = 2000;
SELECT * FROM t;
SELECT line, byte_offset, raw FROM jsonl_rejects('t');
SET jsonl_fdw.range_size = 1000;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
ALTER FOREIGN TABLE t DROP line;
SELECT n, at FROM t ORDER BY n;
RESET jsonl_fdw.max_line_size;
SET max_parallel_workers_per_gather = 0;
CALL make_table('n int', '\000\000\036{\012"n":1}\012\036[\000{"n":2}]\000'::bytea, $$layout 'document'$$);
SELECT * FROM t;

-- A line must be an object, unless no column reads a key.
CALL make_table($$whole jsonb OPTIONS (path '$'), first int OPTIONS (path '$[0]')$$,
	E'[1,2]\n"text"\n-1.5\ntrue\nnull\n{"n":1}\n', $$reject 'skip'$$);
SELECT * FROM t;
ALTER FOREIGN TABLE t ADD n int;
SELECT whole FROM t;

-- 1,000 levels of nesting, counting the line's own object
CALL make_table('n int', '', $$reject 'skip'$$);
CALL write_query('jsonl_test/t.jsonl', $$
	SELECT format('{"n":%s,"x":%s%s}', n, repeat('[', n - 1), repeat(']', n - 1))
	FROM unnest('{999, 1000, 1001, 200000, 2}'::int[]) n$$);
SELECT * FROM t;
SELECT line, reason FROM jsonl_rejects('t');

-- Lines longer than any buffer, and the limit to the byte
CALL make_table('s text', '', $$reject 'skip'$$);
CALL write_query('jsonl_test/t.jsonl', $$SELECT format('{"s":"%s"}', repeat('x', n - 8))
	FROM unnest('{9, 5000000, 1999, 2000, 2001, 9}'::int[]) n$$);
SELECT array_agg(length(s) + 8) FROM t;
SET jsonl_fdw.max_line_size = 2000;
SELECT array_agg(length(s) + 8) FROM t;
SELECT line, byte_offset, reason, length(raw) FROM jsonl_rejects('t');

\i sql/include/teardown.sql
