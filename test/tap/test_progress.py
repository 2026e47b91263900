"""jsonl_load's progress across sessions, drops, dumps, upgrades and standbys."""

from harness import SANITIZED
from harness.inputs import numbered
from harness.logs import LogTest

LOAD = "SELECT rows FROM jsonl_load('t', 'm')"
KNOWN = "SELECT count(*) FROM jsonl_progress"


class Progress(LogTest):
    def setUp(self):
        super().setUp()
        self.write("a", numbered(0, 3))

    def test_calls_take_turns(self):
        for n, level in enumerate(
            ["READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"]
        ):
            self.append("a", numbered(3 + 2 * n, 4 + 2 * n))
            self.db.execute(f"BEGIN ISOLATION LEVEL {level}; TABLE m")
            with self.held_up(LOAD, LOAD) as result:
                self.append("a", numbered(4 + 2 * n, 5 + 2 * n))
            self.assertEqual(result.result(), [(1,)])
            self.db.execute("COMMIT")
        self.holds(range(9))

    def test_a_waiting_call_does_not_block_truncate(self):
        with self.held_up(LOAD, LOAD) as result:
            locks = "SELECT count(*) FROM pg_locks WHERE pid = %s AND relation = %s"
            target = self.node.value("SELECT 'm'::regclass::oid")
            self.assertEqual(self.node.value(locks, [self.pid, target]), 0)
        self.assertEqual(result.result(), [(0,)])

    def test_drop_without_the_library(self):
        self.loads(3)
        self.assertEqual(self.rows(KNOWN), [(1,)])
        maps = "SELECT pg_read_file('/proc/self/maps') LIKE '%jsonl_fdw.so%'"
        self.assertFalse(self.node.value(f"DROP TABLE m; {maps}"))
        self.assertEqual(self.rows(KNOWN), [(0,)])

    def test_temporary_target(self):
        with self.node.connect() as other:
            other.execute("CREATE TEMPORARY TABLE m (n int)")
            self.assertEqual(other.execute(LOAD).fetchall(), [(3,)])
            self.assertEqual(other.execute(LOAD).fetchall(), [(0,)])
            self.assertNotIn(
                "pg_temp", self.node.run("pg_dump").stdout.split("COPY")[-1]
            )
            other.execute("DISCARD TEMP")
        self.loads(3)
        self.assertEqual(self.rows(KNOWN), [(1,)])

    def test_standby(self):
        self.loads(3)
        standby = self.start_standby(self.node)
        self.append("a", numbered(3, 4))
        files = "SELECT size, loaded_bytes FROM jsonl_files('t', 'm')"
        self.assertEqual(standby.sql(files), [(32, 24)])
        with self.assertRaisesRegex(Exception, "during recovery"):
            standby.sql(LOAD)
        standby.run("pg_ctl", "promote")
        self.assertEqual(standby.value(LOAD), 1)

    def test_dump_and_restore(self):
        self.loads(3)
        archive = self.node.host / "archive"
        self.node.run("pg_dump", "-Fc", "-f", archive)
        self.node.sql("CREATE DATABASE restored")
        self.node.run("pg_restore", "-j2", "--exit-on-error", "-drestored", archive)
        self.append("a", numbered(3, 4))
        self.assertEqual(self.node.value(LOAD, dbname="restored"), 1)

    def test_upgrade(self):
        if SANITIZED:
            self.skipTest("needs a server without sanitizers")
        old = self.start_node()
        old.create_table("t", "n int", filename=self.folder)
        old.sql(f"CREATE TABLE m (n int); {LOAD}")
        old.stop()
        new = self.new_cluster()
        new.initdb()
        source = ["-b", old.installation.bindir, "-d", old.data]
        new.run("pg_upgrade", *source, "-B", new.installation.bindir, "-D", new.data)
        new.start()
        self.append("a", numbered(3, 4))
        self.assertEqual(new.value(LOAD), 1)
        self.assertEqual(new.value(f"DROP TABLE m; {KNOWN}"), 0)

    def test_default_privileges_do_not_reach_it(self):
        self.node.sql("CREATE DATABASE generous")
        granted = self.node.value(
            "ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO PUBLIC, pg_monitor;"
            'CREATE SCHEMA "a b"; CREATE EXTENSION jsonl_fdw;'
            'ALTER EXTENSION jsonl_fdw SET SCHEMA "a b";'
            "CREATE TABLE m (); DROP TABLE m;"
            """SELECT has_table_privilege('pg_monitor', '"a b".jsonl_progress',"""
            " 'SELECT, INSERT, UPDATE, DELETE, TRUNCATE, TRIGGER')",
            dbname="generous",
        )
        self.assertFalse(granted)
