"""pg_dump and pg_upgrade keep every table and option."""

from harness import SANITIZED, ClusterTest, Installation
from harness.inputs import gz

SCHEMA = r"""
CREATE ROLE keeper; CREATE ROLE reader;
CREATE SERVER lenient FOREIGN DATA WRAPPER jsonl_fdw OPTIONS (
    reject 'skip', reject_limit '9', parser 'json-c', bad_characters 'replace');
CREATE TYPE pair AS (x int, y text);
CREATE FOREIGN TABLE everything (
    n int NOT NULL,
    gone int,
    twice int GENERATED ALWAYS AS (n * 2) STORED,
    "Odd ""Name" text OPTIONS (key 'it''s \ é'),
    p pair OPTIONS (path '$.a[0]."b.c"'),
    stamp timestamptz OPTIONS (datetime_format 'epoch_ms'),
    day date OPTIONS (datetime_format 'DD/MM/YYYY', bad_value 'null'),
    year int OPTIONS (partition 'year'),
    file text OPTIONS (meta 'filename'),
    line bigint OPTIONS (meta 'line'),
    at bigint OPTIONS (meta 'offset'),
    rest jsonb OPTIONS (meta 'rest')
) SERVER lenient OPTIONS (filename :'pattern', reject 'log');
ALTER FOREIGN TABLE everything DROP gone, OWNER TO keeper;
GRANT SELECT (n) ON everything TO reader;
CREATE FOREIGN TABLE piped (n int) SERVER jsonl
    OPTIONS (program $$echo '[{"n": 1}, {"n": 2}]'$$, layout 'document');
CREATE FOREIGN TABLE absent (n int) SERVER jsonl OPTIONS (filename 'absent/*.jsonl');
CREATE TABLE parent (n int) PARTITION BY RANGE (n);
CREATE FOREIGN TABLE old PARTITION OF parent FOR VALUES FROM (0) TO (5)
    SERVER lenient OPTIONS (filename :'pattern');
CREATE TABLE new PARTITION OF parent DEFAULT;
INSERT INTO new VALUES (7);
CREATE VIEW bad AS SELECT line, raw FROM jsonl_rejects('everything');
CREATE MATERIALIZED VIEW kept AS TABLE piped;
IMPORT FOREIGN SCHEMA imported FROM SERVER jsonl INTO public
    OPTIONS (filename :'pattern', reject 'skip', depth '2');
"""
LINES = """\
{"n": 1, "it's \\\\ é": "a", "a": [{"b.c": {"x": 1, "y": "z"}}], "stamp": 1500}
bad
{"n": 2, "day": "03/04/2024", "other": {"innerKey": true}}
"""
QUERIES = [
    "SELECT srvname, srvoptions FROM pg_foreign_server ORDER BY 1",
    """SELECT relname, relowner::regrole::text, ftoptions, attname,
            atttypid::regtype::text, attfdwoptions, attnotnull, attacl::text
        FROM pg_foreign_table JOIN pg_class c ON c.oid = ftrelid
            JOIN pg_attribute ON attrelid = ftrelid
        WHERE attnum > 0 AND NOT attisdropped ORDER BY relname, attnum""",
    *(
        f"SELECT t::text FROM {table} t"
        for table in "everything piped parent bad kept imported".split()
    ),
]

# 15.20 gives every column this option. A release of 18 that lacks it refuses the
# dump of any table, with or without the extension.
HAS_PG_ATTVER = """SELECT count(*) > 0 FROM pg_attribute
    WHERE attoptions::text LIKE '%pg_attver%'"""


class Backup(ClusterTest):
    def fill(self, node):
        self.node.write("year=2024/f.jsonl.gz", gz(LINES.encode()))
        node.psql(SCHEMA, f"--set=pattern={self.node.files}/**/*.{{jsonl,gz}}")
        return self.contents(node)

    def contents(self, node, **where):
        """pg_dump sorts options, so their order does not count."""
        results = [node.sql(query, **where) for query in QUERIES]
        self.assertTrue(all(results))
        return [
            [set(field) if isinstance(field, list) else field for field in row]
            for rows in results
            for row in rows
        ]

    def test_dump_and_restore(self):
        expected = self.fill(self.node)
        archive = self.node.host / "archive"
        self.node.run("pg_dump", "-Fc", "-f", archive)
        self.node.sql("CREATE DATABASE restored")
        self.node.run("pg_restore", "--exit-on-error", "-d", "restored", archive)
        self.assertEqual(self.contents(self.node, dbname="restored"), expected)

    def test_upgrade_to_18(self):
        if self.node.version == 18 or SANITIZED:
            self.skipTest("needs an older version, without sanitizers")
        new = self.new_cluster(Installation.of_version(18))
        old = self.start_node()
        expected = self.fill(old)
        old.stop()
        new.initdb(options=["--no-data-checksums"])
        new.start()
        if self.node.value(HAS_PG_ATTVER) and not new.value(HAS_PG_ATTVER):
            self.skipTest("this release of 18 predates the old server's pg_attver")
        new.stop()
        source = ["-b", old.installation.bindir, "-d", old.data]
        target = ["-B", new.installation.bindir, "-D", new.data]
        new.run("pg_upgrade", "--no-sync", *source, *target)
        new.start()
        self.assertEqual(self.contents(new), expected)
