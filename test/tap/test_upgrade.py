"""A database made by version 1.0 keeps its rows, and updates to a fresh catalog."""

from harness import ClusterTest
from harness.inputs import gz

FILES = {
    "events/year=2024/a.jsonl.gz": gz(
        b'{"pageCount": 1, "@k": "a\\u0000", "a": [{"b": 2}], "o": {"p": 3},'
        b' "at": 1500, "day": "never", "more": true}\n'
        b"bad\n"
        b'{"pagecount": 2, "day": "03/04/2024"}\n'
    ),
    "plain.jsonl": '{"n": 1, "o": {"s": "x"}}\n{"n": 2, "o": {"s": "y"}}\n',
    "lenient.jsonl": "{'n': 1,}\nbad\n",
}
PATHS = {
    "events": "events/**/*.{jsonl,gz}",
    "plain": "plain.jsonl",
    "lenient": "lenient.jsonl",
}

# Every option and function of 1.0.
SCHEMA = r"""
CREATE EXTENSION jsonl_fdw VERSION '1.0';
CREATE SERVER jsonl FOREIGN DATA WRAPPER jsonl_fdw;
CREATE SERVER lenient FOREIGN DATA WRAPPER jsonl_fdw OPTIONS (reject 'skip',
    reject_limit '9', parser 'json-c', layout 'lines', bad_characters 'reject');
CREATE FOREIGN TABLE events (
    pagecount int,
    k text OPTIONS (key '@k'),
    b int OPTIONS (path '$.a[0].b'),
    "o.p" int,
    at timestamptz OPTIONS (datetime_format 'epoch_ms'),
    day date OPTIONS (datetime_format 'DD/MM/YYYY', bad_value 'null'),
    year int OPTIONS (partition 'year'),
    file text OPTIONS (meta 'filename'),
    line bigint OPTIONS (meta 'line'),
    place bigint OPTIONS (meta 'offset'),
    rest jsonb OPTIONS (meta 'rest')
) SERVER jsonl OPTIONS (filename :'events', reject 'log', reject_limit '1',
    parser 'strict', bad_characters 'replace');
CREATE FOREIGN TABLE lenient (n int) SERVER lenient OPTIONS (filename :'lenient');
CREATE FOREIGN TABLE piped (n int) SERVER jsonl
    OPTIONS (program $$echo '[{"n": 1}, {"n": 2}]'$$, layout 'document');
IMPORT FOREIGN SCHEMA imported FROM SERVER jsonl INTO public
    OPTIONS (filename :'plain', depth '2', sample_size '1MB');
CREATE VIEW described AS SELECT * FROM jsonl_describe(:'plain');
CREATE VIEW described_by_name AS SELECT * FROM jsonl_describe(
    program => 'cat ' || :'plain', depth => 2, sample_size => '1MB', reject => 'skip',
    reject_limit => 1, parser => 'strict', layout => 'lines',
    bad_characters => 'reject');
CREATE VIEW rejects AS SELECT * FROM jsonl_rejects('events');
CREATE FOREIGN TABLE narrow (n int) SERVER jsonl OPTIONS (filename :'plain');
CREATE VIEW drift AS SELECT * FROM jsonl_drift('narrow');
"""

ROWS = {
    'SELECT pagecount, k, b, "o.p", at::text, day::text, year FROM events': [
        (1, "a\ufffd", 2, 3, "1970-01-01 00:00:01.5+00", None, 2024),
        (2, None, None, None, None, "2024-04-03", 2024),
    ],
    "SELECT right(file, 10), line, place, rest -> 'more' FROM events": [
        ("a.jsonl.gz", 1, 0, True),
        ("a.jsonl.gz", 3, 112, None),
    ],
    "TABLE lenient": [(1,)],
    "TABLE piped": [(1,), (2,)],
    "TABLE imported": [(1, "x"), (2, "y")],
    "SELECT column_name, type, present, first_line FROM described": [
        ("n", "bigint", 2, 1),
        ("o", "jsonb", 2, 1),
    ],
    "SELECT type, example FROM described_by_name": [("bigint", "1"), ("text", "x")],
    "SELECT line, byte_offset, raw FROM rejects": [(2, 108, "bad")],
    "SELECT column_name FROM drift": [("o",)],
}

EXTENSION = """
SELECT extversion, extrelocatable, extconfig::regclass[]::text, extcondition
FROM pg_extension WHERE extname = 'jsonl_fdw'"""


class Upgrade(ClusterTest):
    maxDiff = None

    def database(self, name):
        self.node.sql(f"CREATE DATABASE {name}")
        return name

    def made_by_1_0(self, name):
        for file, content in FILES.items():
            self.node.write(file, content)
        variables = [f"--set={key}={self.node.files}/{x}" for key, x in PATHS.items()]
        self.node.psql(SCHEMA, "-d", self.database(name), *variables)
        return name

    def update(self, dbname):
        self.node.sql("ALTER EXTENSION jsonl_fdw UPDATE", dbname=dbname)

    def restored(self, dbname):
        dump = self.node.run("pg_dump", dbname).stdout
        copy = self.database(f"{dbname}_restored")
        self.node.psql(dump, "-d", copy)
        return copy

    def assert_rows(self, dbname):
        rows = {query: self.node.sql(query, dbname=dbname) for query in ROWS}
        self.assertEqual(rows, ROWS)

    def catalog(self, dbname):
        """With --binary-upgrade, pg_dump spells out the extension's members."""
        dump = self.node.run("pg_dump", "--binary-upgrade", "--schema-only", dbname)
        varying = ("--", "\\", "SELECT pg_catalog.binary_upgrade_", "SET relfrozenxid")
        varying += ("WHERE oid = '",)
        lines = [x for x in dump.stdout.splitlines() if not x.startswith(varying)]
        return lines + self.node.sql(EXTENSION, dbname=dbname)

    def test_before_the_update(self):
        old = self.made_by_1_0("waiting")
        self.assertEqual(self.node.sql(EXTENSION, dbname=old)[0][0], "1.0")
        self.assert_rows(old)
        self.assert_rows(self.restored(old))

    def test_after_the_update(self):
        old = self.made_by_1_0("updated")
        self.update(old)
        self.assert_rows(old)
        self.assert_rows(self.restored(old))

    def test_updated_catalog_is_as_a_fresh_one(self):
        fresh, old = self.database("fresh"), self.database("old")
        self.node.sql("CREATE EXTENSION jsonl_fdw", dbname=fresh)
        self.node.sql("CREATE EXTENSION jsonl_fdw VERSION '1.0'", dbname=old)
        expected = self.catalog(fresh)
        self.assertIn("COMMENT ON FUNCTION public.jsonl_drift", str(expected))
        self.assertNotEqual(self.catalog(old), expected)
        self.update(old)
        self.assertEqual(self.catalog(old), expected)
