"""The base class of tests that need a server."""

import time
import unittest

from .cluster import Cluster


def wait_until(condition, timeout=60):
    """Polls until the function gives a true value, and returns that."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {timeout} s"
        time.sleep(0.02)
    return value


class ClusterTest(unittest.TestCase):
    """Gives the tests of a class one running cluster, `node`, with the extension
    and the server "jsonl". A crash or a leak warning in a log fails the test.
    """

    settings = {}
    encoding = "UTF8"

    @classmethod
    def setUpClass(cls):
        cls.node = Cluster()
        cls.addClassCleanup(cls.node.remove)
        launch(cls.node, cls.settings, cls.encoding)

    def run(self, result=None):
        # Here, not in setUp, so that an override of setUp cannot lose them.
        # A class that is skipped has no node.
        if hasattr(self, "node"):
            self.addCleanup(self.node.check_log)
            self.addCleanup(self.node.disconnect)
        return super().run(result)

    def new_cluster(self, installation=None):
        """A cluster for this test alone, not yet initialized."""
        cluster = Cluster(installation)
        self.addCleanup(cluster.remove)
        return cluster

    def start_node(self, settings=None, encoding="UTF8", installation=None):
        """A further node like `node`, for this test alone."""
        cluster = self.new_cluster(installation)
        launch(cluster, settings or {}, encoding)
        return cluster

    def start_standby(self, primary):
        """A hot standby that holds all that the primary has done so far."""
        standby = self.new_cluster(primary.installation)
        standby.copy_as_standby(primary)
        standby.start()
        self.catch_up(standby, primary)
        return standby

    def catch_up(self, standby, primary):
        position = primary.value("SELECT pg_current_wal_flush_lsn()::text")
        replayed = "SELECT pg_last_wal_replay_lsn() >= %s::pg_lsn"
        wait_until(lambda: standby.value(replayed, [position]))


def launch(cluster, settings, encoding):
    cluster.initdb(encoding)
    cluster.configure(settings)
    cluster.start()
    cluster.create_extension()
