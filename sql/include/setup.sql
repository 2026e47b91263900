\set ECHO none
-- Opens a suite: a fresh database with the extension, the server "jsonl" and
-- procedures that write fixtures. teardown.sql closes it.
\set suite_parent :DBNAME
\ir remove.sql
CREATE DATABASE regress_jsonl TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C';
ALTER DATABASE regress_jsonl SET lc_messages = 'C';
ALTER DATABASE regress_jsonl SET lc_monetary = 'C';

-- pg_regress's own choices are unusual, and differ between versions.
\setenv PGTZ UTC
\setenv PGDATESTYLE 'ISO, MDY'
\connect -reuse-previous=on "dbname=regress_jsonl options='-c intervalstyle=postgres'"
GRANT ALL ON SCHEMA public TO PUBLIC;

CREATE EXTENSION jsonl_fdw;
CREATE SERVER jsonl FOREIGN DATA WRAPPER jsonl_fdw;

-- Runs a shell command as the server, in its data directory.
CREATE PROCEDURE shell(command text) LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format('COPY (SELECT WHERE false) TO PROGRAM %L', command);
END $$;

-- Paths start with jsonl_test/, the folder that teardown.sql removes.
CREATE PROCEDURE write_file(path text, content bytea) LANGUAGE plpgsql AS $$
DECLARE
	object oid := lo_from_bytea(0, content);
	folder text := regexp_replace(path, '/[^/]*$', '');
BEGIN
	ASSERT starts_with(path, 'jsonl_test/'), 'fixtures belong in jsonl_test/';
	CALL shell(format($sh$mkdir -p '%s'$sh$, replace(folder, $q$'$q$, $q$'\''$q$)));
	PERFORM lo_export(object, path), lo_unlink(object);
END $$;

CREATE PROCEDURE write_file(path text, content text) LANGUAGE sql AS $$
	CALL write_file(path, convert_to(content, 'UTF8'))
$$;

-- Writes a line for each row of a query with one column.
CREATE PROCEDURE write_query(path text, query text) LANGUAGE plpgsql AS $$
DECLARE
	content text;
BEGIN
	EXECUTE format('SELECT string_agg(line::text || chr(10), %L) FROM (%s) AS q (line)', '', query)
		INTO content;
	CALL write_file(path, coalesce(content, ''));
END $$;

\if :{?parser}
	ALTER SERVER jsonl OPTIONS (parser :'parser');
\endif
\set ECHO all
