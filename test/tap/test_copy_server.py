"""COPY among other libraries and servers, on a full disk, and in flat memory."""

import re
import time
import unittest
from pathlib import Path

import psycopg
from harness import SANITIZED, ClusterTest

MEBIBYTE = 1024 * 1024


class Server(ClusterTest):
    settings = {"shared_preload_libraries": "jsonl_fdw"}

    def setUp(self):
        self.node.sql("DROP TABLE IF EXISTS t; CREATE TABLE t (n int, s text)")
        self.path = self.node.write("in.jsonl", '{"n": 1}\n{"n": 2}\n')
        self.load = f"COPY t FROM '{self.path}' (FORMAT jsonl)"

    def test_format_is_unknown_until_the_library_is_loaded(self):
        connection = self.start_node().connect()
        export = "COPY (SELECT 1) TO PROGRAM 'cat' (FORMAT jsonl)"
        with self.assertRaisesRegex(psycopg.Error, '"jsonl" not recognized'):
            connection.execute(export)
        connection.execute("LOAD 'jsonl_fdw'")
        self.assertEqual(connection.execute(export).statusmessage, "COPY 1")

    def test_standby_exports_but_does_not_load(self):
        self.node.sql(self.load)
        standby = self.start_standby(self.node)
        done = standby.psql("COPY t (n) TO STDOUT (FORMAT jsonl)")
        self.assertEqual(done.stdout, '{"n":1}\n{"n":2}\n')
        with self.assertRaisesRegex(psycopg.Error, "COPY during recovery"):
            standby.sql(self.load)

    def test_other_hooks_keep_their_statements(self):
        for libraries, sees_ours in [
            ("jsonl_fdw, pg_stat_statements", True),
            ("pg_stat_statements, jsonl_fdw", False),
        ]:
            node = self.start_node({"shared_preload_libraries": libraries})
            path = node.write("in.jsonl", "{}\n{}\n")
            node.sql("CREATE EXTENSION pg_stat_statements")
            node.sql("CREATE TABLE t (n int)")
            node.sql(f"COPY t FROM '{path}' (FORMAT jsonl)")
            node.sql(f"COPY t TO '{path}' (FORMAT csv)")
            seen = "SELECT sum(rows) FROM pg_stat_statements WHERE query LIKE %s"
            self.assertEqual(node.value(seen, ["CREATE TABLE t%"]), 0)
            self.assertEqual(node.value(seen, ["COPY t TO%"]), 2)
            self.assertEqual(node.value(seen, ["COPY t FROM%"]) == 2, sees_ours)

    def test_only_a_superuser_lets_other_hooks_be_passed_over(self):
        node = self.start_node({"shared_preload_libraries": "pg_stat_statements"})
        node.sql("CREATE ROLE plain LOGIN; CREATE TABLE t (n int)")
        node.sql("GRANT INSERT ON t TO plain")

        def load(*statements, user):
            connection = node.connect(user=user)
            for statement in statements:
                connection.execute(statement)
            with connection.cursor() as cursor:
                with cursor.copy("COPY t FROM STDIN (FORMAT jsonl)") as copy:
                    copy.write('{"n": 1}')
                return cursor.rowcount

        call = "SELECT jsonl_fdw_validator('{}', 0)"
        for user in "plain", "postgres":
            with self.assertRaisesRegex(psycopg.Error, "(?s)not enabled.*LOAD"):
                load(call, user=user)
        self.assertEqual(load("LOAD 'jsonl_fdw'", "SET ROLE plain", user="postgres"), 1)
        self.assertEqual(load(call, "LOAD '$libdir/jsonl_fdw'", user="postgres"), 1)
        node.sql("ALTER ROLE plain SET session_preload_libraries = plpgsql, jsonl_fdw")
        self.assertEqual(load(user="plain"), 1)

    def test_foreign_table_as_target(self):
        remote = self.start_node()
        remote.sql("CREATE TABLE r (n int CHECK (n < 3))")
        self.node.sql(
            f"""CREATE EXTENSION postgres_fdw;
            CREATE SERVER far FOREIGN DATA WRAPPER postgres_fdw
                OPTIONS (host '{remote.host}', port '{remote.port}', dbname 'postgres');
            CREATE USER MAPPING FOR postgres SERVER far;
            CREATE FOREIGN TABLE f (m int OPTIONS (column_name 'n'))
                SERVER far OPTIONS (table_name 'r', batch_size '10')"""
        )
        path = self.node.write("f.jsonl", '{"m": 1}\n{"m": 2}\n{"m": 3}\n')
        self.node.sql(f"COPY f FROM '{path}' (FORMAT jsonl) WHERE m < 3")
        with self.assertRaisesRegex(psycopg.IntegrityError, r'f\.jsonl", line 3'):
            self.node.sql(f"COPY f FROM '{path}' (FORMAT jsonl)")
        self.assertEqual(remote.sql("TABLE r"), [(1,), (2,)])

    def test_parallel_query_exports_every_row(self):
        out = self.node.files / "out.jsonl"
        self.node.sql(
            f"""INSERT INTO t SELECT generate_series(1, 100000);
            SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
            SET min_parallel_table_scan_size = 0; SET datestyle = German;
            COPY (SELECT ROW(n, point(n, 0)) AS r FROM t) TO '{out}' (FORMAT jsonl)"""
        )
        expected = [f'{{"r":{{"f1":{n},"f2":"({n},0)"}}}}' for n in range(1, 100001)]
        self.assertEqual(sorted(out.read_text().splitlines()), sorted(expected))

    @unittest.skipUnless(Path("/dev/full").exists(), "needs /dev/full")
    def test_full_disk_is_an_error(self):
        connection = self.node.connect()
        for name in "full.jsonl", "full.gz", "full.zst":
            path = self.node.files / name
            path.symlink_to("/dev/full")
            for rows in 1, 100000:
                query = f"INSERT INTO t SELECT generate_series(1, {rows}) RETURNING n"
                with self.assertRaises(psycopg.errors.DiskFull):
                    connection.execute(f"COPY ({query}) TO '{path}' (FORMAT jsonl)")
        self.assertEqual(self.node.value("SELECT count(*) FROM t"), 0)

    def test_timeout_ends_a_stuck_program(self):
        connection = self.node.connect()
        connection.execute("SET statement_timeout = 200")
        for rows in 1, 1000000:
            query = f"SELECT generate_series(1, {rows})"
            start = time.monotonic()
            with self.assertRaises(psycopg.errors.QueryCanceled):
                connection.execute(
                    f"COPY ({query}) TO PROGRAM 'sleep 99' (FORMAT jsonl)"
                )
            self.assertLess(time.monotonic() - start, 50)


