\i sql/include/setup.sql
CALL write_file('jsonl_test/d/a', $${"n": 1, "s": "one", "secret": 7, "tags": [{"n": 5}, {"n": 6}]}
{"n": 2, "s": "two"}
$$);
CREATE FOREIGN TABLE source (secret int, s text, gone int, n int, line bigint OPTIONS (meta 'line'),
	twice int GENERATED ALWAYS AS (n * 2) STORED, own int)
	SERVER jsonl OPTIONS (filename 'jsonl_test/d');
ALTER FOREIGN TABLE source DROP gone;

-- Columns go by name, with the casts of an INSERT.
CREATE TABLE target (id int GENERATED ALWAYS AS IDENTITY, gone int, n numeric(3, 1), s varchar(3),
	line text, twice int, own numeric GENERATED ALWAYS AS (-n) STORED, note text DEFAULT 'new');
ALTER TABLE target DROP gone;
SELECT filename, size, is_indexed, loaded_bytes FROM jsonl_files('source', 'target');
SELECT * FROM jsonl_load('source', 'target');
TABLE target;
CALL shell($$printf '{"n": 3, "s": "three"}\n{"n"' >>jsonl_test/d/a$$);
SELECT filename, size, loaded_bytes FROM jsonl_files('source', 'target');
SELECT * FROM jsonl_load('source', 'target');
ALTER TABLE target ALTER s TYPE text;
SELECT * FROM jsonl_load('source', 'target');
CALL shell($$echo ': 4}' >>jsonl_test/d/a; gzip -n jsonl_test/d/a$$);
SELECT filename, loaded_bytes BETWEEN 1 AND size - 1 AS partly FROM jsonl_files('source', 'target');
SELECT * FROM jsonl_load('source', 'target');
SELECT filename, loaded_bytes = size AS wholly FROM jsonl_files('source', 'target');
SELECT filename, modified > now() - interval '1 hour' AS recent, loaded_bytes FROM jsonl_files('source');

-- Progress belongs to the target and the root, however that is spelled.
ALTER FOREIGN TABLE source OPTIONS (ADD root '$.tags[*]');
SELECT rows FROM jsonl_load('source', 'target');
ALTER FOREIGN TABLE source OPTIONS (SET root '$ ."tags"[ * ]');
SELECT rows FROM jsonl_load('source', 'target');
ALTER FOREIGN TABLE source OPTIONS (SET root 'strict $.tags[*]');
SELECT rows FROM jsonl_load('source', 'target');
ALTER FOREIGN TABLE source OPTIONS (DROP root);
ALTER TABLE target RENAME TO renamed;
TRUNCATE renamed;
SELECT rows FROM jsonl_load('source', 'renamed');
SELECT jsonl_forget('renamed');
SELECT rows FROM jsonl_load('source', 'renamed');
DROP TABLE renamed;
SELECT count(*) FROM jsonl_progress;

-- Partitions, triggers and views are COPY's.
CREATE TABLE parts (n int) PARTITION BY RANGE (n);
CREATE TABLE low PARTITION OF parts FOR VALUES FROM (0) TO (3);
CREATE TABLE high PARTITION OF parts DEFAULT;
SELECT rows FROM jsonl_load('source', 'parts');
SELECT tableoid::regclass, n FROM parts ORDER BY n;
CREATE VIEW odd AS TABLE parts;
CREATE FUNCTION keep_odd() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	INSERT INTO parts SELECT NEW.n * 10 WHERE NEW.n % 2 = 1;
	RETURN NEW;
END $$;
CREATE TRIGGER keep INSTEAD OF INSERT ON odd FOR EACH ROW EXECUTE FUNCTION keep_odd();
SELECT rows FROM jsonl_load('source', 'odd');
SELECT n FROM parts WHERE n > 9;

-- A call within a call would load the same lines.
CREATE TABLE nested (n int);
CREATE FUNCTION load_again() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	PERFORM jsonl_load('source', 'nested');
	RETURN NULL;
END $$;
CREATE TRIGGER again AFTER INSERT ON nested EXECUTE FUNCTION load_again();
\set VERBOSITY terse
SELECT rows FROM jsonl_load('source', 'nested');
\set VERBOSITY default
DROP TRIGGER again ON nested;
SELECT rows FROM jsonl_load('source', 'nested');

