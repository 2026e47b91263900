-- Dates and times in text: read where they have one meaning, else rejected.
\i sql/include/setup_both_parsers.sql
\i sql/include/reading.sql

SELECT * FROM read_as('date', $$"2024-01-31" | "2024/01/31" | "2024.01.31" | "2024-1-5" | "20240131" | "31 Jan 2024"
	"January 31, 2024" | "31-Jan-2024" | "2024-Jan-31" | " 2024-01-31 " | "2024\/01\/31" | "2024-02-29"
	"0044-03-15 BC" | "12024-01-31" | "infinity" | "-infinity"$$);
-- A date takes the day as written.
SELECT * FROM read_as('date', $$"2024-01-31T23:30:00-08:00" | "2024-01-31T00:30:00+09:00"
	"2024-01-31T23:59:59.9999999Z" | "Wed, 31 Jan 2024 23:30:00 -0800" | "2024-01-31 23:30 IST"$$);
SELECT * FROM read_as('date', $$"03/04/2024" | "31/01/2024" | "03.04.2024" | "03-04-2024" | "24-01-31" | "3 4 2024"
	"31 Jan 24" | "Jan 31" | "240131" | "2024031" | "2024" | "1700101010" | "170010101012" | 20240131 | 1700101010$$);
SELECT * FROM read_as('date', $$"now" | "Today" | "tomorrow" | "yesterday 10:00" | "epoch" | "J2460341" | "" | "n/a"
	"2023-02-29" | "1900-02-29" | "2024-13-01" | "2024-31-01" | "0000-00-00" | "2024-01" | "Jan 2024" | "2024-01-31x"
	true | NaN | ["2024-01-31"]$$, brief => true);

SELECT * FROM read_as('timestamptz', $$"2024-01-31T10:15:00Z" | "2024-01-31t10:15:00z" | "2024-01-31 10:15" | "2024-01-31"
	"2024-01-31T10:15:00+05:30" | "2024-01-31T10:15:00.250-0700" | "2024-01-31 10:15:00+02" | "2024-01-31 10:15:00 UTC"
	"20240131T101500Z" | "20240131T101500-0500" | "2024-01-31 10:15:00,250" | "2024-01-31T10:15:00,5+01:00"
	"Wed, 31 Jan 2024 10:15:00 +0200" | "Wed, 31 Jan 2024 10:15:00 GMT" | "31 Jan 2024 10:15 -0500 (EST)"
	"Wed Jan 31 10:15:00 +0000 2024" | "Wed Jan 31 10:15:00 2024 PST" | "Jan 31, 2024 10:15:00 PM"
	"2024-01-31 10:15:00.5 +0100 CET" | "2024-07-31 10:15:00 Europe/Oslo" | "1890-01-01 00:00:00+00:53:28"
	"2024-01-31T24:00:00Z" | "2016-12-31T23:59:60Z" | "0001-01-01T00:00:00+01:00" | "infinity"$$);
-- Fractions round to microseconds, or to the column's precision.
SELECT * FROM read_as('timestamptz', $$"2024-01-31T10:15:00.123456789Z" | "2024-12-31T23:59:59.9999999Z"
	"2024-01-31T10:15:00.1234564999999Z"$$);
SELECT * FROM read_as('timestamptz(1)', '"2024-01-31T10:15:00.25Z" | "31 Jan 2024 10:15:59.96"');
SELECT * FROM read_as('timestamptz', $$"2024-01-31T25:00:00Z" | "2024-01-31T10:60:00Z" | "2024-01-31T10:15:00+16:00"
	"2024-01-31T10:15:00 XYZ" | "2024-01-31T10:15:00 Mars/Olympus" | "2024-01-31T10:15:00+01:00 +02:00"
	"2024-01-31T10:15:00 XYZ+2" | "10:15:00" | "Jan 31 10:15:00" | "20240131101500" | "1700101010.5" | "01/31/2024 10:15"
	"2024-01-31T10:15.5" | "2024 3.4"$$,
	brief => true);

-- GMT+2 is east of Greenwich.
SELECT * FROM read_as('timestamptz', $$"2024-01-31 10:00:00 GMT+0200" | "2024-01-31 10:00:00 UTC+2" | "2024-01-31 10:00 GMT-05:30"
	"2024-01-31T10:00:00GMT+02:00" | "Wed Jan 31 2024 10:00:00 GMT+0100 (Central European Standard Time)"
	"2024-01-31 10:00:00 Etc/GMT+2"$$);

-- An offset is never dropped, whatever the session's zone.
SET timezone = 'America/New_York';
SELECT * FROM read_as('timestamp', $$"2024-01-31T12:00:00+02:00" | "2024-01-31T12:00:00Z" | "31 Jan 2024 12:00 +0200"
	"2024-01-31 12:00 CET" | "20240131T120000-0200" | "20240131T120000+0200" | "2024-01-31 12:00 Asia/Tokyo"
	"2024-01-31T12:00:00" | "31 Jan 2024 12:00"$$);
SELECT * FROM read_as('time', $$"10:15" | "10:15:00.1234567" | "10:15 PM" | "24:00:00" | "10:15:00+02" | "10:15:00Z"
	"10:15 CET" | "101500-05" | "now" | "25:00" | "10:15.5" | 1015$$, brief => true);
SELECT * FROM read_as('timetz', '"10:15:00+02" | "10:15:00Z" | "10:15 GMT+0200"');

-- Without one, timestamptz is in the session's zone, across its changes too.
SELECT * FROM read_as('timestamptz', $$"2024-01-31T12:00:00" | "2024-07-31" | "2024-03-10T02:30:00" | "2024-11-03T01:30:00"
	"2024-11-03 01:30:00 EDT" | "2024-11-03 01:30:00 EST"$$);

-- An abbreviation with several meanings needs a session zone that uses it.
\set abbreviated '$$"2024-07-31 12:00 IST" | "2024-01-31 12:00 CST" | "2024-07-31 12:00 BST" | "2024-01-31 12:00 CET"$$'
SELECT * FROM read_as('timestamp', :abbreviated);
SET timezone = 'Asia/Kolkata';
SELECT * FROM read_as('timestamp', :abbreviated) LIMIT 1;
SET timezone = 'Europe/Dublin';
SELECT * FROM read_as('timestamp', :abbreviated) LIMIT 1;
SET timezone = 'Asia/Shanghai';
SELECT * FROM read_as('timestamp', :abbreviated) OFFSET 1 LIMIT 1;
SET timezone = 'America/Chicago';
SELECT * FROM read_as('timestamp', :abbreviated) OFFSET 1 LIMIT 1;
SET timezone = 'Europe/London';
SELECT * FROM read_as('timestamp', :abbreviated) OFFSET 2 LIMIT 1;
RESET timezone;

-- DateStyle changes nothing.
\set styled '$$"2024-03-04" | "2024/03/04" | "04 Mar 2024" | "Mar 04 2024" | "04-Mar-2024" | "2024 Mar 04" | "03/04/2024"$$'
SET datestyle = 'ISO, DMY';
SELECT array_agg(result) FROM read_as('date', :styled, brief => true);
SET datestyle = 'ISO, YMD';
SELECT array_agg(result) FROM read_as('date', :styled, brief => true);
RESET datestyle;

-- The hints
CALL make_table('d timestamptz', E'{"d":1700101010}\n{"d":"03/04/2024"}\n{"d":"2024-01-31 12:00 IST"}\n', $$reject 'log'$$);
SELECT * FROM t;

\i sql/include/teardown.sql
