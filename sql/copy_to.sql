\i sql/include/setup.sql
LOAD 'jsonl_fdw';
\pset tuples_only on
\pset format unaligned

-- A table gives its stored columns, or those listed.
CREATE TABLE t (n int, dropped int, "a ""key"" that is longer than most are" text,
	twice int GENERATED ALWAYS AS (n * 2) STORED);
ALTER TABLE t DROP dropped;
INSERT INTO t VALUES (1, E'tab\t "quote" back\\slash \x01 é'), (NULL, NULL);
COPY t TO STDOUT (FORMAT jsonl);
COPY t ("a ""key"" that is longer than most are", n) TO STDOUT (FORMAT jsonl);
COPY (SELECT twice FROM t ORDER BY n DESC) TO STDOUT (FORMAT jsonl);
COPY (SELECT FROM t) TO STDOUT (FORMAT jsonl);
COPY (SELECT WHERE false) TO STDOUT (FORMAT jsonl);

-- A statement with RETURNING runs once, with its triggers.
CREATE FUNCTION announce() RETURNS trigger LANGUAGE plpgsql
	AS $$ BEGIN RAISE NOTICE '%', TG_OP; RETURN NULL; END $$;
CREATE TRIGGER announce AFTER UPDATE ON t EXECUTE FUNCTION announce();
COPY (UPDATE t SET n = n + 1 WHERE n = 1 RETURNING n, twice) TO STDOUT (FORMAT jsonl);
SELECT max(n) FROM t;

-- A json value stays on one line.
COPY (SELECT E'{"a":\r\n [1,\n"\\n"]}'::json AS j, ARRAY[E'[\n]'::json] AS list) TO STDOUT (FORMAT jsonl);

-- COLUMNS renames, or makes one column's value the whole line.
COPY t (n) TO STDOUT (FORMAT jsonl, COLUMNS '{"n": {"key": "order\"Id\n, longer than any name of a column can be, by some way"}}');
COPY (SELECT 1 AS a, 2 AS b, ROW(3) AS c) TO STDOUT (FORMAT jsonl, COLUMNS '{"a": {"key": "b"}, "b": {"key": ""}, "c": {}}');
\set whole '(FORMAT jsonl, COLUMNS ''{"v": {"path": "$"}}'')'
COPY (SELECT unnest(ARRAY[E'{"b":\n1.0, "a":"\\\\"}', '[1]', NULL])::json AS v) TO STDOUT :whole;
COPY (SELECT '{"b":1,"a":2}'::jsonb AS v) TO STDOUT :whole;
COPY (SELECT v FROM (SELECT 1 AS n) v) TO STDOUT :whole;
COPY (SELECT E'{"a":\n1}' AS v) TO STDOUT :whole;
COPY (SELECT 1 AS v, 2 AS w) TO STDOUT :whole;
COPY (SELECT 1 AS v, 2 AS v) TO STDOUT :whole;
COPY (SELECT 1 AS w) TO STDOUT :whole;
COPY t TO STDOUT (FORMAT jsonl, COLUMNS '{"n": {"path": "$.a.b"}}');
COPY t TO STDOUT (FORMAT jsonl, COLUMNS '{"n": {"datetime_format": "epoch_ms"}}');
COPY (SELECT 1 AS a, 2 AS b) TO STDOUT (FORMAT jsonl, COLUMNS '{"a": {"key": "b"}}');

-- What a reader would not get back is reported.
COPY (SELECT 1 AS id, 2 AS id) TO STDOUT (FORMAT jsonl);
COPY (SELECT '[0:1]={1,2}'::int[] AS a, '[0:1]={1,2}'::int[]::text AS b, '1 2'::int2vector AS c) TO STDOUT (FORMAT jsonl);

-- These are the lines in which a query's export differs from to_json().
CREATE FUNCTION differences(query text) RETURNS TABLE (ours text, theirs text) LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format($q$COPY (%s) TO PROGRAM 'cat > jsonl_test/out' (FORMAT jsonl)$q$, query);
	RETURN QUERY EXECUTE format($q$
		SELECT * FROM ROWS FROM (
			unnest(string_to_array(rtrim(pg_read_file('jsonl_test/out'), chr(10)), chr(10))),
			unnest(ARRAY(SELECT to_json(q)::text FROM (%s) q))) AS pair (ours, theirs)
		WHERE ours IS DISTINCT FROM theirs$q$, query);
END $$;
CALL shell('mkdir jsonl_test');
CREATE TYPE mood AS ENUM ('sad', 'o"k');
CREATE TYPE cast_mood AS ENUM ('ok');
CREATE FUNCTION mood_json(cast_mood) RETURNS json LANGUAGE sql AS $$ SELECT json_build_object('mood', $1::text) $$;
CREATE CAST (cast_mood AS json) WITH FUNCTION mood_json;
CREATE DOMAIN short_list AS int[];
CREATE TYPE pair AS (x short_list, y t);
SELECT * FROM differences($$SELECT 'o"k'::mood, ARRAY['ok'::cast_mood] AS casts, ARRAY['{1}'::short_list] AS lists,
	ROW('{2}', t)::pair, '[0:1][2:2]={{1},{NULL}}'::int[], '{}'::text[], 'x' AS unknown FROM t$$);
