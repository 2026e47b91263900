"""Damaged input, through all that reads outside bytes and needs a server.

The damage is random: JSONL_SEED picks it, and JSONL_ROUNDS multiplies it.
scripts/fuzz runs this under the sanitizers.
"""

import json
import os

import psycopg
from generated import Generator
from harness.inputs import gz, numbered, zst
from harness.scans import ScanTest
from harness.stores import StoreTest

ROUNDS = int(os.environ.get("JSONL_ROUNDS", 1))
TOKENS = [
    *(bytes([byte]) for byte in b'{}[]()",:.-+\\/ eTZ09\0\x1e\xff\xc3'),
    *b"\\u0000 \\ud83d \\u00e9 null NaN 1e999 2147483648 9223372036854775808".split(),
    *[b"\xef\xbb\xbf", b"\x1f\x8b", b"\x28\xb5\x2f\xfd", "\u202f".encode(), b"9" * 40],
]
NESTED = '{"a": [1, -2.5e3, {"b": null, "é": "x\\n\\ud83d\\ude00"}], "a": [[], true]}'

# A column's definition, and values to start from.
VALUES = {
    "jsonb": [NESTED, '"text"', "1.50"],
    "json": [NESTED],
    "text": [NESTED, '"a\\tb\\u00e9 and enough to fill a vector of 32 bytes"'],
    "varchar(5)": ['"größe"'],
    "bigint": ["-12", '"1e3"', '{"$numberLong": "5"}'],
    "numeric(12, 3)": ["1234.5678e-2", '{"$numberDecimal": "1.5"}'],
    "real": ["1.5e10", '"-Infinity"'],
    "boolean": ["true", '"no"'],
    "uuid": ['"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"'],
    "bytea": ['"\\\\x00ff"', "[0, 255]"],
    "bytea OPTIONS (binary_format 'base64')": ['"aGVsbG8="'],
    "timestamptz": [
        '"2024-02-29T12:30:00.123456789+05:30"',
        '"2024-02-29T12:30:00Z[UTC]"',
        '"2024-02-29 12:30:00.5 +0100 CET m=+0.001"',
        '"Feb 29, 2024 1:30:00\u202fPM"',
        '"/Date(1700000000000)/"',
        '{"$date": {"$numberLong": "1700000000000"}}',
    ],
    "timestamp OPTIONS (datetime_format 'epoch_ns')": ["1700000000123456789", "-1.5"],
    "date OPTIONS (datetime_format 'DD/MM/YYYY')": ['"29/02/2024"'],
    "timetz": ['"12:30:00.5+01"'],
    "interval": ['"-1h30m12.5µs"', '"1.12:30:00"', '"P1Y2M3DT4.5S"', '"1 day -02:03"'],
    "interval OPTIONS (datetime_format 'epoch_ms')": ["1500.5"],
    "daterange": ['"[2024-01-01,\\"2024-02-01\\")"'],
    "date[]": ['"{2024-01-01,NULL}"', '["2024-01-01", null]'],
    "int[]": ["[1, 2, 3]", "[[1, null], [3, 4]]"],
    "text[]": ['["a", "b\\n", 1]'],
    "pair[] OPTIONS (bad_value 'null')": ['[{"x": 1, "y": ["a"]}, {"X": "2"}]'],
}
LINES = "".join(
    f'{{"n": 1, "v{place}": {value}}}\n'
    for place, values in enumerate(VALUES.values())
    for value in values
).encode()


class Mutator(Generator):
    def mutant(self, seeds):
        data = self.choice(seeds)
        for _ in range(self.choice([1, 1, 2, 5])):
            start = self.randint(0, len(data))
            stop = start + self.choice([0, 0, 1, 1, 1, 2, 8, 8, len(data)])
            other = self.choice(seeds)
            replacements = [
                b"",
                self.choice(TOKENS),
                self.randbytes(1),
                self.digits(4).encode(),
                bytes(byte ^ 1 << self.randrange(8) for byte in data[start:stop]),
                data[start:stop][:8] * self.choice([2, 40, 1100]),
                other[self.randrange(len(other)) :][:12],
            ]
            data = data[:start] + self.choice(replacements) + data[stop:]
        return data

    def mutants(self, seeds, count):
        return [self.mutant(seeds) for _ in range(count * ROUNDS)]

    def lines(self, values, count):
        """Lines whose member v is a mutant, and none of which is blank."""
        mutants = self.mutants([value.encode() for value in values], count)
        return [b'{"v": %s}\n' % mutant.replace(b"\n", b"") for mutant in mutants]


class MutationTest(ScanTest):
    settings = {"session_preload_libraries": "jsonl_fdw", "statement_timeout": "5min"}

    def setUp(self):
        super().setUp()
        self.random = Mutator()
        self.db.execute("SET client_min_messages = error")

    def attempt(self, action, data):
        """The action's result, or None if it refuses the data as it should."""
        try:
            return action()
        except psycopg.Error as error:
            # Not a lost connection, a timeout or an internal error.
            if error.sqlstate in (None, "57014", "XX000"):
                self.fail(f"{error} for {data!r}")
            return None

    def scan(self, data, query="TABLE t"):
        self.write("f", data)
        return self.attempt(lambda: self.rows(query), data)

    def assert_some_refused(self, outcomes):
        """Mutants that all pass, or all fail, would not have gone deep."""
        self.assertEqual({outcome is None for outcome in outcomes}, {True, False})


