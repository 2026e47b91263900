"""scripts/try and scripts/with-server, as a newcomer runs them."""

import gzip
import os
import pty
import select
import subprocess
import unittest
from pathlib import Path

from harness import ROOT, run, scratch_folder, wait_until
from stand_in import KEY_ID, SECRET, StandIn

TRY = ROOT / "scripts/try"
WITH_SERVER = ROOT / "scripts/with-server"
LINES = '{"n": 20}\n{"n": 22}\n'


def rows(output):
    """The cells of a table that psql printed."""
    lines = output.splitlines()
    return [[cell.strip() for cell in line.split("|")] for line in lines]


class Try(unittest.TestCase):
    def setUp(self):
        self.folder = scratch_folder()

    def test_mountains(self):
        printed = rows(run(TRY, cwd=self.folder).stdout)
        self.assertIn(["Everest", "mountain", "29029"], printed)
        self.assertIn(["Mt St Helens", "volcano", ""], printed)

    def test_awkward_relative_path(self):
        folder = '-it\'s "a" $(folder) :path [1] \\ é ' + "long" * 20
        (self.folder / folder).mkdir()
        path = f"{folder}/events.jsonl.gz"
        (self.folder / path).write_bytes(gzip.compress(LINES.encode()))
        done = run(TRY, path, "SELECT sum(n) FROM events", cwd=self.folder)
        self.assertEqual(done.stdout.split(), ["sum", "-----", "42", "(1", "row)"])

    def test_array_and_bad_line(self):
        for content, warnings in ('[{"n": 20},\n{"n": 22}]', 0), (LINES + "{\n", 1):
            (self.folder / "My-Data.json").write_text(content)
            query = 'SELECT sum(n) FROM "My-Data"'
            done = run(TRY, self.folder / "My-Data.json", query)
            self.assertIn(["42"], rows(done.stdout))
            location = f'{self.folder}/My-Data.json", line 3'
            self.assertEqual(done.stderr.count(location), warnings)

    def test_private_folder(self):
        files = [self.folder / "a.jsonl", self.folder / "b.json"]
        for file in files:
            file.write_text(LINES)
            file.chmod(0o600)
        self.folder.chmod(0o700)
        printed = rows(run(TRY, ".", cwd=self.folder).stdout)
        self.assertIn(["a", "n", "bigint"], printed)
        self.assertIn(["b", "n", "bigint"], printed)
        modes = [path.stat().st_mode & 0o777 for path in [self.folder, *files]]
        self.assertEqual(modes, [0o700, 0o600, 0o600])

    def test_table_options(self):
        (self.folder / "f.jsonl").write_text(
            '{"id": 1, "a": [{"n": 20}, {"n": 22}]}\n' * 2
        )
        done = run(
            TRY, "-o", "root=$.a[*]", self.folder / "f.jsonl", "SELECT sum(n) FROM f"
        )
        self.assertIn(["84"], rows(done.stdout))

    def test_rotated_logs_are_one_table(self):
        (self.folder / "logs").mkdir()
        for name in "app.log", "app.log.1", "app.log-20310506":
            (self.folder / "logs" / name).write_text(LINES)
        (self.folder / "logs/app.log.2.gz").write_bytes(gzip.compress(LINES.encode()))
        done = run(TRY, self.folder / "logs", "SELECT sum(n) FROM logs")
        self.assertIn(["168"], rows(done.stdout))
        done = run(TRY, self.folder / "logs/*.log.*", "SELECT sum(n) FROM logs")
        self.assertIn(["84"], rows(done.stdout))

    def test_envelope_opens_as_rows(self):
        (self.folder / "trail.json").write_text('{"Records": [{"n": 20}, {"n": 22}]}')
        done = run(TRY, self.folder / "trail.json", "SELECT sum(n) FROM trail")
        self.assertIn(["42"], rows(done.stdout))
        self.assertIn("$.Records[*]", done.stderr)

    def test_address(self):
        (self.folder / "events.jsonl").write_text(LINES)
        store = StandIn(self.folder)
        self.addCleanup(store.close)
        keys = {"AWS_ACCESS_KEY_ID": KEY_ID, "AWS_SECRET_ACCESS_KEY": SECRET}
        env = os.environ | keys | {"AWS_ENDPOINT_URL": store.address}
        for address in f"{store.address}/web/events.jsonl", "s3://lake/events.jsonl":
            done = run(TRY, address, "SELECT sum(n) FROM events", env=env)
            self.assertIn(["42"], rows(done.stdout))

    def test_failures_are_reported(self):
        done = run(TRY, self.folder / "absent", check=False)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("there is no file or folder", done.stderr)
        done = run(TRY, ROOT / "examples/mountains.json", "SELECT 1/0", check=False)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("division by zero", done.stderr)

    def test_terminal_gets_psql(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        session = subprocess.Popen(
            ["setsid", "--ctty", TRY],
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            env=os.environ | {"PSQLRC": os.devnull, "PSQL_PAGER": ""},
        )
        self.addCleanup(session.kill)

        def answer(typed, expected):
            os.write(ours, typed)
            seen = b""
            while expected not in seen:
                self.assertTrue(select.select([ours], [], [], 120)[0], seen)
                seen += os.read(ours, 4096)

        answer(b"", b"postgres=#")
        answer(b"\x03", b"postgres=#")
        answer(b"COPY (TABLE mountains) TO STDOUT (FORMAT jsonl);\n", b'"Everest"')
        answer(b"\\q\n", b"")
        self.assertEqual(session.wait(60), 0)


class WithServer(unittest.TestCase):
    def test_status_is_passed_on(self):
        done = run(WITH_SERVER, "sh", "-c", "echo $PGHOST; exit 7", check=False)
        self.assertEqual(done.returncode, 7)
        self.assertFalse(Path(done.stdout.strip()).parent.exists())

    def test_server_goes_when_the_script_is_killed(self):
        command = "echo $PGHOST; head -n 1 $PGDATA/postmaster.pid; kill -KILL $PPID"
        host, pid = run(WITH_SERVER, "sh", "-c", command, check=False).stdout.split()
        wait_until(lambda: not Path(host).parent.exists())
        wait_until(lambda: not Path("/proc", pid, "exe").exists())
