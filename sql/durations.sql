-- interval, as PostgreSQL, ISO 8601, Go, .NET and Python write it.
\i sql/include/setup_both_parsers.sql
\i sql/include/reading.sql
SET IntervalStyle = postgres;

-- Go: a sign is the whole's, and nanoseconds round to the even microsecond.
SELECT * FROM read_as('interval', $$"-1h30m0s" | "1h0m0.5s" | "12.5µs" | "13.5μs" | "250us" | "1.5ms" | "999ns" | "0s"
	".5h" | "+1m" | "2562047h47m16.854775807s" | "-0.000001s" | "9999999999999999999h" | "1h30" | "1µ"$$, brief => true);

-- .NET
SELECT * FROM read_as('interval', $$"1.12:30:00" | "-1.12:30:00.5" | "12:30:00.1234567" | "-00:00:01" | "1:12:30:00"
	" 1.12:30:00 " | "10675199.02:48:05.4775807" | "1.24:00:00" | "1.12:30" | "9999999999.00:00:00"$$, brief => true);

-- ISO 8601
SELECT * FROM read_as('interval', $$"PT1M" | "P1M" | "P2W" | "-P1DT2H" | "PT-1H-30M" | "-PT-1H" | "PT1,5S" | "PT" | "P1"
	"P1DT2" | "P0001-02-03T04:05:06"$$,
	brief => true);

-- Words
SELECT * FROM read_as('interval', $$"90 minutes" | "-1 day, 23:00:00" | "2 days, 0:00:01" | "-1 days +23:00:00" | "1:30"
	"1 hour ago" | "-1 hour 30 minutes" | "-1d12h" | true | {"days": 1} | [1]$$);

-- A bare number needs its unit.
SELECT * FROM read_as('interval', '90 | 0 | "90" | "1.5" | "1 day 5" | "5 ago" | {"$numberLong": "5"} | "0"');
SELECT * FROM read_as($$interval OPTIONS (datetime_format 'epoch_ms')$$,
	'1500 | "-1500" | 0.0015 | 9e7 | {"$numberLong": "5"} | "1h" | 1e30 | NaN');
SELECT * FROM read_as($$interval OPTIONS (datetime_format 'epoch_days')$$, '2 | -1.5 | 0.000000000011574 | 1e9');
SELECT * FROM read_as($$interval(0)[] OPTIONS (datetime_format 'epoch_s')$$, '[1.6, "1.4s"] | "{60,1.01:00:00}"');
SELECT * FROM read_as($$interval OPTIONS (datetime_format 'HH24:MI')$$, '"1:30"');

-- What each IntervalStyle writes is read back under each of them.
CREATE TABLE spans AS
	SELECT row_number() OVER () AS id, make_interval(months => m, days => d, secs => s) AS span
	FROM unnest('{-14, -1, 0, 14}'::int[]) m, unnest('{-3, 0, 1}'::int[]) d, unnest('{-3725.5, 0, 0.25, 400000}'::float8[]) s;
CALL make_table('id int, span interval', '');
CREATE FUNCTION read_back(writer text, reader text) RETURNS bigint LANGUAGE plpgsql SET IntervalStyle = postgres AS $$
BEGIN
	PERFORM set_config('IntervalStyle', writer, true);
	CALL write_query('jsonl_test/t.jsonl', 'SELECT to_json(spans) FROM spans');
	PERFORM set_config('IntervalStyle', reader, true);
	RETURN (SELECT count(*) FROM t JOIN spans USING (id) WHERE t.span::text = spans.span::text);
END $$;
SELECT writer, read_back(writer, 'postgres') AS postgres, read_back(writer, 'sql_standard') AS sql_standard
FROM unnest('{postgres, postgres_verbose, sql_standard, iso_8601}'::text[]) writer;

\i sql/include/teardown.sql
