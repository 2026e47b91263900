\i sql/include/setup.sql
\pset null ~

-- Each file holds its own name, so the rows show which were read, and in what order.
DO $$
DECLARE
	name text;
BEGIN
	FOREACH name IN ARRAY ARRAY[
		'd/b.jsonl', 'd/a.jsonl', 'd/a1.json', 'd/B.jsonl', 'd/no_extension',
		'd/sub/c.jsonl', 'd/sub/deep/er/e.jsonl', 'd/two/c.jsonl',
		'd/.hidden.jsonl', 'd/_SUCCESS', 'd/_temporary/0/t.jsonl', 'd/.git/g.jsonl',
		'd/_day=5/p.jsonl', 'd/sub/_metadata',
		'odd/x[1].jsonl', 'odd/x1.jsonl', 'odd/{a,b}.jsonl', 'odd/a.jsonl',
		'odd/star*.jsonl', 'odd/starry.jsonl', 'odd/it''s "a" $name é.jsonl',
		'odd/[2024]/f.jsonl', 'odd/2/f.jsonl', '_under/.dot/f.jsonl']
	LOOP
		CALL write_file('jsonl_test/' || name, json_build_object('name', name)::text);
	END LOOP;
END $$;
CALL shell('mkdir jsonl_test/empty jsonl_test/d/void; : > jsonl_test/d/zero.jsonl');
CREATE FOREIGN TABLE t (name text, file text OPTIONS (meta 'filename'))
	SERVER jsonl OPTIONS (filename 'jsonl_test/d');
CREATE FUNCTION read(pattern text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format('ALTER FOREIGN TABLE t OPTIONS (SET filename %L)', 'jsonl_test/' || pattern);
	RETURN (SELECT string_agg(name, E'\n') FROM t);
END $$;
\set SHOW_CONTEXT never

-- A folder is every file below it but the hidden ones, sorted by bytes.
SELECT * FROM t;
SELECT read('d/') = read('d') AS slash, read('d/**') = read('d') AS stars,
	read('d/**/*') = read('d') AS both;

-- Wildcards.
SELECT pattern, read(pattern) FROM unnest(ARRAY[
	'd/*', 'd/*.jsonl', 'd/?.jsonl', 'd/[a-b].json*', 'd/[!a-b].jsonl', 'd/*/c.jsonl',
	'd/**/c.jsonl', 'd/sub/**/*.jsonl', 'd/**/er/*', 'd//sub/./?.jsonl', 'd/s*/']) AS pattern;

-- Alternatives may nest, span folders and overlap; no file is read twice.
SELECT pattern, read(pattern) FROM unnest(ARRAY[
	'd/{b,a}.jsonl', 'd/{a{,1},missing}.json{,l}', 'd/{sub/c,b}.jsonl', 'd/{two,sub}/c.jsonl',
	'd/{a,a*,?}.jsonl', 'd/**/**/e.jsonl']) AS pattern;

-- A hidden name is read when the pattern spells its start.
SELECT pattern, read(pattern) FROM unnest(ARRAY[
	'd/_*', 'd/.*', 'd/_SUCCESS', 'd/_temporary', 'd/_*/**/*.jsonl', 'd/**/_meta*',
	'_under/.dot', '_under/.dot/*']) AS pattern;

-- A path that exists is literal.
SELECT pattern, read(pattern) FROM unnest(ARRAY[
	'odd/x[1].jsonl', 'odd/x[0-9].jsonl', 'odd/{a,b}.jsonl', 'odd/star*.jsonl', 'odd/star\*.*',
	'odd/star*', 'odd/[2024]', 'odd/[2024]/*.jsonl', 'odd/it*']) AS pattern;

-- To match nothing is worth a NOTICE; to be missing is an error.
SELECT read('d/*.csv');
SELECT read('d/*/nowhere/*');
SELECT read('empty');
SELECT read('d/zero.jsonl');
SELECT read('d/nothing.jsonl');
SELECT read('nowhere/');
SELECT read('nowhere/*.jsonl');
SELECT read('d/a.jsonl/*');
SELECT read('d/' || repeat('{a,b}', 17));

-- Only running a query needs the files.
CREATE FOREIGN TABLE later (n int, line int OPTIONS (meta 'line'))
	SERVER jsonl OPTIONS (filename 'jsonl_test/later/*.jsonl');
EXPLAIN (COSTS OFF) SELECT * FROM later;

-- Files are listed at each execution, and none runs on into the next.
CALL write_file('jsonl_test/later/2.jsonl', '{"n": 2}');
SET plan_cache_mode = force_generic_plan;
PREPARE everything AS SELECT * FROM later;
EXECUTE everything;
CALL write_file('jsonl_test/later/1.jsonl', E'\uFEFF{"n": 0}\r\n\r\n{"n": 1}');
CALL write_file('jsonl_test/later/3.jsonl', E'\uFEFF{"n": 3}\n');
EXECUTE everything;
CALL shell('rm jsonl_test/later/2.jsonl');
EXECUTE everything;
CALL write_file('jsonl_test/later/4.jsonl', '{"n":');
CALL write_file('jsonl_test/later/5.jsonl', '5}');
EXECUTE everything;

-- The limit and the total are for all files together.
ALTER FOREIGN TABLE later OPTIONS (reject 'skip', reject_limit '2');
EXECUTE everything;
ALTER FOREIGN TABLE later OPTIONS (SET reject_limit '1');
EXECUTE everything;
SELECT filename, line, raw FROM jsonl_rejects('later');

-- Links are followed.
CALL shell('mkdir jsonl_test/links && cd jsonl_test/links && ln -s ../d/a.jsonl file && ln -s ../d/two folder');
SELECT read('links');
SELECT file FROM t;

-- More files than a process may hold open, of all three kinds.
CALL shell($$mkdir jsonl_test/many && cd jsonl_test/many &&
	for i in $(seq 2000); do echo "{\"n\":$i}" > $i.jsonl; done &&
	gzip *1.jsonl && zstd -q --rm *2.jsonl$$);
CREATE FOREIGN TABLE many (n int) SERVER jsonl OPTIONS (filename 'jsonl_test/many');
SELECT count(*), sum(n) FROM many;
\i sql/include/teardown.sql
