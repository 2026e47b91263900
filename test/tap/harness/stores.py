"""Tests that reach a store on 127.0.0.1, as a role that has only USAGE."""

import psycopg

from stand_in import KEY_ID, SECRET, StandIn

from .scans import ScanTest

KEYS = {"access_key_id": KEY_ID, "secret_access_key": SECRET}


def options(**pairs):
    given = {name: value for name, value in pairs.items() if value is not None}
    quoted = {name: str(value).replace("'", "''") for name, value in given.items()}
    listed = ", ".join(f"{name} '{value}'" for name, value in quoted.items())
    return f"OPTIONS ({listed})" if listed else ""


class StoreTest(ScanTest):
    """`store` serves the test's folder, the server "lake" names its subfolder d,
    and `db` is a session of the role "reader"."""

    settings = {"session_preload_libraries": "jsonl_fdw"}

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.node.sql("CREATE ROLE reader LOGIN")

    def setUp(self):
        super().setUp()
        self.admin = self.db
        self.admin.execute(
            "DROP SCHEMA public CASCADE; CREATE SCHEMA public AUTHORIZATION reader;"
            "CREATE EXTENSION jsonl_fdw;"
            "CREATE SERVER jsonl FOREIGN DATA WRAPPER jsonl_fdw"
        )
        self.db = self.node.connect(user="reader")
        self.pid = self.db.info.backend_pid
        self.start_store()
        self.serve()

    def start_store(self, **arguments):
        self.store = StandIn(self.folder, **arguments)
        self.addCleanup(self.store.close)

    def serve(self, location="s3://lake/d", mapping=KEYS, **more):
        more.setdefault("writable", "true")
        more.setdefault("endpoint", self.store.address)
        assert more["endpoint"].split("//")[1].startswith("127.0.0.1:")
        self.admin.execute(
            "DROP SERVER IF EXISTS lake CASCADE;"
            "CREATE SERVER lake FOREIGN DATA WRAPPER jsonl_fdw"
            f" {options(location=location, **more)};"
            "GRANT USAGE ON FOREIGN SERVER lake TO reader"
        )
        if mapping:
            self.admin.execute(
                f"CREATE USER MAPPING FOR reader SERVER lake {options(**mapping)}"
            )

    def files(self, pattern, columns="n int", **more):
        """Makes the table t."""
        self.db.execute(
            "DROP FOREIGN TABLE IF EXISTS t;"
            f"CREATE FOREIGN TABLE t ({columns}) SERVER lake"
            f" {options(files=pattern, **more)}"
        )

    def export(self, query, path):
        self.db.execute(f"COPY ({query}) TO '{path}' (FORMAT jsonl, SERVER 'lake')")

    def fails_without(self, secrets, query, pattern):
        """The error matches the pattern, and none of its fields shows a secret."""
        with self.assertRaises(psycopg.Error) as caught:
            self.db.execute(query)
        said = caught.exception.pgresult.error_message.decode()
        self.assertRegex(said, pattern)
        for secret in secrets:
            self.assertNotIn(secret, said)

    def reads(self):
        """The requests for the content of objects."""
        asked = [request for request in self.store.requests if request.key]
        return [r for r in asked if r.headers.get("range") != "bytes=0-0"]

    def sockets(self):
        listing = self.node.run("ls", "-l", f"/proc/{self.pid}/fd").stdout
        return listing.count("socket:")
