-- Only a fault of the value rejects a line; broken code raises.
\i sql/include/setup.sql
\i sql/include/reading.sql
\set VERBOSITY sqlstate

CREATE FUNCTION passes(way text) RETURNS boolean STRICT IMMUTABLE LANGUAGE plpgsql AS $$
BEGIN
	CASE way
		WHEN 'table' THEN PERFORM FROM gone;
		WHEN 'function' THEN PERFORM gone();
		WHEN 'schema' THEN PERFORM gone.f();
		WHEN 'column' THEN PERFORM gone;
		WHEN 'syntax' THEN EXECUTE 'SELEC 1';
		WHEN 'no result' THEN NULL;
		WHEN 'raise' THEN RAISE 'refused';
		WHEN 'own code' THEN RAISE SQLSTATE 'U0001';
		WHEN 'query' THEN RETURN (way || ' &&')::tsquery IS NULL;
		WHEN 'nan' THEN RETURN way::numeric::bigint > 0;
		ELSE RETURN true;
	END CASE;
END $$;
CREATE DOMAIN checked AS text CHECK (passes(VALUE));
CREATE TYPE holder AS (c checked);

SELECT * FROM read_as('checked', '"raise" | "own code" | "query" | "nan" | "fine"', brief => true);
SELECT * FROM read_as('checked', '"table"');
SELECT * FROM read_as('checked', '"function"');
SELECT * FROM read_as('checked', '"schema"');
SELECT * FROM read_as('checked', '"column"');
SELECT * FROM read_as('checked', '"syntax"');
SELECT * FROM read_as('checked', '"no result"');
SELECT * FROM read_as($$holder[] OPTIONS (bad_value 'null')$$, '"{(table)}"');
SELECT * FROM read_as($$text, g boolean GENERATED ALWAYS AS (passes(v)) STORED$$, '"table"');
CREATE DOMAIN tenant AS text CHECK (VALUE = current_setting('app.gone'));
SELECT * FROM read_as('tenant', '"a"');

-- PostgreSQL refuses some values outside the class of data exceptions.
SELECT * FROM read_as('numeric, g bigint GENERATED ALWAYS AS (v::bigint) STORED', '1 | NaN | Infinity', brief => true);
SELECT * FROM read_as('regclass', '"pg_class" | "gone" | "gone.t"', brief => true);
CREATE DOMAIN table_name AS text CHECK (VALUE::regclass > 0);
SELECT * FROM read_as('table_name', '"pg_class" | "gone"', brief => true);
SELECT left(input, 5), result FROM read_as('tsquery',
	format('"a" | "%s" | "a%s"', repeat('(', 200000), ' & ' || repeat('!', 99)), brief => true);

-- A domain's functions need no privilege until its column is read.
CREATE ROLE regress_jsonl_reader;
REVOKE EXECUTE ON FUNCTION passes FROM PUBLIC;
CALL make_table('n int, c checked', '{"n": 1, "c": "fine"}');
GRANT SELECT ON t TO regress_jsonl_reader;
SET ROLE regress_jsonl_reader;
SET parallel_setup_cost = 0;
SELECT n FROM t;
SELECT c FROM t;
RESET ROLE;

-- Undoing a check's error leaves COPY's report of its progress.
CREATE TABLE loaded (c checked, progress bigint);
CREATE FUNCTION note_progress() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	PERFORM pg_stat_clear_snapshot();
	SELECT count(*) INTO NEW.progress FROM pg_stat_progress_copy
	WHERE pid = pg_backend_pid() AND relid = TG_RELID AND command = 'COPY FROM';
	RETURN NEW;
END $$;
CREATE TRIGGER note BEFORE INSERT ON loaded FOR EACH ROW EXECUTE FUNCTION note_progress();
CALL write_file('jsonl_test/c.jsonl', E'{"c":"a"}\n{"c":"raise"}\n{"c":"b"}\n');
SET client_min_messages = warning;
COPY loaded (c) FROM 'jsonl_test/c.jsonl' (FORMAT jsonl, REJECT skip);
TABLE loaded;

\i sql/include/teardown.sql
