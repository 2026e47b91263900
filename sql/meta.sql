-- Columns that describe a line.
\i sql/include/setup_both_parsers.sql
\i sql/include/reading.sql

-- Lines count from 1, blank and rejected ones too; offsets are after decompression.
CALL write_file('jsonl_test/d/a.jsonl', E'\uFEFF{"n":1}\r\n\n{"n":"é"}\n  {"n":2,"line":0}');
CALL write_file('jsonl_test/d/b.jsonl', E'\n{"n":3}\n{"n":4}\n');
CALL shell('gzip jsonl_test/d/b.jsonl');
CREATE FOREIGN TABLE places (n int, file text OPTIONS (meta 'filename'), line bigint OPTIONS (meta 'line'),
	"offset" bigint OPTIONS (meta 'offset'), label text OPTIONS (meta 'line'))
	SERVER jsonl OPTIONS (filename 'jsonl_test/d', reject 'skip');
SELECT * FROM places;
SELECT n FROM places WHERE line = 3 AND "offset" > 0 AND file LIKE '%.gz';
SELECT file, max(line) FROM places GROUP BY file ORDER BY file;

-- They stay true across buffers, and a type that is too small is a bad value.
CALL make_table($$n int, line smallint OPTIONS (meta 'line'), "offset" numeric OPTIONS (meta 'offset')$$, '',
	$$reject 'skip'$$);
CALL write_query('jsonl_test/t.jsonl', $$SELECT format('{"n":%13s}', i) FROM generate_series(1, 32768) i$$);
SELECT count(*), bool_and(line = n AND "offset" = (n - 1) * 20) FROM t;

-- rest is the line without the members that columns read, at any depth.
CALL make_table($$id int, "a.b" int, login text OPTIONS (path '$.actor.login'), tag text OPTIONS (path '$.tags[0]'),
	inner_id int OPTIONS (path '$.list[1].id'), rest jsonb OPTIONS (meta 'rest')$$,
$${"id":1,"x":[1,NaN],"rest":2}
{"id":null}
{"ID":1,"a":{"b":1,"c":2}}
{"id":1,"ID":2,"a.b":1,"a":{"b":2}}
{"actor":{"login":"ada","id":7},"tags":["x","y"]}
{"actor":{"login":"ada"},"list":[{"id":1},{"id":2,"k":3}]}
{"actor":"ada","id":1,"x":1,"id":2,"x":2}
{"login":"not read","actor":{"login":"first"},"actor":{"login":"last","k":1}}$$);
SELECT rest FROM t;
SELECT * FROM t;

-- A bad character in a member that a column reads is that column's concern.
CALL make_table($$s json, rest jsonb OPTIONS (meta 'rest')$$, E'{"s":"\\u0000","n":1}\n{"x":"\\u0000"}\n', $$reject 'log'$$);
SELECT * FROM t;

\i sql/include/teardown.sql
