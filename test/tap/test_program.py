"""Tables that read a command's output, and the lives of their children."""

from concurrent.futures import ThreadPoolExecutor

from harness import wait_until
from harness.inputs import numbered, totals
from harness.scans import PARALLEL, TOTALS, ScanTest, is_running

ROW = """echo '{"n":1}'"""
FOREVER = "sleep 100000"


class Program(ScanTest):
    def watched(self, command):
        """A table whose shell, and a child of that shell, note their numbers."""
        self.pids = self.write("pids", "")
        child = f"{FOREVER} > /dev/null & echo $$ $! >> {self.pids}"
        self.table(program=f"{child}; {command}")

    def assert_all_ended(self):
        pids = self.pids.read_text().split()
        self.assertTrue(pids)
        wait_until(lambda: not any(map(is_running, pids)))

    def test_output_is_read_like_a_file(self):
        path = self.write("f", numbered(0, 100_000) + b"bad\n" + b'{"n":0}')
        self.table(program=f"echo chatter >&2; cat - {path} | gzip -1", reject="log")
        self.assertEqual(self.rows(TOTALS), [(100_001, totals(0, 100_000)[0][1])])
        self.assertRegex(self.db.notices[0], 'program ".*", line 100001')
        self.table(program="true")
        self.assertEqual(self.rows("TABLE t"), [])

    def test_failure_is_an_error_even_when_skipping(self):
        for command, detail in {
            f"{ROW}; exit 7": "exit code 7",
            """printf '{"n":'; exit 1""": "exit code 1",
            f"{ROW}; exec >&-; sleep 0.1; exit 2": "exit code 2",
            f"{ROW} | gzip; exit 3": "exit code 3",
            f"{ROW}; kill -KILL $$": "signal 9",
            f"{ROW}; kill -PIPE $$": "signal 13",
            "./no-such-command": "not found",
        }.items():
            with self.subTest(command):
                self.table(program=command, reject="skip")
                self.assertEqual(self.fails(TOTALS, detail).sqlstate, "38000")

    def test_the_child_has_default_signals(self):
        self.table(program=f"while :; do {ROW}; done 2>/dev/null | head -n 3")
        self.assertEqual(self.rows(TOTALS), [(3, 3)])

    def test_limit_ends_the_child(self):
        for command in (
            """yes '{"n":1}'""",
            f"{ROW}; {FOREVER}",
            f"{ROW} | gzip; {FOREVER}",
            f"trap '' TERM PIPE; while :; do {ROW}; sleep 1; done",
        ):
            with self.subTest(command):
                self.watched(command)
                self.assertEqual(self.rows("TABLE t LIMIT 1"), [(1,)])
                self.assert_all_ended()

    def test_an_error_ends_the_child(self):
        self.watched(f"{ROW}; echo bad; {FOREVER}")
        self.fails("TABLE t", "line 2")
        self.assert_all_ended()

    def test_cancel_and_termination_end_the_child(self):
        for command, signal in (
            (FOREVER, "cancel"),
            (f"exec >&-; {FOREVER}", "cancel"),
            ("yes ''", "cancel"),
            (FOREVER, "terminate"),
        ):
            with self.subTest(command), ThreadPoolExecutor() as pool:
                self.watched(command)
                failure = pool.submit(self.fails, TOTALS, "canceling|terminating")
                wait_until(self.pids.read_text)
                self.node.sql(f"SELECT pg_{signal}_backend({self.pid})")
                failure.result()
                self.assert_all_ended()

    def test_an_open_cursor_ends_with_its_session(self):
        self.watched(f"{ROW}; {FOREVER}")
        self.db.execute("BEGIN; DECLARE c CURSOR FOR TABLE t; FETCH c")
        self.db.close()
        self.assert_all_ended()

    def test_each_rescan_runs_it_again(self):
        self.watched(f"""{ROW}; echo bad; echo '{{"n":2}}'; {FOREVER}""")
        self.db.execute("ALTER FOREIGN TABLE t OPTIONS (reject 'log')")
        query = "SELECT (TABLE t LIMIT 1 OFFSET g % 2) FROM generate_series(0, 3) g"
        self.assertEqual(self.rows(query), [(1,), (2,), (1,), (2,)])
        self.assertEqual(len(self.pids.read_text().splitlines()), 4)
        self.assertEqual(
            [n.split(":")[0] for n in self.db.notices], ["WARNING", "NOTICE"]
        )
        self.assert_all_ended()

    def test_it_runs_once_and_only_when_rows_are_needed(self):
        runs = self.write("runs", "")
        self.table(program=f"echo run >> {runs}; {ROW}")
        self.db.execute("EXPLAIN TABLE t; TABLE t LIMIT 0")
        self.assertEqual(runs.read_text(), "")
        self.db.execute("CREATE TABLE heap AS SELECT generate_series(1, 9999) AS n")
        self.db.execute(PARALLEL)
        self.assertEqual(self.rows("SELECT n FROM heap JOIN t USING (n)"), [(1,)])
        self.assertEqual(runs.read_text(), "run\n")
