"""What must work on any S3 store. With JSONL_MINIO set to the path of MinIO's
program, the same flows run against that as well as against the stand-in."""

import hashlib
import http.client
import os
import socket
import subprocess
import time
import unittest
from urllib.parse import quote

from harness import wait_until
from harness.inputs import gz, numbered, totals, zst
from harness.scans import PARALLEL, TOTALS
from harness.stores import KEYS, StoreTest
from stand_in import KEY_ID, SECRET, Request, signature

NAME = "n int, name text OPTIONS (meta 'filename')"
EMPTY = hashlib.sha256().hexdigest()

# Each row takes 117 bytes or more, so these fill five parts.
WIDE = "SELECT n, repeat('x', 100) AS pad FROM generate_series(0, 599999) n"


class Signature(unittest.TestCase):
    def test_the_stand_in_signs_as_the_example_in_the_manual_of_s3(self):
        headers = {
            "host": "examplebucket.s3.amazonaws.com",
            "range": "bytes=0-9",
            "x-amz-content-sha256": EMPTY,
            "x-amz-date": "20130524T000000Z",
        }
        self.assertEqual(
            signature(
                Request("GET", "/test.txt", headers),
                ";".join(headers),
                "us-east-1",
                "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY",
            ),
            "f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41",
        )


