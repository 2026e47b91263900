"""Parallel scans give the rows, line numbers and totals of serial ones."""

import re

from harness.inputs import gz, numbered, totals, zst
from harness.scans import PARALLEL, TOTALS, ScanTest

PLACES = "n int, l int OPTIONS (meta 'line'), o int OPTIONS (meta 'offset')"

# Each line, with its row's n; None is blank and "bad" is rejected.
AWKWARD = [
    (b'\xef\xbb\xbf{"n":1}\r\n', 1),
    (b"\n", None),
    (b"\n", None),
    ('{"n":2,"s":"é\\n{\\"n\\":9}"}\n'.encode(), 2),
    (b'{"n":\n', "bad"),
    (b"3}\n", "bad"),
    (b" \r\n", None),
    (b'\xef\xbb\xbf{"n":4}\n', 4),
    (b"\x1f\x8b\n", "bad"),
    (b'{"n":"x"}\n', "bad"),
    (b'{"n":5,"s":"over the size limit of a line"}\n', "bad"),
    (b'{"n":6}', 6),
]


def dirty(count, every):
    """Lines that hold their own numbers, with some broken."""
    return b"".join(
        b'{"n":%d}\n' % n if n % every else b"bad %d\n" % n for n in range(1, count + 1)
    )


class Parallel(ScanTest):
    settings = {"max_worker_processes": 16, "max_parallel_workers": 16}

    def setUp(self):
        super().setUp()
        self.db.execute(PARALLEL + "SET jsonl_fdw.range_size = '4kB'")

    def assert_parallel(self, query):
        scans = self.nodes(query, "Foreign Scan")
        self.assertTrue(scans and all(scan["Parallel Aware"] for scan in scans))

    def take_notices(self):
        """The lines that were warned of, and the totals that were given."""
        text = "\n".join(self.db.notices)
        self.db.notices.clear()
        return (
            sorted(map(int, re.findall(r"WARNING: .*, line (\d+)", text))),
            list(map(int, re.findall(r"NOTICE: (\d+) line", text))),
        )

    def test_every_split_offset(self):
        rows, bad, offset = [], [], 0
        for line, (text, n) in enumerate(AWKWARD, 1):
            if n == "bad":
                bad.append(line)
            elif n:
                rows.append((n, line, offset))
            offset += len(text)
        content = b"".join(text for text, _ in AWKWARD)
        self.db.execute("SET jsonl_fdw.max_line_size = 30")

        # Without workers the leader takes every range, which is far quicker.
        for parser, workers in ("strict", 2), ("json-c", 0):
            self.table(content, PLACES, reject="log", parser=parser)
            self.db.execute(f"SET max_parallel_workers = {workers}")
            for size in range(1, len(content)):
                with self.subTest(parser, size=size):
                    self.db.execute(f"SET jsonl_fdw.range_size = {size}")
                    self.assert_parallel("TABLE t")
                    self.assertEqual(sorted(self.rows("TABLE t")), rows)
                    self.assertEqual(self.take_notices(), (bad, [len(bad)]))

    def test_lines_longer_than_a_range(self):
        sizes = [10, 700_000, 0, 5_000_000, 4096, 131_072, 1]
        lines = [b'{"s":"%s"}\n' % (b"x" * size) for size in sizes]
        self.table(b"".join(lines), "s text, l int OPTIONS (meta 'line')")
        query = "SELECT l, length(s) FROM t"
        self.assert_parallel(query)
        self.assertEqual(sorted(self.rows(query)), list(enumerate(sizes, 1)))

    def test_true_lines_in_every_kind_of_file(self):
        text = dirty(30_000, 7000)
        for name, pack in ("a", bytes), ("b", gz), ("c", bytes), ("d", zst):
            self.write(name, pack(text))
        self.table(b"", PLACES, reject="log")
        query = "SELECT count(*), count(*) FILTER (WHERE n <> l) FROM t"
        self.assert_parallel(query)
        bad = sorted([7000, 14_000, 21_000, 28_000] * 4)
        for leader in "on", "off":
            self.db.execute(f"SET parallel_leader_participation = {leader}")
            self.assertEqual(self.rows(query), [(120_000 - 16, 0)])
            self.assertEqual(self.take_notices(), (bad, [16]))

        [scan] = self.nodes(query, "Foreign Scan", "ANALYZE")
        counters = [scan[key] for key in ("Files Read", "Bytes Read", "Lines Rejected")]
        self.assertEqual(counters, [5, 4 * len(text), 16])

    def test_an_error_names_the_true_line(self):
        self.table(dirty(100_000, 87_654))
        self.db.execute("SET parallel_leader_participation = off")
        self.fails(TOTALS, "(?s)line 87654:.*parallel worker")

    def test_documents_are_not_split(self):
        for name in "abc":
            self.write(name, b"[\n" + numbered(0, 5000).replace(b"\n", b",\n") + b"{}]")
        self.table(layout="document")
        self.assert_parallel(TOTALS)
        self.assertEqual(self.rows(TOTALS), [(15_003, 3 * sum(range(5000)))])

    def test_reject_limit_counts_across_workers(self):
        self.table(dirty(100_000, 1000), reject="skip", reject_limit=100)
        self.assert_parallel(TOTALS)
        self.assertEqual(self.rows(TOTALS)[0][0], 99_900)
        self.assertEqual(self.take_notices(), ([], [100]))
        self.table(reject="skip", reject_limit=99)
        self.fails(TOTALS, "reject_limit of 99 exceeded")

    def count_thrice(self, relation):
        """Gives the rows and notices of a plan that runs its Gather three times."""
        self.db.execute("SET enable_material = off")
        query = f"""SELECT s.* FROM generate_series(1, 3)
            LEFT JOIN (SELECT count(n) FROM {relation}) s ON true"""
        [gather] = self.nodes(query, "Gather", "ANALYZE")
        self.assertEqual(gather["Actual Loops"], 3)
        self.take_notices()
        return self.rows(query), self.take_notices()

    def test_rescanned_gather(self):
        self.table(dirty(20_000, 5000), reject="log", reject_limit=4)
        notices = [5000, 10_000, 15_000, 20_000], [4]
        for pushdown in "on", "off":
            self.db.execute(f"SET jsonl_fdw.enable_aggregate_pushdown = {pushdown}")
            self.assertEqual(self.count_thrice("t"), ([(19_996,)] * 3, notices))

    def test_gather_rescanned_before_its_end(self):
        self.table(numbered(0, 50_000))
        rows, _ = self.count_thrice("(TABLE t LIMIT 30000) l")
        self.assertEqual(rows, [(30_000,)] * 3)

    def test_a_parallel_plan_run_without_workers(self):
        self.table(dirty(20_000, 5000), reject="skip")
        self.assert_parallel("TABLE t")
        self.db.execute(
            """CREATE FUNCTION first_of() RETURNS bigint LANGUAGE plpgsql AS $$
            DECLARE total bigint;
            BEGIN SELECT count(*) INTO total FROM t; RETURN total; END $$"""
        )
        self.assertEqual(self.rows("SELECT first_of()"), [(19_996,)])
        self.assertEqual(self.take_notices(), ([], [4]))

    def test_cursors(self):
        self.table(numbered(0, 20_000))
        self.db.execute("BEGIN; DECLARE c SCROLL CURSOR WITH HOLD FOR TABLE t")
        self.assertEqual(self.rows("FETCH 2 FROM c"), [(0,), (1,)])
        self.assertEqual(self.rows(TOTALS), totals(0, 20_000))
        self.assertEqual(self.rows("FETCH LAST FROM c"), [(19_999,)])
        self.db.execute("COMMIT")
        self.assertEqual(self.rows("FETCH ABSOLUTE 3 FROM c"), [(2,)])

    def test_joins_report_each_line_once(self):
        self.table(dirty(20_000, 5000), reject="log")
        self.db.execute("CREATE TABLE heap AS SELECT generate_series(1, 40000) AS n")
        self.db.execute("ANALYZE heap")
        for setting in "enable_nestloop", "enable_parallel_hash", "enable_hashjoin":
            self.db.execute(f"SET {setting} = off")
            joined = self.rows("SELECT count(*) FROM heap JOIN t USING (n)")
            self.assertEqual(joined, [(19_996,)])
            self.assertEqual(self.take_notices(), ([5000, 10_000, 15_000, 20_000], [4]))

    def test_skipping_bad_values(self):
        self.db.execute(
            """CREATE TYPE mood AS ENUM ('ok'); CREATE TYPE pair AS (a int, b inet);
            CREATE DOMAIN positive AS int CHECK (VALUE > 0);
            CREATE FUNCTION is_small(int) RETURNS bool LANGUAGE plpgsql PARALLEL SAFE
                AS 'BEGIN RETURN (SELECT 9 / $1 > 0 FROM generate_series(1, 1)); END';
            CREATE DOMAIN small AS int CHECK (is_small(VALUE))"""
        )
        for kind, good, bad in (
            ("int", "1", "1.5"),
            ("numeric(3, 1)", "1", "1000"),
            ("varchar(2)", '"ab"', '"abc"'),
            ("date", '"31 Jan 2024"', '"31 Feb 2024"'),
            ("interval", '"1 day"', '"1 dog"'),
            ("uuid", f'"{"a" * 32}"', '"a"'),
            ("jsonb", "[]", '"\\u0000"'),
            ("mood", '"ok"', '"no"'),
            ("pair[]", '[{"b":"::1"}]', '[{"b":"x"}]'),
            ("int4range", '"[1,2)"', '"[2,1)"'),
            ("regclass", '"pg_class"', '"a b"'),
            ("positive", "1", "0"),
            ("small", "1", "0"),
        ):
            with self.subTest(kind):
                lines = f'{{"v":{good}}}\n' * 9 + f'{{"v":{bad}}}\n'
                self.table(lines * 300, f"v {kind}", reject="skip")
                if kind not in ("int4range", "regclass", "small"):
                    self.assert_parallel("SELECT count(v) FROM t")
                self.assertEqual(self.rows("SELECT count(v) FROM t"), [(2700,)])
                self.assertEqual(self.take_notices(), ([], [300]))

    def test_chosen_by_default_for_large_input_only(self):
        self.db.execute("RESET ALL")
        text = numbered(0, 100_000)
        self.table(text[:8000])
        self.assertEqual(self.nodes(TOTALS, "Gather"), [])
        for content, files in (text * 30, 1), (gz(text), 30), (zst(text), 30):
            for name in range(files):
                self.write(f"{name}.jsonl", content)
            self.write("f", b"")
            self.assert_parallel("SELECT n FROM t WHERE n = 5")
            [gather] = self.nodes(TOTALS, "Gather", "ANALYZE")
            self.assertGreater(gather["Workers Launched"], 0)
            self.assertEqual(self.rows(TOTALS), [(3_000_000, 30 * sum(range(100_000)))])
