"""Generated tables of every built-in type come back equal from COPY TO and FROM."""

import json
import os
import random
import struct

import psycopg
from harness import ClusterTest

SEED = int(os.environ.get("JSONL_SEED", "1"))
ROWS = 150
chance = random.Random(SEED)


def one_of(*choices):
    """A generator that picks among texts and other generators."""

    def generate():
        choice = chance.choice(choices)
        return choice() if callable(choice) else choice

    return generate


def between(least, most):
    return lambda: str(chance.randint(least, most))


def integer(bits):
    least, most = -(2 ** (bits - 1)), 2 ** (bits - 1) - 1
    return one_of(str(least), str(most), between(least, most), between(-9, 9))


def floating(code):
    def any_bits():
        return repr(struct.unpack(code, chance.randbytes(struct.calcsize(code)))[0])

    return one_of("NaN", "Infinity", "-Infinity", "-0", "0.1", "1e15", *[any_bits] * 6)


def pattern(template, *parts):
    return lambda: template.format(*(part() for part in parts))


def digits(alphabet, least, most):
    return lambda: "".join(chance.choices(alphabet, k=chance.randint(least, most)))


def hexadecimal(count):
    return digits("0123456789abcdef", count, count)


def day():
    year = chance.choice([1, 99, 1800, 1970, 2000, 2024, 9999, 10000, 290000])
    year += chance.randrange(3)
    return f"{year:04}-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"


def clock():
    fraction = chance.choice(["", ".5", f".{chance.randrange(10**6):06}"])
    hour, minute, second = (chance.randrange(limit) for limit in (24, 60, 60))
    return f"{hour:02}:{minute:02}:{second:02}{fraction}"


def json_value(depth=0):
    kind = chance.randrange(6 if depth < 3 else 4)
    members = range(chance.randrange(4))
    if kind == 4:
        return [json_value(depth + 1) for _ in members]
    if kind == 5:
        return {text(): json_value(depth + 1) for _ in members}
    return [text(), chance.random() * 1e20, 10**30, None if depth else True][kind]


def json_text():
    return json.dumps(json_value(), ensure_ascii=chance.random() < 0.5)


def json_element():
    return f'{{"in": {json_text()}}}'


def range_of(low, high):
    return one_of(
        "empty", "(,)", pattern('["{}",)', low), pattern('("{}","{}"]', low, high)
    )


def multirange_of(generate):
    return one_of("{}", pattern("{{{}}}", generate))


LETTERS = "ab \"\\/\n\r\t\b\x01\x7f{}[](),'é表\u2028\ufeff😀"
WORDS = ["", "null", "NULL", "NaN", "\\.", "123", "[1]", "\\u0000"]
text = one_of(*WORDS, *[digits(LETTERS, 0, 12)] * 12)
real = one_of("0", "-1.5", "1e100", lambda: repr(chance.random()))
point = pattern("({},{})", real, real)
offset = one_of("+00", "-08", "+05:45", "+15:59:59")
infinite = one_of("infinity", "-infinity")
ancient = one_of("0001-12-31", "0044-03-15", "4713-01-01")
timestamp = one_of(
    infinite, pattern("{} {} BC", ancient, clock), *[pattern("{} {}", day, clock)] * 4
)
octet = between(0, 255)
small = between(-99, 99)
number = digits("0123456789", 1, 40)
RANGES = {
    "int4": range_of(between(-99, -2), between(0, 99)),
    "int8": range_of(between(-(2**62), -2), between(0, 2**62)),
    "num": range_of(pattern("-{}.50", number), number),
    "date": range_of(pattern("{} BC", ancient), day),
    "ts": range_of(one_of("-infinity"), pattern("{} {}", day, clock)),
    "tstz": range_of(pattern("{} BC", ancient), pattern("{} {}", day, clock)),
}

