\i sql/include/setup.sql

CREATE VIEW tables AS
	SELECT ftrelid::regclass::text AS name, array_to_string(ftoptions, ', ') AS options
	FROM pg_foreign_table ORDER BY 1;
\pset format unaligned
\pset tuples_only on

-- No file of objects is left out for what it starts with.
CALL write_file('jsonl_test/a/banner/api.log', E'Starting up\n{"n":1}\n');
CALL write_file('jsonl_test/a/banner/web.out', repeat(E'at some.Class(File.java:1)\n', 20000) || '{"n":2}');
CALL write_file('jsonl_test/a/banner/torn.txt', E'1,"x":2}\n{"n":3}');
CALL write_file('jsonl_test/a/banner/port', E'8080\n{"n":4}');
CALL shell($$cd jsonl_test/a && truncate -s 40M hole.log && echo '{"n":5}' >>hole.log$$);
CALL shell('cd jsonl_test/a && gzip <banner/web.out >packed.gz');
CALL write_file('jsonl_test/a/README.md', E'Lines look like this:\n{"n":0}');
CALL write_file('jsonl_test/a/plain.log', E'{{ template }}\n{not JSON}');
CALL write_file('jsonl_test/a/_User.json', '{"n":0}');
BEGIN;
IMPORT FOREIGN SCHEMA "jsonl_test/a" FROM SERVER jsonl INTO public OPTIONS (reject 'skip');
TABLE tables;
TABLE banner UNION ALL TABLE hole UNION ALL TABLE packed ORDER BY 1;
ROLLBACK;
IMPORT FOREIGN SCHEMA "jsonl_test/a" LIMIT TO (banner) FROM SERVER jsonl INTO public;

-- Objects run together make a document, unless they are a few bad lines.
CALL write_file('jsonl_test/b/firehose/s-1', '{"n":1}');
CALL write_file('jsonl_test/b/firehose/s-2', '{"n":2}{"n":3}');
CALL write_file('jsonl_test/b/large/s-1', repeat('{"n":1,"s":"' || repeat('x', 300000) || '"}', 3));
CALL write_file('jsonl_test/b/neighbours/a.jsonl', E'{"n":1}\n{"n":2}');
CALL write_file('jsonl_test/b/neighbours/b.json', E'{\n "n": 3\n}');
CALL write_file('jsonl_test/b/neighbours/c.json', '[{"n":4},{"n":5}]');
CALL write_file('jsonl_test/b/glued.jsonl', E'{"n":1}{"n":2}\n{"n":3}\n{"n":4}\n{"n":5}');
BEGIN;
IMPORT FOREIGN SCHEMA "jsonl_test/b" FROM SERVER jsonl INTO public OPTIONS (reject 'skip');
IMPORT FOREIGN SCHEMA named FROM SERVER jsonl INTO public OPTIONS (filename 'jsonl_test/b/firehose/s-*');
TABLE tables;
SELECT (SELECT sum(n) FROM firehose), (SELECT sum(n) FROM large), (SELECT sum(n) FROM neighbours),
	(SELECT sum(n) FROM glued), (SELECT sum(n) FROM named);
ROLLBACK;
SELECT column_name, present FROM jsonl_describe('jsonl_test/b/firehose');
SELECT column_name, present FROM jsonl_describe('jsonl_test/b/firehose', layout => 'lines', reject => 'skip');

-- Skipping the one line of a cut file would drop all of its objects.
CALL write_file('jsonl_test/cut', '{"n":1}{"n":2}{"n":');
SELECT column_name FROM jsonl_describe('jsonl_test/cut', reject => 'skip');

-- Only extensions narrow a pattern, so it takes tomorrow's files too.
CALL write_file('jsonl_test/c/rotated/app.log', '');
CALL write_file('jsonl_test/c/rotated/old.jsonl', '{"n":1}');
CALL write_file('jsonl_test/c/rotated/notes.txt', 'text');
CALL write_file('jsonl_test/c/bare/part-1', '{"n":1}');
CALL write_file('jsonl_test/c/bare/README.md', 'text');
CALL write_file('jsonl_test/c/bare/part-1.md5', 'text');
CALL write_file('jsonl_test/c/summed/a.jsonl', '{"n":1}');
CALL write_file('jsonl_test/c/summed/a.jsonl.sha', 'text');
BEGIN;
IMPORT FOREIGN SCHEMA "jsonl_test/c" FROM SERVER jsonl INTO public;
CALL shell($$cd jsonl_test/c && for f in rotated/app.log rotated/app.log.1 rotated/new.jsonl.gz \
	bare/other bare/e3d bare/cmd bare/05 summed/b.jsonl; do echo '{"n":1}' >$f; done$$);
SELECT (SELECT sum(n) FROM rotated), (SELECT sum(n) FROM bare), (SELECT sum(n) FROM summed);
ROLLBACK;

-- What may hold objects but cannot be read is an error.
CALL write_file('jsonl_test/d/t/app.log', '{"n":1}');
CALL write_file('jsonl_test/d/t/app.log.1.xz', '\xfd377a585a000004'::bytea);
IMPORT FOREIGN SCHEMA "jsonl_test/d" FROM SERVER jsonl INTO public;

-- A few lines that are not objects are rejected, if the table may reject them.
CALL write_file('jsonl_test/stray', E'8080\n{"n":1}\nnull\n{"n":2}\n{"n":3}');
CALL write_file('jsonl_test/scalars', E'1\n2\n{"n":1}');
SELECT column_name FROM jsonl_describe('jsonl_test/stray', reject => 'skip');
SELECT column_name FROM jsonl_describe('jsonl_test/stray', reject => 'skip', reject_limit => 1);
SELECT column_name FROM jsonl_describe('jsonl_test/stray');
SELECT column_name FROM jsonl_describe('jsonl_test/scalars', reject => 'skip');

-- Docker's json-file driver writes nanoseconds, and whatever bytes were logged.
CALL write_file('jsonl_test/docker', $${"log":"up\n","time":"2031-05-06T10:00:00.5Z","time_exact":1}
{"log":"a\u0000b\ud83d","time":"2031-05-06T10:00:00.123456789Z","attrs":{"k":"\u0000"}}$$);
BEGIN;
IMPORT FOREIGN SCHEMA t FROM SERVER jsonl INTO public OPTIONS (filename 'jsonl_test/docker');
TABLE tables;
SELECT to_json(t) FROM t ORDER BY time;
SELECT * FROM jsonl_drift('t');
ROLLBACK;
SET client_min_messages = warning;
SELECT column_name, type, path, note FROM jsonl_describe('jsonl_test/docker');
SELECT column_name, type FROM jsonl_describe('jsonl_test/docker', bad_characters => 'reject') LIMIT 2;
SELECT column_name, type FROM jsonl_describe('jsonl_test/docker', bad_characters => 'replace') LIMIT 2;

\i sql/include/teardown.sql
