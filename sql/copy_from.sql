\i sql/include/setup.sql
LOAD 'jsonl_fdw';
\set SHOW_CONTEXT always

-- Keys go to columns by name, and the tag gives the count.
CREATE TABLE peaks (name varchar(64), dropped int, type varchar(32), height int);
ALTER TABLE peaks DROP dropped;
CALL write_file('jsonl_test/peaks.jsonl', '{"height": 29029, "Name": "Everest", "type": "mountain", "x": 1}

{"name": "Mt St Helens", "type": "volcano"}');
COPY peaks FROM 'jsonl_test/peaks.jsonl' (FORMAT jsonl);
\echo :ROW_COUNT
COPY peaks (name) FROM PROGRAM 'gzip < jsonl_test/peaks.jsonl' (FORMAT jsonl);
COPY peaks FROM STDIN (FORMAT jsonl, PARSER 'json-c', ENCODING 'utf-8');
{'name': 'Tab\there', 'height': 1,}
\.
COPY peaks FROM STDIN (FORMAT jsonl, LAYOUT document, BAD_CHARACTERS replace);
[{"name": "a\u0000",
  "height": 2}, {"height": 3}]
\.
COPY peaks FROM STDIN (FORMAT jsonl);
\.
TABLE peaks;
COPY peaks FROM PROGRAM 'cat jsonl_test/peaks.jsonl; exit 3' (FORMAT jsonl);
COPY peaks FROM 'jsonl_test/missing.jsonl' (FORMAT jsonl);
COPY peaks FROM '' (FORMAT jsonl);
SELECT count(*) FROM peaks;

-- Only unlisted columns get defaults. A missing key is NULL.
CREATE TABLE filled (
	id int GENERATED ALWAYS AS IDENTITY,
	n int DEFAULT 7,
	note text DEFAULT 'none',
	twice int GENERATED ALWAYS AS (n * 2) STORED);
COPY filled (n) FROM STDIN (FORMAT jsonl);
{"id": 50, "n": 1, "note": "unread", "twice": "unread"}
{}
\.
COPY filled FROM STDIN (FORMAT jsonl);
{"id": 50, "n": 2, "twice": "unread"}
\.
TABLE filled;
CREATE TABLE no_columns ();
COPY no_columns FROM 'jsonl_test/peaks.jsonl' (FORMAT jsonl);
SELECT count(*) FROM no_columns;

-- WHERE sees converted values and defaults.
TRUNCATE filled;
COPY filled (n) FROM STDIN (FORMAT jsonl) WHERE n > 1 AND note = 'none';
{"n": 1}
{"n": "2"}
{}
\.
\echo :ROW_COUNT
SELECT n FROM filled;
COPY filled (n) FROM STDIN (FORMAT jsonl) WHERE 1 / n > 0;
{"n": 1}

{"n": 0}
\.

-- Each value is converted once.
CREATE FUNCTION announce(int) RETURNS bool LANGUAGE plpgsql
	AS $$ BEGIN RAISE NOTICE 'checking %', $1; RETURN true; END $$;
CREATE DOMAIN announced AS int CHECK (announce(VALUE));
CREATE TABLE once (n announced);
\set SHOW_CONTEXT errors
COPY once FROM STDIN (FORMAT jsonl, REJECT skip);
{"n": 1}
{"n": 2}
\.

-- Constraints come after BEFORE triggers, and end the load even under skip.
CREATE TABLE checked (n int NOT NULL CHECK (n < 100), s text);
CREATE FUNCTION mend() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	IF NEW.s = 'drop' THEN RETURN NULL; END IF;
	IF NEW.s = 'mend' THEN NEW.n := 0; END IF;
	IF NEW.s = 'fail' THEN RAISE 'refused'; END IF;
	RETURN NEW;
END $$;
CREATE TRIGGER mend BEFORE INSERT ON checked FOR EACH ROW EXECUTE FUNCTION mend();
COPY checked FROM STDIN (FORMAT jsonl);
{"s": "mend"}
{"s": "drop"}
\.
\echo :ROW_COUNT
COPY checked FROM STDIN (FORMAT jsonl, REJECT skip);
{"n": 1}
oops
{"n": null}
\.
COPY checked FROM STDIN (FORMAT jsonl, REJECT skip);
{"n": 100}
\.
COPY checked FROM STDIN (FORMAT jsonl, LAYOUT document);
{"n": 1} {"n": 2}
{
  "s": "fail"
}
\.
TABLE checked;

-- A buffered row is blamed on its own file and line, long after it was read.
CREATE TABLE keyed (s text, n int PRIMARY KEY) PARTITION BY HASH (n);
CREATE TABLE keyed_0 PARTITION OF keyed FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE keyed_1 (n int NOT NULL, s text);
ALTER TABLE keyed ATTACH PARTITION keyed_1 FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CALL write_query('jsonl_test/d/a.jsonl', $$SELECT format('{"n": %s}', generate_series(1, 1500))$$);
CALL write_file('jsonl_test/d/b.jsonl', '');
CALL write_file('jsonl_test/d/c.jsonl', E'\n{"n": 2000}\n\n{"n": 3}\n{"n": 2001}\n');
CALL write_query('jsonl_test/d/e.jsonl', $$SELECT format('{"n": %s, "s": "e"}', generate_series(3000, 3100))$$);
CALL shell('gzip jsonl_test/d/c.jsonl');
COPY keyed FROM 'jsonl_test/d' (FORMAT jsonl);
COPY keyed FROM 'jsonl_test/d/[abe].jsonl' (FORMAT jsonl);
SELECT count(*), count(s), sum(n), count(DISTINCT tableoid) FROM keyed;
COPY keyed FROM STDIN (FORMAT jsonl);
{"n": 5000}
{"n": 3100}

\.
COPY keyed_0 FROM STDIN (FORMAT jsonl);
{"n": 4001}
{"n": 4002}
{"n": 4003}
{"n": 4004}
\.

-- PostgreSQL does not say which row of a batch was too big.
CREATE TABLE plain (s text);
ALTER TABLE plain ALTER s SET STORAGE PLAIN;
CALL write_file('jsonl_test/big.jsonl', format(E'{"s": "%s"}\n{}\n', repeat('x', 9000)));
COPY plain FROM 'jsonl_test/big.jsonl' (FORMAT jsonl);

-- A trigger may run a COPY of its own, and may catch its failure.
CREATE TABLE outer_rows (n int UNIQUE);
CREATE TABLE inner_rows (name text);
CREATE FUNCTION load_inner() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	COPY inner_rows FROM 'jsonl_test/peaks.jsonl' (FORMAT jsonl) WHERE name < 'F';
	BEGIN
		COPY keyed FROM 'jsonl_test/d' (FORMAT jsonl);
	EXCEPTION WHEN unique_violation THEN
		IF NEW.n = 9 THEN RAISE; END IF;
	END;
	RETURN NEW;
END $$;
CREATE TRIGGER load_inner BEFORE INSERT ON outer_rows FOR EACH ROW EXECUTE FUNCTION load_inner();
COPY outer_rows FROM STDIN (FORMAT jsonl);
{"n": 1}
{"n": 2}
\.
SELECT (SELECT array_agg(n) FROM outer_rows), (SELECT array_agg(name) FROM inner_rows);
COPY outer_rows FROM STDIN (FORMAT jsonl);
{"n": 3}
{"n": 9}
\.

-- Statement triggers get their transition tables, and foreign keys hold.
CREATE TABLE child (n int REFERENCES outer_rows (n));
CREATE FUNCTION total() RETURNS trigger LANGUAGE plpgsql
	AS $$ BEGIN RAISE NOTICE 'total %', (SELECT sum(n) FROM added); RETURN NULL; END $$;
CREATE TRIGGER total AFTER INSERT ON child REFERENCING NEW TABLE AS added EXECUTE FUNCTION total();
COPY child FROM STDIN (FORMAT jsonl);
{"n": 1}
{"n": 2}
\.
COPY child FROM STDIN (FORMAT jsonl);
{"n": 3}
\.

-- A view takes rows through its trigger.
CREATE VIEW shouted AS SELECT name FROM inner_rows;
CREATE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql
	AS $$ BEGIN INSERT INTO inner_rows VALUES (upper(NEW.name)); RETURN NEW; END $$;
CREATE TRIGGER shout INSTEAD OF INSERT ON shouted FOR EACH ROW EXECUTE FUNCTION shout();
TRUNCATE inner_rows;
COPY shouted FROM 'jsonl_test/peaks.jsonl' (FORMAT jsonl);
TABLE shouted;

-- FREEZE, under its usual condition.
COPY inner_rows FROM 'jsonl_test/peaks.jsonl' (FORMAT jsonl, FREEZE);
BEGIN;
TRUNCATE inner_rows;
COPY inner_rows FROM 'jsonl_test/peaks.jsonl' (FORMAT jsonl, FREEZE);
COMMIT;
COPY inner_rows FROM 'jsonl_test/peaks.jsonl' (FORMAT jsonl, FREEZE false);
SELECT count(*) FROM inner_rows;

-- The progress view, as each row's trigger sees it.
CREATE TABLE watched (n int, progress text);
CREATE FUNCTION watch() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	PERFORM pg_stat_clear_snapshot();
	SELECT concat_ws(' ', relid::regclass, command, type, bytes_processed, bytes_total,
			tuples_processed, tuples_excluded)
		INTO NEW.progress FROM pg_stat_progress_copy WHERE pid = pg_backend_pid();
	RETURN NEW;
END $$;
CREATE TRIGGER watch BEFORE INSERT ON watched FOR EACH ROW EXECUTE FUNCTION watch();
CALL write_file('jsonl_test/w/1.jsonl', E'{"n": 1}\n{"n": 0}\n');
CALL write_file('jsonl_test/w/2.jsonl', E'{"n": 2}\n');
COPY watched FROM 'jsonl_test/w' (FORMAT jsonl) WHERE n > 0;
COPY watched FROM PROGRAM 'cat jsonl_test/w/2.jsonl' (FORMAT jsonl);
COPY watched FROM STDIN (FORMAT jsonl);
{"n": 3}
\.
TABLE watched;
SELECT count(*) FROM pg_stat_progress_copy WHERE pid = pg_backend_pid();
\i sql/include/teardown.sql
