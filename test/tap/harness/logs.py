"""Tests on a folder of logs that they append to, rotate and load."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from .case import wait_until
from .installation import give_to_server
from .scans import ScanTest


class LogTest(ScanTest):
    """The table t reads the test's folder, and m is an empty target."""

    options = {}

    def setUp(self):
        super().setUp()
        self.table(**self.options)
        self.db.execute(
            "DROP TABLE IF EXISTS m, bad CASCADE; CREATE TABLE m (id serial, n int);"
            "CREATE TABLE bad (filename text, line bigint, byte_offset bigint,"
            " column_name text, reason text, raw text)"
        )
        self.db.notices.clear()

    def append(self, name, content):
        with open(self.folder / name, "ab") as file:
            file.write(content.encode() if isinstance(content, str) else content)
        give_to_server(self.folder / name)

    def shell(self, command):
        self.node.run("sh", "-ec", command, cwd=self.folder)

    def next_tick(self):
        """Waits until a new file would have later times than those so far."""
        clock = self.node.write("clock", "")
        before = clock.stat().st_ctime_ns
        while clock.stat().st_ctime_ns < before + 10**7:
            time.sleep(0.002)
            os.utime(clock)

    @contextmanager
    def held_up(self, query, blocker="SELECT pg_advisory_xact_lock(1)"):
        """The query waits for the blocker's transaction, which ends with the block."""
        waits = "SELECT pg_blocking_pids(%s) <> '{}'"
        with ThreadPoolExecutor(1) as pool, self.node.connect() as other:
            other.execute(f"BEGIN; {blocker}")
            result = pool.submit(self.rows, query)
            wait_until(lambda: result.done() or self.node.value(waits, [self.pid]))
            self.assertFalse(result.done() and (result.result() or True))
            yield result
            other.execute("COMMIT")

    def load(self, arguments=""):
        """Gives files, rows, rejected and waiting_bytes."""
        return self.rows(f"SELECT * FROM jsonl_load('t', 'm'{arguments})")[0]

    def loads(self, count, *messages):
        """A call inserts so many rows, and says just these things."""
        self.db.notices.clear()
        self.assertEqual(self.load()[1], count)
        self.assertEqual(len(self.db.notices), len(messages), self.db.notices)
        for notice, pattern in zip(self.db.notices, messages):
            self.assertRegex(notice, pattern)

    def holds(self, *ranges, table="m"):
        expected = sorted(n for numbers in ranges for n in numbers)
        found = [n for (n,) in self.rows(f"SELECT n FROM {table} ORDER BY n")]
        self.assertTrue(found == expected, f"{len(found)} rows, not {len(expected)}")
