\i sql/include/setup_both_parsers.sql

-- Imports lines as table t, and shows its columns.
CREATE FUNCTION imported(content text, options text DEFAULT '')
RETURNS TABLE (name name, type regtype, option text) LANGUAGE plpgsql AS $$
BEGIN
	CALL write_file('jsonl_test/t.jsonl', content);
	IF to_regclass('t') IS NOT NULL THEN
		DROP FOREIGN TABLE t;
	END IF;
	EXECUTE format('IMPORT FOREIGN SCHEMA t FROM SERVER jsonl INTO public '
		'OPTIONS (filename %L %s)', 'jsonl_test/t.jsonl', options);
	RETURN QUERY SELECT attname, atttypid::regtype, left(attfdwoptions[1], 70) FROM pg_attribute
		WHERE attrelid = to_regclass('t') AND attnum > 0 ORDER BY attnum;
END $$;
\pset format unaligned

-- names
SELECT * FROM imported('{"plain":1,"pageCount":1,"HTTPStatus":1,"TTLs":1,"IPv4Address":1,"Country Name":1,
"id.orig_h":1,"@timestamp":1,"_id":1,"2024":1,"\ufeffISO":1,"größe":1,"":1,"$":1,"xmin":1,"user":1,
"x\"'');--\\":1}', $$, layout 'document'$$);

-- An exact key keeps its name, and reads no other spelling.
SELECT * FROM imported(E'{"ID":1,"id":2,"id_2":3,"a.b":4,"a":{"b":5}}\n{"ID":6}', $$, depth '2'$$);
TABLE t;
SELECT * FROM imported(format('{"%1$sa":1,"%1$sb":2,"%2$s":3}', repeat('é', 32), repeat('k', 9000)));
SELECT length(jsonb_object_keys(_rest)) FROM t;

-- depth
SELECT * FROM imported('{"a":{"b":{"c":{"d":1}},"x y":1},"mixed":{"k":1},"empty":{},"list":[{"k":1}]}
{"a":{"late":true},"mixed":7}
{"a":{}}
{"a":null}', $$, depth '3'$$);
TABLE t;

-- The keys of an object that a repeated key replaces get no columns.
SELECT * FROM imported('{"a":{"gone":1,"n":"x"},"a":{"n":1}}', $$, depth '2'$$);

-- Maps stay whole: many keys, numbered keys, rare keys.
SELECT * FROM imported((SELECT string_agg(json_build_object(
	'many', (SELECT json_object_agg('k' || j, j) FROM generate_series(1, 101) j),
	'days', (SELECT json_object_agg(date '2024-01-01' + j, j) FROM generate_series(1, 20) j),
	'users', json_build_object('u' || i, i),
	'pair', json_build_object('k' || i % 2, i))::text, E'\n') FROM generate_series(1, 30) i),
	$$, depth '2'$$);

-- Keys past the 400th go to _rest, where no column mistakes them for its own.
SELECT * FROM imported((SELECT '{"_rest":0,' || string_agg(format('"k%s":%s', i, i), ',') || E'}\n{"K1":"x"}'
	FROM generate_series(1, 401) i)) WHERE name IN ('_rest', '_rest_2', 'k1', 'k399', 'k400');
SELECT k1, _rest_2, _rest FROM t;

-- An object gives way to its members only while there is room.
SELECT count(*), string_agg(name, ' ') FILTER (WHERE type = 'jsonb'::regtype) AS whole
FROM imported((SELECT json_object_agg('o' || i, (SELECT json_object_agg('k' || j, j) FROM generate_series(1, 90) j))
	FROM generate_series(1, 6) i)::text, $$, depth '2'$$);

-- no keys to go by
SELECT * FROM imported(E'[1]\n[2]');
SELECT * FROM imported(E'{"a":1}\nnull\n7');
TABLE t;
SELECT * FROM imported('');
SELECT * FROM imported('[{"a":1},{"a":2}]');
SELECT * FROM imported('[{"a":1},{"a":2}]', $$, layout 'document'$$);
TABLE t;

-- A sample adds _rest, so that late keys are not lost.
SELECT * FROM imported(repeat(E'{"n":1}\n', 5000) || '{"late":1}', $$, sample_size '1kB'$$);
SELECT _rest FROM t WHERE n IS NULL;

-- Bad lines raise, unless the options say otherwise; those are passed on.
\set VERBOSITY sqlstate
SELECT * FROM imported(E'{"n":1}\n{"n":\n{"n":3}');
\set VERBOSITY terse
SELECT * FROM imported(E'{"n":1}\n{"n":\n{"n":3}', $$, reject 'skip', reject_limit '1', depth '2'$$);
SELECT ftoptions FROM pg_foreign_table;
ALTER SERVER jsonl OPTIONS (ADD bad_characters 'replace');
SELECT * FROM imported('{"s":"a\u0000b"}');
SELECT ftoptions FROM pg_foreign_table;
TABLE t;
\set VERBOSITY default

-- jsonl_describe
CALL write_file('jsonl_test/d/a.jsonl', E'{"n":1,"gap":null,"o":{"k":"x\\ty"}}\n\n{"n":2,"gap":0.5}');
CALL write_file('jsonl_test/d/b.jsonl', format('{"n":"two","N":"%s","user":null}', repeat('é', 40)));
SELECT * FROM jsonl_describe('jsonl_test/d', depth => 2);
SELECT * FROM jsonl_describe(program => 'echo [1]; echo [2]');
SELECT * FROM jsonl_describe();
SELECT * FROM jsonl_describe('jsonl_test/d', depth => 0);
SELECT * FROM jsonl_describe('jsonl_test/d', program => 'true');

\i sql/include/teardown.sql
