"""S3 when things go wrong, its credentials, and what a scan fetches."""

import json
import threading
from dataclasses import replace
from datetime import datetime, timedelta, timezone

import psycopg

from harness import wait_until
from harness.inputs import gz, numbered, totals
from harness.scans import PARALLEL, TOTALS
from harness.stores import KEYS, StoreTest, options
from stand_in import KEY_ID, SECRET, Reply, document, refusal, xml

TWO_PARTS = "SELECT n, repeat('x', 1000) AS pad FROM generate_series(0, 19999) n"


class Faults(StoreTest):
    def setUp(self):
        super().setUp()
        self.write("d/f", numbered(0, 50000))
        self.files("*")

    def broken(self, **how):
        return lambda request: replace(self.store.serve(request), **how)

    def test_passing_faults_are_retried(self):
        for target in "list-type", "/d/f":
            self.store.intercept(target, lambda _: refusal(503, "SlowDown"), 1)
            self.store.intercept(target, lambda _: Reply(502, b"<html>"), 1)
            self.store.intercept(target, lambda _: None, 1)
            self.store.intercept(target, self.broken(cut_at=60), 1)
        self.assertEqual(self.rows(TOTALS), totals(0, 50000))

    def test_a_cut_transfer_resumes_where_it_was(self):
        self.store.intercept("/d/f", self.broken(cut_at=30001))
        self.assertEqual(self.rows(TOTALS), totals(0, 50000))
        sent = sum(request.bytes_sent for request in self.reads())
        self.assertLess(sent, 1.2 * len(numbered(0, 50000)))

    def test_a_lasting_fault_gives_the_stores_reason(self):
        self.store.intercept("/d/f", lambda _: refusal(503, "SlowDown", "Not now."))
        self.db.execute("SET jsonl_fdw.timeout = '500ms'")
        self.fails(TOTALS, r'"s3://lake/d/f": SlowDown \(HTTP status 503\)\n.*Not now')

    def test_silence_times_out_and_leaks_nothing(self):
        before = self.sockets()
        self.db.execute("SET jsonl_fdw.timeout = '200ms'")
        for target in "/d/f", "list-type":
            self.store.intercept(target, self.broken(cut_at=10, stalls=True))
            self.fails(TOTALS, "timed out")
            self.assertEqual(self.sockets(), before)
        contexts = "SELECT name FROM pg_backend_memory_contexts WHERE name ~ 'jsonl'"
        self.admin.execute(
            f"CREATE USER MAPPING FOR PUBLIC SERVER lake {options(**KEYS)}"
        )
        self.admin.execute("SET jsonl_fdw.timeout = '200ms'")
        self.assertRaises(psycopg.Error, self.admin.execute, TOTALS)
        self.assertEqual(self.admin.execute(contexts).fetchall(), [])

    def test_cancel_ends_a_wait(self):
        def cancel(request):
            self.db.cancel()
            return Reply(200, b"x", cut_at=0, stalls=True)

        self.store.intercept("list-type", cancel)
        self.db.execute("SET jsonl_fdw.timeout = 0")
        self.fails(TOTALS, "canceling statement due to user request")

    def test_an_idle_cursor_does_not_time_out(self):
        self.db.execute(
            "BEGIN; DECLARE c CURSOR FOR TABLE t; SAVEPOINT s; FETCH c; ROLLBACK TO s;"
            "SET jsonl_fdw.timeout = '1s'; SELECT pg_sleep(1.1)"
        )
        self.assertEqual(len(self.rows("FETCH ALL c")), 49999)

    def test_a_stale_signature_is_renewed_but_a_wrong_clock_is_told(self):
        self.store.intercept("/d/f", lambda _: refusal(403, "RequestTimeTooSkewed"), 1)
        self.assertEqual(self.rows(TOTALS), totals(0, 50000))
        self.store.intercept("/d/f", lambda _: refusal(403, "RequestTimeTooSkewed"))
        self.fails(TOTALS, "RequestTimeTooSkewed")

    def test_import_passes_over_a_folder_without_a_name(self):
        def add_folder(request):
            text = self.store.serve(request).text
            folder = xml("CommonPrefixes", Prefix="d//").encode()
            return Reply(200, text.replace(b"<Contents>", folder + b"<Contents>"))

        notices = []
        self.db.add_notice_handler(lambda said: notices.append(said.message_primary))
        self.store.intercept("delimiter", add_folder, 1)
        self.db.execute('IMPORT FOREIGN SCHEMA "." FROM SERVER lake INTO public')
        self.assertEqual(self.rows("SELECT count(*) FROM f"), [(50000,)])
        self.assertIn("a slash too many", notices[0])

    def test_a_redirect_names_the_region_but_is_not_followed(self):
        self.store.region = "eu-north-1"
        moved = {"x-amz-bucket-region": "eu-north-1", "Location": "/web/d/f"}
        for status in 301, 307:
            self.store.intercept(".", lambda _: Reply(status, headers=moved), 1)
            self.assertEqual(self.rows(TOTALS), totals(0, 50000))
        self.store.intercept(".", lambda _: Reply(307, headers=moved))
        self.fails(TOTALS, "HTTP status 307")
        self.assertEqual({request.area for request in self.store.requests}, {"lake"})

    def test_a_store_that_ignores_the_version_is_caught(self):
        def replace_object(request):
            self.write("d/f", numbered(0, 50000).replace(b"1", b"2"))
            del request.headers["if-match"]
            return self.store.serve(request)

        self.store.intercept("/d/f", replace_object, 1)
        self.fails(TOTALS, "was replaced during the scan")

    def test_listings_that_are_odd_or_unsound(self):
        def page(*children, **leaves):
            reply = document(200, xml("ListBucketResult", *children, **leaves))
            return lambda _: reply

        marker = xml("Contents", Key="d/x/", Size=0)
        first = page(marker, IsTruncated="true", NextContinuationToken="+///")
        long = page(xml("Contents", Key="d/f", Size=8 * 10 + 9 * 90), " " * (2 << 20))
        self.store.intercept("list-type", first, 1)
        self.assertEqual(self.rows(TOTALS), totals(0, 50000))
        self.write("d/f", numbered(0, 100))
        self.store.intercept("list-type", long, 2)
        self.assertEqual(self.rows(TOTALS), totals(0, 100))
        for fault, message in [
            (page(IsTruncated="true"), "no token for its next page"),
            (page(xml("Contents", Key="d/f", Size="-1")), "without a valid size"),
            (page(xml("Contents", Size=1)), "without a key"),
            (page(xml("Contents", Key="e/f", Size=1)), "another prefix"),
            (page(xml("CommonPrefixes", Prefix="d/")), "not of a subfolder"),
            (lambda _: Reply(200, b"<html></html>"), "not one of S3's"),
            (lambda _: Reply(200, b"<!DOCTYPE a><ListBucketResult/>"), "not one of"),
            (lambda _: Reply(200, b" " * (5 << 20)), "too long"),
        ]:
            self.store.faults.clear()
            self.store.intercept("list-type", fault)
            self.fails(TOTALS, message)

    def test_forbidden_is_not_taken_for_missing(self):
        self.store.intercept("/d/", lambda _: refusal(403, "AccessDenied"))
        self.files("{f,gone}")
        self.fails(TOTALS, 'd/f": AccessDenied')
        self.files("{gone,lost}")
        self.assertEqual(self.rows("TABLE t"), [])

    def test_an_object_needs_no_right_to_list(self):
        self.store.intercept("list-type", lambda _: refusal(403, "AccessDenied"))
        self.files("f")
        self.assertEqual(self.rows(TOTALS), totals(0, 50000))

    def test_an_upload_outlasts_passing_faults(self):
        self.store.intercept("partNumber=1", lambda _: None, 1)
        self.store.intercept("partNumber=2", lambda _: refusal(500, "InternalError"), 1)
        self.store.intercept("POST.*Id", lambda _: refusal(200, "InternalError"), 1)
        self.export(TWO_PARTS, "f")
        self.assertEqual(self.rows(TOTALS), totals(0, 20000))

    def test_an_upload_whose_last_answer_is_lost(self):
        def lose(request):
            self.store.serve(request)

        def overtake(request):
            self.write("d/theirs", "x")

        self.store.intercept("POST .*uploadId", lose, 1)
        self.export(TWO_PARTS, "parts")
        self.files("parts")
        self.assertEqual(self.rows(TOTALS), totals(0, 20000))

        self.db.execute(
            "CREATE TABLE p (n int) PARTITION BY LIST (n);"
            "CREATE TABLE p1 PARTITION OF p DEFAULT; INSERT INTO p VALUES (1)"
        )
        self.store.intercept("PUT .*theirs", overtake, 1)
        self.fails("CALL jsonl_archive('p1', 'theirs', 'lake')", "already exists")
        self.assertEqual((self.folder / "d/theirs").read_text(), "x")
        self.store.intercept("PUT .*ours", lose, 1)
        self.db.execute("CALL jsonl_archive('p1', 'ours', 'lake')")
        self.assertEqual(self.rows("TABLE p"), [(1,)])

    def test_an_empty_or_anonymous_upload_whose_answer_is_lost(self):
        def lose(request):
            self.store.serve(request)

        self.store.is_public = True
        for name, mapping, count in ("empty", KEYS, 0), ("anonymous", None, 1):
            with self.subTest(name):
                self.serve(mapping=mapping)
                self.store.intercept("PUT", lose, 1)
                self.db.execute(
                    f"CREATE TABLE {name} (n int) PARTITION BY LIST (n);"
                    f"CREATE TABLE {name}_1 PARTITION OF {name} DEFAULT;"
                    f"INSERT INTO {name} SELECT generate_series(1, {count})"
                )
                self.db.execute(f"CALL jsonl_archive('{name}_1', '{name}', 'lake')")
                self.assertEqual(self.rows(f"TABLE {name}"), [(1,)] * count)

    def test_a_failed_upload_is_aborted(self):
        for target, reply, message in [
            ("partNumber=2", refusal(403, "AccessDenied"), "AccessDenied"),
            ("POST.*Id", refusal(200, "InvalidPart"), "InvalidPart"),
            ("POST.*Id", Reply(200, b"  "), "not one of S3's"),
        ]:
            self.store.intercept(target, lambda _: reply, 1)
            with self.assertRaisesRegex(psycopg.Error, message):
                self.export(TWO_PARTS, "f")
            self.assertEqual(self.store.uploads, {})
        self.assertEqual(self.rows(TOTALS), totals(0, 50000))

    def test_the_upload_of_a_terminated_session_is_aborted(self):
        def terminate(request):
            self.admin.execute("SELECT pg_terminate_backend(%s)", [self.pid])
            return Reply(200, b"x", cut_at=0, stalls=True)

        self.store.intercept("partNumber=1", terminate)
        self.assertRaises(psycopg.OperationalError, self.export, TWO_PARTS, "f")
        wait_until(lambda: not self.store.uploads)


