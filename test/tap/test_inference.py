"""An imported table reads every line of a generated file, with the file's values."""

import gzip
import json
import math
import os
import random
import re
import unittest
from datetime import date, datetime
from decimal import Decimal

import psycopg
from harness import SANITIZED, ClusterTest

FILES = 150

KEYS = [
    *["id", "ID", "Id", "id_2", "pageCount", "page_count", "pagecount", "Page Count"],
    *["a", "b", "a.b", "a_b", "A", "xmin", "xmin_", "ctid", "_rest", "value", "user"],
    *["", " ", "$", "@t", "7", "\ufeffid", "\u200b", "名前", "größe", "😀", "null"],
    *["x\"';--", "back\\slash", "new\nline", "%s", "$.a", "[0]", "strict", "\x7f"],
    *["k" * 63, "k" * 63 + "a", "k" * 63 + "b", "é" * 40, "é" * 41, "long" * 900],
]
UNNAMEABLE_KEYS = ["nul\0", "half\ud83d", "huge" * 2000]

SCALARS = {
    "integer": lambda r: str(r.randint(-999, 999)),
    "edge": lambda r: str(
        r.choice([-1, 1]) * 2 ** r.choice([53, 63]) + r.randint(-1, 1)
    ),
    "huge": lambda r: str(r.getrandbits(r.randint(40, 120))),
    "short": lambda r: f"{r.uniform(-99, 99):.{r.randint(1, 4)}f}",
    "double": lambda r: repr(r.random() * 10 ** r.randint(-30, 30)),
    "printf": lambda r: f"{r.random():.{r.randint(15, 19)}g}",
    "odd": lambda r: r.choice("-0 -0.0 1e23 1E+2 5e-324 1e-400 1e400 0e5 12.0".split()),
    "oversized": lambda r: r.choice(["1e131072", "1e-16384", "1e99999999999"]),
    "nonfinite": lambda r: r.choice(["NaN", "Infinity", "-Infinity"]),
    "boolean": lambda r: r.choice(["true", "false"]),
    "null": lambda r: "null",
    "text": lambda r: quote(r, r.choice(["", "007", "é\n", 'a"b\\', "\\u0000", "{}"])),
    "bad": lambda r: quote(r, r.choice(["a\0b", "\udc00"])),
    "date": lambda r: f'"{r.randint(1, 9999):04}-02-{r.randint(1, 28):02}"',
    "no date": lambda r: r.choice(['"2023-02-29"', '"0000-01-01"', '"2024-1-1"']),
    "local": lambda r: f'"2024-01-31{r.choice("T ")}23:59:59.{r.randint(0, 999999)}"',
    "zoned": lambda r: '"2024-01-31T01:02:03%s"'
    % r.choice(["Z", "-0730", "\\u002B02"]),
    "fine": lambda r: f'"2024-01-31T01:02:03.123456{r.randint(0, 999):03}Z"',
    "wrapped": lambda r: '{"$numberLong": "%d"}' % r.getrandbits(62),
}


def quote(r, text):
    return json.dumps(text, ensure_ascii=not text.isprintable() or r.random() < 0.3)


def object_maker(r, depth):
    keys = r.sample(KEYS, r.randint(0, 8))
    if r.random() < 0.1:
        keys.append(r.choice(UNNAMEABLE_KEYS))
    makers = {key: value_maker(r, depth) for key in keys}
    comma, colon = r.choice([(",", ":"), (", ", ": "), ("\t,", " :  ")])

    def make():
        chosen = [key for key in keys if r.random() < 0.8]
        if r.random() < 0.2:
            chosen = r.choices(keys, k=len(keys))
        members = (quote(r, key) + colon + makers[key]() for key in chosen)
        return "{" + comma.join(members) + "}"

    return make


def value_maker(r, depth):
    """A function that gives the JSON of one key, mostly of one kind."""
    roll = r.random()
    if roll < 0.25:
        usual, rare = value_maker(r, depth), value_maker(r, depth)
        return lambda: usual() if r.random() < 0.8 else rare()
    if roll < 0.4 and depth < 4:
        element = value_maker(r, depth + 1)
        return lambda: f"[{', '.join(element() for _ in range(r.randint(0, 3)))}]"
    if roll < 0.55 and depth < 4:
        return object_maker(r, depth + 1)
    scalar = r.choice(list(SCALARS.values()))
    return lambda: scalar(r)


class Number(str):
    """A JSON number as written."""


def parse(text):
    return json.loads(text, parse_int=Number, parse_float=Number, parse_constant=Number)


