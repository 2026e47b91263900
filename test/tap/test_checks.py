"""Assertions and sanitizers do fail a test: each is shown a fault of planted.c."""

import contextlib
import os
import unittest

import psycopg
from harness import ROOT, SANITIZED, ClusterTest, run, wait_until

ASSERTING = os.environ.get("JSONL_FLAVOUR") == "cassert"


class Planted(ClusterTest):
    def assert_noticed(self, function, report):
        node = self.start_node({"restart_after_crash": "off"})
        library = node.files / "planted.so"
        headers = node.run("pg_config", "--includedir-server").stdout.strip()
        flags = ["-shared", "-fPIC", "-D_GNU_SOURCE", f"-I{headers}", "-Isrc"]
        flags += ["-fsanitize=address"] * SANITIZED
        sources = ["test/tap/planted.c", "src/base/memory.c", "-lzstd"]
        run("gcc", *flags, *sources, "-o", library, cwd=ROOT)
        node.sql(f"CREATE FUNCTION {function}() RETURNS int AS '{library}' LANGUAGE C")
        node.check_log()

        with contextlib.suppress(psycopg.OperationalError):
            node.sql(f"LOAD 'jsonl_fdw'; SELECT {function}()")
        wait_until(lambda: report in node.log())
        # The server goes down by itself after a crash.
        node.run("pg_ctl", "stop", check=False)

        # The report must be enough, without the lines about the crash.
        log = node.log().splitlines()
        node.log_file.write_text(next(line for line in log if report in line))
        node.log_checked = 0
        self.assertRaisesRegex(AssertionError, "shows a fault", node.check_log)

    @unittest.skipUnless(ASSERTING, "needs scripts/cassert")
    def test_assertion(self):
        self.assert_noticed("fail_assertion", "TRAP")

    @unittest.skipUnless(SANITIZED, "needs scripts/sanitize")
    def test_leak_in_a_library(self):
        self.assert_noticed("leak", "detected memory leaks")

    @unittest.skipUnless(SANITIZED, "needs scripts/sanitize")
    def test_overrun_in_the_arena(self):
        self.assert_noticed("overrun_arena", "use-after-poison")

    @unittest.skipUnless(SANITIZED, "needs scripts/sanitize")
    def test_value_of_an_earlier_batch(self):
        self.assert_noticed("read_reset_arena", "use-after-poison")
