"""A role that has only USAGE on a server reaches its location, and no further."""

import psycopg

from harness.inputs import numbered, totals
from harness.scans import TOTALS
from harness.stores import StoreTest, options

OUTSIDE = "not below the server's location"
SECRET = '{"n": 7, "pin": "s3cret"}\n'


class Locations(StoreTest):
    def setUp(self):
        super().setUp()
        self.write("d/x/f", numbered(0, 3))
        self.secret = self.write("secret", SECRET)
        self.write("dx/secret", SECRET)
        self.db.execute("CREATE TABLE m (n int, pin text)")

    def entrances(self, path):
        """Each statement that reads a path."""
        files, server = options(files=path), "FROM SERVER lake INTO public"
        live = "CREATE FOREIGN TABLE t (pin text) SERVER lake "
        live += options(files=path, live="true")
        return [
            f"CREATE FOREIGN TABLE t (pin text) SERVER lake {files}; TABLE t",
            f"COPY m FROM '{path}' (FORMAT jsonl, SERVER 'lake')",
            f"SELECT * FROM jsonl_describe('{path}', server => 'lake')",
            f"SELECT * FROM jsonl_read('{path}', server => 'lake') AS r(pin text)",
            f"IMPORT FOREIGN SCHEMA t {server} {files}",
            f"{live}; SELECT jsonl_load('t', 'm')",
            f"{live}; SELECT jsonl_files('t')",
        ]

    def refuses(self, path):
        for statement in self.entrances(path):
            with self.subTest(statement):
                self.fails_without(["s3cret"], statement, OUTSIDE)

    def refuses_writing(self, path):
        with self.subTest(path), self.assertRaisesRegex(psycopg.Error, OUTSIDE):
            self.export("SELECT 1 AS n", path)

    def test_a_refused_codec_leaves_no_folder(self):
        self.serve(self.folder / "d")
        with self.assertRaisesRegex(psycopg.Error, 'file of kind ".xz"'):
            self.export("SELECT 1", "new/f.xz")
        self.assertFalse((self.folder / "d/new").exists())

    def test_a_folder(self):
        self.serve(self.folder / "d")
        (self.folder / "d/link").symlink_to(self.folder / "d/x")
        self.export("SELECT 3 AS n", "new/g.gz")
        self.files("{link/f,new/*.gz}")
        self.assertEqual(self.rows(TOTALS), totals(0, 4))
        self.db.execute("COPY m FROM 'x' (FORMAT jsonl, SERVER 'lake')")
        self.assertEqual(self.rows("SELECT count(*) FROM m"), [(3,)])
        self.write("d/x/users.jsonl", numbered(5, 6))
        self.db.execute("IMPORT FOREIGN SCHEMA x FROM SERVER lake INTO public")
        self.assertEqual(self.rows("SELECT n FROM users"), [(5,)])

    def test_no_path_leaves_any_location(self):
        web = f"{self.store.address}/web"
        for location in self.folder / "d", "s3://lake/d", f"{web}/d":
            self.serve(location)
            plain = ["../secret", "x/../../secret", "..", "../dx/secret", self.secret]
            for path in *plain, f"{web}/secret", "s3://lake/secret":
                self.refuses(path)
                self.refuses_writing(path)
            for path in (
                "{x/f,../secret}",
                ".{.,.}/secret",
                "{x/..,x/..}/{..,..}/secret",
            ):
                self.refuses(path)
            for folder in "..", self.folder, "s3://lake/dx":
                self.fails(
                    "IMPORT FOREIGN SCHEMA t FROM SERVER lake INTO public"
                    f" {options(directory=folder)}",
                    OUTSIDE,
                )
        for request in self.store.requests:
            self.assertRegex(request.key or request.query["prefix"], r"^d/(?!.*\.\./)")

    def test_no_encoding_leaves_a_web_location(self):
        self.serve(f"{self.store.address}/web/d")
        for step in "%2e%2E/", "..%2f", "%252e%252e/", "..%5c", "..;/", "%c0%ae%c0%ae/":
            self.refuses(f"{step}secret")
        for path in ".%00./secret", ".\t./secret", "%2{e,e}./secret", "..?x":
            self.refuses(path)
        self.assertEqual(self.store.requests, [])

    def test_no_link_leaves_a_folder(self):
        self.serve(self.folder / "d")
        links = {"file": "../secret", "folder": "../dx", "broken": "../new"}
        for name, target in links.items():
            (self.folder / "d" / name).symlink_to(target)
        for path in "file", "fi*", "folder", "folder/secret", "fo*/*", "broken", "**":
            self.refuses(path)
        self.refuses("folder/missing")
        for schema in '"."', "folder":
            statement = f"IMPORT FOREIGN SCHEMA {schema} FROM SERVER lake INTO public"
            self.fails(statement, OUTSIDE)
        for path in "file", "folder/new", "broken":
            self.refuses_writing(path)
        self.assertEqual(self.secret.read_text(), SECRET)
        self.assertEqual(list(self.folder.glob("new")), [])

    def test_a_server_without_a_location_lends_nothing(self):
        self.serve(None)
        for statement in self.entrances(self.secret):
            message = "needs a server with a location|pg_read_server_files"
            self.fails_without(["s3cret"], statement, message)
        with self.assertRaisesRegex(psycopg.Error, "pg_write_server_files"):
            self.export("SELECT 1", self.secret)

    def test_usage_is_needed(self):
        self.files("x/f")
        self.db.execute("ALTER TABLE t RENAME TO old")
        self.admin.execute("REVOKE USAGE ON FOREIGN SERVER lake FROM reader")
        for statement in "TABLE old", *self.entrances("x/f"):
            self.fails(statement, "permission denied for foreign server lake")

    def test_a_location_lends_no_more_than_reading(self):
        self.serve(writable=None)
        with self.assertRaisesRegex(psycopg.Error, "not writable"):
            self.export("SELECT 1", "f")
        for statement in [
            "COPY m FROM PROGRAM 'true' (FORMAT jsonl, SERVER 'lake')",
            "COPY m TO PROGRAM 'true' (FORMAT jsonl, SERVER 'lake')",
            "SELECT jsonl_describe(program => 'true', server => 'lake')",
            "ALTER USER MAPPING FOR reader SERVER lake OPTIONS"
            " (DROP access_key_id, DROP secret_access_key, credential_program 'true')",
        ]:
            self.fails(statement, "pg_execute_server_program")
        self.fails(
            "IMPORT FOREIGN SCHEMA t FROM SERVER lake INTO public"
            f" {options(filename=self.secret)}",
            "pg_read_server_files",
        )

    def test_the_options_of_a_server_need_their_roles(self):
        self.admin.execute("GRANT USAGE ON FOREIGN DATA WRAPPER jsonl_fdw TO reader")
        create = "CREATE SERVER mine FOREIGN DATA WRAPPER jsonl_fdw "
        self.fails(create + options(location="/"), "pg_read_server_files")
        self.fails(create + options(endpoint=self.store.address), "pg_read_server")
        self.fails(create + options(writable="true"), "pg_write_server_files")

    def test_bad_options_are_refused_without_being_shown(self):
        self.db = self.admin
        server = "CREATE SERVER bad FOREIGN DATA WRAPPER jsonl_fdw "
        mapping = "CREATE USER MAPPING FOR PUBLIC SERVER lake "
        table = "CREATE FOREIGN TABLE t () SERVER lake "
        for statement, message in {
            server + options(location="ftp://me:hunter2@a.invalid"): "is a folder, or",
            server + options(location="s3:///d"): "must name a host or a bucket",
            server + options(endpoint="a.invalid?hunter2"): "starts with http",
            server + options(endpoint="http://me:hunter2@a.invalid"): "password",
            server + options(region="a.invalid/"): "such as eu-west-1",
            mapping + options(secret_access_key="hunter2"): "need both",
            mapping + options(authorization="hunter2\r\nHost: x"): "control",
            table + options(filename="http://me:hunter2@a.invalid/f"): "password",
            table + options(filename="f", files="f"): "only one of",
        }.items():
            with self.subTest(statement):
                self.fails_without(["hunter2"], statement, message)
