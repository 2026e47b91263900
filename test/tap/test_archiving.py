"""What other sessions can do while a partition is being archived."""

from concurrent.futures import ThreadPoolExecutor

import psycopg

from harness import wait_until
from harness.inputs import totals
from harness.scans import TOTALS
from harness.stores import StoreTest


ARCHIVE = "CALL jsonl_archive('old', 'old.gz', 'lake')"


class Archiving(StoreTest):
    def setUp(self):
        super().setUp()
        self.db.execute(
            "CREATE TABLE t (n int) PARTITION BY RANGE (n);"
            "CREATE TABLE old PARTITION OF t FOR VALUES FROM (0) TO (10);"
            "CREATE TABLE new PARTITION OF t FOR VALUES FROM (10) TO (20);"
            "INSERT INTO t SELECT generate_series(0, 9)"
        )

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

        def after_export(request):
            self.assertTrue(outcomes)
            return meanwhile(request)

        self.store.intercept("GET", self.store.serve, 1)
        self.admin.execute("SET lock_timeout = '50ms'")
        self.store.intercept("PUT", meanwhile, 1)
        self.store.intercept("GET", after_export, 1)
        self.db.execute(ARCHIVE)
        self.assertEqual(outcomes, ["done", "done", "waits", "waits"] * 2)
        self.db.execute("DELETE FROM new; INSERT INTO new VALUES (10)")
        self.assertEqual(self.rows(TOTALS), totals(0, 11))

    def test_a_waiting_writer_is_never_lost(self):
        def write(request):
            writes.append(pool.submit(self.node.sql, "INSERT INTO t VALUES (3)"))
            wait_until(
                lambda: self.node.sql("SELECT 1 FROM pg_locks WHERE NOT granted")
            )
            return self.store.serve(request)

        writes = []
        self.store.intercept("PUT", write, 1)
        with ThreadPoolExecutor() as pool:
            archive_failed = bool(pool.submit(self.db.execute, ARCHIVE).exception())
            write_failed = bool(writes[0].exception())
        self.assertNotEqual(archive_failed, write_failed)
        self.assertEqual(self.rows("SELECT count(*) FROM t"), [(11 - write_failed,)])
        self.assertEqual((self.folder / "d/old.gz").exists(), write_failed)

    def test_a_file_that_appears_meanwhile_is_kept(self):
        def overtake(request):
            self.write("d/old.gz", "theirs")
            return self.store.serve(request)

        self.store.intercept("PUT", overtake, 1)
        self.fails(ARCHIVE, "already exists")
        self.assertEqual((self.folder / "d/old.gz").read_text(), "theirs")