class Credentials(StoreTest):
    def setUp(self):
        super().setUp()
        self.write("d/f", numbered(0, 3))

    def issue(self, token, **more):
        self.store.tokens["tempkey"] = token
        printed = {"AccessKeyId": "tempkey", "SecretAccessKey": SECRET, "Version": 1}
        self.write("keys", json.dumps(printed | {"SessionToken": token} | more))

    def use_program(self, command="echo >>runs; cat keys"):
        program = f"cd {self.folder}; {command} # hunter2"
        self.serve(mapping={"credential_program": program})
        self.db.execute("SET max_parallel_workers_per_gather = 0")
        self.files("*")

    def runs(self):
        return len((self.folder / "runs").read_text())

    def test_a_program_runs_again_only_when_needed(self):
        later = (datetime.now(timezone.utc) + timedelta(hours=1)).isoformat()
        self.use_program()
        for token, expiration, runs in [
            ("one", None, 1),
            ("one", "2020-01-01T00:00:00Z", 2),
            ("one", later, 3),
            ("one", later, 3),
            ("two", later, 4),
        ]:
            self.issue(token, Expiration=expiration)
            self.assertEqual(self.rows(TOTALS), totals(0, 3))
            self.assertEqual(self.runs(), runs)

    def test_remembered_keys_hold_no_descriptors(self):
        listing = "ls", f"/proc/{self.pid}/fd", "-l"
        self.use_program()
        self.issue("one", Expiration="2999-01-01T00:00:00Z")
        before = self.node.run(*listing).stdout.count("pipe:")
        self.assertEqual(self.rows(TOTALS), totals(0, 3))
        self.assertEqual(self.node.run(*listing).stdout.count("pipe:"), before)

    def test_a_token_that_expires_in_mid_scan(self):
        def expire(request):
            self.issue("two")
            return self.store.serve(request)

        for n in range(3, 30):
            self.write(f"d/g{n}", numbered(n, n + 1))
        self.issue("one")
        self.use_program()
        self.store.intercept("/d/g20", expire, 1)
        self.assertEqual(self.rows(TOTALS), totals(0, 30))
        self.assertEqual(self.runs(), 2)

    def test_no_message_shows_a_program_or_its_output(self):
        for command, message in {
            "exit 3": "credential_program failed",
            "echo hunter2": "not a JSON object",
            "yes hunter2": "too long",
            """echo '{"Version": 2}'""": "Version",
            """echo '{"Version": 1, "AccessKeyId": "hunter2"}'""": "SecretAccessKey",
            "cat keys": "SessionToken",
        }.items():
            self.issue("hunter2\r\nHost: elsewhere")
            self.use_program(command)
            self.fails_without(["hunter2"], TOTALS, message)

    def test_no_message_or_plan_shows_a_token(self):
        self.serve(mapping=KEYS | {"session_token": "hunter2"})
        self.files("*")
        self.fails_without(["hunter2"], TOTALS, r"(?s)ExpiredToken.*\*\*\* has expired")
        self.store.tokens[KEY_ID] = "hunter2"
        plan = str(self.plan(TOTALS, "ANALYZE, VERBOSE"))
        self.assertNotRegex(plan, f"hunter2|{SECRET}|{KEY_ID}")

    def test_the_mapping_is_that_of_the_user_or_the_views_owner(self):
        self.files("*")
        self.db.execute("CREATE VIEW v AS TABLE t")
        self.admin.execute(PARALLEL)
        with self.assertRaisesRegex(psycopg.Error, "anonymous"):
            self.admin.execute(TOTALS)
        for query in "SELECT sum(n) FROM v", "SELECT n + 1 FROM v WHERE n = 2":
            self.assertEqual(self.admin.execute(query).fetchall(), [(3,)])
        wrong = options(access_key_id="other", secret_access_key="other")
        self.admin.execute(f"CREATE USER MAPPING FOR PUBLIC SERVER lake {wrong}")
        self.assertEqual(self.rows(TOTALS), totals(0, 3))
        with self.assertRaisesRegex(psycopg.Error, "InvalidAccessKeyId"):
            self.admin.execute(TOTALS)

    def test_a_public_bucket_needs_no_mapping(self):
        self.store.is_public = True
        self.serve(mapping=None)
        self.files("*")
        self.assertEqual(self.rows(TOTALS), totals(0, 3))


