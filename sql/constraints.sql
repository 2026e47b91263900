-- Domains, NOT NULL, generated columns and bad_value.
\i sql/include/setup_both_parsers.sql
\i sql/include/reading.sql

CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE DOMAIN digit AS positive NOT NULL CHECK (VALUE < 10);
CREATE DOMAIN code AS varchar(2) CHECK (VALUE ~ '^[A-Z]+$');
CREATE DOMAIN day AS date;
CREATE DOMAIN couple AS int[] CHECK (cardinality(VALUE) = 2);
CREATE TYPE score AS (points digit);

-- A domain takes what its base type takes, and then checks it.
SELECT * FROM read_as('positive', '1 | 1e2 | "3" | null | 0 | 1.5');
SELECT * FROM read_as('digit', '9 | 10 | 0 | null');
SELECT * FROM read_as('code', '"NO" | "no" | "NOR"');
SELECT * FROM read_as('day', '"31 Jan 2024" | "03/04/2024"');
SELECT * FROM read_as($$day OPTIONS (datetime_format 'epoch_s')$$, '86400');
SELECT * FROM read_as('couple', '[1, 2] | [1]');
SELECT * FROM read_as('couple[]', '[[1, 2], [3, 4]] | [[1, 2], [3]]');
SELECT * FROM read_as('digit[]', '[1, 2] | [1, 10] | [null] | "{1,0}"');
SELECT * FROM read_as('score', '{"points": 1} | {} | null');

-- A check that raises an error, in SQL too, rejects only its own line.
CREATE FUNCTION is_listed(n int) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
	RETURN (SELECT count(*) / n FROM pg_am) >= 0;
END $$;
CREATE DOMAIN listed AS int CHECK (is_listed(VALUE));
SELECT * FROM read_as('listed', '1 | 0 | 2');

-- NOT NULL holds for missing keys, and whichever columns the query reads.
CALL make_table('a int, b text NOT NULL', E'{"a":1,"b":""}\n{"a":2,"b":null}\n{"a":3}\n');
SELECT * FROM t;
SELECT count(b) FROM t;
ALTER FOREIGN TABLE t OPTIONS (reject 'skip');
SELECT a FROM t;
SELECT count(*) FROM t;

-- Stored generated columns are computed, never read.
CALL make_table('share int GENERATED ALWAYS AS (100 / n) STORED, n int, s text,
	loud varchar(3) GENERATED ALWAYS AS (upper(s)) STORED', $${"n":4,"s":"a","share":0}
{"s":"b"}
{"n":0}
{"n":5,"s":"long"}
{"n":50,"s":"c"}$$, $$reject 'log'$$);
SELECT * FROM t;
ALTER FOREIGN TABLE t OPTIONS (SET reject 'skip');
SELECT loud FROM t WHERE share = 2;
SELECT sum(share), count(*) FROM t;

-- They are checked in the rows that a pushed filter drops, too.
SELECT loud FROM t WHERE n = 50;
SELECT count(*) FROM t WHERE s = 'a';

-- bad_value 'null' keeps the row, under reject 'raise' too, but not a broken line.
CALL make_table($$a int, n int OPTIONS (bad_value 'null'), d date OPTIONS (bad_value 'null'),
	p positive[] OPTIONS (bad_value 'null'), twice int GENERATED ALWAYS AS (n * 2) STORED$$,
$${"a":1,"n":"n/a","d":"2023-02-29","p":[1,0]}
{"a":2,"n":2,"d":"2024-02-29","p":[1]}
{"a":3,"n":"99999999999","d":17}$$);
SELECT * FROM t;
SELECT a FROM t WHERE n IS NULL;
SELECT count(n), count(d), count(p) FROM t;
SELECT count(*) FROM jsonl_rejects('t');
SELECT * FROM read_as($$int OPTIONS (bad_value 'null')$$, 'true | [', brief => true);

-- It cannot put NULL where NULL is refused.
SELECT * FROM read_as($$int OPTIONS (bad_value 'null') NOT NULL$$, '1.5 | null');
SELECT * FROM read_as($$digit OPTIONS (bad_value 'null')$$, '10');

-- A parallel plan passes over the same bad values, whoever refuses them.
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET jsonl_fdw.range_size = 8;
CALL make_table('s score, d digit[]', $${"s":"(1)","d":"{2}"}
{"s":"n/a"}
{"s":"(10)"}
{"d":"{NULL}"}$$, $$reject 'skip'$$);
EXPLAIN (COSTS OFF) SELECT * FROM t;
SELECT * FROM t;
CALL make_table('r regclass[]', E'{"r":["pg_class"]}\n{"r":["nothing"]}', $$reject 'skip'$$);
SELECT * FROM t;

\i sql/include/teardown.sql
