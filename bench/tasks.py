"""What a case consists of, and the tasks that many cases have."""

import re
from dataclasses import dataclass, replace

import tables
from data import Data
from tables import Table

OURS = "jsonl_fdw"
PEERS = {"duckdb": "DuckDB", "clickhouse": "ClickHouse"}
ENGINES = (OURS, *PEERS, "json-c", "postgres")
BASELINE = "baseline"
WORKAROUND = "file_fdw + jsonb"


@dataclass(frozen=True)
class Task:
    """A statement for one engine to time."""

    label: str
    engine: str
    sql: str
    file: str  # what it reads
    cores: int = 1
    setup: tuple[str, ...] = ()  # before the first run
    reset: tuple[str, ...] = ()  # before each run
    answer: tuple[str, ...] = ()  # if given, the last one's rows are the answer
    remark: str = ""  # a query for a figure that is no time
    once: bool = False  # too slow to repeat


@dataclass(frozen=True)
class Case:
    """Its ratio is the time of the fastest rival over ours."""

    name: str
    ours: Task
    rivals: tuple[Task, ...]
    goal: float | None = None
    also: tuple[Task, ...] = ()  # timed and checked, but no part of the ratio
    oracle: Task | None = None  # gives our answer, if the rivals' must differ
    float_sums: bool = False


def scan(
    data: Data, table: Table, query: str, label: str = OURS, **options: str
) -> Task:
    setup = tables.jsonl_fdw(
        table, "t", "jsonl", filename=data.path(table.file), **options
    )
    return Task(label, OURS, query, table.file, setup=(setup,))


def workaround(data: Data, table: Table, query: str) -> Task:
    setup = tables.file_fdw_jsonb(table, data.path(table.file))
    return Task(WORKAROUND, "postgres", query, table.file, setup=(setup,), once=True)


def csv_scan(data: Data, table: Table, query: str) -> Task:
    file = table.file.replace(".jsonl", ".csv")
    setup = tables.file_fdw_csv(table, data.path(file))
    return Task("file_fdw on CSV", "postgres", query, file, setup=(setup,))


def peers(
    data: Data, table: Table, duckdb: str, clickhouse: str = "", cores: int = 1
) -> tuple[Task, ...]:
    """ClickHouse gets DuckDB's query unless it has its own."""
    patterns = {"d": "/*/*.jsonl", "gzips": "/*.gz"}
    path = data.path(table.file) + patterns.get(table.file.rpartition(".")[2], "")
    statements = (
        tables.duckdb(table, path, duckdb),
        tables.clickhouse(table, path, clickhouse or duckdb),
    )
    return tuple(
        Task(PEERS[engine], engine, sql, table.file, cores)
        for engine, sql in zip(PEERS, statements)
    )


def against_peers(
    data: Data, name: str, table: Table, query: str, goal: float | None, cores: int = 1
) -> Case:
    rivals = peers(data, table, query, cores=cores)
    summed = set(re.findall(r"sum\((\w+)", query))
    floats = {c.name for c in table.columns if "double" in c.type.postgres}
    ours = replace(scan(data, table, query), cores=cores)
    return Case(name, ours, rivals, goal, float_sums=bool(summed & floats))