TYPES = {
    "bool": one_of("t", "f"),
    "int2": integer(16),
    "int4": integer(32),
    "int8": integer(64),
    "float4": floating("f"),
    "float8": floating("d"),
    "numeric": one_of(
        "NaN",
        "Infinity",
        "-Infinity",
        "0.00",
        "1e999",
        pattern("-{}.{}", number, number),
    ),
    "numeric(12, 3)": pattern("{}.{}", small, number),
    "money": one_of("-92233720368547758.08", pattern("{}.25", integer(32))),
    "text": text,
    "varchar(12)": text,
    "char(14)": text,
    "name": text,
    '"char"': one_of("", "a", '"', "\\", "7", "\n"),
    "bytea": lambda: "\\x" + chance.randbytes(chance.randrange(20)).hex(),
    "date": one_of(infinite, pattern("{} BC", ancient), "5874897-12-31", day, day),
    "time": one_of("24:00", clock, clock),
    "timetz": pattern("{}{}", one_of("24:00", clock, clock), offset),
    "timestamp": timestamp,
    "timestamp(2)": timestamp,
    "timestamptz": timestamp,
    "interval": one_of(
        "0",
        pattern("{} days", small),
        pattern("-1 days -{}", clock),
        pattern("{} months {} days +{}", integer(24), integer(24), clock),
    ),
    "uuid": hexadecimal(32),
    "json": json_text,
    "jsonb": json_text,
    "jsonpath": one_of("$.a[*] ? (@ > 1)", 'strict $."b\\"c"', "1", '"s"'),
    "inet": one_of("::1", "2001:db8::/32", pattern("10.{}.0.{}/8", octet, octet)),
    "cidr": one_of("::/0", pattern("10.{}.0.0/16", octet)),
    "macaddr": hexadecimal(12),
    "macaddr8": hexadecimal(16),
    "bit(5)": digits("01", 5, 5),
    "varbit": digits("01", 0, 70),
    "point": point,
    "line": pattern("{{1,{},{}}}", real, real),
    "lseg": pattern("[{},{}]", point, point),
    "box": pattern("{},{}", point, point),
    "path": one_of(*(pattern(p, point, point) for p in ("[{},{}]", "({},{})"))),
    "polygon": pattern("({},{},{})", point, point, point),
    "circle": pattern("<{},0.1>", point),
    "tsvector": one_of("", "a:1A,2 'b c'", "'\\\\'"),
    "tsquery": one_of("a & !b", "a:* <-> 'b c'"),
    "xml": one_of("", "<a b='1'>\n\"é\"</a>", "text"),
    "oid": between(0, 2**32 - 1),
    "xid": between(0, 2**32 - 1),
    "xid8": between(0, 2**63),
    "cid": between(0, 2**32 - 1),
    "tid": pattern("({},{})", octet, octet),
    "pg_lsn": pattern("{}/{}", hexadecimal(8), hexadecimal(8)),
    "pg_snapshot": one_of("10:20:10,14", "5:5:"),
    "txid_snapshot": one_of("10:20:10,14", "5:5:"),
    "int2vector": one_of("", pattern("{} {}", small, small)),
    "oidvector": one_of("", pattern("{} {}", octet, octet)),
    "aclitem": one_of("=r/postgres", "postgres=a*w/postgres"),
    "refcursor": text,
    "regclass": one_of("pg_class", "information_schema.tables", "-"),
    "regcollation": one_of('"C"'),
    "regconfig": one_of("english"),
    "regdictionary": one_of("simple"),
    "regnamespace": one_of("public"),
    "regoper": one_of("||/"),
    "regoperator": one_of("+(int4,int4)"),
    "regproc": one_of("now"),
    "regprocedure": one_of("abs(int4)"),
    "regrole": one_of("postgres"),
    "regtype": one_of("int4", "text[]"),
    **{f"{name}range": generate for name, generate in RANGES.items()},
    **{f"{name}multirange": multirange_of(each) for name, each in RANGES.items()},
}

