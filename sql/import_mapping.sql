\i sql/include/setup.sql

CREATE VIEW columns AS
	SELECT attrelid::regclass, attname, format_type(atttypid, atttypmod), attfdwoptions
	FROM pg_foreign_table JOIN pg_attribute ON attrelid = ftrelid WHERE attnum > 0 ORDER BY attrelid, attnum;
\pset format unaligned
\pset tuples_only on

-- A name is pinned to its key wherever it could read another.
CALL write_file('jsonl_test/keys', E'{"order_id":1,"id":2,"_id":3}\n{"orderId":4}');
BEGIN;
IMPORT FOREIGN SCHEMA t FROM SERVER jsonl INTO public OPTIONS (filename 'jsonl_test/keys');
TABLE columns;
TABLE t;
ROLLBACK;

-- Arrays of objects are pointed out, also within an object.
CALL write_file('jsonl_test/ct/eu/2031/a.json',
	'{"Records":[{"eventName":"Get","who":{"arn":"x"}},{"tags":[{"k":1}]}],"it''s":{"a b":[1,{"c":2}]},"n":[1]}');
CALL write_file('jsonl_test/ct/us/2032/b.json', '{"Records":[{"eventName":"Put","late key":1}]}');
SELECT column_name, note FROM jsonl_describe('jsonl_test/ct');
BEGIN;
IMPORT FOREIGN SCHEMA t FROM SERVER jsonl INTO public OPTIONS (filename 'jsonl_test/ct');
ROLLBACK;

-- Under a root, paths still start at the line.  A ${name} gives a column.
BEGIN;
IMPORT FOREIGN SCHEMA t FROM SERVER jsonl INTO public
	OPTIONS (filename 'jsonl_test/ct/${region}/${year}/*', root '$.Records[*]', depth '2');
IMPORT FOREIGN SCHEMA scalars FROM SERVER jsonl INTO public OPTIONS (filename 'jsonl_test/ct', root '$.n[*]');
TABLE columns;
TABLE t;
TABLE scalars;
ROLLBACK;
SELECT column_name, path, present, note FROM jsonl_describe('jsonl_test/ct/${region}/**', root => '$.Records[*]');
SELECT column_name FROM jsonl_describe('jsonl_test/ct', root => '$.records[*]');

-- columns
CALL write_file('jsonl_test/shop/orders.jsonl',
	'{"price":0.1,"paidAt":1935828000000,"at":"2031-05-06T10:00:00.123456789Z","o":{"a":1},"x":1}');
CALL write_file('jsonl_test/shop/other.jsonl', '{"n":1}');
BEGIN;
IMPORT FOREIGN SCHEMA "jsonl_test/shop" FROM SERVER jsonl INTO public OPTIONS (missing 'default', columns '{
	"price": {"type": "numeric(6, 2)", "bad_value": "null"}, "paid_at": {"datetime_format": "epoch_ms"},
	"at": {"type": "text"}, "x": {"key": "o"}, "No.": {"meta": "line"}, "a": {"path": "$.o.a", "type": "int"}}');
TABLE columns;
SELECT ftoptions FROM pg_foreign_table;
TABLE orders;
ROLLBACK;
SELECT column_name, type, path, present, note FROM jsonl_describe('jsonl_test/shop/other.jsonl',
	columns => '{"n": {"type": "smallint"}, "doc": {"path": "$"}}');
IMPORT FOREIGN SCHEMA "jsonl_test/shop" LIMIT TO (other) FROM SERVER jsonl INTO public
	OPTIONS (columns '{"price": {"type": "numeric"}}');
\set VERBOSITY terse
SELECT jsonl_describe('jsonl_test/keys', columns => '{"id": {"type": "no_such_type"}}');
SELECT jsonl_describe('jsonl_test/keys', columns => '{"id": {"type": "int, extra text"}}');
SELECT jsonl_describe('jsonl_test/keys', columns => '{"id": {"type": "setof int"}}');
SELECT jsonl_describe('jsonl_test/keys', columns => '{"": {"key": "id"}}');
\set VERBOSITY default

\i sql/include/teardown.sql
