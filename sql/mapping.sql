\i sql/include/setup.sql
\i sql/include/reading.sql
LOAD 'jsonl_fdw';

-- An absent key may give the default. JSON null never does.
CALL make_table($$n int, k int NOT NULL DEFAULT 7, s text DEFAULT 'none', d date DEFAULT current_date,
	kept text OPTIONS (missing 'null') DEFAULT 'unused', twice int GENERATED ALWAYS AS (k * 2) STORED$$,
	E'{"n": 1}\n{"n": 2, "k": 3, "s": null, "d": null}', $$missing 'default'$$);
SELECT n, k, s, d = current_date AS today, kept, twice FROM t;
SELECT n FROM t WHERE s LIKE '%on%' AND k = 7;
SELECT count(s), count(d), count(kept), count(*) FILTER (WHERE s IS NULL) FROM t;

-- A scan runs no volatile default, but COPY does, in order.
CREATE SEQUENCE numbers;
CALL make_table($$id bigint DEFAULT nextval('numbers'), n int$$,
	E'{"n": 1}\n{"n": 2, "id": 20}\n{"n": 3}', $$missing 'default', reject 'log'$$);
SELECT * FROM t;
CREATE TABLE m (id int GENERATED ALWAYS AS IDENTITY, n int, k text DEFAULT 'k' || nextval('numbers'));
COPY m FROM 'jsonl_test/t.jsonl' (FORMAT jsonl, MISSING 'default');
COPY m (n, k) FROM 'jsonl_test/t.jsonl' (FORMAT jsonl, COLUMNS '{"k": {"missing": "default"}}');
TABLE m;
DROP TABLE m;

-- COPY takes every column option.
CALL write_file('jsonl_test/day=5/o.jsonl',
	'{"at": 1935828000000, "to": {"zip": "00420"}, "ip": "", "ID": 1, "more": true}');
CREATE TABLE m (at timestamptz, zip text, ip inet, n int, day int, line int, rest jsonb);
COPY m FROM 'jsonl_test/day=5' (FORMAT jsonl, COLUMNS $${"at": {"datetime_format": "epoch_ms"},
	"zip": {"path": "$.to.zip"}, "ip": {"bad_value": "null"}, "n": {"key": "ID"},
	"day": {"partition": "day"}, "line": {"meta": "line"}, "rest": {"meta": "rest"}}$$);
TABLE m;
\set SHOW_CONTEXT errors
COPY m FROM 'jsonl_test/day=5' (FORMAT jsonl, COLUMNS '{"zap": {"key": "a"}}');
COPY m (n) FROM 'jsonl_test/day=5' (FORMAT jsonl, COLUMNS '{"zip": {"key": "a"}}');
COPY m FROM 'jsonl_test/day=5' (FORMAT jsonl, COLUMNS '{"zip": {"path": "to.zip"}}');
COPY m FROM 'jsonl_test/day=5' (FORMAT jsonl, COLUMNS '{"zip": {"type": "text"}}');
COPY m FROM 'jsonl_test/day=5' (FORMAT jsonl, COLUMNS '{"zip": "to.zip"}');
COPY m FROM 'jsonl_test/day=5' (FORMAT jsonl, COLUMNS '{"zip": {"key": 1}}');
COPY m FROM 'jsonl_test/day=5' (FORMAT jsonl, COLUMNS 'zip');
COPY m FROM 'jsonl_test/day=5' (FORMAT jsonl, ROOT 'items[]');
\set SHOW_CONTEXT never

-- Values that bad_value made NULL are counted by column, once each.
CALL make_table($$a int OPTIONS (bad_value 'null'), b int[] OPTIONS (bad_value 'null'), c int$$,
	E'{"a": "x", "b": [1, "y", "z"]}\n{"a": 1, "b": "?"}\n{"a": "x", "c": "x"}', $$reject 'skip'$$);
SELECT * FROM t;
SELECT g, (SELECT count(*) FROM t WHERE a IS NULL OR a = g) FROM generate_series(1, 2) g;

-- jsonl_read() is a scan, with filters, aggregates and workers.
CALL write_query('jsonl_test/r/k=1/a', $$SELECT json_build_object('n', g, 'tags', ARRAY['t' || g % 2])
	FROM generate_series(1, 1000) g$$);
CALL write_file('jsonl_test/r/k=2/b', E'{"n": 5000}\nbad');
EXPLAIN (COSTS OFF) SELECT n FROM jsonl_read('jsonl_test/r', columns => '{"k": {"partition": "k"}}')
	AS r(n int, k int) WHERE k = 1 AND n > 998 AND n % 2 = 0;
SELECT * FROM jsonl_read('jsonl_test/r', columns => '{"k": {"partition": "k"}}')
	AS r(n int, k int, tags text[]) WHERE k = 1 AND n > 998;