class Fetching(StoreTest):
    def test_planning_makes_no_request(self):
        self.files("**")
        self.db.execute(PARALLEL)
        self.plan(TOTALS, "VERBOSE")
        self.assertEqual(self.store.requests, [])

    def test_partition_filters_narrow_the_listing(self):
        for day in range(5):
            self.write(f"d/day={day}/f", numbered(day, day + 1))
        self.files("**", "n int, day int OPTIONS (partition 'day')")
        self.assertEqual(self.rows("SELECT n FROM t WHERE day = 3"), [(3,)])
        for request in self.store.requests:
            asked = request.key or request.query["prefix"]
            self.assertNotRegex(asked, "day=[^3]")
            self.assertTrue(asked != "d/" or "delimiter" in request.query)

    def test_a_limit_fetches_little(self):
        self.write("d/big/f", numbered(0, 10000) * 300)
        for n in range(100):
            self.write(f"d/many/{n}", gz(numbered(0, 1000)))
        for pattern in "big", "many":
            self.store.requests.clear()
            self.files(pattern)
            self.assertEqual(len(self.rows("TABLE t LIMIT 10")), 10)
            self.assertLess(len(self.reads()), 12)
            self.assertLess(sum(r.bytes_sent for r in self.reads()), 2 << 20)

    def hold_until_all_have_come(self, pattern, count):
        meeting = threading.Barrier(count, timeout=30)

        def meet(request):
            meeting.wait()
            return self.store.serve(request)

        self.store.intercept(pattern, meet, count)
        self.db.execute("SET max_parallel_workers_per_gather = 0")
        self.addCleanup(lambda: self.assertFalse(meeting.broken))

    def test_small_objects_are_fetched_once_and_side_by_side(self):
        for n in range(100):
            self.write(f"d/{n:02}.gz", gz(numbered(n, n + 1)))
        self.hold_until_all_have_come("/d/[5-9]", 16)
        self.files("*")
        self.assertEqual(self.rows(TOTALS), totals(0, 100))
        self.assertEqual(len(self.reads()), 100)

    def test_folders_are_listed_once_and_side_by_side(self):
        for n in range(40):
            self.write(f"d/a={n // 10}/b={n}/f", gz(numbered(n, n + 1)))
        self.hold_until_all_have_come("b%3D", 8)
        self.files("**", "n int, b int OPTIONS (partition 'b')")
        self.assertEqual(self.rows(f"{TOTALS} WHERE b > 0"), totals(1, 40))
        self.assertEqual(len(self.store.requests), 1 + 4 + 39 + 39)

    def test_names_are_looked_up_once_and_side_by_side(self):
        for n in range(30):
            self.write(f"d/{n:02}", gz(numbered(n, n + 1)))
        self.hold_until_all_have_come("/d/", 8)
        self.files("{0,1,2}{0,1,2,3,4,5,6,7,8,9}")
        self.assertEqual(self.rows(TOTALS), totals(0, 30))
        self.assertEqual(len(self.store.requests), 30 + 30)

    def test_scans_that_stop_early_share_one_bound_on_memory(self):
        self.write("d/f", b'{"n":1,"pad":"%s"}\n' % (b"x" * 10000) * 4000)
        self.files("f")
        self.admin.execute(
            f"CREATE USER MAPPING FOR PUBLIC SERVER lake {options(**KEYS)}"
        )
        self.admin.execute("BEGIN")
        for n in range(12):
            self.admin.execute(f"DECLARE c{n} CURSOR FOR TABLE t; MOVE 800 IN c{n}")
        held = "SELECT sum(total_bytes) FROM pg_backend_memory_contexts"
        self.assertLess(self.admin.execute(held).fetchone()[0], 160 << 20)
        self.assertEqual(self.admin.execute("MOVE ALL IN c0").rowcount, 3200)