-- A first load that matches nothing is an error. Later, that must not stop the loader.
CALL write_file('jsonl_test/e', E'{"banner": 1}\n');
CREATE FOREIGN TABLE events (n int) SERVER jsonl OPTIONS (filename 'jsonl_test/e');
CREATE TABLE kept (n int);
SELECT rows FROM jsonl_load('events', 'kept');
CALL shell($$echo '{"n": 1}' >>jsonl_test/e$$);
SELECT rows FROM jsonl_load('events', 'kept');
CALL shell($$echo '{"banner": 2}' >>jsonl_test/e$$);
SELECT rows FROM jsonl_load('events', 'kept');

-- A bad line stops it, unless the source or a reject table says otherwise.
CALL shell($$printf '{"n": "x"}\n{"n": 2}\n' >>jsonl_test/e$$);
SELECT * FROM jsonl_load('events', 'kept');
CREATE TABLE "Bad Lines" (filename text, line bigint, byte_offset bigint, column_name text, reason text, raw text);
SELECT * FROM jsonl_load('events', 'kept', reject_table => '"Bad Lines"');
TABLE "Bad Lines";
CALL shell($$echo worse >>jsonl_test/e$$);
ALTER FOREIGN TABLE events OPTIONS (reject 'skip');
SELECT * FROM jsonl_load('events', 'kept');

-- What cannot be loaded.
CREATE FOREIGN TABLE piped (n int) SERVER jsonl OPTIONS (program 'echo {}');
SELECT jsonl_load('piped', 'kept');
SELECT jsonl_files('piped');
SELECT jsonl_load('kept', 'kept');
SELECT jsonl_load('source', 'events');
SELECT jsonl_load(NULL, 'kept');
SELECT jsonl_load('source', NULL);
SELECT jsonl_files(NULL);
SELECT jsonl_load('source', 'kept', max_bytes => '0');
SELECT jsonl_load('source', 'kept', reject_table => 'kept');
CREATE TABLE other (x int);
SELECT jsonl_load('source', 'other');
ALTER TABLE other ADD s int;
SELECT jsonl_load('source', 'other');
ALTER TABLE high SET UNLOGGED;
SELECT jsonl_load('source', 'parts');
BEGIN READ ONLY;
SELECT jsonl_load('events', 'kept');
ROLLBACK;

-- Privileges.
CREATE ROLE regress_jsonl_loader;
CREATE TABLE guarded (n int, secret int);
SET ROLE regress_jsonl_loader;
SELECT jsonl_load('source', 'guarded');
SELECT jsonl_files('source');
RESET ROLE;
GRANT SELECT (n) ON source TO regress_jsonl_loader;
SET ROLE regress_jsonl_loader;
SELECT jsonl_load('source', 'guarded');
SELECT jsonl_files('source', 'guarded');
RESET ROLE;
GRANT INSERT ON guarded, "Bad Lines" TO regress_jsonl_loader;
SET ROLE regress_jsonl_loader;
SELECT jsonl_load('source', 'guarded');
RESET ROLE;
ALTER TABLE guarded DROP secret, ENABLE ROW LEVEL SECURITY;
SET ROLE regress_jsonl_loader;
SELECT jsonl_load('source', 'guarded');
RESET ROLE;
ALTER TABLE guarded DISABLE ROW LEVEL SECURITY;
SET ROLE regress_jsonl_loader;
SELECT jsonl_load('source', 'guarded', reject_table => '"Bad Lines"');
SELECT rows FROM jsonl_load('source', 'guarded');
SELECT jsonl_forget('guarded');
TABLE jsonl_progress;
DELETE FROM jsonl_progress;
CREATE TABLE mine (n int);
SELECT rows FROM jsonl_load('source', 'mine');
SELECT jsonl_forget('mine');
DROP TABLE mine;
RESET ROLE;

-- Only the source's owner sees the text of a bad line.
CALL write_file('jsonl_test/d/b', E'{"secret": 8, \n');
SET ROLE regress_jsonl_loader;
SELECT jsonl_load('source', 'guarded');
RESET ROLE;
\i sql/include/teardown.sql