EXPLAIN (COSTS OFF) SELECT sum(n) FROM jsonl_read('jsonl_test/r') AS r(n int);
SELECT sum(n) FROM jsonl_read('jsonl_test/r') AS r(n int);
SELECT sum(n) FROM jsonl_read('jsonl_test/r', reject => 'skip') AS r(n int);
SELECT tag, count(*) FROM jsonl_read('jsonl_test/r/k=1', root => '$.tags[*]',
	columns => '{"tag": {"path": "$.tags[*]"}}') AS r(tag text) GROUP BY 1 ORDER BY 1;
BEGIN;
SET LOCAL parallel_setup_cost = 0;
SET LOCAL parallel_tuple_cost = 0;
SET LOCAL min_parallel_table_scan_size = 0;
SET LOCAL jsonl_fdw.range_size = '1kB';
EXPLAIN (COSTS OFF) SELECT count(*), sum(n) FROM jsonl_read('jsonl_test/r', reject => 'skip') AS r(n int);
SELECT count(*), sum(n) FROM jsonl_read('jsonl_test/r', reject => 'skip') AS r(n int);
COMMIT;

-- It streams.
SELECT * FROM jsonl_read(program => $$yes '{"n": 1}'$$) AS r(n int) LIMIT 2;

-- Its arguments may come from other rows, or from parameters.
SELECT k, sum(n) FROM generate_series(1, 2) k,
	jsonl_read('jsonl_test/r/k=' || k, reject => 'skip') AS r(n int) WHERE n >= k * 1000 GROUP BY 1 ORDER BY 1;
SELECT k, (SELECT max(n) FROM jsonl_read('jsonl_test/r/k=' || k, reject => 'skip') AS r(n int))
	FROM generate_series(1, 2) k;
SET plan_cache_mode = force_generic_plan;
PREPARE top(text, text) AS SELECT max(m) FROM jsonl_read($1, columns => $2) AS r(m int);
EXECUTE top('jsonl_test/r/k=1', '{"m": {"key": "n"}}');
PREPARE total(text) AS SELECT count(*) FROM jsonl_read($1) AS r(n int);
EXECUTE total('jsonl_test/r/k=1');
EXECUTE total(NULL);
CREATE DOMAIN seven AS int DEFAULT 7;
SELECT choice, min(absent) FROM unnest(ARRAY['default', 'null']) choice,
	jsonl_read('jsonl_test/r/k=1', missing => choice) AS r(n int, absent seven) GROUP BY 1 ORDER BY 1;

-- Whole rows, ordinality, outer joins and updates work as with any function.
SELECT to_json(r) FROM jsonl_read('jsonl_test/r/k=1') AS r(n int, tags text[]) WHERE n < 3;
SELECT * FROM ROWS FROM (jsonl_read('jsonl_test/r/k=1') AS (n int)) WITH ORDINALITY OFFSET 999;
SELECT g, r.* FROM generate_series(1000, 1001) g
	LEFT JOIN (SELECT n, 'found' FROM jsonl_read('jsonl_test/r/k=1') AS r(n int)) r ON n = g ORDER BY 1;
UPDATE m SET zip = tags[1] FROM jsonl_read('jsonl_test/r/k=1') AS r(n int, tags text[]) WHERE m.n = r.n
	RETURNING zip;
SELECT jsonl_read('jsonl_test/r');

-- Roles are checked at each execution, also of a plan that was kept.
CREATE ROLE regress_jsonl_reader IN ROLE pg_read_server_files;
SET ROLE regress_jsonl_reader;
EXECUTE total('jsonl_test/r/k=1');
SELECT * FROM jsonl_read(program => 'true') AS r(n int);
RESET ROLE;
REVOKE pg_read_server_files FROM regress_jsonl_reader;
SET ROLE regress_jsonl_reader;
EXECUTE total('jsonl_test/r/k=1');
EXPLAIN SELECT * FROM jsonl_read('jsonl_test/r') AS r(n int);
SELECT * FROM ROWS FROM (jsonl_read('jsonl_test/r') AS (n int)) WITH ORDINALITY;
RESET ROLE;
GRANT pg_read_server_files TO regress_jsonl_reader;
REVOKE EXECUTE ON FUNCTION jsonl_read FROM PUBLIC;
SET ROLE regress_jsonl_reader;
EXECUTE total('jsonl_test/r/k=1');
RESET ROLE;

-- A call that is repeated with the same arguments reports each line once.
CALL write_file('jsonl_test/again.jsonl', E'{"n": 1}\n{"n": "x"}\n{"n": 2}');
SELECT g, (SELECT count(*) FROM jsonl_read('jsonl_test/again.jsonl', reject => 'log') AS t(n int) WHERE n <= g)
FROM generate_series(1, 3) g;
SELECT * FROM jsonl_read('jsonl_test/again.jsonl', reject_limit => 5) AS t(n text);
\i sql/include/teardown.sql
