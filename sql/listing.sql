\i sql/include/setup.sql
\i sql/include/scans.sql
\pset null ~
\set SHOW_CONTEXT never

CREATE FUNCTION estimate(query text) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
	plan jsonb;
BEGIN
	EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
	RETURN plan->0->'Plan'->'Plan Rows';
END $$;

-- ${name} matches as * does, and gives its text to a partition column.
CALL write_file('jsonl_test/ct/eu/2031/05/app-2031-05-06.1.log', '{"n": 1}');
CALL write_file('jsonl_test/ct/eu/2031/06/web-2031-06-07.1.log', '{"n": 2}');
CALL write_file('jsonl_test/ct/us/2031/06/app-2031-06-08.2.log', '{"n": 3}');
CREATE FOREIGN TABLE t (n int, region text OPTIONS (partition 'region'),
	month int OPTIONS (partition 'month'), day date OPTIONS (partition 'day'),
	quarter int GENERATED ALWAYS AS ((month + 2) / 3) STORED,
	shout text GENERATED ALWAYS AS (upper(region)) STORED)
	SERVER jsonl OPTIONS (filename 'jsonl_test/ct/${region}/**/${month}/{app,web}-${day}.*');
SELECT * FROM t;

-- Folders that cannot match are not entered, also by way of generated columns.
SELECT files_read, files_pruned, folders_pruned FROM scans($$SELECT * FROM t WHERE region = 'us'$$);
SELECT files_read, files_pruned, folders_pruned FROM scans($$SELECT * FROM t WHERE shout = 'US'$$);
SELECT files_read, files_pruned, folders_pruned FROM scans($$SELECT * FROM t WHERE month = 5$$);
SELECT files_read, files_pruned, folders_pruned FROM scans($$SELECT * FROM t WHERE region = 'eu' AND day > '2031-06-01'$$);
SELECT r, (SELECT sum(n) FROM t WHERE region = r) FROM unnest('{us,eu,us,none}'::text[]) r;
DROP FOREIGN TABLE t;

-- Where ${name} is part of a folder's own name, it hides no NAME=value folder.
CALL write_file('jsonl_test/${k}/k=1/f', '{"n": 1}');
SELECT k FROM unnest(ARRAY['${k}', '${k}/k=1/f', '${k}/*/*', '\${k\}/*/*', '$\{k}/']) path,
	jsonl_read('jsonl_test/' || path, columns => '{"k": {"partition": "k"}}') t(n int, k int);

-- Of a name that comes twice, the second gets a number. A guard is tested before what it guards.
CALL write_file('jsonl_test/p/m=05/id=7/kind=num/m=30/f', '{"n": 1}');
CALL write_file('jsonl_test/p/m=06/id=abc/kind=word/f', '{"n": 2}');
CREATE FOREIGN TABLE t (n int, m text OPTIONS (partition 'm'), m_2 text OPTIONS (partition 'm_2'),
	id text OPTIONS (partition 'id'), kind text OPTIONS (partition 'kind'),
	changed timestamptz OPTIONS (meta 'modified'))
	SERVER jsonl OPTIONS (filename 'jsonl_test/p');
SELECT n, m, m_2 FROM t;
SELECT n FROM t WHERE kind = 'num' AND id::int > 5;
SELECT n FROM t WHERE m_2 IS NULL;

-- A file's time of last change skips it too.
CALL shell($$touch -d '2020-01-02 03:04:05.25 UTC' jsonl_test/p/m=06/*/*/f$$);
SELECT n, changed FROM t WHERE changed < '2021-01-01';
SELECT files_read, files_pruned, folders_pruned FROM scans($$SELECT * FROM t WHERE changed > now() - interval '1 hour'$$);
DROP FOREIGN TABLE t;

-- One folder of many is estimated by itself, and the whole from a sample.
CALL shell($$mkdir jsonl_test/days && cd jsonl_test/days && mkdir $(seq -f day=%g 200) &&
	for d in *; do for f in 1 2 3 4 5; do printf '{"n":1}\n{"n":2}\n' >$d/$f; done; done$$);
CREATE FOREIGN TABLE t (n int, day int OPTIONS (partition 'day')) SERVER jsonl OPTIONS (filename 'jsonl_test/days');
SELECT estimate('SELECT * FROM t WHERE day = 77') AS one, estimate('SELECT * FROM t') AS every;
SELECT files_read, files_pruned, folders_pruned FROM scans('SELECT * FROM t WHERE day = 77');

-- A LIMIT does not wait for the last folders, but gets to them if it must.
CALL shell('mkdir -m 0 jsonl_test/days/day=99/locked');
SELECT * FROM t LIMIT 1;
SELECT count(*) FROM t WHERE day <> 99;
SELECT count(*) FROM t;
CALL shell('rmdir jsonl_test/days/day=99/locked');
SELECT count(*) FROM (SELECT * FROM t LIMIT 5000) AS all_rows;
DROP FOREIGN TABLE t;

-- Each folder is visited once, however many ** could lead there.
CALL write_file('jsonl_test/deep/' || repeat('a/', 40) || 'f', '{"n": 1}');
SELECT count(*) FROM jsonl_read('jsonl_test/deep/' || repeat('**/a/', 12) || '**/f') AS t(n int);

-- Alternatives may be absolute.
SELECT sum(n) FROM jsonl_read(format('{%1$s/ct/us,%1$s/p}/**/*', current_setting('data_directory') || '/jsonl_test')) AS t(n int);

-- What links lead to is read once, under its own name if that is listed.
CALL write_file('jsonl_test/logs/2031/a.log', '{"n": 1}');
CALL write_file('jsonl_test/outside/b.log', '{"n": 2}');
CALL shell($$cd jsonl_test/logs && ln -s 2031/a.log current.log && ln -s 2031 latest && ln -s . loop &&
	ln -s .. 2031/up && ln -s ../outside/b.log one.log && ln -s one.log two.log$$);
CREATE FUNCTION read(pattern text) RETURNS SETOF text LANGUAGE sql AS $$
	SELECT file FROM jsonl_read('jsonl_test/' || pattern, columns => '{"file": {"meta": "filename"}}') AS t(file text)
$$;
SELECT pattern, read(pattern) FROM unnest(ARRAY['logs', 'logs/*.log', 'logs/*/a.log', 'logs/latest',
	'logs/current.log', 'logs/{current.log,2031/a.log}', 'logs/{latest,2031}/a*',
	'logs/{current.log,latest/a.log}']) AS pattern;
\i sql/include/teardown.sql