def is_equal(got, wanted):
    """Compares a value, as to_json gives it, with the file's."""
    if isinstance(got, Number) and isinstance(wanted, dict):
        return got == wanted["$numberLong"]
    if isinstance(wanted, dict):
        return got.keys() == wanted.keys() and all(
            is_equal(got[key], wanted[key]) for key in wanted
        )
    if isinstance(wanted, list):
        return len(got) == len(wanted) and all(map(is_equal, got, wanted))
    if isinstance(wanted, Number) and isinstance(got, Number):
        return got == wanted or Decimal(got) == Decimal(wanted)
    if isinstance(wanted, bool) and isinstance(got, str):
        return got == json.dumps(wanted)
    return got == wanted


def is_same_time(got, wanted, type_name):
    if isinstance(wanted, list):
        pairs = zip(got, wanted, strict=True)
        return all(is_same_time(a, b, type_name) for a, b in pairs)
    if wanted is None:
        return got is None
    read = date if type_name.startswith("date") else datetime
    is_fine = re.search(r"\.\d{6}0*[1-9]", wanted)
    return not is_fine and read.fromisoformat(got) == read.fromisoformat(wanted)


def steps_of(path):
    steps = re.findall(r'\.(?:("(?:[^"\\]|\\.)*")|(\w+))', path)
    return [json.loads(quoted) if quoted else plain for quoted, plain in steps]


def take(line, steps):
    """Removes the value that the steps lead to, and gives it."""
    for step in steps[:-1]:
        line = line.get(step) or {}
    return line.pop(steps[-1], None)


def without_blanks(value):
    """Drops nulls and empty objects, which a table shows as missing keys."""
    if not isinstance(value, dict):
        return value
    kept = {key: without_blanks(member) for key, member in value.items()}
    return {key: member for key, member in kept.items() if member not in (None, {})}


def as_written(columns, row):
    """Lets each NAME_exact stand in for NAME, once that is seen to agree."""
    kept = []
    for name, type_name, path, note in columns:
        if note and note.startswith("as written"):
            inexact = row.pop(kept.pop()[0])
            assert inexact is not None or row[name] is None or path == "$", name
        kept.append((name, type_name, path))
    return kept


