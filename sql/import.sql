\i sql/include/setup.sql

CREATE VIEW tables AS
	SELECT ftrelid::regclass::text AS name, array_to_string(ftoptions, ', ') AS options,
		(SELECT string_agg(concat_ws(' ', attname, atttypid::regtype, attfdwoptions), ', ' ORDER BY attnum)
		 FROM pg_attribute WHERE attrelid = ftrelid AND attnum > 0) AS columns
	FROM pg_foreign_table ORDER BY 1;
\pset format unaligned

-- files
CALL write_file('jsonl_test/f/a.jsonl', '{"n":1}');
CALL write_file('jsonl_test/f/a.ndjson', '{"n":2}');
CALL shell('gzip jsonl_test/f/a.ndjson');
CALL write_file('jsonl_test/f/a.csv', 'n,m');
CALL write_file('jsonl_test/f/Sales-2024.eu.jsonl', '{"n":3}');
CALL write_file('jsonl_test/f/app.log.1', '{"n":4}');
CALL write_file('jsonl_test/f/app.log', '[INFO] {"n":5}');
CALL write_file('jsonl_test/f/empty.jsonl', '');
CALL write_file('jsonl_test/f/it''s [1].json', E'{\n "n": 6\n}');
CALL write_file('jsonl_test/f/list.json', '[{"n":7},{"n":8}]');
CALL write_file('jsonl_test/f/_SUCCESS', '');
CALL shell('mkfifo jsonl_test/f/pipe.jsonl');
BEGIN;
IMPORT FOREIGN SCHEMA "jsonl_test/f" FROM SERVER jsonl INTO public;
TABLE tables;
SELECT n FROM a_2 UNION ALL TABLE "it's [1]" UNION ALL TABLE list;
ROLLBACK;

-- What is left out is not read, and does not change the others' names.
CALL write_file('jsonl_test/f/broken.jsonl', '{"n":');
BEGIN;
IMPORT FOREIGN SCHEMA "jsonl_test/f/" LIMIT TO (a_2, "Sales-2024.eu", "List") FROM SERVER jsonl INTO public;
TABLE tables;
ROLLBACK;
IMPORT FOREIGN SCHEMA "jsonl_test/f" LIMIT TO (broken) FROM SERVER jsonl INTO public;

-- subfolders
CALL write_file('jsonl_test/s/hive/Year=2024/m=08/day=2024-08-01/n=x/p.json', '{"n":1}');
CALL write_file('jsonl_test/s/hive/Year=2025/m=11/day=__HIVE_DEFAULT_PARTITION__/p.json', '{"n":2}');
CALL write_file('jsonl_test/s/mixed [1]/a.jsonl', '{"n":1}');
CALL write_file('jsonl_test/s/mixed [1]/deep/part-0001', '{"n":2}');
CALL write_file('jsonl_test/s/mixed [1]/README.md', '# Data');
CALL write_file('jsonl_test/s/alike/a1.txt', '{"n":1}');
CALL write_file('jsonl_test/s/alike/a2.txt', 'text');
CALL write_file('jsonl_test/s/pages/1.json', E'[\n {"n": 1}\n]');
CALL write_file('jsonl_test/s/pages/2.json', '[{"n": 2}]');
CALL write_file('jsonl_test/s/pages/3.json', '{"n": 3}');
CALL write_file('jsonl_test/s/prose/a.txt', 'text');
CALL write_file('jsonl_test/s/unwanted/a.jsonl', '{');
BEGIN;
IMPORT FOREIGN SCHEMA any_name EXCEPT (unwanted) FROM SERVER jsonl INTO public
	OPTIONS (directory 'jsonl_test/s', reject 'skip');
TABLE tables;
TABLE hive;
TABLE "mixed [1]" UNION ALL TABLE pages;
TABLE alike;
ROLLBACK;

-- Damage at the start of a file does not get it left out of its table.
CALL write_file('jsonl_test/d/cut/part-1', '{"n":1}');
CALL shell('cd jsonl_test/d/cut && gzip -n <part-1 | head -c 20 >part-2.gz');
IMPORT FOREIGN SCHEMA "jsonl_test/d" LIMIT TO (cut) FROM SERVER jsonl INTO public;

-- one table
BEGIN;
IMPORT FOREIGN SCHEMA "One Table" FROM SERVER jsonl INTO public OPTIONS (program $$echo '{"n":1}'$$);
IMPORT FOREIGN SCHEMA t EXCEPT (t) FROM SERVER jsonl INTO public OPTIONS (filename 'missing');
TABLE tables;
ROLLBACK;

-- mistakes
IMPORT FOREIGN SCHEMA "jsonl_test/missing" FROM SERVER jsonl INTO public;
IMPORT FOREIGN SCHEMA "jsonl_test/f/a.jsonl" FROM SERVER jsonl INTO public;
IMPORT FOREIGN SCHEMA "jsonl_test/f/./././././././././././././././././././././././././././hidden"
	FROM SERVER jsonl INTO public;
IMPORT FOREIGN SCHEMA t FROM SERVER jsonl INTO public OPTIONS (dept '2');
IMPORT FOREIGN SCHEMA t FROM SERVER jsonl INTO public OPTIONS (filename 'a', directory 'b');

-- The role is checked before anything shows whether a path exists.
CREATE ROLE regress_jsonl_user;
GRANT USAGE ON FOREIGN SERVER jsonl TO regress_jsonl_user;
SET ROLE regress_jsonl_user;
IMPORT FOREIGN SCHEMA "jsonl_test/missing" FROM SERVER jsonl INTO public;
SELECT * FROM jsonl_describe('jsonl_test/missing');
RESET ROLE;
GRANT pg_read_server_files TO regress_jsonl_user;
SET ROLE regress_jsonl_user;
IMPORT FOREIGN SCHEMA t FROM SERVER jsonl INTO public OPTIONS (program 'true');
SELECT * FROM jsonl_describe(program => 'true');
IMPORT FOREIGN SCHEMA "jsonl_test/f" LIMIT TO (a) FROM SERVER jsonl INTO public;
TABLE a;
RESET ROLE;

\i sql/include/teardown.sql
