-- Removes what a suite makes: its database, its fixtures and the roles named
-- regress_jsonl_*.
SET client_min_messages = warning;
DROP DATABASE IF EXISTS regress_jsonl WITH (FORCE);
SELECT format('DROP ROLE %I', rolname) FROM pg_roles
	WHERE starts_with(rolname, 'regress_jsonl_') \gexec
COPY (SELECT WHERE false) TO PROGRAM
	'test ! -e jsonl_test || { chmod -R u+rwX jsonl_test && rm -r jsonl_test; }';
