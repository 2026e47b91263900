\i sql/include/setup_both_parsers.sql
\i sql/include/reading.sql

-- Each value that the root reaches is a row. Names apply to that value, and paths to the line.
CALL make_table($$chat int OPTIONS (path '$.id'), i int OPTIONS (meta 'index'), role text,
	"by.name" text, n int OPTIONS (key 'N'), same text OPTIONS (path '$.messages[*].role'),
	first text OPTIONS (path '$.messages[0].role'), line int OPTIONS (meta 'line'),
	rest jsonb OPTIONS (meta 'rest')$$,
$${"id": 1, "messages": [{"role": "user", "N": 1, "by": {"name": "a", "x": 0}}, {"role": "bot", "id": 9}]}

{"messages": [ {"Role": "late"} ], "id": 2}
{"id": 3}
{"id": 4, "messages": null}
{"id": 5, "messages": []}
{"id": 6, "messages": {"role": "alone"}}
{"id": 7, "messages": [{"role": "old"}], "messages": [{"role": "new"}]}$$,
	$$root '$.messages[*]'$$);
SELECT * FROM t;
SELECT count(*) FROM t;
SELECT chat, count(*), max(i) FROM t WHERE role <> 'bot' GROUP BY 1 ORDER BY 1;

-- Roots nest, and may end in other steps.
CALL make_table($$k text OPTIONS (path '$.a[*].k'), i int OPTIONS (meta 'index'), n int$$,
	'{"a": [{"k": "x", "b": [{"n": 1}, {"n": 2}]}, 5, {"k": "none"}, {"b": [{"n": 3}], "k": "y"}]}',
	$$root '$.a[*].b[*]'$$);
SELECT * FROM t;
ALTER FOREIGN TABLE t OPTIONS (SET root '$.a[*].b[last]');
SELECT * FROM t;
ALTER FOREIGN TABLE t OPTIONS (SET root '$.a[*].b[0]');
SELECT * FROM t;
CALL make_table($$n int, i int OPTIONS (meta 'index')$$, E'{"data": {"n": 1}}\n{"data": null}', $$root '$.data'$$);
SELECT * FROM t;
CALL make_table($$v text OPTIONS (path '$[*][*]')$$, '[[1, "a"], [], [null, {"b": 2}]]', $$root '$[*][*]'$$);
SELECT * FROM t;

-- A bad value rejects one row, a bad line all of its own, and each counts once.
CALL make_table($$id int OPTIONS (path '$.id'), n int$$,
$${"id": 1, "a b": [{"n": 1}, {"n": "x"}, 7, {"n": 2}]}
{"id": 2, "a b": [{"n": 3}, {"n": }]}
[{"a b": [{"n": 4}]}]
{"id": "y", "a b": [{"n": 5}, {"n": 6}]}$$, $$root '$."a b"[*]'$$);
SELECT * FROM t;
SELECT line, column_name, raw, CASE WHEN line <> 2 THEN reason END AS reason FROM jsonl_rejects('t');
ALTER FOREIGN TABLE t OPTIONS (reject 'skip');
SELECT g, (SELECT sum(n) FROM t WHERE n >= g) FROM generate_series(1, 3) g;

-- More rows than a batch holds, from one line.
SELECT json_build_object('id', 1, 'a', json_agg(json_build_object('n', g))) AS wide
	FROM generate_series(0, 4999) g \gset
CALL make_table($$id int OPTIONS (path '$.id'), n int, i int OPTIONS (meta 'index')$$, :'wide', $$root '$.a[*]'$$);
SELECT count(*), sum(id), sum(n), bool_and(n = i) FROM t;

-- A document is streamed, however long, unless a column reads outside the root.
ALTER FOREIGN TABLE t OPTIONS (layout 'document');
SET jsonl_fdw.max_line_size = 100;
SELECT count(*) FROM jsonl_rejects('t');
ALTER FOREIGN TABLE t DROP id;
SELECT count(*), sum(n), bool_and(n = i) FROM t;
RESET jsonl_fdw.max_line_size;
CALL make_table($$k text OPTIONS (path '$[*].k'), n int, line int OPTIONS (meta 'line')$$,
$$[{"k": "x", "b": [{"n": 1},
	{"n": "bad"}]},
 {"k": "y", "b": [{"n": 2}]}]$$, $$root '$[*].b[*]', layout 'document', reject 'log'$$);
SELECT * FROM t;
ALTER FOREIGN TABLE t DROP k;
SELECT * FROM t;
ALTER FOREIGN TABLE t OPTIONS (SET root '$.b[*]');
SELECT * FROM t;

