"""What the index skips, what it must read all the same, and how it is kept."""

import os
import time

from harness.inputs import gz, numbered, zst
from harness.scans import PARALLEL, ScanTest
from harness.stores import StoreTest

SMALL_BLOCKS = "SET jsonl_fdw.range_size = '4kB';"
ROWS = 20000
EXPORT = "SELECT g AS n, md5(g::text) AS id FROM generate_series(1, 300000) g"


def lines(template, count=ROWS):
    return "".join(template.replace("#", str(n)) + "\n" for n in range(count))


class Indexing:
    def index(self, arguments="'t'"):
        """How many files were added, and how many dropped."""
        return self.rows(f"SELECT * FROM jsonl_index({arguments})")[0][:2]

    def scan(self, query):
        return self.nodes(query, "Foreign Scan", "ANALYZE")[0]

    def assert_skips(self, query, rows, most=20000):
        self.assertEqual(self.rows(query), rows)
        self.assertLess(self.scan(query)["Bytes Read"], most)
        self.assertGreater(self.scan(query)["Blocks Skipped"], 0)

    def assert_reads_all(self, query, rows):
        self.assertEqual(self.rows(query), rows)
        self.assertEqual(self.scan(query)["Blocks Skipped"], 0)


class Index(Indexing, ScanTest):
    """A file must be two seconds old, so all are written first."""

    settings = {"session_preload_libraries": "jsonl_fdw", "TimeZone": "UTC"}
    files = {
        "plain/f": numbered(0, ROWS),
        "blank/f": "\n",
        "rewritten/f": numbered(10000, ROWS),
        "roots/f": lines('{"a":[{"n":#},{"n":-#}]}'),
        "documents/a": "[" + lines('{"n":#},', 9) + '{"n":9}]',
        "documents/b": '[{"n":50}]',
        "whole/a.gz": gz(numbered(0, 1200000), 1),
        "whole/b.zst": zst(numbered(-9, 0)),
        "dirty/f": numbered(0, 9000) + b'bad\n{"n":"x"}\n' + numbered(9000, ROWS),
        "sparse/f": lines('{"k":#}') + lines('{"n":#}'),
        "times/f": '{"zoned":"2031-01-01T00:00:00Z","local":"2031-01-01T00:00:00"}',
        "gap/f": lines('{"at":"2031-03-30T02:30:00"}\n{"at":"2031-03-30T03:00:00"}', 1),
        **{f"many/{n:03}": numbered(n * 9, n * 9 + 9) for n in range(600)},
    }

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        for name, content in cls.files.items():
            cls.node.write(name, content)
        for name in "e.zst", "e.gz":
            path = cls.node.folder("exports") / name
            cls.node.sql(f"COPY ({EXPORT}) TO '{path}' (FORMAT jsonl)")
        cls.node.sql("CREATE ROLE guest LOGIN IN ROLE pg_read_all_data")
        time.sleep(2.1)

    def setUp(self):
        super().setUp()
        self.db.execute(SMALL_BLOCKS)

    def indexed(self, path, columns="n int", **options):
        self.table(columns=columns, filename=self.node.files / path, **options)
        return self.index()

    def stored(self, table="jsonl_summaries"):
        return self.rows(f"SELECT count(*) FROM {table}")[0][0]

    def test_kinds_of_query(self):
        self.indexed("plain", "n int, l int OPTIONS (meta 'line')")
        self.assert_skips("SELECT * FROM t WHERE n = 15000", [(15000, 15001)])
        self.assert_skips("SELECT l FROM t WHERE n = 3 OR n > 19998", [(4,), (20000,)])
        self.assert_skips("SELECT n FROM t WHERE n IS NULL", [], 1)
        self.assert_skips("SELECT n FROM t ORDER BY n DESC LIMIT 1", [(19999,)])
        self.assert_skips("SELECT count(*) FROM t", [(ROWS,)], 1)
        self.assert_skips("SELECT l FROM t WHERE n = ANY (ARRAY(SELECT 7))", [(8,)])
        self.assert_skips(
            "SELECT (SELECT l FROM t WHERE n = g) FROM unnest('{9000, 5}'::int[]) g",
            [(9001,), (6,)],
        )
        self.assertEqual(self.plan("TABLE t")["Plan"]["Plan Rows"], ROWS)
        for query in "TABLE t ORDER BY n LIMIT 3", "SELECT * FROM t WHERE n > 19990":
            self.assertLess(self.nodes(query, "Foreign Scan")[0]["Plan Rows"], 999)
        self.db.execute("SET jsonl_fdw.enable_index = off")
        self.assert_reads_all("SELECT n FROM t WHERE n = 5", [(5,)])

    def test_an_operand_raises_only_where_it_did(self):
        self.indexed("plain")
        each = "SELECT (SELECT n FROM t WHERE {}) FROM generate_series(0, 0) g"
        self.assertEqual(self.rows(each.format("n < 0 AND n = 1 / g")), [(None,)])
        self.fails(each.format("n > 0 AND n = 1 / g"), "division by zero")
        guarded = "n < 0 AND n = (SELECT 1 / g)"
        self.assertEqual(self.rows(each.format(guarded)), [(None,)])
        self.indexed("blank")
        self.assertEqual(self.rows(each.format("n = (SELECT 1 / g)")), [(None,)])

    def test_roots_documents_and_single_frames(self):
        self.indexed("roots", root="$.a[*]")
        self.assert_skips("SELECT n FROM t WHERE n IN (-77, 78)", [(-77,), (78,)])
        self.assert_skips("SELECT count(*) FROM t", [(2 * ROWS,)], 1)
        self.indexed("documents", layout="document")
        self.assert_skips("SELECT n FROM t WHERE n > 9", [(50,)], 20)
        self.indexed("whole")
        self.assert_skips("SELECT n FROM t WHERE n = -3", [(-3,)])
        self.assertEqual(self.rows("SELECT n FROM t WHERE n > 1199998"), [(1199999,)])

    def test_exports_are_skipped_and_shared_by_frames(self):
        for name in "e.zst", "e.gz":
            self.indexed(
                f"exports/{name}", "n int, id text, l int OPTIONS (meta 'line')"
            )
            query = "SELECT n, l FROM t WHERE id = md5('250000')"
            self.assert_skips(query, [(250000, 250000)], 3000000)
            self.db.execute(PARALLEL)
            query = "SELECT count(*) FROM t WHERE n = l"
            self.assertEqual(self.rows(query), [(300000,)])
            self.assertTrue(self.scan(query)["Parallel Aware"])

    def test_a_parallel_scan_that_is_repeated(self):
        self.indexed("dirty", reject="skip")
        self.db.execute(
            PARALLEL + "SET enable_material = off; SET enable_hashjoin = off"
        )
        for where, count in ("", ROWS), ("WHERE n > 4999", ROWS - 5000):
            query = (
                f"SELECT count FROM (SELECT count(*) FROM t {where}) c"
                " RIGHT JOIN (VALUES (1), (2), (3)) v ON true"
            )
            self.db.notices.clear()
            self.assertEqual(self.rows(query), [(count,)] * 3)
            self.assertRegex("".join(self.db.notices), "2 lines were rejected")
            [gather] = self.nodes(query, "Gather", "ANALYZE")
            self.assertEqual(gather["Actual Loops"], 3)

    def test_bad_lines_and_values_are_reported_as_before(self):
        self.indexed("dirty", "n int OPTIONS (bad_value 'null')", reject="log")
        self.assertEqual(self.db.notices, [])
        self.rows("SELECT (SELECT n FROM t WHERE n = g) FROM generate_series(1, 3) g")
        self.assertEqual(len(self.db.notices), 3)
        self.assertRegex(
            "".join(self.db.notices), "(?s)line 9001.*1 line was.*1 bad value"
        )
        self.db.execute("ALTER FOREIGN TABLE t OPTIONS (DROP reject)")
        self.assertEqual(self.index(), (0, 0))
        self.fails("SELECT count(*) FROM t", "line 9001")

    def test_unmatched_keys_are_reported_as_before(self):
        self.indexed("sparse")
        self.rows("SELECT n FROM t WHERE n < 0")
        self.assertEqual(self.db.notices, [])
        self.indexed("sparse", "other int")
        self.rows("SELECT other FROM t WHERE other = 1")
        self.assertIn("has a key for any column", self.db.notices[0])

    def test_what_depends_on_more_than_the_file(self):
        self.db.execute(
            "SET my.most = 99999; CREATE DOMAIN bounded AS int"
            " CHECK (VALUE < current_setting('my.most')::int)"
        )
        self.indexed("plain", "n bounded", reject="skip")
        self.assertIn("cannot use its index", self.db.notices[0])
        self.fails("SELECT jsonl_index('t', '{n}')", "cannot be indexed")
        self.db.execute("SET my.most = 10")
        self.assert_reads_all("SELECT count(*) FROM t", [(10,)])

        column = "n int DEFAULT current_setting('my.most')::int"
        self.indexed("sparse", column, missing="default")
        self.db.execute("SET my.most = -1")
        query = "SELECT count(*) FROM t WHERE n = -1"
        self.assert_skips(query, [(ROWS,)], len(self.files["sparse/f"]) * 0.6)

    def test_only_times_without_an_offset_depend_on_the_zone(self):
        early = "SELECT count(*) FROM t WHERE {} < '2031-01-01 00:00Z'"
        self.indexed("times", "zoned timestamptz")
        self.db.execute("SET TimeZone = 'Asia/Tokyo'")
        self.assert_skips(early.format("zoned"), [(0,)], 1)
        self.db.execute("RESET TimeZone")
        self.indexed("times", "local timestamptz")
        self.db.execute("SET TimeZone = 'Asia/Tokyo'")
        self.assert_reads_all(early.format("local"), [(1,)])
        self.assertEqual(self.index(), (1, 1))

    def test_local_times_are_out_of_order_where_clocks_change(self):
        self.indexed("gap", "at timestamp")
        self.db.execute("SET TimeZone = 'Europe/Berlin'")
        later = "SELECT count(*) FROM t WHERE at > timestamptz '{}'"
        self.assert_reads_all(later.format("2031-03-30 01:15Z"), [(1,)])
        self.assert_skips(later.format("2031-04-30 01:15Z"), [(0,)], 1)

    def test_a_rewrite_at_the_same_size_and_time(self):
        self.indexed("rewritten")
        path = self.node.files / "rewritten/f"
        was = path.stat()
        with path.open("r+b") as file:
            file.write(numbered(70000, 70001))
        os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))
        self.assert_reads_all("SELECT n FROM t WHERE n > 50000", [(70000,)])

    def test_later_calls_read_only_what_is_new(self):
        self.assertEqual(self.indexed("many"), (600, 0))
        self.assertEqual(self.index(), (0, 0))
        for name in "000", "300":
            (self.node.files / "many" / name).unlink()
        self.assertEqual(self.index(), (0, 2))
        self.assert_skips(
            "SELECT n FROM t WHERE n IN (0, 9, 2709)", [(9,), (2709,)], 300
        )
        self.assertEqual(
            self.rows("SELECT bool_and(is_indexed) FROM jsonl_files('t')"), [(True,)]
        )
        self.db.execute("ALTER FOREIGN TABLE t ADD k int")
        self.assertEqual(
            self.rows("SELECT bool_or(is_indexed) FROM jsonl_files('t')"), [(False,)]
        )
        self.assertEqual(self.index("'t', '{k}'"), (598, 598))
        self.assert_reads_all("SELECT n FROM t WHERE n = 9", [(9,)])
        self.assert_skips("SELECT n FROM t WHERE k = 9", [], 1)

    def test_a_live_file_that_grows(self):
        columns = "n int, l int OPTIONS (meta 'line')"
        path = self.table(numbered(0, ROWS) + b'{"n":7', columns, live="true")
        self.assertEqual(self.index(), (1, 0))
        with path.open("ab") as file:
            file.write(b"0000}\n" + numbered(ROWS, ROWS + 1500))
        query = "SELECT * FROM t WHERE n IN (5, 70000)"
        self.assert_skips(query, [(5, 6), (70000, ROWS + 1)], 40000)
        self.assertEqual(self.index(), (1, 0))
        self.assert_skips(query, [(5, 6), (70000, ROWS + 1)])
        self.assert_skips("SELECT count(*) FROM t", [(ROWS + 1501,)], 1)
        self.write("f", numbered(-2 * ROWS, 0))
        self.assert_reads_all("SELECT n FROM t WHERE n = -39999", [(-39999,)])
        self.assertEqual(self.index(), (1, 1))

    def test_a_live_file_is_rotated_while_another_is_indexed(self):
        self.write("b.log", numbered(5, 9))
        self.db.execute(
            "CREATE FUNCTION rotate(n int) RETURNS bool LANGUAGE plpgsql AS $$ BEGIN"
            " IF n = 1 THEN COPY (SELECT WHERE false)"
            f" TO PROGRAM 'gzip {self.folder}/b.log'; END IF;"
            " RETURN true; END $$; CREATE DOMAIN rotating AS int CHECK (rotate(VALUE))"
        )
        self.write("a.log", numbered(0, 2))
        self.table(columns="n int, r rotating OPTIONS (key 'n')", live="true")
        self.assertEqual(self.index(), (2, 0))
        self.assert_skips("SELECT n FROM t WHERE n = 8", [(8,)])

    def test_a_live_file_has_a_new_time_in_its_old_rows(self):
        columns = (
            "n int, m timestamp OPTIONS (meta 'modified'),"
            " u timestamp GENERATED ALWAYS AS (m + n * interval '1 us') STORED"
        )
        path = self.table(numbered(0, ROWS), columns, live="true")
        os.utime(path, (1e9, 1e9))
        self.index()
        with path.open("ab") as file:
            file.write(numbered(0, 1))
        query = "SELECT count(*) FROM t WHERE u > '2002-01-01'"
        self.assert_reads_all(query, [(ROWS + 1,)])

    def test_it_is_transactional_and_goes_with_its_table(self):
        self.table(filename=self.node.files / "plain")
        with self.db.transaction(force_rollback=True):
            self.index()
            self.assertGreater(self.stored(), 0)
        self.assertEqual(self.stored(), 0)
        self.index()
        dump = self.node.run("pg_dump", "postgres").stdout
        self.assertNotIn("jsonl_summaries", dump)
        self.db.execute("SELECT jsonl_drop_index('t')")
        self.assertEqual(self.stored(), 0)
        self.index()
        self.node.sql("DROP FOREIGN TABLE t", options="-c session_preload_libraries=")
        self.assertEqual(self.stored(), 0)

    def test_it_follows_the_extension_to_another_schema(self):
        self.indexed("plain")
        with self.db.transaction(force_rollback=True):
            self.db.execute("CREATE SCHEMA s; ALTER EXTENSION jsonl_fdw SET SCHEMA s")
            self.assert_skips("SELECT n FROM t WHERE n = 5", [(5,)])
            self.db.execute("DROP FOREIGN TABLE t")
            self.assertEqual(self.stored("s.jsonl_summaries"), 0)

    def test_others_gain_by_it_and_see_none_of_it(self):
        self.indexed("plain", "n int, s text OPTIONS (key 'n')")
        self.db.execute(
            "CREATE TABLE parent (n int, s text); ALTER FOREIGN TABLE t INHERIT parent;"
            "ALTER TABLE parent ENABLE ROW LEVEL SECURITY;"
            "CREATE POLICY even ON parent USING (n % 2 = 0); SET ROLE guest"
        )
        self.assert_skips("SELECT n FROM parent WHERE n = 6", [(6,)])
        self.assert_reads_all("SELECT n FROM parent WHERE s LIKE 'x%'", [])
        self.assertEqual(self.stored(), 0)
        for function in "jsonl_index", "jsonl_drop_index":
            self.fails(f"SELECT {function}('t')", "must be owner")

    def test_refusals(self):
        self.indexed("plain", "n int, doc jsonb")
        self.fails("SELECT jsonl_index('t', '{doc}')", "cannot be indexed")
        self.fails("SELECT jsonl_index('t', '{x}')", '"x" of relation "t" does not')
        self.fails("SELECT jsonl_index('t', '{}')", "must name a column")
        self.table(program="true")
        self.fails("SELECT jsonl_index('t')", "reads a program")

    def test_a_standby_uses_it(self):
        self.indexed("plain")
        self.db = self.start_standby(self.node).connect()
        self.assert_skips("SELECT n FROM t WHERE n = 5", [(5,)])
        self.fails("SELECT jsonl_index('t')", "read-only transaction")


