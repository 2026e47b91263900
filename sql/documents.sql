-- layout 'document': values that span lines or share one.
\i sql/include/setup_both_parsers.sql
\i sql/include/reading.sql

\set columns '$$n int, s text, line int OPTIONS (meta ''line''), "offset" int OPTIONS (meta ''offset'')$$'
\set document '$$layout ''document''$$'

-- A top-level array gives a row for each element.
CALL make_table(:columns, E'\uFEFF[\r\n {"n": 1, "s": "],\\"{"},\r\n {\r\n  "n": 2,\r\n  "s": "\\\\"\r\n }\r\n]\r\n', :document);
SELECT * FROM t;

-- Values and arrays may follow each other in any way.
CALL make_table(:columns, E'{\n "n": 1\n}{"n":2} {"n":3}\r{"n":4}\n[][{"n":5}]\n\n[{"n":6},{"n":7}]', :document);
SELECT * FROM t;
SELECT g, (SELECT count(*) FROM t WHERE n > g) FROM generate_series(5, 7) g;
CALL make_table($$v jsonb OPTIONS (path '$')$$, E'[1, [2,\n[3]], "x", null] 4 5"y"true', :document);
SELECT * FROM t;
CALL make_table('n int', E' [\n] \n', :document);
SELECT count(*) FROM t;

-- A bad value, or an element that is no object, is rejected as a line is.
CALL make_table('n int', E'[{"n": 1},\n {"n":\n 2.5},\n 3, {"n": 4}]', $$layout 'document', reject 'skip'$$);
SELECT * FROM t;
SELECT line, byte_offset, column_name, to_json(raw) AS raw FROM jsonl_rejects('t');

-- Broken syntax always raises, and names the line of the fault.
CREATE FUNCTION outcome(content text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	CALL make_table('n int', content, $o$layout 'document', reject 'skip'$o$);
	RETURN (SELECT count(*) || ' rows' FROM t);
EXCEPTION WHEN data_exception THEN
	RETURN substring(SQLERRM FROM 'line \d+');
END $$;
SELECT to_json(content) AS content, outcome(content) FROM unnest(ARRAY[
	E'[{"n":1},\n{"n":2}', E'[{"n":1},\n', E'[{"n":1},\n{"n":', E'[{"n":1}\n{"n":2}]', E'[{"n":1},\n,{"n":2}]',
	E'[{"n":1}]\n]', E'{"n":1},\n{"n":2}', E'{"n":1}\n{\n"n": oops\n}', E'{"n":1}\n{"n":[}]', E'{"n":1}\n"open']) content;

-- The limit is on each value, not on the document.
CALL make_table('n int', '', $$layout 'document', reject 'skip'$$);
CALL write_query('jsonl_test/t.jsonl', $$
	SELECT json_agg(json_build_object('n', i, 's', repeat('"]', CASE i WHEN 7 THEN 200000 ELSE 1 END)))
	FROM generate_series(1, 50000) i$$);
SET jsonl_fdw.max_line_size = '2kB';
SELECT count(*), sum(n) FROM t;
RESET jsonl_fdw.max_line_size;

-- json-c's leniency holds between the values too.
CALL make_table('n int', E'// rows\n[{''n'': 1, /* ] */}, // it''s\n {"n": 2},\n]', $$layout 'document', parser 'json-c'$$);
SELECT * FROM t;
ALTER FOREIGN TABLE t OPTIONS (SET parser 'strict');
SELECT * FROM t;

\i sql/include/teardown.sql
