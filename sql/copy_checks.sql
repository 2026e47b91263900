\i sql/include/setup.sql
LOAD 'jsonl_fdw';
-- Whatever PostgreSQL's own COPY refuses, ours must refuse. This runs a
-- statement in both formats, undoes it, and gives the outcome that they share.
CREATE FUNCTION outcome(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	format text;
	rows bigint;
	outcomes text[];
BEGIN
	FOREACH format IN ARRAY '{text, jsonl}'::text[] LOOP
		BEGIN
			EXECUTE replace(statement, '@', format);
			GET DIAGNOSTICS rows = ROW_COUNT;
			RAISE SQLSTATE 'DONE0';
		EXCEPTION
			WHEN SQLSTATE 'DONE0' THEN outcomes := outcomes || (rows || ' rows');
			WHEN OTHERS THEN outcomes := outcomes || SQLSTATE;
		END;
	END LOOP;
	ASSERT outcomes[1] = outcomes[2], format('text gives %s, but jsonl %s', VARIADIC outcomes);
	RETURN outcomes[2];
END $$;
\pset tuples_only on
\pset format unaligned

CALL write_file('jsonl_test/in.text', E'1\n2\n');
CALL write_file('jsonl_test/in.jsonl', E'{"a": 1}\n{"a": 2}\n');
CREATE TABLE t (a int, b int, g int GENERATED ALWAYS AS (a + 1) STORED);
INSERT INTO t VALUES (1, 10), (2, 20), (3, 30);
CREATE TEMP TABLE scratch (a int);
SELECT $$'jsonl_test/in.@' (FORMAT @)$$ AS input,
	$$PROGRAM 'cat jsonl_test/in.@' (FORMAT @)$$ AS input_program,
	format('%L (FORMAT @)', current_setting('data_directory') || '/jsonl_test/out') AS output,
	$$PROGRAM 'cat > jsonl_test/out' (FORMAT @)$$ AS output_program \gset

-- Each endpoint needs its own role.
CREATE ROLE regress_jsonl_user;
GRANT ALL ON t TO regress_jsonl_user;
PREPARE endpoints AS SELECT outcome('COPY t (a) FROM ' || :'input'),
	outcome('COPY t TO ' || :'output'),
	outcome('COPY t (a) FROM ' || :'input_program'),
	outcome('COPY t TO ' || :'output_program');
SET ROLE regress_jsonl_user;
EXECUTE endpoints;
COPY t FROM 'jsonl_test/in.jsonl' (FORMAT jsonl);
COPY t (a) TO STDOUT (FORMAT jsonl);
RESET ROLE;
GRANT pg_read_server_files TO regress_jsonl_user;
SET ROLE regress_jsonl_user;
EXECUTE endpoints;
RESET ROLE;
REVOKE pg_read_server_files FROM regress_jsonl_user;
GRANT pg_write_server_files TO regress_jsonl_user;
SET ROLE regress_jsonl_user;
EXECUTE endpoints;
RESET ROLE;
REVOKE pg_write_server_files FROM regress_jsonl_user;
GRANT pg_execute_server_program TO regress_jsonl_user;
SET ROLE regress_jsonl_user;
EXECUTE endpoints;
RESET ROLE;
GRANT pg_read_server_files, pg_write_server_files TO regress_jsonl_user;

-- Table and column privileges.
PREPARE columns AS SELECT outcome('COPY t (a) FROM ' || :'input'),
	outcome('COPY t (a) TO ' || :'output'),
	outcome('COPY t FROM ' || :'input'),
	outcome('COPY t TO ' || :'output'),
	outcome('COPY (SELECT b FROM t) TO ' || :'output');
REVOKE ALL ON t FROM regress_jsonl_user;
SET ROLE regress_jsonl_user;
EXECUTE columns;
RESET ROLE;
GRANT INSERT (a) ON t TO regress_jsonl_user;
SET ROLE regress_jsonl_user;
EXECUTE columns;
RESET ROLE;
GRANT SELECT (a) ON t TO regress_jsonl_user;
SET ROLE regress_jsonl_user;
EXECUTE columns;
RESET ROLE;
-- The refused query came last, and left the file alone.
SELECT pg_read_file('jsonl_test/out');

-- Row security refuses loading and filters exports, for the owner only if forced.
ALTER TABLE t ENABLE ROW LEVEL SECURITY;
CREATE TABLE allowed AS SELECT 10 AS b UNION SELECT 30;
GRANT SELECT ON allowed TO regress_jsonl_user;
CREATE POLICY some_rows ON t USING (b IN (TABLE allowed));
PREPARE secured AS SELECT outcome('COPY t (a) FROM ' || :'input'),
	outcome('COPY t (a) TO ' || :'output'),
	outcome('COPY (SELECT a FROM t) TO ' || :'output');
EXECUTE secured;
SET ROLE regress_jsonl_user;
EXECUTE secured;
COPY t (a) TO STDOUT (FORMAT jsonl);
SET row_security = off;
EXECUTE secured;
RESET row_security;
RESET ROLE;
ALTER TABLE t OWNER TO regress_jsonl_user;
SET ROLE regress_jsonl_user;
EXECUTE secured;
ALTER TABLE t FORCE ROW LEVEL SECURITY;
EXECUTE secured;
RESET ROLE;

-- A read-only transaction may fill temporary tables only.
BEGIN READ ONLY;
SELECT outcome('COPY t (a) FROM ' || :'input'),
	outcome('COPY scratch FROM ' || :'input'),
	outcome('COPY t TO ' || :'output'),
	outcome('COPY (DELETE FROM t RETURNING a) TO ' || :'output');
COMMIT;

-- Parallel mode.
CREATE FUNCTION in_parallel(text) RETURNS text LANGUAGE plpgsql PARALLEL SAFE
	AS $$ BEGIN EXECUTE $1; RETURN 'done'; END $$;
SELECT set_config(name, 'on', false) FROM pg_settings
	WHERE name IN ('force_parallel_mode', 'debug_parallel_query');
\set VERBOSITY terse
SELECT in_parallel($$COPY t (a) FROM 'jsonl_test/in.jsonl' (FORMAT jsonl)$$);
\set VERBOSITY default
SELECT set_config(name, 'off', false) FROM pg_settings
	WHERE name IN ('force_parallel_mode', 'debug_parallel_query');

-- Kinds of relation.
CREATE VIEW a_view AS SELECT a FROM t;
CREATE SEQUENCE a_sequence;
CREATE INDEX an_index ON t (a);
CREATE TYPE a_type AS (a int);
CREATE TABLE partitioned (a int) PARTITION BY LIST (a);
CREATE TABLE part PARTITION OF partitioned DEFAULT;
CREATE FOREIGN TABLE a_foreign (a int) SERVER jsonl OPTIONS (filename 'jsonl_test/in.jsonl');
CREATE TABLE heir () INHERITS (t);
INSERT INTO heir VALUES (4, 40);
SELECT name, outcome(format('COPY %s FROM %s', name, :'input')), outcome(format('COPY %s TO %s', name, :'output'))
	FROM unnest('{a_view, a_sequence, an_index, a_type, partitioned, part, a_foreign, missing, t (a)}'::text[]) name;
-- Versions differ on these, so only the agreement counts.
CREATE MATERIALIZED VIEW filled AS SELECT 1 AS a;
CREATE MATERIALIZED VIEW unfilled AS SELECT 1 AS a WITH NO DATA;
SELECT outcome('COPY filled FROM ' || :'input'),
	outcome('COPY filled TO ' || :'output') IN ('1 rows', '42809'),
	outcome('COPY unfilled TO ' || :'output') IN ('0A000', '42809');

-- Column lists.
SELECT list, outcome(format('COPY t (%s) FROM %s', list, :'input')), outcome(format('COPY t (%s) TO %s', list, :'output'))
	FROM unnest('{"a, a", missing, g, ctid}'::text[]) list;

-- WHERE.
SELECT condition, outcome(format('COPY t (a) FROM %s WHERE %s', :'input', condition))
	FROM unnest(ARRAY['a > 1', 't.a = 1 OR b = 1', 'false', 'true', 'NULL', 'a', 'missing', 'g > 0',
		't IS NULL', 'a IN (SELECT 1)', 'count(*) > 0', 'generate_series(1, 2) > 0',
		'rank() OVER () > 0', 'a::text < ''2''', 'tableoid = ''t''::regclass', 'random() < 2']) condition;

-- A condition needs SELECT on the columns that it reads.
CREATE TABLE guarded (a int, secret int DEFAULT 42);
CREATE ROLE regress_jsonl_loader IN ROLE pg_read_server_files;
GRANT INSERT (a), SELECT (a) ON guarded TO regress_jsonl_loader;
SET ROLE regress_jsonl_loader;
SELECT condition, outcome(format('COPY guarded (a) FROM %s WHERE %s', :'input', condition))
	FROM unnest(ARRAY['true', 'a = 1', 'secret = 42', 'guarded IS NULL']) condition;
RESET ROLE;

-- Queries and rules.
CREATE TABLE nothing (a int);
CREATE RULE r AS ON INSERT TO nothing DO INSTEAD NOTHING;
CREATE TABLE also (a int);
CREATE RULE r AS ON INSERT TO also DO ALSO DELETE FROM t;
CREATE TABLE conditional (a int);
CREATE RULE r AS ON INSERT TO conditional WHERE new.a > 0 DO INSTEAD DELETE FROM t;
CREATE TABLE several (a int);
CREATE RULE r AS ON INSERT TO several DO INSTEAD (DELETE FROM t; DELETE FROM t);
CREATE TABLE notifying (a int);
CREATE RULE r AS ON INSERT TO notifying DO INSTEAD NOTIFY channel;
SELECT query, outcome(format('COPY (%s) TO %s', query, :'output'))
	FROM unnest(ARRAY['TABLE t', 'SELECT a INTO other FROM t', 'DELETE FROM t', 'DELETE FROM t RETURNING a',
		'SELECT FROM t FOR UPDATE', 'INSERT INTO nothing VALUES (1)', 'INSERT INTO also VALUES (1)',
		'INSERT INTO conditional VALUES (1)', 'INSERT INTO several VALUES (1)',
		'INSERT INTO notifying VALUES (1)']) query;

-- Output paths and programs.
SELECT outcome($$COPY t TO 'jsonl_test/out' (FORMAT @)$$),
	outcome(format('COPY t TO %L (FORMAT @)', current_setting('data_directory') || '/jsonl_test')),
	outcome(format('COPY t TO %L (FORMAT @)', current_setting('data_directory') || '/jsonl_test/no/out')),
	outcome($$COPY t TO PROGRAM 'cat > jsonl_test/out; exit 3' (FORMAT @)$$),
	outcome($$COPY t TO STDOUT (FORMAT @)$$);

-- Locks last to the end of the transaction.
BEGIN;
COPY part FROM 'jsonl_test/in.jsonl' (FORMAT jsonl);
COPY allowed TO PROGRAM 'cat > jsonl_test/out' (FORMAT jsonl);
SELECT relation::regclass, mode FROM pg_locks
	WHERE pid = pg_backend_pid() AND relation IN ('part'::regclass, 'allowed'::regclass) ORDER BY mode;
ROLLBACK;

-- A cached statement runs again unharmed.
DO $$ BEGIN FOR i IN 1..3 LOOP
	COPY part FROM 'jsonl_test/in.jsonl' (FORMAT jsonl) WHERE a IN (2, 3);
	COPY (WITH w AS (TABLE part) SELECT count(*) FROM w) TO PROGRAM 'cat >> jsonl_test/counts' (FORMAT jsonl);
END LOOP; END $$;
SELECT pg_read_file('jsonl_test/counts');

-- Options.
COPY t TO STDOUT (FORMAT jsonl, FORMAT csv);
COPY t TO STDOUT (FORMAT jsonl, HEADER);
COPY t TO STDOUT (FORMAT jsonl, REJECT skip);
COPY t TO STDOUT (FORMAT jsonl, ENCODING 'LATIN1');
COPY t FROM 'jsonl_test/in.jsonl' (FORMAT jsonl, ON_ERROR ignore);
COPY t FROM 'jsonl_test/in.jsonl' (FORMAT jsonl, PROGRAM 'true');
COPY t FROM 'jsonl_test/in.jsonl' (FORMAT jsonl, REJECT skip, REJECT log);
COPY t FROM 'jsonl_test/in.jsonl' (FORMAT jsonl, REJECT_LIMIT -1);

-- Other formats are not ours.
COPY t TO STDOUT (FORMAT csv, HEADER);
\i sql/include/teardown.sql
