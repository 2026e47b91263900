"""Random queries give the same rows and messages with the index as without."""

import json
import os
import random
import time
from collections import Counter

import psycopg

from harness.inputs import gz, zst
from harness.scans import PARALLEL, ScanTest

SEED = int(os.environ.get("JSONL_SEED", 1))
ROUNDS = 4
QUERIES = 100
LONG = "é" * 60
WORDS = ["", "a", "B", "b", "_x", "ab", "a%", "Z", "é", "ß", "zz"]

COLUMNS = """
    n int, big bigint, real float4, wide float8, amount numeric, flag bool,
    s text, c text COLLATE "C", folded text COLLATE folded,
    word varchar(9) COLLATE words,
    padded char(6), id uuid, ip inet, day date, at timestamptz, local timestamp,
    span interval, mood mood, small positive OPTIONS (bad_value 'null'),
    twice bigint GENERATED ALWAYS AS (n * 2::bigint) STORED,
    line bigint OPTIONS (meta 'line'), place bigint OPTIONS (meta 'offset'),
    file text OPTIONS (meta 'filename')"""

# Each column's values follow a row's number, so that blocks differ.
VALUES = {
    "n": lambda k: k,
    "big": lambda k: (k * 7919 % 1009 - 500) * 3**20,
    "real": lambda k: "NaN" if k % 401 == 0 else k / 10,
    "wide": lambda k: ["NaN", "-Infinity", -0.0][k % 3] if k % 211 == 0 else 300 - k,
    "amount": lambda k: "NaN" if k % 307 == 0 else f"{k / 8:.{3 + k % 2}f}",
    "flag": lambda k: k // 300 % 2 == 0,
    "s": lambda k: f"{LONG * (k // 200 % 2)}{WORDS[k // 70 % 11]}{k % 97}",
    "c": lambda k: f"{LONG * (k // 500 % 2)}{k:05}",
    "folded": lambda k: "kK"[k % 2] + f"{k // 50:03}",
    "word": lambda k: f"{WORDS[k // 150 % 11]}{k // 20 % 10}",
    "padded": lambda k: f"{k // 40}" + " " * (k % 2),
    "id": lambda k: f"{k * 2654435761 % 2**32:08x}-0000-0000-0000-000000000000",
    "ip": lambda k: f"10.0.{k * 31 % 256}.{k % 251}" + "/24" * (k % 5 == 0),
    "day": lambda k: time.strftime("%F", time.gmtime(1932681600 + k * 4000)),
    "at": lambda k: time.strftime("%FT%TZ", time.gmtime(1932500000 + k * 100)),
    "local": lambda k: time.strftime("%FT%T", time.gmtime(1932500000 + k * 100)),
    "span": lambda k: f"P{k // 100}DT{k % 50}H",
    "mood": lambda k: ["sad", "fine", "glad"][k // 400 % 3],
    "small": lambda k: -1 if k % 1499 == 0 else k // 9 + 1,
}
OPERANDS = {
    "n": ["int", "bigint", "smallint", "numeric", "float8"],
    "big": ["bigint", "numeric"],
    "real": ["float4", "float8"],
    "wide": ["float8", "float4"],
    "day": ["date", "timestamp", "timestamptz"],
    "at": ["timestamptz", "timestamp", "date"],
    "local": ["timestamp", "timestamptz", "date"],
    "s": ["text", "name", "varchar"],
    "ip": ["inet"],
}
TEXTS = ["s", "c", "word"]
ORDERED = ["n", "big", "real", "wide", "day", "at", "local", "flag", "amount"]
CHANGES = [
    "ALTER FOREIGN TABLE t ALTER n OPTIONS (ADD key 'small')",
    "ALTER FOREIGN TABLE t ALTER real TYPE float8",
    "ALTER FOREIGN TABLE t ALTER word TYPE varchar(2) COLLATE words",
    'ALTER FOREIGN TABLE t ALTER word TYPE varchar(9) COLLATE "C"',
    "ALTER FOREIGN TABLE t ALTER flag SET NOT NULL",
    "ALTER FOREIGN TABLE t ALTER at TYPE timestamptz(0), ALTER local TYPE timestamptz",
    "ALTER FOREIGN TABLE t ALTER big SET DEFAULT 0, OPTIONS (ADD missing 'default')",
    "ALTER FOREIGN TABLE t OPTIONS (SET reject 'raise')",
    "ALTER DOMAIN positive ADD CHECK (VALUE % 50 <> 0) NOT VALID",
    "ALTER TYPE mood RENAME VALUE 'fine' TO 'well'",
    "SET LOCAL jsonl_fdw.max_line_size = 480",
    "SET LOCAL TimeZone = 'Europe/Berlin'",
]


def quoted(value):
    return "'" + str(value).replace("'", "''") + "'"


class Property(ScanTest):
    def setUp(self):
        super().setUp()
        self.random = random.Random(SEED)
        self.made = 0
        self.skipping = Counter()
        if not self.rows("SELECT FROM pg_collation WHERE collname = 'en-x-icu'"):
            self.skipTest("this server lacks ICU")
        self.db.execute(
            "CREATE COLLATION words (provider = icu, locale = 'en');"
            "CREATE COLLATION folded (provider = icu,"
            " locale = '@colStrength=secondary', deterministic = false);"
            "CREATE TYPE mood AS ENUM ('sad', 'fine', 'glad');"
            "CREATE DOMAIN positive AS int CHECK (VALUE > 0);"
            "SET jsonl_fdw.range_size = '12kB'; SET TimeZone = 'UTC'; SET jit = off;"
            + PARALLEL
        )
        self.table(columns=COLUMNS, reject="log")

    def line(self, k):
        if self.random.random() < 0.002:
            return self.random.choice(["", "bad", '{"n":"x"}', "{}"])
        row = {name: value(k) for name, value in VALUES.items()}
        for place, name in enumerate(VALUES):
            if (k // 130 + place) % 9 == 0 and (k % 3 == 0 or place % 2):
                row[name] = None
        return json.dumps(
            {name: v for name, v in row.items() if v is not None or k % 2}
        )

    def text(self, count):
        first = self.random.randrange(2000)
        return "".join(self.line(first + i) + "\n" for i in range(count)).encode()

    def content(self, name):
        text = self.text(self.random.choice([0, 3, 300, 600]))
        if "." not in name:
            return text[: len(text) - self.random.randrange(2)]
        frames, compress = [], gz if name.endswith(".gz") else zst
        while text or not frames:
            end = text.find(b"\n", 40000) + self.random.choice([1, 1, 1, 9])
            end = end if end > 9 else len(text)
            frames.append(compress(text[:end]))
            text = text[end:]
        return b"".join(frames)

    def add_file(self):
        self.made += 1
        name = f"f{self.made}" + ["", ".gz", "", ".zst"][self.made % 4]
        self.write(name, self.content(name))

    def change_files(self):
        plain = sorted(path for path in self.folder.iterdir() if not path.suffix)
        grown, rewritten, moved, removed = self.random.sample(plain, 4)
        with grown.open("ab") as file:
            file.write(self.text(40))
        was = rewritten.stat()
        with rewritten.open("r+b") as file:
            file.write(self.text(was.st_size // 200 + 1)[: was.st_size])
        os.utime(rewritten, ns=(was.st_atime_ns, was.st_mtime_ns))
        moved.replace(removed)
        self.add_file()
        self.add_file()

    def operand(self, column):
        value = VALUES[column](self.random.randrange(2600))
        kind = self.random.choice(OPERANDS.get(column, [None]))
        if self.random.random() < 0.02:
            return "NULL"
        return quoted(value) + (f"::{kind}" if kind else "")

    def comparison(self):
        pick = self.random.choice
        column = pick(list(VALUES))
        kind = self.random.randrange(12)
        operator = pick(["=", "=", "<", "<=", ">", ">=", "<>"])
        if kind == 0:
            return f"{column} IS {pick(['NULL', 'NOT NULL'])}"
        if kind == 1:
            values = ", ".join(self.operand(column) for _ in range(4))
            return f"{column} {pick(['IN', 'IN', 'NOT IN'])} ({values})"
        if kind == 2:
            column = pick(TEXTS)
            text = VALUES[column](self.random.randrange(2600))[: pick([1, 3, 61, 63])]
            form = pick(["{} LIKE {} || '%'", "{} ^@ {}", "{} LIKE {} || '_%1'"])
            return form.format(column, quoted(text))
        if kind == 3:
            column = pick(TEXTS + ["folded"])
            collation = pick(['"C"', "words", "folded"])
            value = quoted(VALUES[column](self.random.randrange(2600)))
            return f"{column} COLLATE {collation} {operator} {value}"
        if kind == 4:
            return pick(["flag", "NOT flag", "flag IS FALSE", "flag IS NOT TRUE"])
        if kind == 5:
            value = self.random.randrange(3000)
            return f"{pick(['twice', 'line', 'n'])} {operator} (SELECT {value})"
        if kind == 6:
            return f"{self.operand(column)} {operator} {column}"
        return f"{column} {operator} {self.operand(column)}"

    def condition(self, depth=0):
        if depth == 2 or self.random.random() < 0.55:
            return self.comparison()
        joiner = self.random.choice([" AND ", " AND ", " OR "])
        return f"({joiner.join(self.condition(depth + 1) for _ in range(2))})"

    def query(self):
        """Its kind, and its text."""
        pick = self.random.choice
        kind = pick(["rows", "rows", "rows", "totals", "top", "count", "repeated"])
        where = f"WHERE {self.condition()}"
        order = (
            f"{pick(ORDERED)} {pick(['ASC', 'DESC'])} NULLS {pick(['FIRST', 'LAST'])}"
        )
        return (
            kind,
            {
                "rows": f"SELECT file, line, place, n, s FROM t {where}",
                "totals": f"SELECT count(*), sum(big), count(small) FROM t {where}",
                "top": f"SELECT file, line FROM t {pick(['', where])}"
                f" ORDER BY {order}, file, line LIMIT {pick([1, 7, 200])}",
                "count": "SELECT count(*) FROM t",
                "repeated": f"SELECT (SELECT sum(line) FROM t {where} AND n < g)"
                " FROM unnest('{300, NULL, 1700, 40}'::int[]) g",
            }[kind],
        )

    def outcome(self, query, is_indexed, workers=0):
        self.db.execute(
            f"SET jsonl_fdw.enable_index = {is_indexed};"
            f"SET max_parallel_workers_per_gather = {workers}"
        )
        self.db.notices.clear()
        try:
            with self.db.transaction():
                rows = Counter(map(repr, self.rows(query)))
        except psycopg.DataError as error:
            return str(error) if workers == 0 else "an error"
        except psycopg.errors.NotNullViolation:
            return "an error"
        return rows, Counter(notice.split("\n")[0] for notice in self.db.notices)

    def compare(self, count, label):
        for number in range(count):
            kind, query = self.query()
            workers = 2 if number % 5 == 0 else 0
            expected = self.outcome(query, False, workers)
            found = self.outcome(query, True, workers)
            self.assertEqual(found, expected, f"seed {SEED}, {label}: {query}")
            if number % 3 == 0 and not isinstance(found, str):
                [scan] = self.nodes(query, "Foreign Scan", "ANALYZE")[:1] or [{}]
                is_skipping = scan.get("Blocks Skipped", 0) > 0
                self.skipping.update({kind: is_skipping, workers: is_skipping})

    def test_random_queries_while_all_changes(self):
        for _ in range(12):
            self.add_file()
        for round in range(ROUNDS):
            time.sleep(2.1 if round % 2 == 0 else 0)
            self.db.execute("SELECT jsonl_index('t')")
            self.compare(QUERIES // 2, f"round {round}")
            self.change_files()
            self.compare(QUERIES // 2, f"round {round}, files changed")
        for change in CHANGES:
            with self.db.transaction(force_rollback=True):
                self.db.execute(change)
                self.compare(8, change)
        for kind in "rows", "totals", "top", "count", "repeated", 0, 2:
            self.assertGreater(self.skipping[kind], 2, kind)