-- Any other [*] gathers an array.
CALL make_table($$names text[] OPTIONS (path '$.tags[*].name'), final text OPTIONS (path '$.tags[last].name'),
	flat int[] OPTIONS (path '$.tags[*].n[*]'), rest jsonb OPTIONS (meta 'rest')$$,
$${"tags": [{"name": "a", "n": [1, 2]}, {"x": 1}, {"n\u0061me": "b", "n": [3]}]}
{"tags": []}
{"tags": null}
{"tags": {"name": "alone", "n": 4}}
{}$$);
SELECT * FROM t;
SELECT final FROM t WHERE final = 'b';

-- Input that nothing fits is reported.
CALL make_table('name text', '{"Records": [{"name": "a"}]}');
SELECT * FROM t;
ALTER FOREIGN TABLE t OPTIONS (root '$.records[*]');
SELECT count(*) FROM t;
ALTER FOREIGN TABLE t OPTIONS (layout 'document');
SELECT count(*) FROM t;
CALL make_table('name text', '{"Records": []}', $$root '$.Records[*]'$$);
SELECT * FROM t;
CALL make_table('name text', E'{}\n{ }', $$root '$.Records[*]'$$);
SELECT * FROM t;
CALL make_table('address text, other int', '{"adress": "x"}');
SELECT count(*) FROM t;
CALL make_table('address text, other int', '{"adress": "x", "other": null}');
SELECT address FROM t;
CALL make_table('address text', '{}');
SELECT * FROM t;

-- It is an error in a COPY, which also names a near miss.
LOAD 'jsonl_fdw';
CREATE TABLE m (doc jsonb, address text, customer_id int);
CALL write_file('jsonl_test/m.jsonl', E'{"n": 1}\n{"n": 2}');
COPY m (doc) FROM 'jsonl_test/m.jsonl' (FORMAT jsonl);
COPY m FROM 'jsonl_test/m.jsonl' (FORMAT jsonl, ROOT '$.items[*]');
SELECT count(*) FROM m;
CALL write_query('jsonl_test/m.jsonl', $$SELECT CASE WHEN g < 3000 THEN '{"doc": 1}'
	ELSE '{"adress": "x", "unlike": 2}' END FROM generate_series(1, 3000) g$$);
COPY m FROM 'jsonl_test/m.jsonl' (FORMAT jsonl);

-- Rows share an outer value, and so its faults, but each gets its own default.
CALL write_file('jsonl_test/m.jsonl', $${"day": "31 Jan 2031", "ns": [1, "x"], "rows": [{"n": 1}, {"n": 2}]}
{"day": "soon", "id": 9, "rows": [{"n": 3}, {"n": 4}]}
{"day": "1 Feb 2031", "id": 7, "ns": [], "rows": [{"n": 5}, {"n": 6}]}$$);
CREATE TABLE sharing (n int, id serial, day date, ns int[]);
COPY sharing FROM 'jsonl_test/m.jsonl' (FORMAT jsonl, ROOT '$.rows[*]', REJECT log, MISSING 'default',
	COLUMNS '{"id": {"path": "$.id"}, "day": {"path": "$.day"}, "ns": {"path": "$.ns", "bad_value": "null"}}');
TABLE sharing;

-- A path that starts at the row, a root without its [*], and rows in an envelope.
CALL write_file('jsonl_test/m.jsonl', '{"items": [{"doc": 1, "user": {"address": "x"}}]}');
COPY m (address) FROM 'jsonl_test/m.jsonl' (FORMAT jsonl, ROOT '$.items[*]',
	COLUMNS '{"address": {"path": "$.user.address"}}');
COPY m FROM 'jsonl_test/m.jsonl' (FORMAT jsonl, ROOT '$.items[*]',
	COLUMNS '{"address": {"path": "$.user.address"}}');
COPY m FROM 'jsonl_test/m.jsonl' (FORMAT jsonl, ROOT '$.items');
COPY m FROM 'jsonl_test/m.jsonl' (FORMAT jsonl, ROOT '$.items', REJECT skip);
COPY m (address) FROM 'jsonl_test/m.jsonl' (FORMAT jsonl, ROOT '$.items[*]');

-- Only the table's owner learns the keys.
CALL make_table('name text', '{"secret": [{"name": 1}]}');
CREATE ROLE regress_jsonl_reader;
GRANT SELECT ON t TO regress_jsonl_reader;
SET ROLE regress_jsonl_reader;
SELECT * FROM t;
RESET ROLE;
\i sql/include/teardown.sql
