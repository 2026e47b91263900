"""The scanner and each shortcut against PostgreSQL's own input functions."""

import json
import uuid
from decimal import Decimal

from generated import Generator
from harness import ClusterTest

COUNT = 1500

# What a type's input function makes of a string, or NULL if it refuses.
ORACLE = """
    CREATE OR REPLACE FUNCTION pg_temp.input(string text) RETURNS result
    LANGUAGE plpgsql AS $$
    DECLARE
        result result;
    BEGIN
        result.v := string;
        RETURN result;
    EXCEPTION WHEN data_exception THEN
        RETURN NULL;
    END $$
"""

# *= compares records byte for byte, so it sees what = and printing would not.
DIFFERENCES = """
    SELECT json, found::text, expected::text
    FROM unnest(%s::text[], %s::text[]) WITH ORDINALITY AS inputs (json, string, line)
    LEFT JOIN t USING (line),
    LATERAL (SELECT ROW(v)::result AS found, ROW((pg_temp.input(string)).v)::result
        AS expected OFFSET 0) AS results
    WHERE NOT found *= expected LIMIT 5
"""


class Conversions(ClusterTest):
    def setUp(self):
        self.random = Generator()

    def many(self, generate):
        return [generate() for _ in range(COUNT)]

    def compare(self, type, values, strings=None, options="", zone="UTC"):
        """A column must make of each JSON value what the type's input function
        makes of the matching string: by default the value, without quotes.
        """
        strings = strings or [json.loads(v) if v[0] == '"' else v for v in values]
        path = self.node.write("a.jsonl", "".join(f'{{"v":{v}}}\n' for v in values))
        columns = f"line bigint OPTIONS (meta 'line'), v {type} {options}"
        self.node.create_table("t", columns, filename=path, reject="skip")
        with self.subTest(type=type, zone=zone), self.node.connect() as session:
            session.execute(f"SET timezone = '{zone}'; DROP TYPE IF EXISTS result")
            session.execute(f"CREATE TYPE result AS (v {type}); {ORACLE}")
            differences = session.execute(DIFFERENCES, [values, strings]).fetchall()
            self.assertEqual(differences, [])
            self.assertGreater(self.node.value("SELECT count(v) FROM t"), COUNT / 50)

    def numbers(self):
        """Numbers, and strings that hold one or nearly do."""
        return self.many(self.random.number) + self.many(
            lambda: f'"{self.random.damaged(self.random.number(), "0.-+ :/")}"'
        )

    def test_integers(self):
        def spelled_plainly(value):
            if value[0] == '"':
                return value[1:-1]
            number = Decimal(value)
            return str(int(number)) if number == int(number) else "not whole"

        values = self.numbers() + self.many(self.random.integer)
        for type in "smallint", "integer", "bigint":
            self.compare(type, values, [spelled_plainly(value) for value in values])

    def test_floats(self):
        values = self.numbers() + self.many(lambda: repr(self.random.gauss(0, 1000)))
        self.compare("real", values)
        self.compare("double precision", values)

    def test_numeric(self):
        typmods = ["", "(5)", "(4,4)", "(10,2)", "(19,0)", "(25,7)", "(90,64)"]
        if self.node.version >= 15:
            typmods += ["(5,-2)", "(2,4)"]
        for typmod in typmods:
            self.compare("numeric" + typmod, self.numbers())

    def iso_time(self):
        pick, number = self.random.one_of, self.random.randint
        year = self.random.choice([number(1, 9999), number(1880, 2040), 2024, 1900])
        text = f"{year:04}-{number(1, 12):02}-{number(1, 31):02}"
        if self.random.random() < 0.3:
            text = pick("2024-03-10|2024-11-03|2024-04-07|2024-10-06|2011-12-30")
        if self.random.random() < 0.9:
            text += f"{pick('T| ')}{number(0, 3) if number(0, 1) else number(0, 24):02}"
            text += f":{pick('00|29|30|59|59|60')}"
            text += pick(f"|:{number(0, 60):02}|:59.{self.random.digits(11)}")
            text += pick("||||Z| UTC|+05:30|-0800|+01| -03:30|+15:59|-16")
        return f'"{text}"'

    def test_iso_times(self):
        self.compare("date", self.many(self.iso_time))
        for zone in "UTC", "America/New_York", "Australia/Lord_Howe", "Pacific/Apia":
            self.compare("timestamptz", self.many(self.iso_time), zone=zone)
        self.compare("timestamptz(2)", self.many(self.iso_time))

        # PostgreSQL's timestamp would drop an offset.
        local = [v for v in self.many(self.iso_time) if not set(v[12:]) & set("+-ZU")]
        self.compare("timestamp", local, zone="Asia/Kolkata")
        self.compare("timestamp(0)", local)

    def test_uuid(self):
        def generate():
            text = str(uuid.UUID(int=self.random.getrandbits(128)))
            damaged = self.random.damaged(text, "-gG/:@` 0")
            return f'"{self.random.choice([text, text.upper(), damaged])}"'

        self.compare("uuid", self.many(generate))

    def test_text(self):
        for type in "text", "char(3)":
            self.compare(type, self.many(self.random.string))

    def test_jsonb(self):
        values = [v for v in self.many(lambda: self.random.value(3)) if v != "null"]
        self.compare("jsonb", values, values)

    def test_arrays(self):
        for type, generate in {
            "smallint": lambda: str(self.random.randint(-33000, 33000)),
            "bigint": self.random.integer,
            "real": self.random.number,
            "float8": self.random.number,
            "numeric": self.random.number,
            "boolean": lambda: self.random.one_of("true|false"),
            "text": lambda: f'"{"é" * self.random.randrange(70)}"',
        }.items():

            def array(shape):
                if not shape:
                    return generate() if self.random.random() < 0.9 else "null"
                return f"[{','.join(array(shape[1:]) for _ in range(shape[0]))}]"

            shapes = [[0], [1], [3], [9], [2, 2], [3, 1, 2]]
            values = [array(self.random.choice(shapes)) for _ in range(500)]
            strings = [v.replace("[", "{").replace("]", "}") for v in values]
            self.compare(type + "[]", values, strings)

    def test_damaged_lines(self):
        """The json type checks syntax alone, as the scanner does."""
        alphabet = '""\\\\{}[],:-+.0eEu \t\r\f\x01\x7fé'
        lines = self.many(lambda: self.random.damaged(self.random.value(2), alphabet))
        lines = [line for line in lines if line.strip(" \t\r")]
        path = self.node.write("a.jsonl", "\n".join(lines))
        columns = "line bigint OPTIONS (meta 'line')"
        self.node.create_table("t", columns, filename=path, reject="skip")
        session = self.node.connect()
        session.execute("DROP TYPE IF EXISTS result; CREATE TYPE result AS (v json)")
        session.execute(ORACLE)
        valid = session.execute(
            "SELECT line FROM unnest(%s::text[]) WITH ORDINALITY AS l (string, line)"
            " WHERE (pg_temp.input(string)).v IS NOT NULL",
            [lines],
        ).fetchall()
        self.assertTrue(COUNT / 10 < len(valid) < COUNT * 9 / 10)

        session.execute("SELECT FROM t")
        [scanners] = session.execute(
            "SELECT enumvals FROM pg_settings WHERE name = 'jsonl_fdw.scanner'"
        ).fetchone()
        for scanner in scanners:
            session.execute(f"SET jsonl_fdw.scanner = '{scanner}'")
            read = session.execute("SELECT line FROM t").fetchall()
            self.assertEqual([lines[n - 1] for (n,) in set(read) ^ set(valid)], [])

    def test_pgvector(self):
        if not self.node.sql(
            "SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"
        ):
            self.skipTest("pgvector is not installed")
        self.node.sql("CREATE EXTENSION vector")

        def generate():
            count = self.random.choice([3, 3, 3, 2])
            return json.dumps([self.random.gauss(0, 1) for _ in range(count)])

        self.compare(
            "vector(3)", self.many(generate) + ['"[1,2,3]"', "[1,NaN,3]", "[]"]
        )
        path = self.node.write("b.jsonl", '{"v":[[1,2],[3,4]]}')
        self.node.create_table("t", "v vector[]", filename=path)
        self.assertEqual(self.node.value("SELECT v::text FROM t"), '{"[1,2]","[3,4]"}')
