"""Runs and times tasks in PostgreSQL, DuckDB and ClickHouse, on equal cores."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import psycopg

from data import HERE, Data
from tables import COMPOSITE_DDL
from tasks import BASELINE, PEERS, Task

Rows = list[list[str | None]]

# Quick statements are repeated for this long, and slow ones for no longer.
LEAST_SECONDS = 0.4
MOST_SECONDS = 4.0

# Or ClickHouse would ask a cloud's metadata service for its region.
PEER_ENVIRONMENT = {"AWS_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true"}


class EngineError(Exception):
    pass


@dataclass(frozen=True)
class Timing:
    seconds: float
    rows: Rows
    remark: str = ""


def cpus(count: int) -> list[int]:
    """One CPU from each of so many physical cores."""
    topology = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
    allowed = sorted(os.sched_getaffinity(0))
    cores = {Path(topology.format(cpu)).read_text(): cpu for cpu in allowed}
    if len(cores) < count:
        raise EngineError(f"needs {count} cores, and the machine has {len(cores)}")
    return list(cores.values())[-count:]


def best(run: Callable[[], Timing], repeats: int) -> Timing:
    runs = [run()]
    while repeats > 1:
        spent = sum(timing.seconds for timing in runs)
        if spent > (LEAST_SECONDS if len(runs) >= repeats else MOST_SECONDS):
            break
        runs.append(run())
    return min(runs, key=lambda timing: timing.seconds)


class Postgres:
    def __init__(self, database: str, host: str | None) -> None:
        self.database = database
        self.host = host
        self.has_jsonl_fdw = False
        self.connect()
        self.query("CREATE EXTENSION file_fdw")
        self.query("CREATE SERVER files FOREIGN DATA WRAPPER file_fdw")
        self.query(COMPOSITE_DDL)

    def connect(self) -> None:
        self.connection: psycopg.Connection[tuple[object, ...]] = psycopg.connect(
            dbname=self.database,
            host=self.host,
            autocommit=True,
            client_encoding="UTF8",
        )
        self.query("SET client_min_messages = error; SET timezone = 'UTC'")
        self.query("SET datestyle = ISO; SET search_path = task, public")
        if self.has_jsonl_fdw:
            self.query("LOAD 'jsonl_fdw'")

    def add_jsonl_fdw(self) -> None:
        self.query("CREATE EXTENSION jsonl_fdw SCHEMA public")
        self.query("CREATE SERVER jsonl FOREIGN DATA WRAPPER jsonl_fdw")
        self.has_jsonl_fdw = True

    def query(self, sql: str) -> Rows:
        return self._timed(sql).rows

    def measure(self, task: Task, repeats: int, input_file: Path) -> Timing:
        def run() -> Timing:
            for sql in task.reset:
                self.query(sql)
            if "FROM STDIN" in task.sql:
                return self._send(task.sql, input_file)
            return self._timed(task.sql)

        # Workers load every library that their leader has, such as an earlier JIT's.
        self.connection.close()
        self.connect()

        # A backend has no threads: pinning it only spares it from migrating.
        with suppress(PermissionError):
            os.sched_setaffinity(self.connection.info.backend_pid, cpus(task.cores))
        self.query(f"SET max_parallel_workers_per_gather = {task.cores - 1}")
        self.query("DROP SCHEMA IF EXISTS task CASCADE; CREATE SCHEMA task")
        for sql in task.setup:
            self.query(sql)
        timing = best(run, repeats)
        for sql in task.answer:
            timing = Timing(timing.seconds, self.query(sql))
        if task.remark:
            timing = replace(timing, remark=str(self.query(task.remark)[0][0]))
        return timing

    def _timed(self, sql: str) -> Timing:
        """Goes straight to libpq, as a cursor takes longer than a small query."""
        start = time.perf_counter()
        result = self.connection.pgconn.exec_(sql.encode())
        seconds = time.perf_counter() - start
        if result.error_message:
            raise EngineError(result.error_message.decode().strip())
        values = (
            [result.get_value(row, field) for field in range(result.nfields)]
            for row in range(result.ntuples)
        )
        rows = [[v if v is None else v.decode() for v in row] for row in values]
        return Timing(seconds, rows)

    def _send(self, sql: str, input_file: Path) -> Timing:
        """Blocks as psql does: else libpq spends the time moving its backlog."""
        libpq = self.connection.pgconn
        libpq.nonblocking = 0
        start = time.perf_counter()
        errors = libpq.exec_(sql.encode()).error_message
        if not errors:
            with input_file.open("rb") as file:
                while block := file.read(1 << 17):
                    libpq.put_copy_data(block)
            libpq.put_copy_end()
            errors = b"".join(r.error_message for r in iter(libpq.get_result, None))
        seconds = time.perf_counter() - start
        libpq.nonblocking = 1
        if errors:
            raise EngineError(errors.decode().strip())
        return Timing(seconds, [])


@contextmanager
def scratch_database(host: str | None = None) -> Iterator[Postgres]:
    name = f"jsonl_bench_{os.getpid()}"
    first = os.environ.get("PGDATABASE", "postgres")
    with psycopg.connect(dbname=first, host=host, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name} TEMPLATE template0 ENCODING 'UTF8'")
        try:
            yield Postgres(name, host)
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def server_of(checkout: Path) -> Iterator[str]:
    """A server with another checkout's build, until its input ends. Gives its host."""
    command = [str(checkout / "scripts" / "with-server"), "sh", "-c"]
    command.append('echo "$PGHOST"; read -r _ || true')
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as server:
        assert server.stdout
        if not (host := server.stdout.readline().strip()):
            raise EngineError(f"could not start a server from {checkout}")
        yield host


