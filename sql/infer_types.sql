\i sql/include/setup.sql

-- Describes a key "v" that takes these values in turn, and reads them back.
CREATE FUNCTION inferred(VARIADIC texts text[], OUT type text, OUT read text, OUT note text)
LANGUAGE plpgsql SET client_min_messages = warning AS $$
BEGIN
	CALL write_file('jsonl_test/v.jsonl', '{"v":' || array_to_string(texts, E'}\n{"v":') || '}');
	SELECT d.type, d.note INTO type, note FROM jsonl_describe('jsonl_test/v.jsonl') d WHERE column_name = 'v';
	IMPORT FOREIGN SCHEMA v FROM SERVER jsonl INTO public OPTIONS (filename 'jsonl_test/v.jsonl');
	SELECT string_agg(coalesce(v::text, '~'), '  ') INTO read FROM v;
	DROP FOREIGN TABLE v;
END $$;
\pset format unaligned
\pset tuples_only on

-- numbers
SELECT * FROM inferred('1', 'null', '-9223372036854775808', '9223372036854775807');
SELECT * FROM inferred('1', '9223372036854775808');
SELECT * FROM inferred('1', '0.5', '0.30000000000000004', '1e-7');
SELECT * FROM inferred('12.0', '1e3');
SELECT * FROM inferred('0.0', '-12.00', '1.5e18', '9007199254740993.0', '1.00000000000000000000');
SELECT * FROM inferred('12.0', '12.01', '13.0');
SELECT * FROM inferred('12.0', '1e19');
SELECT * FROM inferred('12.0', '-0.0e1');
SELECT * FROM inferred('1', '-0');
SELECT * FROM inferred('1', 'NaN', '-Infinity');
SELECT * FROM inferred('9007199254740992', '0.5');
SELECT * FROM inferred('9007199254740993', '0.5', 'NaN');
SELECT * FROM inferred('0.5', '0.10000000000000001');
SELECT * FROM inferred('1e23');
SELECT * FROM inferred('1', '1e200000');
SELECT * FROM inferred('{"a":1e200000}');

-- numbers that may be times
SELECT * FROM inferred('1575413122.764317', '0');
SELECT * FROM inferred('1575413122764');
SELECT * FROM inferred('1575413122764317000');
SELECT * FROM inferred('1575413122', '42');

-- strings
SELECT * FROM inferred('"00420"', '"true"', '"20240131"');
SELECT * FROM inferred('"2024-01-31"', 'null');
SELECT * FROM inferred('"2024-01-31"', '"2023-02-29"');
SELECT * FROM inferred('"2024-01-31 01:02"', '"2024-01-31T01:02:03.123456000"');
SELECT * FROM inferred('"2024-01-31T01:02:03Z"', '"2024-01-31 01:02:03 UTC"', '"2024-01-31T01:02:03\u002B02:00"');
SELECT * FROM inferred('"2024-01-31"', '"2024-01-31T01:02:03"');
SELECT * FROM inferred('"2024-01-31T01:02:03"', '"2024-01-31T01:02:03Z"');
SELECT * FROM inferred('"2024-01-31T01:02:03.123456789Z"');
SELECT * FROM inferred('"2024-01-31 01:02:03 CET"');
SELECT * FROM inferred('"a"', '"a\u0000b"');
SELECT * FROM inferred('"\\u0000 \ud83d\ude00"');
SELECT * FROM inferred('{"\ud83d":1}');

-- MongoDB's wrappers
SELECT * FROM inferred('5', '{"$numberLong":"9007199254740993"}', '{ "$numberInt" : "7" }');
SELECT * FROM inferred('{"$numberDouble":"5.0"}', '{"$numberDouble":"-Infinity"}');
SELECT * FROM inferred('{"$numberDecimal":"1.10"}', '2');
SELECT * FROM inferred('{"$date":"2024-01-31T01:02:03Z"}', '{"$date":{"$numberLong":"-1000"}}', '{"$date":0}');
SELECT * FROM inferred('[{"$numberLong":"1"}, 2]');
SELECT * FROM inferred('{"$numberLong":"1"}', '"x"');
SELECT * FROM inferred('{"$numberLong":"1"}', '{"$date":0}');
SELECT * FROM inferred('{"$date":"soon"}');
SELECT * FROM inferred('{"$date":{"$numberLong":"9223372036854775807"}}');
SELECT * FROM inferred('{"$numberLong":"1","more":2}');

-- mixtures
SELECT * FROM inferred('true', 'false');
SELECT * FROM inferred('1.10', 'true', '"x"');
SELECT * FROM inferred('1', '[1]');
SELECT * FROM inferred('{"a":1}', '"x"');
SELECT * FROM inferred('null');

-- arrays
SELECT * FROM inferred('[]', '[1, null]');
SELECT * FROM inferred('[1]', '[0.5]');
SELECT * FROM inferred('["2024-01-31"]');
SELECT * FROM inferred('["2024-01-31", "x"]');
SELECT * FROM inferred('["2024-01-31T01:02:03.1234567"]');
SELECT * FROM inferred('[1, "1"]');
SELECT * FROM inferred('[1]', '[[1], [2, 3]]');
SELECT * FROM inferred('[{"a":1}]');
SELECT * FROM inferred('["\u0000"]');
SELECT * FROM inferred('[]', '[null]');

-- only the last of repeated keys counts
SELECT * FROM inferred('"x","v":1', '2,"\u0076":null');

\i sql/include/teardown.sql
