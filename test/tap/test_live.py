"""Scans under the option live, while files are written, rotated and compressed."""

from harness.inputs import gz, numbered, totals, zst
from harness.logs import LogTest
from harness.scans import PARALLEL, TOTALS

MANY = 60_000


class Live(LogTest):
    options = {"live": "true"}

    def open_cursor(self, query="TABLE t"):
        self.db.execute(f"BEGIN; DECLARE c CURSOR FOR {query}; MOVE 1 c")

    def rest_of_cursor(self):
        numbers = [n for (n,) in self.rows("FETCH ALL c")]
        self.db.execute("ROLLBACK")
        return numbers

    def test_last_line(self):
        self.table(columns="j jsonb OPTIONS (path '$')", live="true")
        whole = ['{"a":1}', "[1]", '{"a":"}"} \r', "\ufeff{}", "\0\0{}"]
        unfinished = ["{", '{"a":{"b":1}', '{"a":"}', "12", '"a"', "[INFO]", "{}{"]
        for last in whole + unfinished + [" ", "\0"]:
            with self.subTest(last):
                self.write("f", "{}\n" + last)
                count = self.rows("SELECT count(j) FROM t")
                self.assertEqual(count, [(1 + (last in whole),)])

    def test_last_line_for_json_c(self):
        self.table("{'n':1}\n{'n':2,}", live="true", parser="json-c")
        self.holds([1, 2], table="t")

    def test_long_last_line_is_not_yet_rejected(self):
        self.db.execute("SET jsonl_fdw.max_line_size = '1kB'")
        self.write("f", b'{"n":1}\n{"s":"' + b"x" * 300_000)
        self.holds([1], table="t")
        self.append("f", '"}\n')
        self.fails("TABLE t", "too long")

    def test_unfinished_document(self):
        self.table('{"n":\n1}{"n":2}{"n"', live="true", layout="document")
        self.holds([1, 2], table="t")

    def test_unfinished_number_in_a_document(self):
        self.table(columns="n int OPTIONS (path '$')", live="true", layout="document")
        for text, numbers in {"1 23": [1], "1 23\n": [1, 23], "1 -": [1]}.items():
            self.write("f", text)
            self.holds(numbers, table="t")
        self.table(
            '{"r": [1, 23',
            "n int OPTIONS (path '$.r[*]')",
            live="true",
            layout="document",
            root="$.r[*]",
        )
        self.holds([1], table="t")

    def test_archive_that_is_being_written(self):
        for pack in gz, zst:
            last = pack(numbered(3, 9))
            self.write("f", pack(numbered(0, 3) + b'{"n":') + last[:5])
            self.holds(range(3), table="t")

    def test_errors_point_to_it(self):
        self.table()
        for content in b'{"n":1}\n{"n":2', gz(numbered(0, 9))[:-3]:
            self.write("f", content)
            self.fails("TABLE t", "set live 'true'")
            read = f"SELECT * FROM jsonl_read('{self.folder}'%s) AS t(n int)"
            self.fails(read % "", "set live => 'true'")
            self.assertTrue(self.rows(read % ", live => true"))
            copy = f"LOAD 'jsonl_fdw'; COPY m (n) FROM '{self.folder}' (FORMAT jsonl)"
            self.assertNotIn("set live", str(self.fails(copy, "file")))
        self.write("f", numbered(0, MANY))
        self.open_cursor()
        self.shell(": >f")
        self.assertEqual(self.fails("MOVE ALL c", "set live 'true'").sqlstate, "58030")

    def test_a_missing_file_points_to_it(self):
        self.table(numbered(0, 9))
        self.write("g", numbered(0, 9))
        self.open_cursor()
        self.shell("gzip g")
        self.fails("MOVE ALL c", "No such file(.|\n)*set live 'true'")

    def test_workers_and_analyze(self):
        self.write("app.log", numbered(0, MANY) + b'{"n":')
        self.write("app.log.1.gz", gz(numbered(0, MANY))[:999])
        self.db.execute(PARALLEL + "SET jsonl_fdw.range_size = 9999; ANALYZE t")
        query = f"{TOTALS} WHERE abs(n) >= 0"
        self.assertTrue(self.nodes(query, "Gather"))
        self.assertEqual(self.rows(query), totals(0, MANY))

    def test_import(self):
        self.write("f", '{"n":1}\n{"n":2')
        self.db.execute(
            "DROP FOREIGN TABLE t; IMPORT FOREIGN SCHEMA t FROM SERVER jsonl"
            f" INTO public OPTIONS (filename '{self.folder}', live 'true')"
        )
        self.holds([1], table="t")

    def test_inference_leaves_copies_out(self):
        self.write("app.log", numbered(0, 3))
        self.write("app.log.gz", gz(numbered(0, 3)))
        query = f"SELECT present FROM jsonl_describe('{self.folder}', live => true)"
        self.assertEqual(self.rows(query), [(3,)])

    def test_copies_are_left_out(self):
        lines = numbered(0, 5000)
        self.write("app.log", lines)
        for name, content in [
            ("app.log.1", lines),
            ("app.log.1", lines[:999]),
            ("app.log-20310102", lines[:9]),
            ("app-2031-01-02.log.gz", gz(lines)),
            ("app.1.log", lines),
            ("app.log.gz", gz(lines)),
            ("app.log.gz", gz(lines)[:900]),
            ("app.log.zst", zst(lines)[:2]),
        ]:
            with self.subTest(name):
                copy = self.write(name, content)
                self.assertEqual(self.rows(TOTALS), totals(0, 5000))
                copy.unlink()

    def test_archive_that_is_still_private(self):
        self.write("app.log.1", numbered(0, 9))
        self.write("app.log.1.gz", gz(numbered(0, 9))[:20]).chmod(0)
        self.holds(range(9), table="t")
        self.shell("rm app.log.1")
        self.fails("TABLE t", "Permission denied")

    def test_what_is_no_copy(self):
        self.write("app.log.2", numbered(0, 1))
        self.next_tick()
        self.write("app.log", numbered(0, 2))
        self.write("app.log.1", numbered(0, 1) + numbered(5, 6))
        self.write("app-2.log", numbered(0, 2))
        self.holds([0], [0, 1], [0, 5], [0, 1], table="t")

    def test_a_folder_that_is_named_like_an_archive(self):
        self.write("logs.gz/current", numbered(0, 9))
        self.holds(range(9), table="t")

    def test_filters_do_not_bring_a_copy_back(self):
        self.table(columns="n int, f text OPTIONS (meta 'filename')", live="true")
        self.write("app.log", numbered(0, 9))
        self.write("app.log.1", numbered(0, 9))
        for value in "'%1'", "(SELECT '%1')":
            self.assertEqual(self.rows(f"SELECT n FROM t WHERE f LIKE {value}"), [])

    def test_follows_a_file(self):
        self.table(filename=f"{self.folder}/*.log", live="true")
        for rotation in [
            "mv b.log b.log.1; echo '{}' >>b.log.1; echo '{}' >b.log",
            "mv b.log elsewhere",
            "gzip b.log",
            "mv b.log b.log.1; zstd -q --rm b.log.1",
            "cp b.log b.log.1; : >b.log",
            "cp b.log b.log.1; yes '{}' | head -99999 >b.log",
        ]:
            with self.subTest(rotation):
                self.shell("rm -f *")
                self.write("a.log", numbered(0, 9))
                self.write("b.log", numbered(9, 9000))
                self.open_cursor()
                self.shell(rotation)
                self.assertEqual(self.rest_of_cursor(), list(range(1, 9000)))

    def test_follows_a_file_below_a_location(self):
        self.db.execute(
            "DROP FOREIGN TABLE t; CREATE SERVER logs FOREIGN DATA WRAPPER jsonl_fdw"
            f" OPTIONS (location '{self.folder}');"
            "CREATE FOREIGN TABLE t (n int) SERVER logs"
            " OPTIONS (files '*.log*', live 'true')"
        )
        self.write("a.log", numbered(0, 9))
        self.write("b.log", numbered(9, 99))
        self.loads(99)
        self.open_cursor()
        self.shell("gzip b.log")
        self.assertEqual(self.rest_of_cursor(), list(range(1, 99)))
        self.loads(0)

    def test_follows_ranges_into_an_archive(self):
        self.write("a", numbered(0, 1))
        self.write("b", numbered(1, MANY))
        self.table(columns="n int, line int OPTIONS (meta 'line')", live="true")
        self.db.execute(
            PARALLEL + "SET jsonl_fdw.range_size = 9999; SET max_parallel_workers = 0;"
            "CREATE FUNCTION pack(n int) RETURNS bool PARALLEL SAFE LANGUAGE plpgsql"
            " AS $$ BEGIN IF n = 0 THEN PERFORM pg_advisory_xact_lock(1); END IF;"
            " RETURN true; END $$"
        )
        query = "SELECT count(*), sum(n) FROM t WHERE pack(n) AND line = greatest(n, 1)"
        self.assertTrue(self.nodes(query, "Gather"))
        with self.held_up(query) as result:
            self.shell("gzip b")
        self.assertEqual(result.result(), totals(0, MANY))

    def test_what_cannot_be_followed(self):
        for change in ": >a", "yes '{}' | head -999999 >a", "rm b":
            with self.subTest(change):
                self.write("a", numbered(0, MANY))
                self.write("b", numbered(0, 1))
                self.open_cursor()
                self.shell(change)
                error = self.fails("MOVE ALL c", "during the scan")
                self.db.execute("ROLLBACK")
                self.assertEqual(error.sqlstate, "40001")

    def test_limit_lists_all_at_once(self):
        self.table(filename=f"{self.folder}/*/*", live="true")
        for n in range(300):
            self.write(f"a/{n:03}", numbered(n, n + 1))
        self.write("z/last", "")
        self.open_cursor("TABLE t LIMIT 999")
        self.shell("mv a/000 a/299 z")
        self.assertEqual(self.rest_of_cursor(), list(range(1, 300)))

    def test_rescans_read_the_same_files(self):
        self.table(columns="n int, f text OPTIONS (meta 'filename')", live="true")
        self.write("app.log", numbered(0, 3))
        self.open_cursor(
            "SELECT (SELECT count(*) FROM t WHERE f > g::text OR f < g::text)"
            " FROM generate_series(1, 3) g"
        )
        self.shell("mv app.log app.log.1; echo '{}' >app.log")
        self.assertEqual(self.rest_of_cursor(), [3, 3])
