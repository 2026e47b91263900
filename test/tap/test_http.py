"""Web servers of all abilities, redirects, certificates and secrets."""

import ssl
from dataclasses import replace

from harness.inputs import gz, numbered, totals
from harness.scans import PARALLEL, TOTALS
from harness.stores import StoreTest
from stand_in import Reply, StandIn, refusal

BEARER = {"authorization": "Bearer hunter2"}
ROWS = 100000


def redirect(target):
    return lambda _: Reply(302, b"moved", {"Location": target})


class Web(StoreTest):
    def setUp(self):
        super().setUp()
        self.write("d/f", numbered(0, ROWS))
        self.use("web")

    def use(self, area, pattern="f", **more):
        self.serve(f"{self.store.address}/{area}/d", BEARER)
        self.files(pattern, **more)

    def read_all(self):
        self.assertEqual(self.rows(TOTALS), totals(0, ROWS))

    def test_lists_with_and_without_ranges(self):
        self.write("d/a b é.gz", gz(numbered(ROWS, 2 * ROWS)))
        self.write("d/empty", "")
        self.db.execute(f"{PARALLEL} SET jsonl_fdw.range_size = '100kB'")
        for area in "web", "plain":
            self.use(area, "{f,a%20b é.gz,empty}")
            self.assertEqual(self.rows(TOTALS), totals(0, 2 * ROWS))
            self.use(area, "{f,gone}")
            self.fails(TOTALS, '/d/gone": HTTP status 404 Not Found')
            self.use(area, "*")
            self.fails(TOTALS, "404")

    def test_only_braces_are_special_in_a_path(self):
        self.store.intercept(".", lambda _: Reply(200, b'{"n":1}'))
        columns = (
            "n int, f text OPTIONS (meta 'filename'), p text OPTIONS (partition 'p')"
        )
        for ending in "/", "[1]", "//f", "/**/f":
            for start, names in ("a", "a"), ("{a,b}", "ab"):
                with self.subTest(start + ending):
                    self.use("web", start + ending, columns=columns)
                    base = f"{self.store.address}/web/d"
                    expected = [(1, f"{base}/{name}{ending}", None) for name in names]
                    self.assertEqual(self.rows("TABLE t"), expected)
                    query = "SELECT * FROM t WHERE f LIKE '%/d/a%' AND p IS NULL"
                    self.assertEqual(self.rows(query), expected[:1])

    def test_a_full_address(self):
        self.node.create_table("t", "n int", filename=self.store.address + "/web/d/f")
        self.assertEqual(self.node.sql(TOTALS), totals(0, ROWS))
        self.node.sql("CREATE TABLE m (n int)")
        copy = f"COPY m %s '{self.store.address}/plain/d/f' (FORMAT jsonl)"
        self.assertEqual(self.admin.execute(copy % "FROM").rowcount, ROWS)
        with self.assertRaisesRegex(Exception, "cannot write to an HTTP address"):
            self.admin.execute(copy % "TO")

    def test_load_once(self):
        for area in "web", "plain":
            self.use(area)
            self.db.execute(f"CREATE TABLE {area} (n int)")
            load = f"SELECT rows FROM jsonl_load('t', '{area}')"
            for stop, added in (5, 5), (5, 0), (8, 3):
                self.write("d/f", numbered(0, stop))
                self.assertEqual(self.rows(load), [(added,)])

    def test_a_server_that_stops_taking_ranges(self):
        def whole(request):
            if request.headers["range"] != "bytes=0-0":
                del request.headers["range"]
            return self.store.serve(request)

        self.store.intercept(".", whole)
        self.read_all()

    def test_a_server_that_refuses_ranges(self):
        self.store.intercept(
            ".", lambda r: Reply(416) if "range" in r.headers else self.store.serve(r)
        )
        self.read_all()

    def test_a_server_that_sends_another_range(self):
        def shifted(by):
            def answer(request):
                first, last = map(int, request.headers["range"][6:].split("-"))
                if last > 0:
                    last = min(last, first + 70000)
                    request.headers["range"] = f"bytes={max(first + by, 0)}-{last}"
                return self.store.serve(request)

            self.store.faults.clear()
            self.store.intercept(".", answer)

        shifted(-9)
        self.read_all()
        shifted(9)
        self.fails(TOTALS, "another range")

    def test_a_part_is_not_taken_for_the_whole(self):
        part = Reply(206, b'{"n":1}\n', {"Content-Range": "bytes 0-7/*"})
        self.store.intercept(".", lambda request: part)
        self.fails(TOTALS, "without telling its size")

    def test_a_change_is_noticed_without_a_strong_tag(self):
        def weaken(header, old, new):
            def answer(request):
                self.assertNotIn("if-match", request.headers)
                reply = self.store.serve(request)
                del reply.headers["ETag"]
                is_first = request.headers["range"].startswith("bytes=0-")
                reply.headers[header] = old if is_first else new
                return reply

            self.store.faults.clear()
            self.store.intercept(".", answer)

        # A parallel scan would fetch so small a file in one piece.
        self.db.execute("SET max_parallel_workers_per_gather = 0")
        monday, tuesday = (f"{day} Jan 2024 00:00:00 GMT" for day in (1, 2))
        for header, old, new in [
            ("ETag", 'W/"a"', 'W/"b"'),
            ("Last-Modified", monday, tuesday),
        ]:
            weaken(header, old, old)
            self.read_all()
            weaken(header, old, new)
            self.fails(TOTALS, "was replaced during the scan")

    def test_a_stream_resumes_only_in_a_known_version(self):
        def cut(*tags):
            self.store.faults.clear()
            for tag, cut_at in zip(tags, [None, 700000, None]):
                how = {"headers": {"ETag": tag} if tag else {}, "cut_at": cut_at}
                self.store.intercept(
                    ".",
                    lambda r, how=how: replace(
                        self.store.serve(r), has_length=True, **how
                    ),
                    1,
                )

        self.use("plain")
        cut('"a"', '"b"', '"b"')
        self.read_all()
        cut('"a"', '"a"', '"b"')
        self.fails(TOTALS, "was replaced during the scan")
        cut(None, None, None)
        self.fails(TOTALS, "cannot be resumed")

    def test_credentials_stay_below_the_location(self):
        other = StandIn(self.folder)
        self.addCleanup(other.close)
        self.write("dx/f", numbered(0, ROWS))
        self.store.intercept("/d/inside", redirect("f"))
        self.store.intercept("/d/beside", redirect("/web/dx/f"))
        self.store.intercept("/d/away", redirect(f"{other.address}/web/d/f"))
        for name in "inside", "beside", "away":
            self.files(name)
            self.read_all()
        self.admin.execute(
            "ALTER FOREIGN TABLE t"
            f" OPTIONS (DROP files, ADD filename '{other.address}/web/d/f')"
        )
        self.read_all()
        for request in self.store.requests:
            expected = "Bearer hunter2" if request.key.startswith("d/") else None
            self.assertEqual(request.headers.get("authorization"), expected)
        self.assertTrue(other.requests)
        self.assertNotIn("hunter2", str(other.requests))

    def test_redirects_that_are_refused(self):
        self.store.intercept("/d/loop", redirect("loop?sig=hunter2"))
        self.store.intercept("/d/local", redirect(f"file://{self.folder}/d/f"))
        for name, message in {"loop": "too many", "local": "not http or"}.items():
            self.files(name)
            self.fails_without(["hunter2"], TOTALS, message)

    def test_a_query_is_sent_but_never_shown(self):
        self.write("d/bad", "bad\n")
        self.serve(f"{self.store.address}/web/d?sig=hunter2")
        self.files("{bad,f}?b={hunter3,}", "name text OPTIONS (meta 'filename')")
        self.fails_without(["hunter"], "TABLE t", 'd/bad", line 1')
        self.db.execute("ALTER FOREIGN TABLE t OPTIONS (reject 'log')")
        read = "jsonl_read('f?b={hunter3,}', server => 'lake') AS r(n int)"
        read = f"SELECT * FROM {read}"
        shown = [
            self.rows("SELECT DISTINCT name FROM t"),
            self.rows("SELECT * FROM jsonl_rejects('t')"),
            self.plan("TABLE t", "ANALYZE, VERBOSE"),
            self.plan(read, "VERBOSE"),
            self.plan(read, "ANALYZE, VERBOSE"),
            self.db.notices,
        ]
        self.assertEqual(shown[0], [(f"{self.store.address}/web/d/f",)])
        self.assertNotIn("hunter", str(shown))
        for request in self.store.requests:
            self.assertEqual(request.query, {"sig": "hunter2", "b": "{hunter3,}"})
        self.store.intercept(".", lambda r: refusal(403, "AccessDenied", r.target))
        self.fails_without(["hunter"], "TABLE t", r"403 Forbidden \(AccessDenied\)")

    def serve_securely(self, name):
        key, certificate = self.folder / f"{name}.key", self.folder / f"{name}.crt"
        self.node.run(
            *"openssl req -x509 -nodes -newkey ec -subj /CN=test".split(),
            *["-pkeyopt", "ec_paramgen_curve:prime256v1"],
            *["-addext", f"subjectAltName={name}", "-keyout", key, "-out", certificate],
        )
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate, key)
        self.start_store(tls=tls)
        self.use("web")
        return certificate

    def trust(self, certificate):
        self.admin.execute(f"ALTER ROLE reader SET jsonl_fdw.ca_file = '{certificate}'")
        self.addCleanup(self.admin.execute, "ALTER ROLE reader RESET ALL")
        self.db = self.node.connect(user="reader")

    def test_certificates(self):
        insecure = self.store.address
        certificate = self.serve_securely("IP:127.0.0.1")
        self.fails(TOTALS, "(?s)certificate.*jsonl_fdw.ca_file")
        self.fails(f"SET jsonl_fdw.ca_file = '{certificate}'", "permission denied")
        self.trust(certificate)
        self.read_all()
        self.store.intercept("/web/", redirect(f"{insecure}/web/d/f"))
        self.fails(TOTALS, "from https to http")
        self.serve()
        self.files("*")
        self.read_all()

        self.trust(self.serve_securely("DNS:other.invalid"))
        self.fails(TOTALS, "subject name")
        self.assertEqual(self.store.requests, [])