class Flows:
    """A subclass gives `put` and `pending_uploads`."""

    def test_patterns_and_codecs(self):
        self.put("d/a.jsonl", numbered(0, 3))
        self.put("d/x/b.gz", gz(numbered(3, 5)))
        self.put("d/x/y/c.zst", zst(numbered(5, 9)))
        self.put("d/x/empty", b"")
        for key in "d/_SUCCESS", "d/x/.hidden/f", "dx/f", "d.jsonl":
            self.put(key, b"broken")
        for pattern, expected in {
            ".": (0, 9),
            "**": (0, 9),
            "*": (0, 3),
            "a.jsonl": (0, 3),
            "./a.jsonl": (0, 3),
            "x": (3, 9),
            "x/": (3, 9),
            "*/": (3, 9),
            "**/*.zst": (5, 9),
            "x/[a-c].g?": (3, 5),
            "{a.jsonl,x/b*,gone}": (0, 5),
        }.items():
            with self.subTest(pattern):
                self.files(pattern)
                self.assertEqual(self.rows(TOTALS), totals(*expected))
        self.files("x/empty")
        self.assertEqual(self.rows("TABLE t"), [])
        self.files("*.gz")
        self.assertEqual(self.rows("TABLE t"), [])
        self.assertIn("no files match", self.db.notices[-1])
        self.files("gone")
        self.fails("TABLE t", '"s3://lake/d/gone"')

    def test_keys_that_need_encoding(self):
        names = sorted(["a b+c", "é%2F", "q?x=1&y#z", "[1]", "t~'(!),;:@$", "<&>"])
        for n, name in enumerate(names):
            self.put(f"d/{name}/{name}", numbered(n, n + 1))
        self.files("**", NAME)
        expected = [(n, f"s3://lake/d/{name}/{name}") for n, name in enumerate(names)]
        self.assertEqual(self.rows("TABLE t"), expected)
        for n, name in enumerate(names):
            self.files(f"{name}/{name}")
            self.assertEqual(self.rows("TABLE t"), [(n,)])

    def test_alternatives_that_share_part_of_a_character(self):
        for n, name in enumerate("éèê"):
            self.put(f"d/{name}.jsonl", numbered(n, n + 1))
        self.files("{é,è}*")
        self.assertEqual(self.rows(TOTALS), totals(0, 2))

    def test_a_filter_does_not_decide_which_archive_is_the_copy(self):
        self.put("d/log.gz", gz(numbered(0, 1)))
        self.put("d/log.zst", zst(numbered(0, 1)))
        self.files("*", NAME, live="true")
        [(n, name)] = self.rows("TABLE t")
        self.assertEqual(self.rows(f"SELECT n FROM t WHERE name = '{name}'"), [(n,)])

    def test_parallel_ranges_and_line_numbers(self):
        self.put("d/f", numbered(0, 60000) + b"bad\n" + numbered(60000, 90000))
        self.put("d/g", gz(numbered(90000, 200000)))
        self.files("*", reject="log")
        self.db.execute(f"{PARALLEL} SET jsonl_fdw.range_size = '50kB'")
        self.assertTrue(self.nodes(TOTALS, "Gather"))
        self.assertEqual(self.rows(TOTALS), totals(0, 200000))
        rejects = self.rows("SELECT filename, line FROM jsonl_rejects('t')")
        self.assertEqual(rejects, [("s3://lake/d/f", 60001)])

    def test_import_and_the_functions(self):
        for day in 1, 2:
            self.put(f"d/hits/day={day}/a.jsonl.gz", gz(numbered(day, day + 1)))
        self.put("d/users.jsonl", b'{"name": "ann"}\n')
        self.db.execute('IMPORT FOREIGN SCHEMA "." FROM SERVER lake INTO public')
        self.assertEqual(self.rows("SELECT n, day FROM hits"), [(1, 1), (2, 2)])
        self.assertEqual(self.rows("SELECT name FROM users"), [("ann",)])
        described = "SELECT column_name FROM jsonl_describe('u*', server => 'lake')"
        self.assertEqual(self.rows(described), [("name",)])
        read = "SELECT * FROM jsonl_read('hits', server => 'lake') AS r(n int)"
        self.assertEqual(self.rows(read), [(1,), (2,)])
        self.db.execute("ANALYZE hits")
        counted = "SELECT reltuples FROM pg_class WHERE relname = 'hits'"
        self.assertEqual(self.rows(counted), [(2,)])

    def test_load_once(self):
        self.put("d/a", numbered(0, 3))
        self.files("*")
        self.db.execute("CREATE TABLE m (n int)")
        load = "SELECT rows FROM jsonl_load('t', 'm')"
        self.assertEqual(self.rows(load), [(3,)])
        self.put("d/a", numbered(0, 4))
        self.put("d/b", gz(numbered(4, 6)))
        self.assertEqual(self.rows(load), [(3,)])
        self.assertEqual(self.rows(load), [(0,)])
        self.assertEqual(self.rows("SELECT count(*), sum(n) FROM m"), totals(0, 6))

    def test_the_index_skips_blocks_until_an_object_changes(self):
        self.put("d/plain", numbered(100000, 400000))
        self.export("SELECT generate_series(400000, 699999) AS n", "packed.zst")
        self.files("*")
        indexed = (
            "SELECT count(*) FROM jsonl_files('t'), jsonl_index('t') WHERE is_indexed"
        )
        wait_until(lambda: self.rows(indexed) == [(2,)])
        query = "SELECT n FROM t WHERE n IN (333333, 555555, 777777) ORDER BY n"
        self.assertEqual(self.rows(query), [(333333,), (555555,)])
        [scan] = self.nodes(query, "Foreign Scan", "ANALYZE")
        self.assertGreaterEqual(scan["Blocks Skipped"], 5)
        self.put("d/plain", numbered(100000, 400000).replace(b"111111", b"777777"))
        self.assertEqual(self.rows(query), [(333333,), (555555,), (777777,)])

    def test_copy_both_ways(self):
        self.export("SELECT generate_series(0, 9) AS n", "out/a b+é.jsonl.gz")
        self.export("SELECT 1 AS n WHERE false", "out/none")
        self.db.execute("CREATE TABLE t (n int)")
        self.db.execute("COPY t FROM 'out' (FORMAT jsonl, SERVER 'lake')")
        self.assertEqual(self.rows(TOTALS), totals(0, 10))

    def test_an_export_in_parts_is_whole_or_absent(self):
        self.export(WIDE, "f")
        with self.assertRaisesRegex(Exception, "division by zero"):
            self.export(f"{WIDE} WHERE 1 / (200000 - n) >= 0", "f")
        self.assertEqual(self.pending_uploads(), 0)
        self.files("*")
        self.assertEqual(self.rows(TOTALS), totals(0, 600000))

    def test_archive(self):
        self.put("d/taken", b"mine")
        self.db.execute(
            "CREATE TABLE t (n int) PARTITION BY RANGE (n);"
            "CREATE TABLE p PARTITION OF t DEFAULT;"
            "INSERT INTO t SELECT generate_series(0, 99)"
        )
        self.fails("CALL jsonl_archive('p', 'taken', 'lake')", "already exists")
        archive = "CALL jsonl_archive('p', 'p.jsonl.zst', 'lake')"
        self.db.execute(f"BEGIN; {archive}; ROLLBACK")
        self.db.execute(archive)
        self.assertTrue(self.nodes("TABLE t", "Foreign Scan"))
        self.assertEqual(self.rows(TOTALS), totals(0, 100))

    def test_a_full_address(self):
        self.put("e/f", numbered(0, 3))
        create = "CREATE FOREIGN TABLE t (n int) SERVER lake OPTIONS (filename '%s')"
        self.fails(create % "s3://lake/e/*", "pg_read_server_files")
        self.admin.execute(create % "s3://lake/e/*" + "; GRANT SELECT ON t TO reader")
        self.assertEqual(self.rows(TOTALS), totals(0, 3))

    def test_a_wrong_region_is_corrected(self):
        self.put("d/f", numbered(0, 3))
        self.serve(region="eu-west-1")
        for pattern in "f", "*":
            self.files(pattern)
            self.assertEqual(self.rows(TOTALS), totals(0, 3))

    def test_refusals(self):
        self.put("d/f", numbered(0, 3))
        for location, mapping, message in [
            ("s3://lake/d", KEYS | {"secret_access_key": "hunter2"}, "SignatureDoes"),
            ("s3://lake/d", KEYS | {"access_key_id": "hunter2"}, "InvalidAccessKey"),
            ("s3://lake/d", None, r"(?s)AccessDenied \(HTTP status 403\).*anonymous"),
            ("s3://pond/d", KEYS, "NoSuchBucket"),
        ]:
            self.serve(location, mapping)
            for pattern in "f", "*":
                with self.subTest(message + pattern):
                    self.files(pattern)
                    self.fails_without(["hunter2", SECRET], "TABLE t", message)

    def test_an_object_that_is_replaced_in_mid_scan(self):
        self.put("d/f", numbered(10**6, 2 * 10**6))
        self.files("f")
        self.db.execute("BEGIN; DECLARE c CURSOR FOR TABLE t; FETCH c")
        self.put("d/f", numbered(2 * 10**6, 3 * 10**6))
        self.fails("MOVE ALL c", '"s3://lake/d/f" was replaced during the scan')


