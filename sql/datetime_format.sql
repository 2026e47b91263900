-- Epochs and templates.
\i sql/include/setup_both_parsers.sql
\i sql/include/reading.sql

-- An epoch is exact, and is the same moment in any session zone.
SET timezone = 'Asia/Tokyo';
SELECT * FROM read_as($$timestamptz OPTIONS (datetime_format 'epoch_s')$$, $$0 | 1575413122.764317 | -1.5 | 1.7e9
	"1700000000" | 1700000000.9999999 | 253402300800 | -210866803200 | null
	-210866803201 | 1e13 | 9223372036854775807 | NaN | true | "" | "2024-01-31"$$);
SELECT * FROM read_as($$timestamp OPTIONS (datetime_format 'epoch_ms')$$, '1700000000123 | -1500 | 1700000000123.456 | "-1"');
SELECT * FROM read_as($$timestamp OPTIONS (datetime_format 'epoch_us')$$, '1700000000123456 | -1');
SELECT * FROM read_as($$timestamp OPTIONS (datetime_format 'epoch_ns')$$,
	'1700000000123456789 | "1700000000123456499" | -999 | 18000000000000000000');
SELECT * FROM read_as($$timestamp(0) OPTIONS (datetime_format 'epoch_ms')$$, '1499 | 1501');
SELECT * FROM read_as($$date OPTIONS (datetime_format 'epoch_s')$$, '86399 | 86400 | -1');
SELECT * FROM read_as($$timestamp[] OPTIONS (datetime_format 'epoch_s')$$, '[0, null, 60]');

-- A template is matched strictly.
SELECT * FROM read_as($$date OPTIONS (datetime_format 'DD/MM/YYYY')$$, $$"03/04/2024" | "3/4/2024" | "03\/04\/2024"
	"" | " " | "03/04" | "03/04/2024 junk" | "03/04/2024 10:00" | "03-04-2024" | "31/04/2024" | "04/31/2024"
	"2024-04-03" | true$$, brief => true);

-- No part of a date is made up.
SELECT * FROM read_as($$date OPTIONS (datetime_format 'DD/MM/YYYY')$$, $$"01/01/2000" | "10/1/2100" | "1/10/0024"
	"00/00/0000" | "00/04/2024" | "3/0/2024" | "03/04/0000" | "03/04/24"$$);
SELECT * FROM read_as($$timestamp OPTIONS (datetime_format 'YYYYMMDDHH24MISS')$$,
	'20000101000000 | 20240031000000 | 20241000000000');
SELECT * FROM read_as($$timestamp OPTIONS (datetime_format 'Mon DD HH24:MI')$$, '"Jan 31 10:15"');
SELECT * FROM read_as($$date OPTIONS (datetime_format 'YYYY-MM')$$, '"2000-01" | "2024-00"');

-- Other fields
SELECT * FROM read_as($$timestamp OPTIONS (datetime_format 'YYYY-MM-DD"T"HH24:MI:SS.US')$$, '"2024-01-01T00:00:00.000100"');
SELECT * FROM read_as($$date OPTIONS (datetime_format 'YYYYMMDD')$$, '20240131 | "20240131" | 20240132', brief => true);
SELECT * FROM read_as($$date OPTIONS (datetime_format 'MM/DD/YY')$$, '"03/04/24" | "03/04/99" | "01/01/00"');

-- An offset in the text is used, and one that the template lacks is not dropped.
\set apache '$$"31/Jan/2024:23:15:00 -0700" | "31/Jan/2024:23:15:00 -0030" | "31/Jan/2024:23:15:00"$$'
SELECT * FROM read_as($$timestamptz OPTIONS (datetime_format 'DD/Mon/YYYY:HH24:MI:SS TZHTZM')$$, :apache, brief => true);
SELECT * FROM read_as($$timestamp OPTIONS (datetime_format 'DD/Mon/YYYY:HH24:MI:SS TZHTZM')$$, :apache, brief => true);
SELECT * FROM read_as($$date OPTIONS (datetime_format 'DD/Mon/YYYY:HH24:MI:SS TZHTZM')$$, :apache, brief => true);
SELECT * FROM read_as($$timestamptz OPTIONS (datetime_format 'DD/Mon/YYYY:HH24:MI:SS')$$, :apache, brief => true);
SELECT * FROM read_as($$timestamp OPTIONS (datetime_format 'MM/DD/YYYY HH12:MI AM')$$,
	'"01/31/2024 12:05 AM" | "01/31/2024 01:05 pm" | "01/31/2024 13:05 PM"', brief => true);
SELECT * FROM read_as($$time OPTIONS (datetime_format 'HH24.MI')$$, '"10.15" | "10.75"', brief => true);
SELECT * FROM read_as($$time OPTIONS (datetime_format 'HH24:MI TZH')$$, '"10:15 +02"');
SELECT * FROM read_as($$timetz OPTIONS (datetime_format 'HH24:MI TZH')$$, '"10:15 +02"');
SELECT * FROM read_as($$date OPTIONS (datetime_format 'HH24:MI')$$, '"10:15"');

\i sql/include/teardown.sql
