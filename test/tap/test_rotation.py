"""Exactly once, with a writer, logrotate, two loaders, scans and crashes at once."""

import os
import random
import shutil
import threading
import time
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psycopg

from harness.inputs import gz, numbered
from harness.installation import give_to_server
from harness.logs import LogTest

SEED = int(os.environ.get("JSONL_SEED", 1))
ROUNDS = 6 * int(os.environ.get("JSONL_ROUNDS", 1))
LOGROTATE = shutil.which("logrotate", path=f"{os.environ['PATH']}:/usr/sbin")

WAYS = {
    "renamed": "create",
    "packed": "create\ncompress",
    "delayed": "create\ncompress\ndelaycompress",
    "copied": "copytruncate",
    "both": "copytruncate\ncompress",
    "dated": "create\ncompress\ndateext\ndateformat -%Y%m%d-%s",
    "holes": "copytruncate\ncompress\ndelaycompress",
}


class Log:
    """A program's log. It reopens the file between lines, as on a signal."""

    def __init__(self, path, appends):
        self.path = path
        self.flags = os.O_WRONLY | os.O_CREAT | (os.O_APPEND if appends else 0)
        self.lock = threading.Lock()
        self.descriptor = os.open(path, self.flags, 0o644)
        give_to_server(path)

    def write(self, line, cut):
        with self.lock:
            os.write(self.descriptor, line[:cut])
            time.sleep(0.0002)
            os.write(self.descriptor, line[cut:])

    def reopen(self):
        os.close(self.descriptor)
        self.descriptor = os.open(self.path, self.flags)


@unittest.skipUnless(LOGROTATE, "needs logrotate")
class Rotation(LogTest):
    options = {"live": "true", "reject": "skip"}

    def write_lines(self):
        chance = random.Random(SEED)
        while not self.is_over:
            lines = b""
            for _ in range(chance.choice([1, 1, 5, 200])):
                self.written += 1
                text = b'{"n":%d,"pad":"%s"}\n' if self.written % 97 else b"%d %s}\n"
                lines += text % (self.written, b"x" * chance.randrange(80))
            log = chance.choice(list(self.logs.values()))
            log.write(lines, chance.choice([-1, chance.randrange(len(lines))]))
            time.sleep(0.001)

    def rotate(self, name):
        log = self.logs[name]
        rules = f"{log.path} {{\nrotate 999\n{WAYS[name]}\n}}\n"
        rules = self.node.write(f"{name}.conf", rules)
        rules.chmod(0o644)
        state = self.node.files / "state"

        # The writer waits, or logrotate itself would lose lines.
        with log.lock:
            done = self.node.run(LOGROTATE, "-f", "-s", state, rules, check=False)
            self.assertTrue(done.returncode == 0 or name == "dated", done.stderr)
            if name != "holes":
                log.reopen()

    def repeat(self, name, query, check):
        """Runs the query until the end, in spite of all but unforeseen errors."""
        while not self.is_over:
            try:
                with self.node.connect(application_name=name) as db:
                    while not self.is_over:
                        check(db.execute(query).fetchall())
                        self.runs[name] += 1
            except psycopg.Error as error:
                if error.sqlstate not in (None, "40001", "57P01", "57P02", "57P03"):
                    raise
                time.sleep(0.005)

    def disturb(self, tasks):
        chance = random.Random(SEED)
        for turn in range(ROUNDS):
            for name in chance.sample(list(WAYS), len(WAYS)):
                self.rotate(name)
                time.sleep(chance.random() / 20)
            self.node.sql(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                " WHERE application_name = %s",
                [chance.choice(["whole", "steps"])],
            )
            if turn % 6 == 3:
                self.node.run("pg_ctl", "stop", "-m", "immediate")
                self.node.start()
            if any(task.done() for task in tasks):
                return

    def test_each_line_once(self):
        self.logs = {w: Log(self.folder / f"{w}.log", w != "holes") for w in WAYS}
        self.is_over, self.written, self.runs = False, 0, Counter()
        load = "SELECT jsonl_load('t', 'm', 'bad', %s)"
        repeats = "SELECT count(*) - count(DISTINCT n) FROM t"
        with ThreadPoolExecutor(4) as pool:
            tasks = [
                pool.submit(self.write_lines),
                pool.submit(self.repeat, "whole", load % "NULL", len),
                pool.submit(self.repeat, "steps", load % "'2kB'", len),
                pool.submit(
                    self.repeat, "scan", repeats, lambda r: self.assertEqual(r, [(0,)])
                ),
            ]
            try:
                self.disturb(tasks)
            finally:
                self.is_over = True
        for task in tasks:
            task.result()
        for log in self.logs.values():
            os.close(log.descriptor)

        self.db = self.node.connect()
        self.assertEqual(self.load(", 'bad'")[3], 0)
        self.assertEqual(set(self.runs), {"whole", "steps", "scan"})
        numbers = range(1, self.written + 1)
        self.holds(n for n in numbers if n % 97)
        rejected = "(SELECT split_part(raw, ' ', 1)::int AS n FROM bad) AS b"
        self.holds((n for n in numbers if n % 97 == 0), table=rejected)


class Steps(LogTest):
    """Rotation in slow motion, with a call or a scan between any two steps."""

    options = {"live": "true"}

    def write_some(self, name="app.log"):
        count = self.chance.choice([0, 1, 2, 300])
        self.append(name, numbered(self.written, self.written + count))
        self.written += count

    def pause(self):
        if self.chance.random() < 0.4:
            self.load(self.chance.choice(["", "", ", max_bytes => '20'"]))
        if self.chance.random() < 0.2:
            self.assertEqual(self.rows("SELECT count(n) FROM t"), [(self.written,)])

    def write_slowly(self, name, content):
        cuts = sorted(self.chance.randrange(len(content) + 1) for _ in range(2))
        for start, stop in zip([0, *cuts], [*cuts, len(content)]):
            self.append(name, content[start:stop])
            self.pause()

    def rotate(self):
        log, first = self.folder / "app.log", self.folder / "app.log.1"
        for number in range(self.rotations, 0, -1):
            archive = self.folder / f"app.log.{number}.gz"
            archive.rename(self.folder / f"app.log.{number + 1}.gz")
            self.pause()
        if self.chance.random() < 0.5:
            log.rename(first)
            self.pause()
            self.write_some(first.name)
        else:
            self.write_slowly(first.name, log.read_bytes())
        self.write(log.name, self.banner)
        self.pause()
        self.write_some()
        self.write_slowly("app.log.1.gz", gz(first.read_bytes()))
        first.unlink()
        self.pause()
        self.rotations += 1

    def test_each_line_once(self):
        for seed in range(SEED * 1000, SEED * 1000 + 5 * ROUNDS):
            with self.subTest(seed=seed):
                self.shell("rm -f *")
                self.db.execute("TRUNCATE m; SELECT jsonl_forget('m')")
                self.chance, self.written, self.rotations = random.Random(seed), 0, 0
                self.banner = self.chance.choice([b"", b"{}\n", b"{}\n" * 500])
                self.write("app.log", self.banner)
                for _ in range(5):
                    for _ in range(2):
                        self.write_some()
                        self.pause()
                    self.rotate()
                self.assertEqual(self.load()[3], 0)
                self.db.execute("DELETE FROM m WHERE n IS NULL")
                self.holds(range(self.written))
