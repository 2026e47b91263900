-- Arrays, ranges and rows in PostgreSQL's own syntax: each part follows the rules of its type.
\i sql/include/setup_both_parsers.sql
\i sql/include/reading.sql

SELECT * FROM read_as('date[]', $$"{2024-04-03, NULL, \"31 Jan 2024\"}" | "[0:1][1:1]={{20240131},{infinity}}" | "{}"
	"{03/04/2024}" | "{today}"$$);
SELECT * FROM read_as('timestamp[]', '"{2024-01-31T12:00:00+02:00}"');
SELECT * FROM read_as('time[]', '"{12:00}" | "{12:00+02}"');
SELECT * FROM read_as('interval[]', '"{1.12:30:00}" | "{90}"');
SELECT * FROM read_as('name[]', '"{a}" | "{' || repeat('a', 64) || '}"');
SELECT * FROM read_as('jsonb[]', $$"{1,\"[2]\",null,\"null\"}" | "{a}" | "{"$$, brief => true);
SELECT * FROM read_as('text[]', $$"{{1},{{2}}}" | "{{{1}},{2}}" | "{{1,2},{3}}" | "{{\"{\", \\}}, {a,\"\"}}"$$, brief => true);
SELECT * FROM read_as('box[]', '"{(1,1),(0,0);(2,2),(1,1)}"');

SELECT * FROM read_as('daterange', $$"[2024-04-03,)" | " (\"31 Jan 2024\",20240301] " | "(,)" | " EMPTY " | ["2024-01-01", "2024-01-31"]
	"[03/04/2024,)" | "[today,)" | ["03/04/2024", "2025-01-01"] | ["2024-01-01", null] | ["2024-01-01"]
	"[2024-01-01,2024-01-02,2024-01-03]" | "[2024-01-01" | "[,]x" | "emptyx" | "" | "[2024-01-02,2024-01-01]"$$);
SELECT * FROM read_as('tsrange', '"[2024-01-31T12:00:00+02:00,)"');
SELECT * FROM read_as($$tstzrange OPTIONS (datetime_format 'epoch_s')$$, '[0, 60] | "[0,60)"');
SELECT * FROM read_as('datemultirange', $$"{}" | " { [2024-02-01,2024-03-01) , empty,[31 Jan 2024,2024-02-01) } " | "{[03/04/2024,)}"
	"{[,),}" | "{[,)" | "{" | "{}x" | "{[,) [,)}"$$);

CREATE TYPE visit AS (day date, note text, stay daterange[]);
SELECT * FROM read_as('visit', $$"(31 Jan 2024,\"a,\"\"b\\\\\",\"{\"\"[2024-01-01,)\"\"}\")" | " (,\"\",) " | "(03/04/2024,,)"
	"(,,\"{\"\"[today,)\"\"}\")" | "(,)" | "(,,,)" | "(,,)x" | "(,\"," | ""$$);

-- Quoting is PostgreSQL's: every short text is read as its input function reads it.
CREATE TYPE words AS RANGE (subtype = text, collation = "C");
CREATE TYPE two AS (a text, b text);
CREATE TABLE texts AS
	SELECT '(' || a || b || c || d AS literal
	FROM unnest('{"", a, "\"", "\\", ",", ")", "]", " "}'::text[]) a, unnest('{"", "\"", "\"\"", "\\", ","}'::text[]) b,
		unnest('{"", b, "\"", ",", "\\"}'::text[]) c, unnest('{")", "]", "\")", ") "}'::text[]) d;
CREATE FUNCTION by_input(literal text, type text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format('SELECT %L::%s::text', literal, type) INTO literal;
	RETURN literal;
EXCEPTION WHEN data_exception THEN
	RETURN NULL;
END $$;
CALL make_table($$s text, w words OPTIONS (key 's', bad_value 'null'), p two OPTIONS (key 's', bad_value 'null')$$, '');
CALL write_query('jsonl_test/t.jsonl', $$SELECT json_build_object('s', literal) FROM texts$$);
SET client_min_messages = warning;
SELECT count(*), count(w) > 40 AND count(p) > 40 AS many_are_good,
	count(*) FILTER (WHERE (w::text, p::text) IS DISTINCT FROM (by_input(s, 'words'), by_input(s, 'two'))) AS differ
FROM t;

\i sql/include/teardown.sql
