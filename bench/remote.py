"""The section on S3, against the tests' stand-in for a store on this machine."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import tables
from data import HERE, Data
from shapes import BY_STATUS, LOGS
from tasks import OURS, PEERS, Case, Task

STAND_IN = HERE.parent / "test" / "tap" / "stand_in.py"
BUCKET = "lake"
KEYS = ("testkey", "testsecret123")
DELAY_SECONDS = 0.02


@contextmanager
def store(folder: Path) -> Iterator[str]:
    """Serves the folder as the bucket, until its input ends. Gives its address."""
    command = [sys.executable, str(STAND_IN), str(folder), f"--delay={DELAY_SECONDS}"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as server:
        assert server.stdout
        address = server.stdout.readline().strip()
        if not address.startswith("http://127.0.0.1:"):
            sys.exit("the stand-in for S3 did not start")
        yield address


def s3(data: Data) -> Iterator[Case]:
    with store(data.folder) as address:
        server = (
            "DROP SERVER IF EXISTS lake CASCADE",
            "CREATE SERVER lake FOREIGN DATA WRAPPER jsonl_fdw "
            f"OPTIONS (location 's3://{BUCKET}', endpoint '{address}')",
            "CREATE USER MAPPING FOR CURRENT_USER SERVER lake "
            f"OPTIONS (access_key_id '{KEYS[0]}', secret_access_key '{KEYS[1]}')",
        )
        for name, pattern, goal in (
            ("small-objects", "logs.gzips/*.gz", 4),
            ("large-object", LOGS.file, 2),
        ):
            file = pattern.partition("/")[0]
            setup = (*server, tables.jsonl_fdw(LOGS, "t", "lake", files=pattern))
            ours = Task(OURS, OURS, BY_STATUS, file, 2, setup)
            url = f"{address}/{BUCKET}/{pattern}"
            sql = tables.clickhouse(LOGS, url, BY_STATUS, KEYS)
            rival = Task(PEERS["clickhouse"], "clickhouse", sql, file, 2)
            yield Case(name, ours, (rival,), goal)
