"""One throwaway cluster: its server, its sessions and its files."""

import os
import re
import shutil

import psycopg
from psycopg.sql import SQL, Identifier, Literal

from .installation import (
    ROOT,
    Installation,
    give_to_server,
    run,
    scratch_folder,
    server_user,
)

LOG_FAULTS = re.compile(
    "|".join((ROOT / "test/log_faults.txt").read_text().splitlines()), re.MULTILINE
)


class Cluster:
    """A cluster that listens only on a socket in its private folder, `host`."""

    port = 5432

    def __init__(self, installation=None):
        self.installation = installation or Installation.default()
        self.version = self.installation.version
        self.host = scratch_folder()
        self.data = self.host / "data"
        self.files = self.host / "files"
        self.log_file = self.host / "log"
        self.host.chmod(0o700)
        give_to_server(self.host)
        self.folder("")
        self.log_checked = 0
        self.connections = []
        self.environment = {
            "PGHOST": str(self.host),
            "PGPORT": str(self.port),
            "PGUSER": "postgres",
            "PGDATABASE": "postgres",
            "PGDATA": str(self.data),
            "PGCLIENTENCODING": "UTF8",
            "no_proxy": "127.0.0.1",
            "PATH": f"{self.installation.bindir}:{os.environ['PATH']}",
        }

    def run(self, *command, **options):
        """Runs pg_dump, pg_upgrade or any command as the server's user."""
        options = {"cwd": self.host, "env": os.environ | self.environment, **options}
        return run(*command, **server_user(), **options)

    def initdb(self, encoding="UTF8", options=()):
        common = "--no-sync --auth=trust --username=postgres --locale=C".split()
        self.run("initdb", *common, f"--encoding={encoding}", *options)
        self.configure({"fsync": "off", "timezone": "UTC"})

    def copy_as_standby(self, primary):
        primary.run("pg_basebackup", "-RN", "--checkpoint=fast", "-D", self.data)
        self.configure({})

    def configure(self, settings):
        """Adds to postgresql.conf; takes effect at the next start."""
        private = {"listen_addresses": "", "unix_socket_directories": self.host}
        with open(self.data / "postgresql.conf", "a") as file:
            for name, value in {**private, **settings}.items():
                quoted = str(value).replace("'", "''")
                print(f"{name} = '{quoted}'", file=file)

    def start(self, prefix=()):
        """`prefix` is a command that wraps the server, such as prlimit."""
        done = self.run(*prefix, "pg_ctl", "start", "-l", self.log_file, check=False)
        assert done.returncode == 0, f"no server:\n{done.stderr}\n{self.log()}"

    def stop(self, mode="fast"):
        self.disconnect()
        if (self.data / "postmaster.pid").exists():
            self.run("pg_ctl", "stop", "-m", mode)

    def remove(self):
        try:
            self.stop("immediate")
            self.check_log()
        finally:
            shutil.rmtree(self.host, ignore_errors=True)

    def log(self):
        return self.log_file.read_text("latin-1") if self.log_file.exists() else ""

    def check_log(self):
        """Fails if the log shows a crash or a leak since the last check."""
        news = self.log()[self.log_checked :]
        self.log_checked += len(news)
        if fault := LOG_FAULTS.search(news):
            excerpt = news[max(0, fault.start() - 500) : fault.end() + 4000]
            raise AssertionError(f"the server's log shows a fault:\n{excerpt}")

    def connect(self, dbname="postgres", user="postgres", **options):
        """An autocommit connection, whose `notices` collects messages as text."""
        options = {"autocommit": True, "client_encoding": "UTF8", **options}
        connection = psycopg.connect(
            host=str(self.host), port=self.port, dbname=dbname, user=user, **options
        )
        connection.prepare_threshold = None
        connection.notices = notices = []
        connection.add_notice_handler(lambda notice: notices.append(describe(notice)))
        self.connections.append(connection)
        return connection

    def disconnect(self):
        while self.connections:
            self.connections.pop().close()

    def sql(self, query, parameters=None, **options):
        """Runs statements in a new session; gives the last one's rows, if any."""
        with self.connect(**options) as connection:
            cursor = connection.execute(query, parameters)
            while cursor.nextset():
                pass
            return cursor.fetchall() if cursor.description else None

    def value(self, query, parameters=None, **options):
        [(value,)] = self.sql(query, parameters, **options)
        return value

    def psql(self, script, *arguments, **options):
        """Feeds text or bytes to psql. With check=False, errors are no failure."""
        flags = ["-XqAt", "--set=ON_ERROR_STOP=1"]
        return self.run("psql", *flags, *arguments, input=script, **options)

    def create_extension(self, **options):
        self.sql("CREATE EXTENSION jsonl_fdw", **options)
        self.sql("CREATE SERVER jsonl FOREIGN DATA WRAPPER jsonl_fdw", **options)

    def create_table(self, name, columns, **options):
        """Creates or replaces a foreign table; `name` and `columns` are SQL."""
        pairs = SQL(", ").join(
            SQL("{} {}").format(Identifier(option), Literal(str(value)))
            for option, value in options.items()
        )
        self.sql(
            SQL(
                "DROP FOREIGN TABLE IF EXISTS {0} CASCADE;"
                "CREATE FOREIGN TABLE {0} ({1}) SERVER jsonl OPTIONS ({2})"
            ).format(SQL(name), SQL(columns), pairs)
        )

    def folder(self, name):
        """Makes a folder below `files` in which the server can read and write."""
        path = self.files / name
        if not path.exists():
            if path != self.files:
                self.folder(path.parent)
            path.mkdir()
            give_to_server(path)
        return path

    def write(self, name, content):
        """Writes text or bytes to a file below `files`, and gives its path."""
        path = self.files / name
        self.folder(path.parent)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        give_to_server(path)
        return path


def describe(notice):
    parts = {
        notice.severity: notice.message_primary,
        "DETAIL": notice.message_detail,
        "HINT": notice.message_hint,
        "CONTEXT": notice.context,
    }
    return "\n".join(f"{label}: {text}" for label, text in parts.items() if text)