SELECT * FROM differences($$VALUES (ROW(1, 'a'::text)), (ROW(ROW(true), ARRAY[ROW(1.0)])), (ROW())$$);
SELECT * FROM differences($$SELECT v::float4 AS f, v::float8 AS d, v::numeric
	FROM unnest('{NaN, Infinity, -Infinity, -0, 1e30, 1.50, 1e-7}'::text[]) v$$);
SELECT * FROM differences($$SELECT v::jsonb AS b, v::json FROM unnest(ARRAY['null', '"a\n"', '1.50', 'true',
	'[]', '{}', '[[], {}, [null]]', '{"b": {"": [1, {"\"": false}]}, "aa": 1e3}']) v$$);
SELECT * FROM differences($$SELECT repeat('a', before) || chr(code) || repeat('é', after)
	FROM generate_series(1, 128) code, generate_series(0, 17) before, generate_series(0, 5) after$$);
CREATE TABLE toasted AS SELECT repeat(E'"\x01\\abc', 100000) AS s, to_jsonb(array_fill(1, '{50000}')) AS j,
	array_fill('x'::text, '{50000}') AS list, (SELECT string_agg(md5(i::text), '') FROM generate_series(1, 9000) i)::bytea AS b;
SELECT * FROM differences('TABLE toasted');
SELECT * FROM differences('SELECT * FROM pg_proc ORDER BY oid');
ANALYZE t;
SELECT * FROM differences($$SELECT * FROM pg_stats WHERE tablename IN ('t', 'pg_am') ORDER BY tablename, attname$$);

-- Times, also at the changes of offset and the ends of the four-digit years.
CREATE TABLE times AS
	SELECT base + step * i AS at
	FROM unnest('{0001-01-01, 1883-11-18 17:00, 1970-01-01, 1999-04-04 07:00, 2000-01-01, 2024-11-03 06:00,
		2500-03-14 07:00, 10000-01-01, infinity, -infinity}'::timestamptz[]) base,
		unnest('{0.000001, 0.25, 1:00, -7:00, 1000:00}'::interval[]) step, generate_series(-30, 30) i;
SELECT zone, count(d.*)
	FROM unnest('{UTC, America/New_York, Asia/Kathmandu, Australia/Lord_Howe, Africa/Monrovia, Europe/Dublin, <+30>-30}'::text[]) zone
	LEFT JOIN differences('SELECT at, at::timestamp AS local, at::date AS day FROM times -- '
		|| set_config('timezone', zone, true) || chr(10)) d ON true
	GROUP BY zone ORDER BY zone;

-- Settings shape the query's own results, but not how values are written.
SET extra_float_digits = -3;
SET datestyle = 'SQL, DMY';
SET intervalstyle = sql_standard;
SET bytea_output = escape;
COPY (SELECT 0.1::float8 + 0.2 AS f, point(1 / 3.0, 0), daterange(day, NULL), day::text AS as_text,
		'-1 day -02:00'::text::interval AS i, 'a'::bytea AS b
	FROM (VALUES ('03/04/2024'::date), ('05/04/2024')) v (day)) TO STDOUT (FORMAT jsonl);
SELECT current_setting('extra_float_digits'), current_setting('datestyle'), current_setting('intervalstyle');
RESET ALL;

-- The name chooses the compression, and an empty result is a valid file too.
SELECT current_setting('data_directory') || '/jsonl_test/' AS folder \gset
CREATE TABLE numbers AS SELECT n, md5(n::text) FROM generate_series(1, 50000) n;
\set ECHO none
SELECT format('COPY %s TO %L (FORMAT jsonl)', source, :'folder' || name || suffix)
	FROM (VALUES ('numbers', 'all'), ('(SELECT WHERE false)', 'none')) v (source, name),
		unnest('{.jsonl, .jsonl.gz, .jsonl.zst}'::text[]) suffix \gexec
\set ECHO all
CALL shell('cd jsonl_test; for f in all.jsonl none.jsonl; do
	gzip -t $f.gz && zstd -qt $f.zst && gzip -dc $f.gz | cmp - $f && zstd -dc $f.zst | cmp - $f || exit; done');
CALL shell('cd jsonl_test; { wc -l < all.jsonl; ls -l all.jsonl | cut -c 1-10; } > facts');
SELECT pg_read_file('jsonl_test/facts');

-- A program that fails, or stops reading, is an error.
COPY numbers TO PROGRAM 'exit 3' (FORMAT jsonl);
COPY numbers TO PROGRAM 'true' (FORMAT jsonl);

-- The progress view.
CREATE FUNCTION progress() RETURNS text LANGUAGE sql AS $$
	SELECT pg_stat_clear_snapshot();
	SELECT concat_ws(' ', command, type, bytes_processed, tuples_processed)
		FROM pg_stat_progress_copy WHERE pid = pg_backend_pid() $$;
COPY (SELECT progress() FROM t) TO STDOUT (FORMAT jsonl);
SELECT progress() IS NULL;
\i sql/include/teardown.sql
