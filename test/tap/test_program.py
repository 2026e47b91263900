"""Commands that are read or written, and the lives of their children."""

import os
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
        for command, action in (
            (FOREVER, "cancel"),
            (f"exec >&-; {FOREVER}", "cancel"),
            ("yes ''", "cancel"),
            (FOREVER, "terminate"),
        ):
            with self.subTest(command), ThreadPoolExecutor() as pool:
                self.watched(command)
                failure = pool.submit(self.fails, TOTALS, "canceling|terminating")
                wait_until(self.pids.read_text)
                self.node.sql(f"SELECT pg_{action}_backend({self.pid})")
                failure.result()
                self.assert_all_ended()

    def test_an_open_cursor_ends_with_its_session(self):
        self.watched(f"{ROW}; {FOREVER}")
        self.db.execute("BEGIN; DECLARE c CURSOR FOR TABLE t; FETCH c")
        self.db.close()
        self.assert_all_ended()

    def test_an_immediate_stop_ends_the_child(self):
        for statement in "TABLE t", "COPY (SELECT) TO PROGRAM '{}' (FORMAT jsonl)":
            with self.subTest(statement), ThreadPoolExecutor() as pool:
                node = self.start_node()
                self.pids = node.write("pids", "")
                command = f"{FOREVER} & echo $$ $! > {self.pids}; wait"
                node.create_table("t", "n int", program=command)
                db = node.connect()
                db.execute("LOAD 'jsonl_fdw'")
                failure = pool.submit(db.execute, statement.format(command))
                wait_until(self.pids.read_text)
                node.run("pg_ctl", "stop", "-m", "immediate")
                self.assertIsNotNone(failure.exception())
                self.assert_all_ended()

    def test_the_child_gets_only_the_standard_descriptors(self):
        self.db.execute(
            """CREATE EXTENSION file_fdw;
            CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
            CREATE FOREIGN TABLE theirs (n int) SERVER files OPTIONS (program 'yes 1');
            LOAD 'jsonl_fdw'"""
        )
        out = self.folder / "out"
        listing = f"ls /proc/self/fd > {out}"
        self.table(program=f"""{listing}; yes '{{"n":1}}'""")
        for query in (
            "SELECT (TABLE theirs LIMIT 1), (TABLE t LIMIT 1)",
            "SELECT (TABLE t LIMIT 1), (TABLE theirs LIMIT 1)",
        ):
            self.assertEqual(self.rows(query), [(1, 1)])
            self.assertEqual(out.read_text().split(), ["0", "1", "2", "3"])
        for source in "theirs", "t":
            command = f"{listing}; cat >> {out}"
            self.db.execute(
                f"COPY (TABLE {source} LIMIT 1) TO PROGRAM '{command}' (FORMAT jsonl)"
            )
            self.assertEqual(out.read_text().split(), ["0", "1", "2", "3", '{"n":1}'])

    def test_a_failed_export_does_not_look_like_the_end_of_the_data(self):
        self.pids = self.write("pids", "")
        command = f"echo $$ > {self.pids}; cat > /dev/null; touch {self.folder}/done"
        query = "SELECT 1 / (90000 - n) FROM generate_series(1, 90000) n"
        self.db.execute("LOAD 'jsonl_fdw'")
        self.fails(f"COPY ({query}) TO PROGRAM '{command}' (FORMAT jsonl)", "division")
        self.assert_all_ended()
        self.assertEqual(os.listdir(self.folder), ["pids"])

    def test_what_a_successful_command_leaves_running_is_spared(self):
        go, done = self.folder / "go", self.folder / "done"
        work = f"until test -e {go}; do sleep 0.01; done; touch {done}"
        self.table(program=f"({work}) > /dev/null & {ROW}")
        self.assertEqual(self.rows("TABLE t"), [(1,)])
        go.touch()
        wait_until(done.exists)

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
