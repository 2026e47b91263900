"""Interrupted scans, changing files and busy servers: a right answer or an error."""

import os
from concurrent.futures import ThreadPoolExecutor

from harness import wait_until
from harness.inputs import gz, numbered, totals, zst
from harness.scans import PARALLEL, TOTALS, ScanTest, is_running

# Far more than a scan reads ahead, also when compressed.
COUNT = 300_000
TEXT = numbered(0, COUNT)
WORKERS = "SELECT pid FROM pg_stat_activity WHERE backend_type = 'parallel worker'"


def append(path, content):
    with open(path, "ab") as file:
        file.write(content)


class Faults(ScanTest):
    settings = {"max_worker_processes": 16, "max_parallel_workers": 8}

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.node.sql(
            """CREATE FUNCTION gate(n int) RETURNS int PARALLEL SAFE LANGUAGE sql
                AS 'SELECT n FROM pg_advisory_xact_lock_shared(1) WHERE n >= 0'"""
        )

    def start_cursor(self):
        self.db.execute("BEGIN; DECLARE c CURSOR FOR TABLE t")
        self.assertEqual(self.rows("FETCH c"), [(0,)])

    def finish_cursor(self, last):
        """The cursor must hold the numbers up to `last`, and no more."""
        self.assertEqual(self.db.execute(f"MOVE {last - 1} IN c").rowcount, last - 1)
        self.assertEqual(self.rows("FETCH ALL FROM c"), [(last,)])
        self.db.execute("COMMIT")

    def cursor_fails(self, pattern):
        self.fails("MOVE ALL IN c", pattern)
        self.db.execute("ROLLBACK")
        self.assertEqual(self.open_files(), [])

    def in_parallel_scan(self, action):
        """Calls `action` while a worker stands at its first row; gives the result."""
        self.db.execute(PARALLEL + "SET jsonl_fdw.range_size = '64kB'")
        waiting = WORKERS + " AND wait_event = 'advisory'"
        query = "SELECT count(*), sum(CASE WHEN n % 1000 = 0 THEN gate(n) ELSE n END)"
        with ThreadPoolExecutor() as pool, self.node.connect() as keeper:
            keeper.execute("SELECT pg_advisory_lock(1)")
            result = pool.submit(self.rows, query + " FROM t")
            action(wait_until(lambda: self.node.sql(waiting))[0][0])
        wait_until(lambda: not self.node.sql(WORKERS))
        self.assertEqual(self.open_files(), [])
        return result

    def test_timeout_stops_a_scan_that_gives_no_rows(self):
        blank = zst(b"\n" * 10_000_000) * 10_000
        broken = zst(b"bad\n" * 1_000_000) * 10_000
        unwanted = zst(b'{"n":1}\n' * 1_000_000) * 10_000
        statements = "SELECT n FROM t WHERE n = 0", TOTALS, "ANALYZE t"
        self.db.execute("SET statement_timeout = 50")
        for name, content, options in (
            ("blank lines", blank, {}),
            ("white space", blank, {"layout": "document"}),
            ("bad lines", broken, {}),
            ("filtered rows", unwanted, {}),
            ("json-c", unwanted, {"parser": "json-c"}),
            ("one endless line", b'{"n":"', {}),
            ("endless padding", gz(b""), {}),
        ):
            path = self.table(content, reject="skip", **options)
            if "endless" in name:
                os.truncate(path, 1 << 40)
            for statement in statements:
                with self.subTest(name, statement=statement):
                    self.fails(statement, "statement timeout")
        self.assertEqual(self.open_files(), [])

    def test_cancel_in_a_parallel_scan(self):
        self.table(TEXT)
        cancel = f"SELECT pg_cancel_backend({self.pid})"
        result = self.in_parallel_scan(lambda _: self.node.sql(cancel))
        self.assertRaisesRegex(Exception, "canceling statement", result.result)
        self.assertEqual(self.rows(TOTALS), totals(0, COUNT))

    def test_terminated_worker(self):
        self.table(TEXT, reject="skip")
        result = self.in_parallel_scan(
            lambda pid: self.node.sql(f"SELECT pg_terminate_backend({pid})")
        )
        self.assertRaisesRegex(Exception, "terminating", result.result)
        self.assertEqual(self.rows(TOTALS), totals(0, COUNT))

    def test_client_that_goes_away(self):
        self.table(TEXT)
        self.start_cursor()
        self.db.close()
        wait_until(lambda: not is_running(self.pid))

    def test_truncated_file(self):
        for content in TEXT, gz(TEXT, 1):
            for size in 0, TEXT.index(b'{"n":50000}'), len(content) - 1:
                path = self.table(content, reject="skip")
                self.start_cursor()
                os.truncate(path, size)
                self.cursor_fails("was truncated during the scan")

    def test_appended_file(self):
        for pack in bytes, gz, zst:
            path = self.table(pack(TEXT))
            self.start_cursor()
            append(path, pack(numbered(-5, 0)))
            self.finish_cursor(COUNT - 1)
            self.assertEqual(self.rows(TOTALS), totals(-5, COUNT))

    def test_appended_document(self):
        path = self.table(TEXT + b'{"n":30', layout="document")
        self.start_cursor()
        append(path, b"0000}" + numbered(0, 5))
        self.finish_cursor(COUNT)

    def test_a_file_that_was_empty_when_listed(self):
        self.table(numbered(0, 3))
        later = self.write("g", b"")
        self.start_cursor()
        append(later, gz(numbered(3, 5)))
        self.finish_cursor(2)

    def test_a_line_that_is_being_written_is_read_whole(self):
        path = self.table(TEXT + b'{"n":30')
        self.start_cursor()
        append(path, b"0000}\n" + numbered(0, 5))
        self.finish_cursor(COUNT)

    def test_open_file_replaced_or_deleted(self):
        for change in os.remove, lambda path: self.write("_new", "bad").rename(path):
            path = self.table(TEXT)
            self.start_cursor()
            change(path)
            self.finish_cursor(COUNT - 1)

    def test_changes_to_a_file_that_is_yet_to_be_opened(self):
        self.table(numbered(0, 1))
        for change, message in (
            (os.remove, "No such file"),
            (lambda path: os.truncate(path, 8), "was truncated"),
            (lambda path: self.write("_new", TEXT).rename(path), "was replaced"),
        ):
            later = self.write("g", numbered(1, 3))
            self.start_cursor()
            change(later)
            self.cursor_fails(message)

        later = self.write("g", numbered(1, 3))
        self.start_cursor()
        append(later, numbered(3, 5))
        self.write("h", numbered(5, 7))
        self.finish_cursor(2)

    def test_changes_under_a_parallel_scan(self):
        path = self.table(TEXT, reject="skip")
        result = self.in_parallel_scan(lambda _: append(path, TEXT))
        self.assertEqual(result.result(), totals(0, COUNT))

        result = self.in_parallel_scan(lambda _: os.truncate(path, len(TEXT)))
        self.assertRaisesRegex(Exception, "was truncated", result.result)

        # A worker that had not opened the file yet must refuse the new one.
        other = self.write("_new", TEXT.replace(b"1", b"2"))
        result = self.in_parallel_scan(lambda _: other.rename(path))
        if result.exception():
            self.assertRegex(str(result.exception()), "was replaced")
        else:
            self.assertEqual(result.result(), totals(0, COUNT))

    def test_a_rescan_keeps_the_files_and_sizes(self):
        path = self.table(numbered(0, 3))
        self.db.execute(
            """BEGIN; DECLARE c CURSOR FOR
            SELECT (SELECT count(*) FROM t WHERE n < g) FROM generate_series(7, 9) g"""
        )
        self.assertEqual(self.rows("FETCH c"), [(3,)])
        append(path, numbered(0, 3))
        self.write("g", numbered(0, 3))
        self.assertEqual(self.rows("FETCH c"), [(3,)])
        self.write("_new", numbered(0, 9)).rename(path)
        self.cursor_fails("was replaced")

    def test_fifo(self):
        os.mkfifo(self.folder / "pipe")
        self.table(numbered(0, 3))
        self.assertEqual(self.rows(TOTALS), totals(0, 3))
        for special in self.folder / "pipe", "/dev/null":
            self.table(filename=special)
            self.db.execute("EXPLAIN TABLE t")
            self.fails(TOTALS, "(?s)not a regular file.*program")

    def test_links_that_loop_or_lead_nowhere(self):
        self.write("sub/g", numbered(3, 5))
        (self.folder / "sub/up").symlink_to("..")
        (self.folder / "here").symlink_to(".")
        self.table(numbered(0, 3), reject="skip")
        self.assertEqual(self.rows(TOTALS), totals(0, 5))
        link = self.folder / "link"
        for target, message in ("link", "Too many levels"), ("gone", "No such file"):
            link.symlink_to(target)
            self.fails(TOTALS, f'link" for reading: {message}')
            link.unlink()

    def test_unreadable_file_or_folder(self):
        path = self.write("sub/g", numbered(3, 5))
        self.table(numbered(0, 3), reject="skip")
        for closed, mode in (path, 0), (path.parent, 0), (path.parent, 0o400):
            closed.chmod(mode)
            self.db.execute("EXPLAIN TABLE t")
            self.fails(TOTALS, "sub/.*Permission denied")
            closed.chmod(0o700)
        self.assertEqual(self.rows(TOTALS), totals(0, 5))

    def test_cursor_across_savepoints(self):
        for part, pack in enumerate([bytes, gz, zst, bytes]):
            self.write(str(part), pack(numbered(part * 50_000, (part + 1) * 50_000)))
        for source in {}, {"program": f"zstd -dcf {self.folder}/*"}:
            self.table(**source)
            self.db.execute("BEGIN; DECLARE c CURSOR FOR TABLE t; SAVEPOINT s")
            for n in range(19_999, 200_000, 20_000):
                self.assertEqual(self.rows("FETCH RELATIVE 20000 FROM c"), [(n,)])
                self.db.execute("DECLARE inner_c CURSOR FOR TABLE t; FETCH inner_c")
                self.fails("SELECT 1 / n FROM t", "division by zero")
                self.db.execute("ROLLBACK TO s")
                self.assertLessEqual(len(self.open_files()), 1)
            self.assertEqual(self.rows("FETCH c"), [])
            self.db.execute("COMMIT")
            self.assertEqual(self.open_files(), [])

    def test_cursor_that_fails_in_a_savepoint(self):
        self.table(numbered(0, 9) + b"bad\n" + TEXT)
        self.start_cursor()
        self.db.execute("SAVEPOINT s")
        self.fails("FETCH ALL FROM c", "line 10")
        self.db.execute("ROLLBACK TO s")
        self.cursor_fails("cannot be run")

    def test_rewritten_in_place(self):
        other = TEXT.replace(b"1", b"2")
        for name, content, mode, offset in (
            ("the same size", other, "r+b", 0),
            ("only bytes that were read", b"7", "r+b", 50_005),
            ("longer", other + other, "r+b", 0),
            ("truncated and longer", other + other, "wb", 0),
        ):
            with self.subTest(name):
                path = self.table(TEXT)
                self.start_cursor()
                with open(path, mode) as file:
                    file.seek(offset)
                    file.write(content)
                self.cursor_fails("was rewritten")

    def test_rewritten_under_its_old_time(self):
        path = self.table(TEXT)
        before = os.stat(path)
        self.start_cursor()
        with open(path, "r+b") as file:
            file.write(TEXT.replace(b"1", b"2"))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.cursor_fails("was rewritten")

    def test_links_of_strangers(self):
        if os.geteuid() != 0:
            self.skipTest("only root can give a link away")
        secret = self.node.write("secrets/f", b'{"n":7}')
        self.table(b'{"n":1}')
        for name, target in ("inside", self.folder / "f"), ("outside", secret):
            (self.folder / name).symlink_to(target)
        os.lchown(self.folder / "inside", 54321, -1)
        self.assertEqual(self.rows(TOTALS), [(2, 8)])
        os.lchown(self.folder / "outside", 54321, -1)
        self.fails(TOTALS, 'link ".*/outside" leads out of folder')
        os.chown(secret, 54321, -1)
        secret.chmod(0o644)
        self.assertEqual(self.rows(TOTALS), [(2, 8)])
        (self.folder / "folder").symlink_to(secret.parent)
        os.lchown(self.folder / "folder", 54321, -1)
        self.fails(TOTALS, 'link ".*/folder" leads out of folder')

    def test_more_open_scans_than_descriptors(self):
        path = self.table(TEXT)
        self.db.execute("BEGIN")
        cursors = (f"DECLARE c{i} CURSOR FOR TABLE t; FETCH c{i};" for i in range(1100))
        self.db.execute("".join(cursors))
        self.assertLess(len(self.open_files()), 200)

        # The idlest have given theirs up, and must find the same file again.
        self.assertEqual(self.db.execute("MOVE ALL IN c0").rowcount, COUNT - 1)
        os.replace(self.write("other", TEXT), path)
        self.fails("MOVE ALL IN c1", "was replaced")
        self.db.execute("ROLLBACK")
        self.assertEqual(self.open_files(), [])

        # A finished scan holds none.
        self.table(numbered(0, 3))
        union = " UNION ALL ".join(["TABLE t"] * 400)
        self.assertEqual(len(self.rows(union)), 1200)

    def test_hot_standby(self):
        self.db.execute("CREATE DOMAIN known AS text CHECK (VALUE::regclass > 0)")
        content = TEXT + b'bad\n{"s":"no_such_table"}\n'
        self.table(content, "n int", reject="skip")
        self.node.create_table("u", "s known", filename=self.folder, reject="skip")
        self.write("g", b'{"n":"x"}\n')
        self.db = self.start_standby(self.node).connect()
        self.assertEqual(self.rows(TOTALS), [(COUNT + 1, sum(range(COUNT)))])
        rejects = self.rows("SELECT line FROM jsonl_rejects('t')")
        self.assertEqual(rejects, [(COUNT + 1,), (1,)])
        self.db.execute(PARALLEL)
        self.assertEqual(self.rows(TOTALS), [(COUNT + 1, sum(range(COUNT)))])

        # This domain's errors are caught in subtransactions.
        self.write("f", b'{"s":"pg_class"}\n{"s":"no_such_table"}\n')
        self.assertEqual(self.rows("TABLE u"), [("pg_class",), (None,)])

    def test_sixteen_clients_while_the_file_is_replaced(self):
        versions = [numbered(0, 20_000) + b"bad\n", gz(numbered(5, 30_000) + b"bad\n")]
        answers = [totals(0, 20_000), totals(5, 30_000)]
        path = self.table(versions[0], reject="skip")

        def client(number):
            db = self.node.connect()
            if number % 2:
                db.execute(PARALLEL + "SET jsonl_fdw.range_size = '16kB'")
            answered = 0
            while answered < 5:
                try:
                    self.assertIn(db.execute(TOTALS).fetchall(), answers)
                    answered += 1
                except db.OperationalError as error:
                    self.assertIn("was replaced", str(error))
            self.assertEqual(
                db.notices, ['NOTICE: 1 line was rejected for table "t"'] * 5
            )

        with ThreadPoolExecutor(16) as pool:
            clients = [pool.submit(client, number) for number in range(16)]
            for turn in range(40):
                self.write("_new", versions[turn % 2]).rename(path)
                self.node.sql("SELECT pg_sleep(0.005)")
            for finished in clients:
                finished.result()