class Files(MutationTest):
    def test_each_value_is_read_or_rejected(self):
        self.db.execute("CREATE TYPE pair AS (x int, y text[])")
        for column, values in VALUES.items():
            for options in {}, {"parser": "json-c"}, {"bad_characters": "replace"}:
                with self.subTest(column=column, **options):
                    lines = self.random.lines(values, 300)
                    self.table(b"".join(lines), f"v {column}", reject="skip", **options)
                    read = len(self.rows("SELECT v::text FROM t"))
                    rejected = len(self.rows("SELECT * FROM jsonl_rejects('t')"))
                    self.assertEqual(read + rejected, len(lines))
                    self.assertTrue(read and rejected)

    def test_jsonb_is_as_core_makes_it(self):
        values = [NESTED, *(self.random.value(3) for _ in range(30))]
        columns = "ours jsonb OPTIONS (key 'v'), written json OPTIONS (key 'v')"
        self.table(b"".join(self.random.lines(values, 3000)), columns, reject="skip")
        # Core refuses NaN, and a bad value that a duplicate key replaces.
        self.db.execute(
            """CREATE FUNCTION cores(json) RETURNS text LANGUAGE plpgsql AS 'BEGIN
            RETURN $1::jsonb; EXCEPTION WHEN data_exception THEN RETURN NULL; END'"""
        )
        same = "SELECT bool_and(ours::text = cores(written)) FROM t"
        self.assertEqual(self.rows(same), [(True,)])

    def test_damaged_archives_give_no_other_rows(self):
        text = numbered(0, 300)
        seeds = [gz(text), gz(text, 0), zst(text), gz(zst(text)), zst(gz(text))]
        seeds.append(b"\x50\x2a\x4d\x18\2\0\0\0ab" + zst(text) * 2)
        self.table()
        outcomes = [self.scan(data) for data in self.random.mutants(seeds, 600)]
        self.assert_some_refused(outcomes)
        rows = {row for outcome in outcomes for row in outcome or []}
        self.assertEqual(rows, {(n,) for n in range(300)})

    def test_a_client_is_read_as_a_file_is(self):
        text = numbered(0, 20)
        seeds = [text, gz(text) * 2, zst(text), text.decode().encode("utf-16")]
        self.db.execute("CREATE TABLE heap (n int)")
        copy = "COPY heap FROM {} (FORMAT jsonl, REJECT skip)"

        def load(source, data):
            with self.db.transaction(force_rollback=True), self.db.cursor() as cursor:
                if source != "STDIN":
                    cursor.execute(copy.format(f"'{source}'"))
                else:
                    with cursor.copy(copy.format(source)) as stream:
                        size = self.random.choice([1, 3, 64, 9999])
                        for at in range(0, len(data), size):
                            stream.write(data[at : at + size])
                return self.rows("SELECT n FROM heap ORDER BY n")

        outcomes = []
        for data in self.random.mutants(seeds, 200):
            sent, stored = (
                self.attempt(lambda: load(source, data), data)
                for source in ("STDIN", self.write("f", data))
            )
            self.assertEqual(sent, stored, data)
            outcomes.append(sent)
        self.assert_some_refused(outcomes)

    def test_a_root_gives_the_same_rows_in_both_layouts(self):
        seed = (
            b'{"id": 1, "a": [{"b": [{"n": 1}, {"n": [2]}]}, {"b": []}, {"b": [{}]}]}'
        )
        columns = "n jsonb, place int OPTIONS (meta 'index')"
        common = {"filename": self.folder, "root": "$.a[*].b[*]"}
        for layout in "lines", "document":
            self.node.create_table(layout, columns, layout=layout, **common)
        outcomes = []
        for data in self.random.mutants([seed], 500):
            outcomes.append(self.scan(data, "TABLE lines"))
            streamed = self.scan(data, "TABLE document")
            if outcomes[-1] and streamed is not None:
                self.assertEqual(streamed, outcomes[-1], data)
        self.assert_some_refused(outcomes)

    def test_an_imported_table_can_be_read(self):
        document = json.dumps([json.loads(x) for x in LINES.splitlines()], indent=1)
        path = self.folder / "f"
        outcomes = []
        for data in self.random.mutants([LINES, document.encode()], 150):
            layout = "document" if data.startswith(b"[") else "lines"
            self.write("f", data)
            statement = f"""DROP FOREIGN TABLE IF EXISTS t;
                IMPORT FOREIGN SCHEMA t FROM SERVER jsonl INTO public OPTIONS
                (filename '{path}', reject 'skip', depth '3', layout '{layout}')"""
            outcomes.append(self.attempt(lambda: self.db.execute(statement), data))
            if outcomes[-1]:
                self.rows("SELECT t::text FROM t")
                self.rows("SELECT * FROM jsonl_drift('t')")
        self.assert_some_refused(outcomes)


class Listings(MutationTest, StoreTest):
    def test_a_damaged_listing_stays_in_the_location(self):
        def damage(request):
            reply = self.store.serve(request)
            reply.text = self.random.mutant([reply.text])
            return reply

        for n, name in enumerate(["d/a b", "d/é/c", "outside"]):
            self.write(name, numbered(n, n + 1))
        self.files("**")
        self.store.intercept("list-type", damage)
        outcomes = [
            self.attempt(lambda: self.rows("TABLE t"), "a listing")
            for _ in range(200 * ROUNDS)
        ]
        self.assert_some_refused(outcomes)
        self.assertEqual({row for x in outcomes for row in x or []}, {(0,), (1,)})
        self.assertEqual({request.key[:2] for request in self.reads()}, {"d/"})
