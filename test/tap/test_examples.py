"""The files in examples/ do what they say."""

import json
import shutil
from collections import Counter

from harness import ROOT, wait_until
from harness.inputs import gz, zst
from harness.scans import ScanTest

BY_REGION = "SELECT region, status, count(*), sum(bytes) FROM requests GROUP BY 1, 2"


def run_example(node, name, database="postgres", **variables):
    settings = [f"--set={key}={value}" for key, value in variables.items()]
    node.psql((ROOT / "examples" / name).read_text(), "-d", database, *settings)


class Examples(ScanTest):
    def add_node(self, region, requests):
        node = self.start_node({"log_statement": "all"})
        lines = [
            json.dumps({"region": region, "status": status, "bytes": size}).encode()
            for status, size in requests
        ]
        for part, pack in enumerate([bytes, gz, zst]):
            node.write(f"requests/{part}", pack(b"\n".join(lines[part::3])))
        node.sql("CREATE DATABASE logs")
        run_example(node, "cluster/node.sql", "logs", files=node.files / "requests")
        where = {"host": node.host, "port": node.port, "dbname": "logs"}
        run_example(self.node, "cluster/coordinator.sql", region=region, **where)
        return node

    def test_two_nodes_aggregate_their_own_files(self):
        counts, sums, nodes = Counter(), Counter(), []
        for region, count in ("east", 3000), ("west", 5000):
            requests = [(500 if i % 7 == 0 else 200, i) for i in range(count)]
            nodes.append(self.add_node(region, requests))
            for status, size in requests:
                counts[region, status] += 1
                sums[region, status] += size

        self.db = self.node.connect()
        expected = [(*key, counts[key], sums[key]) for key in counts]
        self.assertCountEqual(self.rows(BY_REGION), expected)
        for node in nodes:
            self.assertRegex(
                node.log(), r"CURSOR FOR\s+SELECT .*sum\(bytes\).* GROUP BY"
            )
        scans = self.nodes(BY_REGION, "Foreign Scan", "ANALYZE")
        self.assertEqual(
            [(scan["Async Capable"], scan["Actual Rows"]) for scan in scans],
            [(True, 2), (True, 2)],
        )
        self.assertEqual(self.rows("SELECT count(*) FROM requests"), [(8000,)])

        # A query for one region needs no other node.
        nodes[1].write("requests/3", "bad")
        self.fails(BY_REGION, 'requests/3", line 1')
        east = "SELECT count(*) FROM requests WHERE region = 'east'"
        self.assertEqual(self.rows(east), [(3000,)])

    def test_demo(self):
        node = self.start_node()
        folder = shutil.copytree(ROOT / "examples/cluster", node.files / "cluster")
        output = node.run(folder / "demo").stdout
        self.assertEqual(output.count("Async Foreign Scan"), 2)
        self.assertRegex(output, r"west +\| +500 \| +1000 \| +5004000")

    def test_jsonlog(self):
        if self.node.version < 15:
            self.skipTest("jsonlog came with PostgreSQL 15")
        node = self.start_node(
            {
                "logging_collector": "on",
                "log_destination": "jsonlog",
                "log_error_verbosity": "verbose",
                "log_timezone": "Asia/Kolkata",
                "timezone": "Asia/Kolkata",
                "compute_query_id": "on",
            }
        )
        run_example(node, "jsonlog.sql")
        node.sql("ALTER FOREIGN TABLE postgres_log ADD r jsonb OPTIONS (meta 'rest')")
        self.db = node.connect()
        [(before,)] = self.rows("SELECT now() - interval '1 ms'")
        statement = 'DO $$ BEGIN\n\tPERFORM "é\\""" FROM pg_class; END $$'
        error = self.fails(statement, "does not exist")
        [(after,)] = self.rows("SELECT now()")

        query = """SELECT log_time, user_name, pid, message, statement
            FROM postgres_log WHERE state_code = '42703'"""
        [(time, *others)] = wait_until(lambda: self.rows(query))
        self.assertTrue(before <= time <= after)
        pid, message = self.db.info.backend_pid, error.diag.message_primary
        self.assertEqual(others, ["postgres", pid, message, statement])
        self.assertEqual(self.rows("SELECT DISTINCT r FROM postgres_log"), [({},)])

        # A log and its archive count once, and the archive alone does too.
        [log] = (node.data / "log").glob("*.json")
        node.run("gzip", "-k", log)
        self.assertEqual(len(self.rows(query)), 1)
        log.unlink()
        self.assertEqual(len(self.rows(query)), 1)
        self.assertEqual(self.db.notices, [])