WRITER_SETTINGS = [
    "SET timezone = 'UTC'",
    "SET timezone = 'America/New_York'; SET datestyle = 'SQL, DMY';"
    "SET intervalstyle = sql_standard; SET extra_float_digits = -5",
    "SET timezone = 'Asia/Kolkata'; SET datestyle = Postgres;"
    "SET bytea_output = escape",
]
READER_SETTINGS = [
    "SET timezone = 'Asia/Tokyo'; SET intervalstyle = sql_standard",
    "SET datestyle = 'German'",
    "SET timezone = 'Europe/Dublin'; SET datestyle = 'SQL, YMD'",
]


def quoted(value):
    """As an element of an array, or a field of a row."""
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'


def maybe(generate):
    return None if chance.random() < 0.1 else generate()


def array_of(generate, delimiter=","):
    def level(sizes):
        if not sizes:
            value = maybe(generate)
            return "NULL" if value is None else quoted(value)
        return "{" + delimiter.join(level(sizes[1:]) for _ in range(sizes[0])) + "}"

    return lambda: level(chance.choice([[0], [1], [3], [2, 2], [1, 2, 1]]))


def row_of(*generators):
    def generate():
        values = [maybe(each) for each in generators]
        return "(" + ",".join("" if v is None else quoted(v) for v in values) + ")"

    return generate


class RoundTrip(ClusterTest):
    settings = {"session_preload_libraries": "jsonl_fdw"}

    def setUp(self):
        self.connection = self.node.connect()

    def fill(self, name, generate):
        """Table "a" has the type alone, in an array, in a row and in both."""
        element = json_element if name in ("json", "jsonb") else generate
        array = array_of(element, ";" if name == "box" else ",")
        row = row_of(generate, array)
        self.connection.execute(
            f"""DROP TABLE IF EXISTS a, b; DROP TYPE IF EXISTS pair;
            CREATE TYPE pair AS (one {name}, "Many" {name}[]);
            CREATE TABLE a (one {name}, many {name}[], pair pair, pairs pair[]);
            CREATE TABLE b (LIKE a)"""
        )
        with self.connection.cursor().copy("COPY a FROM STDIN") as copy:
            for _ in range(ROWS):
                columns = generate, array, row, array_of(row)
                copy.write_row([maybe(column) for column in columns])

    def lines(self, query):
        return [line for (line,) in self.connection.execute(query)]

    def check(self, name, generate):
        self.fill(name, generate)
        path = self.node.files / "out.jsonl"
        self.connection.execute(f"COPY a TO '{path}' (FORMAT jsonl)")
        written = path.read_bytes().decode().split("\n")[:-1]
        self.assertEqual(written, self.lines("SELECT to_json(a)::text FROM a"))

        original = self.lines("SELECT a::text FROM a")
        suffixes = ".jsonl", ".gz", ".zst"
        for writer, reader, suffix in zip(WRITER_SETTINGS, READER_SETTINGS, suffixes):
            path = path.with_suffix(suffix)
            self.connection.execute(
                f"""{writer}; COPY a TO '{path}' (FORMAT jsonl); RESET ALL; TRUNCATE b;
                {reader}; COPY b FROM '{path}' (FORMAT jsonl); RESET ALL"""
            )
            copied = self.lines("SELECT b::text FROM b")
            for before, after in zip(original, copied, strict=True):
                self.assertEqual(before, after)

    def test_every_type(self):
        has_xml = "libxml" in self.node.value(
            "SELECT setting FROM pg_config WHERE name = 'CONFIGURE'"
        )
        failures = []
        for name, generate in TYPES.items():
            try:
                if name != "xml" or has_xml:
                    self.check(name, generate)
            except (AssertionError, psycopg.Error) as error:
                failures.append(f"{name}: {str(error)[:500]}")
        self.assertFalse(failures, "\n".join([f"seed {SEED}", *failures]))

    def test_no_type_is_left_out(self):
        missing = self.node.sql(
            """SELECT typname FROM pg_type
            WHERE typnamespace = 'pg_catalog'::regnamespace
                AND typtype IN ('b', 'r', 'm') AND typarray <> 0
                AND oid <> ALL (%s::regtype[]::oid[])""",
            [list(TYPES)],
        )
        # Its input function refuses everything.
        self.assertEqual(missing, [("gtsvector",)])