class Peer:
    """A Node process, pinned so that helper threads get no core of their own."""

    def __init__(self, engine: str, cores: int, cleanup: ExitStack) -> None:
        if not (HERE / "node_modules" / "chdb").exists():
            print("installing DuckDB and ClickHouse from npm")
            # package.json names exact versions.
            install = ["npm", "install", "--ignore-scripts", "--no-package-lock"]
            subprocess.run(install, cwd=HERE, check=True)
        pin = ["taskset", "--cpu-list", ",".join(map(str, cpus(cores)))]
        command = [*pin, "node", str(HERE / "peer.mjs"), engine, str(cores)]
        pipe = subprocess.PIPE
        self.process = cleanup.enter_context(
            subprocess.Popen(
                command,
                stdin=pipe,
                stdout=pipe,
                encoding="utf-8",
                env=os.environ | PEER_ENVIRONMENT,
            )
        )
        self.prepared: set[str] = set()

    def measure(self, task: Task, repeats: int) -> Timing:
        for sql in task.setup:
            if sql not in self.prepared:
                self.timed(sql)
                self.prepared.add(sql)
        return best(lambda: self.timed(task.sql), repeats)

    def timed(self, sql: str) -> Timing:
        assert self.process.stdin and self.process.stdout
        print(json.dumps(sql), file=self.process.stdin, flush=True)
        reply = json.loads(self.process.stdout.readline() or '{"error": "it ended"}')
        if "error" in reply:
            raise EngineError(reply["error"])
        rows = [json.loads(r, parse_int=str, parse_float=str) for r in reply["rows"]]
        return Timing(reply["seconds"], rows)


class Engines:
    def __init__(self, data: Data, cleanup: ExitStack) -> None:
        self.data = data
        self.cleanup = cleanup
        self.postgres = cleanup.enter_context(scratch_database())
        self.peers: dict[tuple[str, int], Peer] = {}

    def add_baseline(self, checkout: Path) -> None:
        host = self.cleanup.enter_context(server_of(checkout.resolve()))
        self.baseline = self.cleanup.enter_context(scratch_database(host))
        self.baseline.add_jsonl_fdw()

    def measure(self, task: Task, repeats: int) -> Timing:
        input_file = self.data.ensure(task.file)
        self.data.warm(input_file)
        repeats = 1 if task.once else repeats
        if task.engine == BASELINE:
            return self.baseline.measure(task, repeats, input_file)
        if task.engine not in PEERS:
            return self.postgres.measure(task, repeats, input_file)
        key = (task.engine, task.cores)
        if key not in self.peers:
            self.peers[key] = Peer(*key, self.cleanup)
        return self.peers[key].measure(task, repeats)

    def versions(self) -> dict[str, str]:
        found = {"PostgreSQL": str(self.postgres.query("SHOW server_version")[0][0])}
        for (engine, _), peer in self.peers.items():
            found[PEERS[engine]] = str(peer.timed("SELECT version()").rows[0][0])
        return found
