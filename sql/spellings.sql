-- Numbers and times as Java, Go, .NET and MongoDB write them.
\i sql/include/setup_both_parsers.sql
\i sql/include/reading.sql

SELECT * FROM read_as('timestamptz', $$"2031-05-06T10:00Z[UTC]" | "2031-05-06T12:00:00+02:00[GMT+02:00]"
	"2031-05-06T12:00:00+02:00[Europe/Paris][u-ca=iso8601]" | "2031-05-06T12:00:00[Europe/Paris]"
	"2031-05-06 12:00:00 +0200 CEST m=+0.004" | "2031-05-06 10:00:00 +0000 UTC m=-1.5" | "2031-05-06 07:00:00 -0300 -03"
	"2031-05-06 15:45:00 +0545 +0545" | "2031-05-06 17:00:00 +0700 WIB" | "May 6, 2031, 10:00:00\u202fAM"
	"\/Date(1935828000000)\/" | "/Date(1935828000000-0700)/" | "/Date(-1)/"
	"2031-05-06 07:00:00 -0300 -04" | "2031-05-06 10:00:00 m=1" | "/Date()/" | "/Date(1+02)/" | "/Date(1)" | "/Date(99999999999999999999)/"$$,
	brief => true);
SELECT * FROM read_as('date', '"/Date(0)/" | "/Date(0-0700)/"');
SELECT * FROM read_as('time', '"10:00\u202fPM" | "/Date(0)/"');
SELECT * FROM read_as($$timestamp OPTIONS (datetime_format 'MM/DD/YYYY HH12:MI AM')$$, '"05/06/2031 10:00\u202fPM"');

SELECT * FROM read_as($$date OPTIONS (datetime_format 'epoch_days')$$, '22405 | "-1" | 0.5 | -0.5 | 1e12 | "2031-05-06"');
SELECT * FROM read_as($$timestamp OPTIONS (datetime_format 'epoch_days')$$, '22405 | 22405.4166666666667 | 0e999 | 1e-999');

-- Rounding to microseconds does not change the day.
SELECT * FROM read_as($$date OPTIONS (datetime_format 'epoch_ns')$$, '86399999999999 | 86400000000001 | -1 | -86399999999999');

-- MongoDB's wrappers
SELECT * FROM read_as('timestamptz', $${"$date": "2031-05-06T10:00:00.5Z"} | { "$date" : { "$numberLong" : "-1" } } | {"$date": 1}
	{"$date": "03/04/2024"} | {"$date": null} | {"$date": 1, "zone": "CET"} | {"$numberLong": "1"}$$);
SELECT * FROM read_as($$timestamptz OPTIONS (datetime_format 'epoch_s')$$,
	'{"$numberInt": "60"} | {"$date": 60} | {"$date": "2031-05-06T10:00:00Z"}');
SELECT * FROM read_as('bigint[]', $$[{"$numberLong": "9007199254740993"}, {"$numberInt": "-1"}, {"$numberDouble": "1.0E3"}]
	[{"$numberDouble": "1.5"}] | [{"$numberDouble": "NaN"}] | [{"$numberLong": "x"}] | [{"$date": 1}] | [{"$numberInt": "1", "n": 2}]$$);
SELECT * FROM read_as('numeric', '{"$numberDecimal": "0.1000000000000000055511151231257827"} | {"$numberDecimal": "1.5E+3"}');
SELECT * FROM read_as('float8', '{"$numberDouble": "-Infinity"} | {"$numberDouble": "NaN"} | {"$numberDouble": "-0.0"}');
SELECT * FROM read_as('text', '{"$numberLong":"1"}');

-- JSON that these types' input functions would misread
SET lc_monetary = 'C';
SELECT * FROM read_as('money', '1.5 | 1e3 | {"$numberDecimal": "2.25"} | "$3.50" | 1e30', brief => true);
SELECT * FROM read_as('oid', '4294967295 | "0" | -1 | 4294967296');
SELECT * FROM read_as('tsvector', '"a b" | ["a", "b"]');
SELECT * FROM read_as('xid', '7 | "abc" | "010"');

-- The offset is that of the second as written, and of the abbreviation at that instant.
SET TimeZone = 'America/New_York';
SELECT result, result::timestamptz = btrim(input, '"')::timestamptz AS agrees FROM read_as('timestamptz',
	'"2024-11-03T00:59:59.9999999" | "2024-11-03T01:00:00.0000001" | "2024-03-10T01:59:59.9999999" | "2024-03-10T02:59:59.9999999"');
SET TimeZone = 'Europe/Moscow';
SELECT * FROM read_as('timestamp', '"2014-10-25 23:30:00 MSK" | "2014-10-26 02:30:00 MSK" | "2011-03-27 00:30:00 MSK"');

\i sql/include/teardown.sql
