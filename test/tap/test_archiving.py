"""What other sessions can do while a partition is being archived."""

import psycopg

from harness.inputs import totals
from harness.scans import TOTALS
from harness.stores import StoreTest


class Archiving(StoreTest):
    def test_only_the_writers_of_the_partition_wait(self):
        outcomes = []

        def meanwhile(request):
            for statement in [
                "SELECT count(*) FROM t",
                "INSERT INTO t VALUES (10)",
                "INSERT INTO t VALUES (3)",
                "DELETE FROM old",
            ]:
                try:
                    self.admin.execute(statement)
                    outcomes.append("done")
                except psycopg.errors.LockNotAvailable:
                    outcomes.append("waits")
            return self.store.serve(request)

        self.db.execute(
            "CREATE TABLE t (n int) PARTITION BY RANGE (n);"
            "CREATE TABLE old PARTITION OF t FOR VALUES FROM (0) TO (10);"
            "CREATE TABLE new PARTITION OF t FOR VALUES FROM (10) TO (20);"
            "INSERT INTO t SELECT generate_series(0, 9)"
        )
        self.admin.execute("SET lock_timeout = '50ms'")
        self.store.intercept("PUT", meanwhile, 1)
        self.store.intercept("GET", meanwhile, 1)
        self.db.execute("CALL jsonl_archive('old', 'old.gz', 'lake')")
        self.assertEqual(outcomes, ["done", "done", "waits", "waits"] * 2)
        self.db.execute("DELETE FROM new; INSERT INTO new VALUES (10)")
        self.assertEqual(self.rows(TOTALS), totals(0, 11))
