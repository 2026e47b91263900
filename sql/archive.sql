\i sql/include/setup.sql
\i sql/include/scans.sql

-- Old months move from a partitioned table to compressed files.
CREATE TABLE original AS
	SELECT i AS id, date '2024-01-01' + i % 91 AS day, 'kind ' || i % 3 AS kind,
		(i / 8.0)::numeric(10, 3) AS amount
	FROM generate_series(1, 9100) AS i;
CALL write_query('jsonl_test/01.jsonl', $$SELECT to_json(o) FROM original o WHERE day < '2024-02-01'$$);
CALL write_query('jsonl_test/02.jsonl', $$SELECT to_json(o) FROM original o WHERE extract(month FROM day) = 2$$);
CALL shell('zstd -q --rm jsonl_test/*.jsonl');

CREATE TABLE events (LIKE original) PARTITION BY RANGE (day);
CREATE FOREIGN TABLE january PARTITION OF events FOR VALUES FROM ('2024-01-01') TO ('2024-02-01')
	SERVER jsonl OPTIONS (filename 'jsonl_test/01.jsonl.zst');

-- A partition may number its columns otherwise.
CREATE FOREIGN TABLE february (gone int, amount numeric(10, 3), kind text, day date, id int)
	SERVER jsonl OPTIONS (filename 'jsonl_test/02.jsonl.zst');
ALTER FOREIGN TABLE february DROP gone;
ALTER TABLE events ATTACH PARTITION february FOR VALUES FROM ('2024-02-01') TO ('2024-03-01');
CREATE TABLE march PARTITION OF events FOR VALUES FROM ('2024-03-01') TO ('2024-04-01');
INSERT INTO events SELECT * FROM original WHERE day >= '2024-03-01';
CREATE INDEX ON events (id);
ANALYZE original, events;
SELECT tableoid::regclass, count(*), min(day), max(day) FROM events GROUP BY 1 ORDER BY 1;
SELECT n_distinct FROM pg_stats WHERE tablename = 'events' AND attname = 'day';

-- Partitions are pruned when planning and when running.
EXPLAIN (COSTS OFF) SELECT id FROM events WHERE day = '2024-02-29' AND kind = 'kind 1';
SELECT relation, loops, files_read FROM scans($$SELECT * FROM events WHERE day = (SELECT date '2024-01-09')$$);

-- Any plan gives what the original table gives.
CREATE FUNCTION differences(query text, OUT rows bigint, OUT differing bigint) LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format('CREATE TABLE got AS %s', format(query, 'events'));
	EXECUTE format('CREATE TABLE wanted AS %s', format(query, 'original'));
	rows := count(*) FROM got;
	differing := count(*) FROM ((TABLE got EXCEPT ALL TABLE wanted) UNION ALL (TABLE wanted EXCEPT ALL TABLE got)) AS d;
	DROP TABLE got, wanted;
END $$;
CREATE VIEW comparisons AS SELECT name, d.* FROM (VALUES
	('rows', 'SELECT * FROM %s WHERE id > 100'),
	('whole rows', 'SELECT e::text FROM %s AS e'),
	('total', 'SELECT count(*), sum(amount), avg(id), min(kind) FROM %s'),
	('by day', 'SELECT day, count(*), sum(amount) FROM %s GROUP BY day HAVING max(id) > 9050'),
	('by kind', 'SELECT kind, count(*), avg(amount), max(day) FROM %s WHERE id <> 7 GROUP BY kind'),
	('distinct', 'SELECT kind, count(DISTINCT day) FROM %s GROUP BY kind'),
	('join', 'SELECT a.day, sum(b.amount) FROM %1$s a JOIN %1$s b USING (day, id) GROUP BY 1'),
	('top', 'SELECT * FROM %s ORDER BY id DESC LIMIT 100')) AS q (name, query),
	differences(query) AS d;
TABLE comparisons;
SET enable_partitionwise_aggregate = on;
SET enable_partitionwise_join = on;
TABLE comparisons;
DO $$
DECLARE
	plan jsonb;
BEGIN
	EXECUTE 'EXPLAIN (FORMAT JSON) SELECT kind, count(*) FROM events GROUP BY kind' INTO plan;
	RAISE NOTICE 'aggregated in the scan: %', jsonb_path_query_array(plan,
		'strict $.** ? (@."Custom Plan Provider" == "JsonlAggregate").Plans[0]."Relation Name"');
END $$;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
TABLE comparisons;
SELECT relation, workers > 0 AS parallel, files_read FROM scans('SELECT kind, count(*) FROM events GROUP BY kind') ORDER BY 1;
SET enable_partitionwise_aggregate = off;
TABLE comparisons;
RESET ALL;

-- The archive is read-only; the current month is not.
\set VERBOSITY terse
INSERT INTO events VALUES (0, '2024-01-05');
UPDATE events SET kind = 'changed' WHERE id = 60;
UPDATE events SET kind = 'changed' WHERE id = 60 AND day >= '2024-03-01' RETURNING *;
SELECT * FROM events WHERE id IN (1, 40, 60) ORDER BY id FOR UPDATE;
\i sql/include/teardown.sql
