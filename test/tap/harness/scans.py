"""Running scans, and looking at their plans, errors and processes."""

import os
from pathlib import Path

import psycopg

from .case import ClusterTest

TOTALS = "SELECT count(*), sum(n) FROM t"
PARALLEL = (
    "SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;"
    "SET min_parallel_table_scan_size = 0;"
)


class ScanTest(ClusterTest):
    """Gives each test a session, `db`, and a folder of its own."""

    def setUp(self):
        self.db = self.node.connect()
        self.pid = self.db.info.backend_pid
        self.folder = self.node.folder(self._testMethodName)

    def write(self, name, content):
        return self.node.write(self.folder / name, content)

    def table(self, content=None, columns="n int", **options):
        """Makes the table t over the test's folder, with `content` in the file f."""
        if "program" not in options:
            options.setdefault("filename", self.folder)
        self.node.create_table("t", columns, **options)
        return None if content is None else self.write("f", content)

    def rows(self, query):
        return self.db.execute(query).fetchall()

    def fails(self, query, pattern):
        """Gives the error, whose text must match the regular expression."""
        with self.assertRaisesRegex(psycopg.Error, pattern) as caught:
            self.db.execute(query)
        return caught.exception

    def plan(self, query, options="COSTS"):
        [([explained],)] = self.rows(f"EXPLAIN ({options}, FORMAT JSON) {query}")
        return explained

    def nodes(self, query, kind, options="COSTS"):
        """The plan's nodes of one kind, outermost first."""
        found = descend(self.plan(query, options)["Plan"])
        return [node for node in found if node["Node Type"] == kind]

    def open_files(self):
        """The test's files that the session's backend has open."""
        listing = self.node.run("ls", "-l", f"/proc/{self.pid}/fd").stdout
        return [line for line in listing.splitlines() if str(self.folder) in line]


def descend(node):
    yield node
    for child in node.get("Plans", []):
        yield from descend(child)


def is_running(pid):
    """False for a zombie too, as nothing may be there to reap an orphan."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ")[-1][0] != "Z"
    except OSError:
        return os.path.exists(f"/proc/{pid}")