class Inference(ClusterTest):
    def import_table(self, session, path, depth=1):
        session.execute(
            "DROP FOREIGN TABLE IF EXISTS t;"
            "IMPORT FOREIGN SCHEMA t FROM SERVER jsonl INTO public "
            f"OPTIONS (filename '{path}', depth '{depth}')"
        )

    def check_row(self, columns, row, text):
        left = parse(text)
        for name, type_name, path in as_written(columns, row):
            got = row.pop(name)
            if path is None:
                rest, wanted = without_blanks(got or {}), without_blanks(left)
                self.assertTrue(
                    is_equal(rest, wanted), f"{rest!r:.300} for {text:.900}"
                )
                return
            wanted = parse(text) if path == "$" else take(left, steps_of(path))
            if type_name.startswith(("date", "timestamp")):
                is_same = is_same_time(got, wanted, type_name)
            else:
                is_same = is_equal(got, wanted)
            self.assertTrue(is_same, f"{name} {type_name}: {got!r} for {wanted!r}")
            left = {} if path == "$" else left
        self.assertEqual((row, without_blanks(left)), ({}, {}))

    def check_file(self, session, seed):
        r = random.Random(seed)
        usual, rare = object_maker(r, 0), value_maker(r, 0)
        share = 0.1 if seed % 10 == 0 else 0
        lines = [rare() if r.random() < share else usual() for _ in range(30)]
        path = self.node.write("f.jsonl", "\n".join(lines))
        depth = r.choice([1, 2, 5])
        self.import_table(session, path, depth)
        columns = session.execute(
            "SELECT column_name, type, path, note "
            "FROM jsonl_describe(%s, depth => %s)",
            [str(path), depth],
        ).fetchall()
        for name, *_ in columns:
            self.assertRegex(name, r"^(?!\d)[^\WA-Z]+$")
        rows = session.execute("SELECT to_json(t.*)::text FROM t").fetchall()
        for (row,), line in zip(rows, lines, strict=True):
            self.check_row(columns, parse(row), line)
        self.assertEqual(
            session.execute("SELECT * FROM jsonl_drift('t')").fetchall(), []
        )

    def test_tables_hold_their_files(self):
        session = self.node.connect()
        for seed in range(FILES):
            with self.subTest(seed=seed):
                self.check_file(session, seed)

    def test_double_precision_is_chosen_when_it_prints_back(self):
        r = random.Random(1)
        session = self.node.connect()
        for _ in range(20):
            doubles = [math.ldexp(r.random(), r.randint(-70, 70)) for _ in range(100)]
            doubles += [math.ldexp(1, r.randint(-70, 70)) for _ in range(30)]
            numbers = [
                format(Decimal(f"{x:.{digits}g}"), "f")
                for x in doubles
                for digits in (15, 16, 17)
            ]
            numbers = [n if "." in n else f"{n}.0" for n in numbers]
            line = ",".join(f'"k{i}":{n}' for i, n in enumerate(numbers))
            path = self.node.write("numbers.jsonl", f"{{{line}}}")
            wrong = session.execute(
                "SELECT n FROM ROWS FROM (jsonl_describe(%s), unnest(%s::text[])) "
                "AS d (name, type, path, present, line, example, note, n) "
                "WHERE type <> CASE "
                "WHEN n ~ '\\.0+$' AND n::numeric < 2::numeric ^ 63 THEN 'bigint' "
                "WHEN n::float8::text::numeric = n::numeric THEN 'double precision' "
                "ELSE 'numeric' END",
                [str(path), numbers],
            )
            self.assertEqual(wrong.fetchall(), [])

    def test_fixes_make_a_table_read_a_changed_file(self):
        session = self.node.connect()
        for seed in range(FILES // 3):
            with self.subTest(seed=seed):
                r = random.Random(seed)
                before, after = object_maker(r, 0), object_maker(r, 0)
                lines = [before() for _ in range(10)]
                path = self.node.write("f.jsonl", "\n".join(lines))
                self.import_table(session, path, r.choice([1, 3]))
                lines = lines[: r.choice([0, 10])] + [after() for _ in range(10)]
                self.node.write("f.jsonl", "\n".join(lines))
                for (fix,) in session.execute(
                    "SELECT fix FROM jsonl_drift('t')"
                ).fetchall():
                    session.execute(fix)
                count = session.execute("SELECT count((t.*)::text) FROM t").fetchone()
                self.assertEqual(count, (len(lines),))

    def test_memory_is_bounded_on_a_million_keys(self):
        lines = (f'{{"map":{{"m{i}":1}},"k{i}":{i}}}\n' for i in range(1_000_000))
        path = self.node.write("keys.gz", gzip.compress("".join(lines).encode(), 1))
        session = self.node.connect()
        peak = (
            "SELECT substring(pg_read_file('/proc/self/status') "
            "FROM 'VmHWM:\\s*(\\d+)')::int"
        )
        (before,) = session.execute(peak).fetchone()
        session.execute("SELECT jsonl_describe(%s, depth => 2)", [str(path)])
        (after,) = session.execute(peak).fetchone()
        self.import_table(session, path, depth=2)
        if not SANITIZED:
            self.assertLess(after - before, 32 * 1024)
        last = session.execute("SELECT map, _rest FROM t OFFSET 999999").fetchall()
        self.assertEqual(last, [({"m999999": 1}, {"k999999": 999999})])


class Folders(ClusterTest):
    @unittest.skipUnless(os.geteuid() == 0, "only root can make a stranger's link")
    def test_a_strangers_link_does_not_become_a_table(self):
        secret = self.node.write("secret.jsonl", '{"n": 1}')
        folder = self.node.write("logs/a.jsonl", '{"n": 2}').parent
        (folder / "b.jsonl").symlink_to(secret)
        os.lchown(folder / "b.jsonl", 54321, 54321)
        statement = (
            "IMPORT FOREIGN SCHEMA logs {} FROM SERVER jsonl INTO public "
            f"OPTIONS (directory '{folder}')"
        )
        session = self.node.connect()
        with self.assertRaisesRegex(psycopg.Error, "link.*b.jsonl"):
            session.execute(statement.format(""))
        session.execute(statement.format("EXCEPT (b)"))
        self.assertEqual(session.execute("TABLE a").fetchall(), [(2,)])


class Latin1(ClusterTest):
    encoding = "LATIN1"

    def imported(self, content):
        path = self.node.write("f.jsonl", content)
        session = self.node.connect()
        session.execute(
            "DROP FOREIGN TABLE IF EXISTS t;"
            "IMPORT FOREIGN SCHEMA t FROM SERVER jsonl INTO public "
            f"OPTIONS (filename '{path}', depth '2')"
        )
        return session

    def test_escapes_that_it_lacks_stay_json(self):
        session = self.imported(
            r'{"Größe": "é", "s": "\u540d", "o": {"\u540d": 1}, "\u524d": 2}'
        )
        row = session.execute("SELECT größe, s, o, _rest FROM t").fetchone()
        row = (*row[:3], row[3]["前"])
        self.assertEqual(row, ("é", "名", {"名": 1}, 2))

    def test_characters_that_it_lacks_are_announced(self):
        session = self.imported('{"s": "a"}\n{"s": "名"}\n')
        self.assertRegex(session.notices[-1], 'WARNING: line 2 .* "LATIN1" lacks')