class Remote(Indexing, StoreTest):
    def fetched(self, query):
        self.store.requests.clear()
        rows = self.rows(query)
        return rows, sum(request.bytes_sent for request in self.reads())

    def test_only_the_needed_ranges_are_fetched(self):
        for name in "e.jsonl", "e.zst":
            self.export(EXPORT, name)
            size = (self.folder / "d" / name).stat().st_size
            self.files(name, "n int, id text")
            self.assertEqual(self.index(), (1, 0))
            rows, fetched = self.fetched("SELECT id FROM t WHERE n = 250000")
            self.assertEqual(len(rows), 1)
            self.assertTrue(0 < fetched < size / 8, fetched)
            rows, fetched = self.fetched("SELECT n FROM t ORDER BY n DESC LIMIT 1")
            self.assertEqual(rows, [(300000,)])
            self.assertLess(fetched, size / 8)
            self.assertEqual(self.fetched("SELECT count(*) FROM t"), ([(300000,)], 0))

            self.store.requests.clear()
            self.assertEqual(self.plan("TABLE t")["Plan"]["Plan Rows"], 300000)
            self.assertEqual(self.store.requests, [])
            self.export("SELECT -1 AS n", name)
            self.assert_reads_all("SELECT n FROM t WHERE n < 0", [(-1,)])

    def test_a_web_servers_file_must_be_old_enough(self):
        path = self.write("d/f", numbered(0, 400000))
        self.serve(f"{self.store.address}/web/d", None)
        self.files("f")
        os.utime(path, (2**32, 2**32))
        self.assertEqual(self.index(), (0, 0))
        os.utime(path, (1e9, 1e9))
        self.assertEqual(self.index(), (1, 0))
        self.assert_skips("SELECT n FROM t WHERE n = 5", [(5,)], 1200000)
