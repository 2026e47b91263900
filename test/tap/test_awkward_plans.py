"""Plans that could give a needless error, or read the input many times over."""

from harness.inputs import numbered
from harness.scans import PARALLEL, ScanTest


class AwkwardPlans(ScanTest):
    def test_stale_statistics(self):
        self.table(numbered(0, 20_000))
        self.db.execute("ANALYZE t")
        size = sum(len(numbered(*r)) for r in ((0, 20_000), (20_000, 20_200)))
        self.write("g", numbered(20_000, 20_200))
        self.db.execute("CREATE TABLE few (n int) WITH (autovacuum_enabled = off)")
        self.db.execute("INSERT INTO few VALUES (1); ANALYZE few")
        self.db.execute("INSERT INTO few SELECT generate_series(2, 50)")
        joined = "SELECT count(*) FROM t a JOIN t b USING (n) WHERE a.n >= 20000"
        self.assertEqual(self.nodes(joined, "Nested Loop"), [])
        repeated = "SELECT count(*) FROM few LEFT JOIN t ON t.n < few.n"
        self.db.execute("SET enable_material = off")
        [scan] = self.nodes(repeated, "Foreign Scan", "ANALYZE")
        self.assertEqual((scan["Actual Loops"], scan["Bytes Read"]), (50, 2 * size))
        self.assertEqual(self.rows(repeated), [(1275,)])

        # Passes that stop early leave the rest to later ones.
        early = """SELECT count(*) FROM few
            WHERE EXISTS (SELECT FROM t WHERE t.n > few.n * 404)"""
        self.assertEqual(self.rows(early), [(49,)])

    def test_repeated_scan_that_outgrows_memory(self):
        self.table(numbered(0, 20_000), "n text")
        self.db.execute("SET work_mem = '64kB'; SET enable_material = off")
        query = """SELECT sum(length(n)) FROM generate_series(1, 4) g
            LEFT JOIN t ON length(n || repeat('x', g)) > 8"""
        self.assertEqual(self.rows(query), [(50_000,)])

    def test_partitions_pruned_at_run_time(self):
        path = self.write("f", numbered(0, 100_000))
        self.db.execute(
            f"""CREATE TABLE p (n int) PARTITION BY RANGE (n);
            CREATE FOREIGN TABLE here PARTITION OF p FOR VALUES FROM (0) TO (1000000)
                SERVER jsonl OPTIONS (filename '{path}');
            CREATE FOREIGN TABLE away PARTITION OF p DEFAULT
                SERVER jsonl OPTIONS (filename '{self.folder}/offline');
            {PARALLEL} SET jsonl_fdw.range_size = '64kB'"""
        )
        query = "SELECT count(*) FROM p WHERE n = (SELECT 100)"
        self.assertTrue(self.nodes(query, "Gather"))
        self.assertEqual(self.rows(query), [(1,)])

    def test_gather_with_changing_parameters(self):
        for day in 1, 2, 3:
            self.write(f"day={day}/f", numbered(0, 10_000 * day) + b"bad\n")
        self.table(None, "n int, day int OPTIONS (partition 'day')", reject="skip")
        self.db.execute(PARALLEL + "SET jsonl_fdw.range_size = '16kB'")
        query = """SELECT (SELECT count(*) FROM t WHERE day = (SELECT g))
            FROM unnest('{1,3,1,2}'::int[]) g"""
        self.assertEqual(self.rows(query), [(10_000,), (30_000,), (10_000,), (20_000,)])
        self.assertIn("3 lines were rejected", self.db.notices[-1])

    def test_cached_plan_outlives_its_domain(self):
        self.db.execute("CREATE DOMAIN changing AS text")
        self.table(b'{"d":"1"}\n' * 50_000 + b'{"d":"x"}', "d changing", reject="skip")
        self.db.execute(PARALLEL + "SET jsonl_fdw.range_size = '16kB'")
        self.db.execute("PREPARE counting AS SELECT count(*) FROM t")
        self.assertTrue(self.nodes("EXECUTE counting", "Gather"))
        self.db.execute(
            """CREATE FUNCTION positive(t text) RETURNS bool LANGUAGE plpgsql
                AS 'BEGIN RETURN t::int > 0; END';
            ALTER DOMAIN changing ADD CHECK (positive(VALUE))"""
        )
        self.assertEqual(self.rows("EXECUTE counting"), [(50_000,)])

    def test_unsafe_domain_in_a_parallel_join(self):
        self.db.execute(
            """CREATE FUNCTION is_whole(t text) RETURNS bool LANGUAGE plpgsql AS
                'BEGIN PERFORM t::int; RETURN true;
                EXCEPTION WHEN others THEN RETURN false; END';
            CREATE DOMAIN whole AS text CHECK (is_whole(VALUE));
            CREATE TABLE many AS SELECT g::text AS s FROM generate_series(1, 50000) g;
            ANALYZE many;"""
            + PARALLEL
        )
        path = self.table(b'{"d":"1"}', "d whole")
        query = "SELECT count(*) FROM many JOIN t ON s = d WHERE s LIKE '1%'"
        for source in "t", f"jsonl_read('{path}') AS t(d whole)":
            with self.subTest(source):
                joined = query.replace("JOIN t", f"JOIN {source}")
                self.assertTrue(self.nodes(joined, "Gather"))
                self.assertEqual(self.rows(joined), [(1,)])

    def test_skipping_call_beside_a_parallel_scan(self):
        path = self.write("f", b'{"c":"pg_class"}\n{"c":"a b"}\n')
        self.db.execute("CREATE TABLE big AS SELECT generate_series(1, 50000)")
        self.db.execute(PARALLEL)
        for reject in "'skip'", "(SELECT 'skip')":
            query = f"""SELECT count(c), (SELECT count(*) FROM big)
                FROM jsonl_read('{path}', reject => {reject}) AS t(c regclass)"""
            with self.subTest(reject):
                self.assertTrue(self.nodes(query, "Gather"))
                self.assertEqual(self.rows(query), [(1, 50_000)])

    def test_other_tables_column_in_a_filter(self):
        self.table(b'{"n":1,"bad":"x"}', "n int, bad int")
        query = """SELECT s.sum FROM generate_series(1, 1) LEFT JOIN (
                (VALUES (1, 2), (3, 4)) v(a, b)
                CROSS JOIN LATERAL (SELECT coalesce(n + b, 0) AS sum FROM t) s
            ) ON true WHERE s.sum > 3"""
        self.assertEqual(self.rows(query), [(5,)])

    def test_filter_on_a_programs_file_columns(self):
        columns = """n int, day int OPTIONS (partition 'day'),
            file text OPTIONS (meta 'filename')"""
        self.table(None, columns, program="""echo '{"n":1}'""")
        for clause, count in ("day = 1", 0), ("file = 'f'", 0), ("day IS NULL", 1):
            with self.subTest(clause):
                rows = self.rows(f"SELECT n FROM t WHERE {clause}")
                self.assertEqual(rows, [(1,)] * count)
        query = """SELECT (SELECT count(*) FROM t WHERE coalesce(day, 1) = g)
            FROM unnest('{2,1,2,1}'::int[]) g"""
        self.assertEqual(self.rows(query), [(0,), (1,), (0,), (1,)])

    def test_unread_domain_needs_no_privilege(self):
        self.db.execute(
            """CREATE FUNCTION private(t text) RETURNS bool LANGUAGE plpgsql
                AS 'BEGIN RETURN true; END';
            REVOKE EXECUTE ON FUNCTION private FROM PUBLIC;
            CREATE DOMAIN guarded AS text CHECK (private(VALUE)); CREATE ROLE visitor"""
        )
        self.table(b'{"n":1}', "n int, d guarded")
        self.db.execute("GRANT SELECT ON t TO visitor; SET ROLE visitor")
        self.assertEqual(self.rows("SELECT n FROM t"), [(1,)])

    def test_operand_that_no_row_needs(self):
        self.table(b'{"n":1,"s":"a","i":"31 Jan 2024"}\n', "n int, s text, i date")
        for guard in "s = 'none'", "length(s) = 5", "i = '2000-01-01'":
            query = f"""SELECT (SELECT count(*) FROM t
                    WHERE {guard} AND n = 10 / (g * g))
                FROM generate_series(0, 0) g"""
            self.assertEqual(self.rows(query), [(0,)], guard)
        self.fails(query.replace(guard, "s = 'a'"), "division by zero")
