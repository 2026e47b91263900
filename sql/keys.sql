-- Which value a column reads.
\i sql/include/setup_both_parsers.sql
\i sql/include/reading.sql

-- Only top-level keys count, however they are escaped; the last duplicate wins.
CALL make_table('n int, "名前" text', $${"x":{"n":1},"y":[{"n":2}],"s":"\"n\":3","nn":4,"n ":5}
{"\u006e":6,"\u540d\u524D":"a"}
{"n":"bad","名前":"b","n":7}
{"n":8,"n":null}
{}$$);
SELECT * FROM t;

-- A lower-case name falls back on another ASCII case, line by line.
CALL make_table('pagecount int, "Title" text, "é" int', $${"pageCount":1,"title":"a","É":1}
{"PAGECOUNT":2,"Title":"b","é":2}
{"pageCount":0,"pagecount":3,"PageCount":0}
{"pagecount":null,"pageCount":0}
{"pageCount":0,"page\u0043ount":5}
{"pageCount":6,"PageCount":6}
{"pagecount":7}$$, $$reject 'log'$$);
SELECT * FROM t;

-- It leaves a key that another column reads exactly, selected or not.
CALL make_table($$id int, "ID" int, other int OPTIONS (key 'Id'), deep int OPTIONS (path '$.iD.x')$$,
$${"ID":1}
{"Id":2}
{"id":3,"ID":4}
{"iD":5,"ID":6}$$);
SELECT * FROM t;
SELECT id FROM t;

-- After case come the separators between words, but not those around them.
CALL make_table($$order_id int, id int, "Ship_To" int, v1_12 int, größe_cm int$$,
$${"orderId":1,"_id":0,"@id":0,"id_":0,"ShipTo":0,"v11_2":0,"v112":0}
{"OrderID":2,"V1-12":2,"größeCm":2}
{"order-id":3,"v_1 12":3}
{"Order - ID":4}
{"order\u0020id":5,"order.id":0}
{"orderId":0,"order-id":0,"ORDER_ID":6,"Order Id":0}
{"orderId":0,"order_id":7}
{"orderId":0,"orderId":8}
{"orderId":9,"order-id":9}$$, $$reject 'log'$$);
SELECT * FROM t;

-- Names that differ only in separators each keep their own ranks.
CALL make_table($$a_b int, ab int, pinned int OPTIONS (key 'a b'), deep int OPTIONS (path '$."A-B".x')$$,
$${"ab":1}
{"a b":2}
{"a-b":3}
{"aB":4,"A_B":40}
{"aB":5}
{"A-B":6}
{"A-B":7,"AB":70}$$, $$reject 'log'$$);
SELECT * FROM t;
ALTER FOREIGN TABLE t DROP ab;
SELECT a_b FROM t;

-- Fields of composites follow the same rule, and "rest" leaves out what was read.
CREATE TYPE address AS (post_code text);
CALL make_table($$ship_to address, rest jsonb OPTIONS (meta 'rest')$$, '{"shipTo":{"Post Code":"N1"},"x":1}');
SELECT * FROM t;

-- A dotted name: the key itself, then its other case, then the nested path
CALL make_table('"log.level" text, "a.b.c" int', $${"log":{"level":"nested"},"log.level":"flat"}
{"log":{"level":"nested"},"Log.Level":"other case"}
{"log":{"level":"nested"},"a":{"b":{"c":1}}}
{"log":{"level":"nested"},"log.level":null}
{"log":"text","a":{"b":[{"c":1}]}}$$);
SELECT * FROM t;

-- key is exact, and of any length.
CALL make_table(format($$a int OPTIONS (key 'x.y'), b int OPTIONS (key ''), c int OPTIONS (key 'q"\'),
		d int OPTIONS (key %L), e int OPTIONS (key 'lower'), twin text OPTIONS (key 'x.y')$$, repeat('k', 300)),
	format($${"x.y":1,"":2,"q\"\\":3,"%1$s":4,"lower":5}
{"x":{"y":1},"%1$sk":4,"LOWER":5,"a":6}$$, repeat('k', 300)));
SELECT * FROM t;

-- Paths; one that leads nowhere gives NULL, and nothing is wrapped or unwrapped.
CALL make_table($$login text OPTIONS (path '$.actor.login'), actor json, tag text OPTIONS (path '$.tags[1]'),
	host inet OPTIONS (path '$."id.orig_h"'), cell int OPTIONS (path 'strict $.m[1][0].v')$$,
$${"actor":{"login":"ada"},"tags":["a","b"],"id.orig_h":"10.0.0.1","m":[[],[{"v":1}]]}
{"actor":[{"login":"ada"}],"tags":"ab","m":{"1":[{"v":1}]}}
{"actor":{"Login":"ada"},"tags":["a"],"m":[0,null]}
{"actor":{"login":"first"},"tags":[1,2],"actor":{"id":1},"tags":[]}
{"actor":{"login":"first","login":"last"},"tags":[[1,2],[3]]}$$);
SELECT * FROM t;

-- Rows that are arrays
CALL make_table($$name text OPTIONS (path '$[0]'), price numeric OPTIONS (path '$[2]')$$,
	E'["tea", "x", 1.50]\n["salt"]\n[]\n');
SELECT * FROM t;

-- A renamed column reads its new key.
CALL make_table('a int', '{"a":1,"b":2}');
ALTER FOREIGN TABLE t RENAME a TO b;
SELECT * FROM t;

-- The widest table, with keys in a new order on each line
SELECT string_agg(format('k%s int', i), ', ') AS columns FROM generate_series(1, 1600) i \gset
CALL make_table(:'columns', '');
CALL write_query('jsonl_test/t.jsonl', $$
	SELECT json_object_agg('k' || i, i * n ORDER BY md5(i || '/' || n))
	FROM generate_series(1, 1600) i, generate_series(1, 40) n GROUP BY n$$);
SELECT count(*), count(*) FILTER (WHERE value::int <> substr(key, 2)::int * k1) AS wrong
FROM t, json_each_text(to_json(t));

\i sql/include/teardown.sql
