\i sql/include/setup_both_parsers.sql
\pset format unaligned

-- new keys, columns that nothing matches, and types that no longer fit
CALL write_file('jsonl_test/a.jsonl',
'{"id":1,"pageCount":1,"height":1,"code":"ab","at":1575413122,"day":"2024-01-31","ratio":0.5,"actor":{"id":1}}
not JSON
{"id":2.5,"code":"abcd","at":"x","day":"2024-01-31T01:02:03","ratio":9007199254740993,"ID":3,"x'';--":[1],"actor":{"login":"a"}}');
CREATE FOREIGN TABLE "My Table" (
	id int, pagecount int NOT NULL, heigth int, code varchar(2),
	at timestamptz OPTIONS (datetime_format 'epoch_s'), day date, ratio float8,
	"actor.id" int, gone int OPTIONS (key 'vanished'), line bigint OPTIONS (meta 'line'))
	SERVER jsonl OPTIONS (filename 'jsonl_test/a.jsonl', reject 'skip');
SELECT * FROM jsonl_drift('"My Table"');
\set ECHO none
SELECT fix FROM jsonl_drift('"My Table"') \gexec
\set ECHO all
TABLE "My Table";
SELECT * FROM jsonl_drift('"My Table"');

-- keys that differ in case, keys in objects, and values that may be bad
CALL write_file('jsonl_test/b.jsonl', '{"Id":1,"ID":"x","user":{"name":"a"},"n":"n/a"}');
CREATE FOREIGN TABLE b (id int, user_name text, n int OPTIONS (bad_value 'null'))
	SERVER jsonl OPTIONS (filename 'jsonl_test/b.jsonl');
SELECT * FROM jsonl_drift('b');

-- keys that differ in separators
CALL write_file('jsonl_test/s.jsonl', '{"orderId":1,"order-id":2,"ITEM_NO":3,"itemNo":4,"userName":"a"}
{"user_name":"b"}');
CREATE FOREIGN TABLE s (order_id int, item_no int, user_name text) SERVER jsonl OPTIONS (filename 'jsonl_test/s.jsonl');
SELECT * FROM jsonl_drift('s');
SELECT fix FROM jsonl_drift('s') \gexec
TABLE s;

-- what bad_value hides, down to elements and folders
CALL write_file('jsonl_test/n/y=soon/a.jsonl', E'{"n":1,"a":[1,"x","y"]}\n{"n":"n/a"}\n{"n":true}');
CREATE FOREIGN TABLE n (n int OPTIONS (bad_value 'null'), a int[] OPTIONS (bad_value 'null'),
	y int OPTIONS (partition 'y', bad_value 'null')) SERVER jsonl OPTIONS (filename 'jsonl_test/n');
SELECT * FROM jsonl_drift('n');

-- under a root, with columns from outside it, gathered ones and defaults
CALL write_file('jsonl_test/root/eu.json', '{"id":"x","other":1,"m":[{"role":"a","u":{"a":1,"b":2},"t":[{"n":1}]},{"rank":2,"seen":"2031-05-06T10:00:00.123456789Z"}]}');
CREATE FOREIGN TABLE root (id int OPTIONS (path '$.id'), role text NOT NULL DEFAULT '?', a int OPTIONS (path '$.m[*].u.a'),
	ranks int OPTIONS (path '$.m[*].ranks'), t jsonb, ns int[] OPTIONS (path '$.m[*].t[*].n'))
	SERVER jsonl OPTIONS (filename 'jsonl_test/root/${region}.json', root '$.m[*]', missing 'default');
SELECT * FROM jsonl_drift('root');
\set ECHO none
SELECT fix FROM jsonl_drift('root') \gexec
\set ECHO all
TABLE root;
SELECT * FROM jsonl_drift('root');
ALTER FOREIGN TABLE root OPTIONS (SET root '$.gone[*]');
SELECT * FROM jsonl_drift('root');

-- A column that follows a renamed key keeps a type that is wide enough.
CALL write_file('jsonl_test/r.jsonl', '{"prices":12,"ratios":1,"levels":9007199254740993}');
CREATE FOREIGN TABLE r (price numeric, ratio float8, level float8)
	SERVER jsonl OPTIONS (filename 'jsonl_test/r.jsonl');
SELECT fix FROM jsonl_drift('r');

-- No fix drops a column, whatever its name.
CALL write_file('jsonl_test/c.jsonl', '{"n":1}');
CREATE FOREIGN TABLE c (n int, U&"rare\000Akey" int) SERVER jsonl OPTIONS (filename 'jsonl_test/c.jsonl');
SELECT fix FROM jsonl_drift('c') \gexec
SELECT to_json(c) FROM c;

-- folders
CALL write_file('jsonl_test/p/y=2024/m=1/d=1/a.jsonl', '{"n":1}');
CALL write_file('jsonl_test/p/y=later/m=2/d=1/a.jsonl', '{"n":2}');
CREATE FOREIGN TABLE p (n int, y int OPTIONS (partition 'y'), m bigint)
	SERVER jsonl OPTIONS (filename 'jsonl_test/p');
SELECT * FROM jsonl_drift('p');

-- Keys that cannot have columns need _rest, once.
CALL write_query('jsonl_test/wide.jsonl', $$SELECT json_object_agg('k' || i, i) FROM generate_series(1, 900) i$$);
CREATE FOREIGN TABLE wide (k1 int) SERVER jsonl OPTIONS (filename 'jsonl_test/wide.jsonl');
SELECT * FROM jsonl_drift('wide') OFFSET 398;
\set ECHO none
SELECT fix FROM jsonl_drift('wide') \gexec
\set ECHO all
SELECT * FROM jsonl_drift('wide');

-- No lines say nothing, and whole lines miss nothing.
CALL write_file('jsonl_test/b.jsonl', '');
SELECT * FROM jsonl_drift('b');
CREATE FOREIGN TABLE whole (value jsonb OPTIONS (path '$')) SERVER jsonl OPTIONS (filename 'jsonl_test/a.jsonl');
SELECT * FROM jsonl_drift('whole');

-- It shows keys that the table hides, so it is for the owner.
CREATE ROLE regress_jsonl_user;
GRANT SELECT ON b TO regress_jsonl_user;
SET ROLE regress_jsonl_user;
SELECT * FROM jsonl_drift('b');
RESET ROLE;
SELECT * FROM jsonl_drift('pg_class');

\i sql/include/teardown.sql
