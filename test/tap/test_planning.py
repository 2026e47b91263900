"""Estimates, statistics, joins and JIT."""

import json
import os
import random

from harness.inputs import gz, zst
from harness.scans import ScanTest

COUNT = 50_000
COLUMNS = "id int, level text, who int, note text"


def log_lines(count):
    generator = random.Random(1)
    return "".join(
        json.dumps(
            {
                "id": i,
                "level": "error" if i % 10 == 0 else "info",
                "who": i % 100 if i % 4 else None,
                "note": generator.randbytes(generator.randrange(40)).hex() + "." * 150,
            }
        )
        + "\n"
        for i in range(count)
    ).encode()


TEXT = log_lines(COUNT)


class Planning(ScanTest):
    def assert_estimate(self, query, rows, factor=1.15):
        estimate = self.plan(query)["Plan"]["Plan Rows"]
        self.assertTrue(rows / factor <= estimate <= rows * factor, f"{estimate} rows")

    def test_rows_before_analyze(self):
        array = b"[" + TEXT.replace(b"\n", b",").replace(b", ", b",\n ") + b"{}]"
        for name, content, options, factor in (
            ("a.jsonl", TEXT, {}, 1.15),
            ("b.jsonl.gz", gz(TEXT, 1), {}, 1.3),
            ("c.jsonl.zst", zst(TEXT), {}, 1.5),
            ("compressed_without_saying_so", zst(TEXT), {}, 1.5),
            ("array.json", array, {"layout": "document"}, 1.15),
        ):
            with self.subTest(name):
                path = self.write(name, content)
                self.table(columns=COLUMNS, filename=path, **options)
                self.assert_estimate("TABLE t", COUNT, factor)
        self.table(columns=COLUMNS, filename=self.folder / "*.jsonl*")
        self.assert_estimate("TABLE t", 3 * COUNT, 1.5)

    def test_small_files(self):
        for pack in bytes, gz, zst:
            self.table(pack(log_lines(7)), COLUMNS)
            self.assert_estimate("TABLE t", 7, 1)

    def test_many_files_and_pruning(self):
        content = log_lines(20)
        for i in range(1200):
            self.write(f"day={i % 30}/{i}.jsonl", content)
        self.table(columns="id int, day int OPTIONS (partition 'day')")
        for _ in "before", "after":
            self.assert_estimate("TABLE t", 24_000)
            self.assert_estimate("SELECT * FROM t WHERE day = 3", 800)
            self.assert_estimate("SELECT * FROM t WHERE day < 10", 8000)
            self.db.execute("ANALYZE t")

    def test_statistics(self):
        bad = b'bad\n\n{"id": "x"}\n'
        self.table(zst(bad + TEXT + bad), COLUMNS, reject="skip")
        self.db.execute("ANALYZE t")
        tuples = "SELECT reltuples FROM pg_class WHERE relname = 't'"
        self.assertEqual(self.rows(tuples), [(COUNT,)])
        self.assert_estimate("TABLE t", COUNT, 1.01)
        self.assert_estimate("SELECT * FROM t WHERE level = 'error'", COUNT / 10)
        self.assert_estimate("SELECT * FROM t WHERE who IS NULL", COUNT / 4)
        self.assert_estimate("SELECT who FROM t GROUP BY who", 75)

        # The sample covers both ends of the file evenly.
        self.assert_estimate("SELECT * FROM t WHERE id < 10000", 10_000)
        self.assert_estimate("SELECT * FROM t WHERE id >= 40000", 10_000)

    def test_estimates_follow_growth_after_analyze(self):
        self.table(TEXT, COLUMNS)
        self.db.execute("ANALYZE t")
        self.write("g", TEXT * 2)
        self.assert_estimate("TABLE t", 3 * COUNT)

    def test_analyze_of_a_program(self):
        self.table(columns=COLUMNS, program=f"cat {self.write('f', TEXT)}")
        self.db.execute("ANALYZE t")
        self.assert_estimate("TABLE t", COUNT, 1)

    def test_joins_read_a_file_once(self):
        self.table(columns=COLUMNS, filename=self.write("large", TEXT))
        small = self.write("small", log_lines(50))
        self.node.create_table("small", COLUMNS, filename=small)
        self.db.execute("CREATE TABLE heap AS SELECT generate_series(1, 50) AS id")
        self.db.execute("ALTER TABLE heap ADD PRIMARY KEY (id); ANALYZE heap")
        self.db.execute("SET max_parallel_workers_per_gather = 0")
        for other in "small", "heap":
            join = f"SELECT t.note FROM t JOIN {other} USING (id)"
            [hashed] = self.nodes(join, "Hash")
            self.assertEqual(hashed["Plans"][0]["Relation Name"], other)
            for query in (
                join,
                f"SELECT * FROM {other} WHERE id IN (SELECT who FROM t)",
                f"SELECT * FROM {other} o LEFT JOIN t ON t.id = o.id AND t.who = 1",
            ):
                scans = self.nodes(query, "Foreign Scan", "ANALYZE")
                self.assertEqual({scan["Actual Loops"] for scan in scans}, {1})

    def test_no_jit_for_a_plain_scan(self):
        # Only the file's start and size matter to the planner.
        path = self.table(TEXT[:1_000_000], COLUMNS)
        os.truncate(path, 256 * 1024 * 1024)
        grouping = "SELECT level, count(*), avg(who) FROM t GROUP BY level"
        for workers in 0, 2:
            self.db.execute(f"SET max_parallel_workers_per_gather = {workers}")
            for query in "TABLE t", "SELECT note FROM t WHERE id = 5", grouping:
                self.assertLess(self.plan(query)["Plan"]["Total Cost"], 100_000)

    def test_no_jit_for_an_aggregate_in_the_scan(self):
        self.db.execute("SET jit = on")
        if self.rows("SELECT pg_jit_available()") != [(True,)]:
            self.skipTest("the server has no JIT")
        os.truncate(self.table(TEXT[:1_000_000], COLUMNS), 1 << 36)
        grouping = "SELECT level, count(*), avg(who) FROM t GROUP BY level"
        self.assertNotIn("JIT", self.plan(grouping))
        self.db.execute("SET jsonl_fdw.enable_aggregate_pushdown = off")
        self.assertIn("JIT", self.plan(grouping))
