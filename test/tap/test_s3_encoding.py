"""Keys and URLs are UTF-8, whatever the server's encoding."""

from harness.stores import StoreTest

COLUMNS = "n int, f text OPTIONS (meta 'filename'), k text OPTIONS (partition 'año')"


class Latin1(StoreTest):
    encoding = "LATIN1"

    def setUp(self):
        super().setUp()
        self.write("dé/café/año=é/À.jsonl", '{"n": 1}\n')
        self.serve("s3://lake/dé")

    def test_patterns_and_the_names_that_they_give(self):
        name = "s3://lake/dé/café/año=é/À.jsonl"
        for pattern in "café/año=é/À.jsonl", "café", "*é/*/*", "caf[à-ê]/*=${año}/?.*":
            self.files(pattern, COLUMNS)
            found = self.rows(f"SELECT * FROM t WHERE k = 'é' AND f = '{name}'")
            self.assertEqual(found, [(1, name, "é")], pattern)
        self.assertEqual(self.rows("SELECT filename FROM jsonl_files('t')"), [(name,)])
        self.files("où")
        self.fails("TABLE t", '"s3://lake/dé/où"')
        self.files("où*")
        self.assertEqual(self.rows("TABLE t"), [])
        self.assertIn('no files match "s3://lake/dé/où*"', self.db.notices[-1])

    def test_a_web_address(self):
        self.serve(f"{self.store.address}/web/dé?a=é", None)
        self.files("café/año=é/À.jsonl?b=ü")
        self.assertEqual(self.rows("TABLE t"), [(1,)])
        self.assertEqual(self.store.requests[-1].query, {"a": "é", "b": "ü"})

    def test_export_and_import(self):
        self.export("SELECT 2 AS n", "über.jsonl")
        self.assertTrue((self.folder / "dé/über.jsonl").exists())
        self.write("dé/日本.jsonl", '{"n": 3}\n')
        self.db.execute('IMPORT FOREIGN SCHEMA "." FROM SERVER lake INTO public')
        tables = "SELECT ftrelid::regclass::text FROM pg_foreign_table ORDER BY 1"
        self.assertEqual(self.rows(tables), [('"café"',), ('"über"',)])
        self.assertEqual(self.rows('SELECT n, "año" FROM café'), [(1, "é")])
        self.assertEqual(self.rows("TABLE über"), [(2,)])
