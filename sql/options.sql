-- Options: where each may stand, its values, and the hints.
\i sql/include/setup.sql
\i sql/include/reading.sql

-- A table names one input, which need not exist yet.
CREATE FOREIGN TABLE t (n int) SERVER jsonl;
CREATE FOREIGN TABLE t (n int) SERVER jsonl OPTIONS (filename 'a', program 'true');
CREATE FOREIGN TABLE t (n int) SERVER jsonl OPTIONS (filename '');
CREATE FOREIGN TABLE t (n int) SERVER jsonl OPTIONS (filename 'jsonl_test/later.jsonl');
SELECT * FROM t;
ALTER FOREIGN TABLE t OPTIONS (DROP filename);

-- Unknown names
ALTER FOREIGN TABLE t OPTIONS (rejects 'log');
ALTER FOREIGN TABLE t OPTIONS (on_error 'ignore');
ALTER FOREIGN TABLE t OPTIONS (key 'n');
ALTER FOREIGN TABLE t OPTIONS (depth '2');
ALTER FOREIGN TABLE t ALTER n OPTIONS (reject 'log');
ALTER SERVER jsonl OPTIONS (filename 'a');
ALTER SERVER jsonl OPTIONS (program 'true');
ALTER FOREIGN DATA WRAPPER jsonl_fdw OPTIONS (reject 'log');
CREATE USER MAPPING FOR PUBLIC SERVER jsonl OPTIONS (reject 'log');

-- Unknown values
ALTER FOREIGN TABLE t OPTIONS (reject 'ignore');
ALTER FOREIGN TABLE t OPTIONS (reject_limit '-1');
ALTER FOREIGN TABLE t OPTIONS (reject_limit '5%');
ALTER FOREIGN TABLE t OPTIONS (reject_limit '');
ALTER FOREIGN TABLE t OPTIONS (reject_limit '9223372036854775808');
ALTER FOREIGN TABLE t OPTIONS (parser 'jsonc');
ALTER FOREIGN TABLE t OPTIONS (layout 'array');
ALTER SERVER jsonl OPTIONS (bad_characters 'drop');
ALTER FOREIGN TABLE t ALTER n OPTIONS (bad_value '0');
ALTER FOREIGN TABLE t ALTER n OPTIONS (meta 'row');
ALTER FOREIGN TABLE t ALTER n OPTIONS (datetime_format 'epoch');
ALTER FOREIGN TABLE t ALTER n OPTIONS (datetime_format '%Y-%m-%d');

-- A column has one origin.
ALTER FOREIGN TABLE t ALTER n OPTIONS (key 'a', path '$.a');
ALTER FOREIGN TABLE t ALTER n OPTIONS (meta 'line', partition 'p');

-- A path has only member and index steps.
\set VERBOSITY terse
ALTER FOREIGN TABLE t ALTER n OPTIONS (path '.a[].b');
ALTER FOREIGN TABLE t ALTER n OPTIONS (path '$.*');
ALTER FOREIGN TABLE t ALTER n OPTIONS (path '$.a[-1]');
ALTER FOREIGN TABLE t ALTER n OPTIONS (path 'a.b');
ALTER FOREIGN TABLE t ALTER n OPTIONS (path '$.a[0 to 1]');
ALTER FOREIGN TABLE t ALTER n OPTIONS (path '$.a[0, 1]');
ALTER FOREIGN TABLE t ALTER n OPTIONS (path '$.a[1.5]');
ALTER FOREIGN TABLE t ALTER n OPTIONS (path '$.a[4294967296]');
ALTER FOREIGN TABLE t ALTER n OPTIONS (path '$.a ? (@ > 1)');
ALTER FOREIGN TABLE t ALTER n OPTIONS (path '$.a.size()');
ALTER FOREIGN TABLE t ALTER n OPTIONS (path '$a');
ALTER FOREIGN TABLE t ALTER n OPTIONS (path 'actor.login');
\set VERBOSITY default

-- The validator does not know a column's type, so these show in a scan.
CALL make_table($$n int OPTIONS (datetime_format 'epoch_s')$$, '{}');
SELECT * FROM t;
CALL make_table($$n time OPTIONS (datetime_format 'epoch_s')$$, '{}');
SELECT * FROM t;
CALL make_table($$n text OPTIONS (meta 'rest')$$, '{}');
SELECT * FROM t;

-- The server gives defaults, a table overrides them, and cached plans follow.
CALL make_table('s text', $$[{'s': "a\u0000"}, {'s': "b"}, 3]$$);
PREPARE everything AS SELECT * FROM t;
ALTER SERVER jsonl OPTIONS (reject 'SKIP', reject_limit '1', parser 'json-c', layout 'document',
	bad_characters 'replace');
EXECUTE everything;
ALTER FOREIGN TABLE t OPTIONS (bad_characters 'reject');
EXECUTE everything;
ALTER FOREIGN TABLE t OPTIONS (reject_limit '2');
EXECUTE everything;
ALTER FOREIGN TABLE t ALTER s OPTIONS (key 'other');
EXECUTE everything;

-- Tables are read-only.
INSERT INTO t VALUES ('x');
DELETE FROM t;

\i sql/include/teardown.sql
