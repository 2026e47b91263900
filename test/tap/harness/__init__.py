"""Throwaway PostgreSQL clusters for tests.

    from harness import ClusterTest

    class Reading(ClusterTest):
        settings = {"work_mem": "1MB"}

        def test_one_row(self):
            path = self.node.write("a.jsonl", '{"a": 1}\\n')
            self.node.create_table("t", "a int", filename=path)
            self.assertEqual(self.node.sql("SELECT * FROM t"), [(1,)])

Run a file with `scripts/test NAME`, or some of its tests with
`/usr/bin/python3 test/tap/run.py test/tap/test_NAME.py WORD`.
"""

from .case import ClusterTest, wait_until
from .cluster import Cluster
from .installation import ROOT, SANITIZED, Installation, run, scratch_folder

__all__ = [
    "ROOT",
    "SANITIZED",
    "Cluster",
    "ClusterTest",
    "Installation",
    "run",
    "scratch_folder",
    "wait_until",
]