@unittest.skipIf(SANITIZED, "the sanitizer keeps freed memory")
class Memory(ClusterTest):
    settings = {"session_preload_libraries": "jsonl_fdw", "shared_buffers": "4MB"}

    def assert_flat(self, *statements):
        connection = self.node.connect()
        status = Path(f"/proc/{connection.info.backend_pid}/status")

        def peak():
            return int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) * 1024

        before = peak()
        for statement in statements:
            if callable(statement):
                statement(connection)
            else:
                connection.execute(statement)
        self.assertLess(peak() - before, 32 * MEBIBYTE)

    def test_wide_rows_are_not_hoarded(self):
        self.node.sql("CREATE UNLOGGED TABLE wide (s text)")
        line = b'{"s": "' + b"x" * (MEBIBYTE // 4) + b'"}\n'

        def load(connection):
            statement = "COPY wide FROM STDIN (FORMAT jsonl)"
            with connection.cursor().copy(statement) as copy:
                for _ in range(600):
                    copy.write(line)

        out = self.node.files / "wide.zst"
        self.assert_flat(load, f"COPY wide TO '{out}' (FORMAT jsonl)")
        self.assertEqual(self.node.value("SELECT count(*) FROM wide"), 600)

    def test_many_rows(self):
        self.node.sql("CREATE UNLOGGED TABLE many (n numeric, r inet[], j jsonb)")
        out = self.node.files / "many.gz"
        query = """SELECT generate_series(1.0, 1000000) AS n,
            '{10.0.0.1}'::inet[] AS r, '[1]'::jsonb AS j, ROW(1) AS c"""
        self.assert_flat(
            f"COPY ({query}) TO '{out}' (FORMAT jsonl)",
            f"COPY many FROM '{out}' (FORMAT jsonl)",
        )
        self.assertEqual(self.node.value("SELECT count(*) FROM many"), 1000000)

    def test_many_rejects(self):
        self.node.sql(
            """CREATE TABLE kept (n int);
            CREATE UNLOGGED TABLE bad (filename text, line bigint, byte_offset bigint,
                column_name text, reason text, raw text)"""
        )
        path = self.node.write("bad.jsonl", '{"n": 0.5}\n' * 500000)
        self.assert_flat(f"COPY kept FROM '{path}' (FORMAT jsonl, REJECT_TABLE bad)")
        self.assertEqual(self.node.value("SELECT count(*) FROM bad"), 500000)

    def test_many_failures(self):
        self.node.sql("CREATE TABLE failing (n int CHECK (n > 1))")
        path = self.node.write("one.jsonl", '{"n": 1}\n')
        self.assert_flat(
            f"""DO $$ BEGIN FOR i IN 1..2000 LOOP
                BEGIN
                    COPY failing FROM '{path}' (FORMAT jsonl);
                EXCEPTION WHEN check_violation THEN END;
                BEGIN
                    COPY (SELECT 1 / (300 - n), repeat('x', 1000)
                        FROM generate_series(1, 300) n) TO '{path}.zst' (FORMAT jsonl);
                EXCEPTION WHEN division_by_zero THEN END;
            END LOOP; END $$"""
        )