class OnStandIn(Flows, StoreTest):
    def setUp(self):
        super().setUp()
        self.store.page_size = 2

    def put(self, key, content):
        self.write(key, content)

    def pending_uploads(self):
        return len(self.store.uploads)


class Minio:
    """A MinIO server with the bucket "lake"."""

    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.host = "127.0.0.1:%d" % spare.getsockname()[1]
        self.address = f"http://{self.host}"
        settings = {"ROOT_USER": KEY_ID, "ROOT_PASSWORD": SECRET}
        settings |= dict.fromkeys(["UPDATE", "BROWSER", "CALLHOME_ENABLE"], "off")
        settings["SITE_REGION"] = "us-east-1"
        self.process = subprocess.Popen(
            [os.environ["JSONL_MINIO"], "server", "--quiet"]
            + ["--address", self.host, folder / "minio"],
            env={f"MINIO_{k}": v for k, v in settings.items()} | {"HOME": folder},
            stdout=subprocess.DEVNULL,
        )

    def close(self):
        self.process.kill()
        self.process.wait()

    def make_bucket(self):
        try:
            return self.ask("PUT", "/lake")[0] == 200
        except ConnectionError:
            return False

    def ask(self, method, target, body=b""):
        stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        headers = {
            "host": self.host,
            "x-amz-content-sha256": hashlib.sha256(body).hexdigest(),
            "x-amz-date": stamp,
        }
        names = ";".join(headers)
        signed = signature(Request(method, target, headers), names, "us-east-1", SECRET)
        headers["authorization"] = (
            f"AWS4-HMAC-SHA256 Credential={KEY_ID}/{stamp[:8]}/us-east-1/s3/"
            f"aws4_request, SignedHeaders={names}, Signature={signed}"
        )
        connection = http.client.HTTPConnection(self.host)
        try:
            connection.request(method, target, body, headers)
            reply = connection.getresponse()
            return reply.status, reply.read()
        finally:
            connection.close()


@unittest.skipUnless(os.environ.get("JSONL_MINIO"), "scripts/test-minio runs these")
class OnMinio(Flows, StoreTest):
    def start_store(self):
        self.store = Minio(self.folder)
        self.addCleanup(self.store.close)
        wait_until(self.store.make_bucket)

    def put(self, key, content):
        status, reason = self.store.ask("PUT", quote(f"/lake/{key}"), content)
        self.assertEqual(status, 200, reason)

    def pending_uploads(self):
        status, listing = self.store.ask("GET", "/lake?prefix=d%2Ff&uploads=")
        self.assertEqual(status, 200, listing)
        return listing.count(b"<Upload>")
