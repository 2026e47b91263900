"""Memory stays flat, and input past a limit is refused without taking it."""

import os
import re
from pathlib import Path

from harness import SANITIZED
from harness.inputs import gz, numbered, zst
from harness.scans import TOTALS, ScanTest

MIB = 1024 * 1024
COLUMNS = "n int, s text, j jsonb, a numeric[], d timestamptz"
LINE = (
    b'{"n":1,"s":"caf\\u00e9 %s","j":{"k":[1,"x"]},"a":[1.5,2],"d":"31 Jan 2024"}\n'
    % (b"x" * 400)
)


class Flat(ScanTest):
    settings = {"max_parallel_workers_per_gather": 0, "jit": "off"}

    def setUp(self):
        if SANITIZED:
            self.skipTest("the sanitizers hold on to memory")
        super().setUp()

    def peak(self):
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) * 1024

    def assert_flat(self, *statements, bound=32 * MIB):
        before = self.peak()
        for statement in statements:
            self.db.execute(statement)
        self.assertLess(self.peak() - before, bound)
        self.assertEqual(self.open_files(), [])

    def test_large_input(self):
        block = LINE * (2 * MIB // len(LINE))
        for content, options in (
            (block * 24, {}),
            (gz(block) * 24, {"layout": "document"}),
            (zst(block) * 12, {"parser": "json-c"}),
        ):
            self.table(content, COLUMNS, **options)
            self.assert_flat("SELECT count(t) FROM t", TOTALS, bound=16 * MIB)

    def test_indexing_distinct_values_in_one_frame(self):
        if self.rows("SHOW debug_assertions") == [("on",)]:
            self.skipTest("assertions overwrite freed pages that were never used")

        # Under live, a file need not age before it is indexed.
        self.table(zst(numbered(10**9, 10**9 + 4_000_000)), "n text", live="true")
        self.assert_flat("SELECT jsonl_index('t')", bound=48 * MIB)
        self.assertEqual(
            self.rows("SELECT is_indexed FROM jsonl_files('t')"), [(True,)]
        )

    def test_large_computed_values(self):
        self.table(b'{"n":1,"s":"a"}\n' * 600, COLUMNS)
        self.assert_flat(
            "SELECT count(repeat(s, 200000)) FROM t",
            "SELECT count(*) FROM t GROUP BY repeat(s, 200000)",
        )

    def test_analyze_of_long_lines(self):
        self.table(zst(b'{"n":1,"s":"%s"}\n' % (b"x" * MIB)) * 1000, COLUMNS)
        self.assert_flat("ANALYZE t")
        statistics = (
            "SELECT null_frac FROM pg_stats WHERE tablename = 't' AND attname = 's'"
        )
        self.assertEqual(self.rows(statistics), [(0,)])

    def test_large_envelope(self):
        rows = LINE.replace(b"\n", b",") * (8 * MIB // len(LINE))
        content = zst(b'{"Records":[') + zst(rows) * 256 + zst(b'{"n":1}]}')
        self.table(content, "n int", layout="document", root="$.Records[*]")
        self.assert_flat(TOTALS, bound=16 * MIB)
        count = 256 * (8 * MIB // len(LINE)) + 1
        self.assertEqual(self.rows(TOTALS), [(count, count)])

    def test_large_value_that_rows_share(self):
        big = b'{"k":"\\n%s"}' % (b"x" * MIB)
        content = b'{"big":%s,"rows":[%s{}]}' % (big, b"{}," * 999)
        columns = """j jsonb OPTIONS (path '$.big'), s text OPTIONS (path '$.big.k'),
            a varchar[] OPTIONS (path '$.big[*].k'),
            v bpchar OPTIONS (path '$.big.k')"""
        self.table(content, columns, root="$.rows[*]")
        query = "SELECT count(num_nulls(j, s, a, v)) FROM t WHERE s LIKE '%x%'"
        self.assert_flat(query)
        self.assertEqual(self.rows(query), [(1000,)])
        member = "SELECT max(octet_length(j ->> 'k')) FROM t"
        self.assert_flat(
            member, "SELECT count(*) FROM t WHERE (s ILIKE '_y') OR s = ''"
        )
        self.assert_flat("SELECT count(*) FROM t WHERE s ILIKE '_x'")
        self.table(content, "j jsonb OPTIONS (path '$.big'), rows jsonb")
        self.assert_flat(member + ", jsonb_array_elements(rows)")

    def test_large_value_that_rows_are_joined_with(self):
        self.table(b'{"n":1}\n' * 600, "n int")
        self.db.execute(
            f"""CREATE TABLE big AS
            SELECT 1 AS n, jsonb_build_object('k', repeat('x', {MIB})) AS j"""
        )
        query = "SELECT sum(octet_length(j ->> 'k')) FROM t JOIN big USING (n)"
        self.assertIn("Tables Joined", str(self.plan(query)))
        self.assert_flat(query)
        self.assertEqual(self.rows(query), [(600 * MIB,)])

    def test_a_million_rejected_lines(self):
        bad = b'{"n":\n{"n":"x"}\n{"a":[[1],2]}\n' + b"{'n':1}\n"
        self.table(zst(bad * 250_000), COLUMNS, reject="skip")
        self.assert_flat(TOTALS)
        self.assertIn("1000000 lines", self.db.notices[0])

    def test_reported_lines(self):
        self.table(b'{"n":\n{"d":"31 Feb 2024"}\n' * 25_000, COLUMNS, reject="log")
        self.db.execute("SET client_min_messages = error; SET log_min_messages = error")
        self.db.execute("SET work_mem = 64")
        self.plan(TOTALS)  # the library and the catalogs take most of the bound
        rejects = "SELECT count(*) FROM jsonl_rejects('t')"
        self.assert_flat(TOTALS, rejects, bound=8 * MIB)

    def test_failed_scans(self):
        for pack, parser in (bytes, "json-c"), (gz, "strict"), (zst, "strict"):
            self.table(pack(LINE + LINE[:-9]), COLUMNS, parser=parser)
            self.assert_flat(fail_repeatedly(1), bound=16 * MIB)
            self.assert_flat(fail_repeatedly(2000), bound=MIB)

    def test_rescans(self):
        self.table(zst(LINE + b"bad"), COLUMNS, reject="skip")
        query = """SELECT count((SELECT max(s) FROM t WHERE s > g::text))
            FROM generate_series(1, %d) g"""
        self.assert_flat(query % 1)
        self.assert_flat(query % 10_000, bound=2 * MIB)


def fail_repeatedly(times):
    return f"""DO $$ BEGIN FOR i IN 1..{times} LOOP
        BEGIN PERFORM t FROM t; RAISE 'no failure';
        EXCEPTION WHEN data_exception THEN END;
    END LOOP; END $$"""


class Limits(ScanTest):
    settings = Flat.settings | {"statement_timeout": "60s"}

    def cap_memory(self, size):
        if not SANITIZED:
            self.node.run("prlimit", f"--pid={self.pid}", f"--data={size}")

    def assert_rejects_line_2(self, reason):
        self.assertEqual(self.rows("SELECT n FROM t"), [(1,), (3,)])
        self.assertRegex(self.db.notices[-2], f"line 2: .*{reason}")
        [(length,)] = self.rows("SELECT length(raw) FROM jsonl_rejects('t')")
        return length

    def between_good_lines(self, line, columns="n int", **options):
        content = b'{"n":1}\n' + line + b'\n{"n":3}\n'
        self.table(content, columns, reject="log", **options)

    def test_line_size_in_a_file(self):
        self.cap_memory(48 * MIB)
        path = self.table(b'{"n":1}\n{"s":"', reject="log")
        with open(path, "r+b") as file:
            file.seek(8 + 256 * MIB + 1)
            file.write(b'\n{"n":3}\n')
        self.assertLess(self.assert_rejects_line_2("too long"), MIB)

    def test_a_hole_is_no_line(self):
        self.cap_memory(48 * MIB)
        hole = zst(bytes(MIB)) * 300
        content = zst(b'{"n":1}\n') + hole + zst(b'{"n":2}')
        for options in {}, {"parser": "json-c"}, {"layout": "document"}:
            self.table(content, **options)
            self.assertEqual(self.rows("TABLE t"), [(1,), (2,)])

    def test_line_size_in_a_stream(self):
        self.cap_memory(48 * MIB)
        self.db.execute("SET jsonl_fdw.max_line_size = '8MB'")
        huge = zst(b"x" * MIB) * 100
        for layout in "lines", "document":
            content = zst(b'{"n":1}\n{"s":"') + huge + zst(b'"}\n{"n":3}')
            self.table(content, reject="log", layout=layout)
            self.assert_rejects_line_2("too long")

    def test_a_line_at_the_limit_needs_a_few_times_its_size(self):
        self.cap_memory(96 * MIB)
        self.db.execute("SET jsonl_fdw.max_line_size = '16MB'")
        line = b'{"n":2,"s":"%s"}' % (b"x" * (16 * MIB - 14))
        self.between_good_lines(line, "n int, s text")
        self.assertEqual(self.rows("SELECT max(length(s)) FROM t"), [(16 * MIB - 14,)])
        self.between_good_lines(line + b" ")
        self.assert_rejects_line_2("too long")

    def test_line_size_under_json_c(self):
        self.cap_memory(48 * MIB)
        self.between_good_lines(b'{"a":[%s{}]}' % (b"{}," * 3 * MIB), parser="json-c")
        self.assert_rejects_line_2("too long")

    def test_a_broken_line_is_not_given_to_json_c_whole(self):
        self.cap_memory(48 * MIB)
        self.between_good_lines(b'{"a":[' + b"{}," * MIB)
        self.assert_rejects_line_2("")

    def test_json_c_without_memory_is_an_error_and_no_reject(self):
        if SANITIZED:
            self.skipTest("the sanitizers cannot run under a cap")
        self.cap_memory(48 * MIB)
        self.between_good_lines(b'{"a":[%s{}]}' % (b"{}," * MIB), parser="json-c")
        self.fails("TABLE t", "out of memory")
        self.write("f", numbered(1, 2))
        self.assertEqual(self.rows("TABLE t"), [(1,)])

    def test_nesting(self):
        self.cap_memory(48 * MIB)
        for parser in "strict", "json-c":
            for layout in "lines", "document":
                options = {"parser": parser, "layout": layout}
                for depth in 1001, 1_000_000:
                    line = b'{"j":%s}' % (b"[" * (depth - 1) + b"]" * (depth - 1))
                    self.between_good_lines(line, "n int, j jsonb", **options)
                    self.assert_rejects_line_2("(nest|deep)")
                line = b'{"j":' * 999 + b"{}" + b"}" * 999
                self.between_good_lines(line, "n int, j jsonb", **options)
                self.assertEqual(self.rows("SELECT count(j) FROM t"), [(1,)])

    def test_zstd_window(self):
        def frame(window_log):
            text = b'{"n":1}\n'
            block = (len(text) << 3 | 1).to_bytes(3, "little") + text
            return b"\x28\xb5\x2f\xfd\0" + bytes([window_log - 10 << 3]) + block

        self.table(frame(31))
        self.assertEqual(self.rows("TABLE t"), [(1,)])
        self.cap_memory(48 * MIB)
        self.write("f", frame(32))
        self.fails("TABLE t", "could not decompress zstd data .* too much memory")

    def test_planning_does_not_read_a_huge_file(self):
        self.cap_memory(48 * MIB)
        for name, start in ("f", b""), ("f.gz", gz(numbered(0, 9))):
            path = self.write(name, start)
            os.truncate(path, 1 << 40)
            self.table(filename=path)
            self.assertGreater(self.plan("TABLE t")["Plan"]["Plan Rows"], 1)
