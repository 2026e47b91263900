"""The sections on pruning, mapping, loading and the index."""

import json
import shlex
import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import tables
from cases import CREATE_LOGS, load
from data import DAYS, Data
from shapes import BY_STATUS, LOGS
from tables import BOOL, INT, TEXT, Column, Table, Type, objects, quote, table
from tasks import OURS, Case, Task, peers, scan

ESTIMATE = """
CREATE FUNCTION estimate(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE plan json;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, FORMAT json) ' || query INTO plan;
    RETURN format('%s rows, estimated at %s',
        plan #>> '{0,Plan,Actual Rows}', plan #>> '{0,Plan,Plan Rows}');
END $$"""
READ_CALLS = r"""
CREATE FUNCTION read_calls(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE before bigint := substring(pg_read_file('/proc/self/io'), 'syscr: (\d+)');
BEGIN
    EXECUTE query;
    RETURN substring(pg_read_file('/proc/self/io'), 'syscr: (\d+)')::bigint - before
        || ' calls of read()';
END $$"""
LOAD = "SELECT rows FROM jsonl_load('source', 't')"


def pruning(data: Data) -> Iterator[Case]:
    day = DAYS[len(DAYS) // 2]
    column = Column("day", replace(tables.DATE, options="partition 'day'"), ("day",))
    tree = Table("logs.days", (*LOGS.columns, column))
    condition = f"WHERE day = '{day}'"

    def on_one_folder(query: str) -> Task:
        folder = LOGS.over(f"{tree.file}/day={day}")
        return replace(scan(data, folder, query, "that day's folder"), file=tree.file)

    ours = scan(data, tree, BY_STATUS.replace("GROUP", f"{condition} GROUP"))
    remark = f"SELECT estimate({quote(f'SELECT status FROM t {condition}')})"
    ours = replace(ours, setup=(*ours.setup, ESTIMATE), remark=remark)
    yield Case("one-day", ours, (on_one_folder(BY_STATUS),), 1 / 5)
    first = "SELECT count(*) FROM (SELECT status FROM t LIMIT 1) q"
    yield Case("limit-1", scan(data, tree, first), (on_one_folder(first),))


def under_root(
    data: Data, file: str, array: str, members: dict[str, Type], query: str
) -> Case:
    """The query names the members of the array's elements as it would columns."""
    ours = scan(data, table(file, members), query, root=f"$.{array}[*]")
    columns = ", ".join(f'e."{name}" AS {name}' for name in members)
    unnested = (
        f"(SELECT unnest({array}) AS e FROM t)",
        f"t ARRAY JOIN {array} AS e",
    )
    duckdb, clickhouse = (
        query.replace("FROM t", f"FROM (SELECT {columns} FROM {rows})")
        for rows in unnested
    )
    nested = table(file, {array: objects(**members)})
    name = f"root/{Path(file).stem}"
    return Case(name, ours, peers(data, nested, duckdb, clickhouse), 2)


def mapping(data: Data) -> Iterator[Case]:
    yield under_root(
        data,
        "trail.gzips",
        "Records",
        {"eventName": TEXT, "readOnly": BOOL, "userAgent": TEXT},
        "SELECT eventName, count(*), sum(octet_length(userAgent)) FROM t "
        "WHERE NOT readOnly GROUP BY eventName",
    )
    yield under_root(
        data,
        "chats.jsonl",
        "messages",
        {"role": TEXT, "content": TEXT, "tokens": INT},
        "SELECT role, sum(tokens), sum(octet_length(content)) FROM t GROUP BY role",
    )

    call = f"jsonl_read({quote(data.path(LOGS.file))}) AS t({LOGS.definition()})"
    for cores in (1, 2):
        rival = replace(scan(data, LOGS, BY_STATUS, "a table"), cores=cores)
        query = BY_STATUS.replace("FROM t", f"FROM {call}")
        ours = Task(OURS, OURS, query, LOGS.file, cores)
        yield Case("jsonl_read", ours, (rival,), 1 / 1.1)

    options = {c.name: {"key": c.name} for c in LOGS.columns[::2]}
    options |= {c.name: {"path": f"$.{c.name}"} for c in LOGS.columns[1::2]}
    ours = load(data, OURS, "jsonl", options=f", COLUMNS {quote(json.dumps(options))}")
    rival = load(data, "plain COPY", "jsonl")
    yield Case("copy-columns", ours, (rival,), 1 / 1.2, float_sums=True)


def loading(data: Data) -> Iterator[Case]:
    def source(path: str) -> str:
        return tables.jsonl_fdw(LOGS, "source", filename=path)

    def shell(command: str, *paths: str) -> str:
        command = command.format(*map(shlex.quote, paths))
        return f"COPY (SELECT WHERE false) TO PROGRAM {quote(command)}"

    copy = load(data, "COPY", "jsonl")
    first = replace(copy, label=OURS, sql=LOAD, setup=(source(data.path(LOGS.file)),))
    yield Case("first", first, (copy,), 1 / 1.2, float_sums=True)

    folder = f"logs~{data.scaled(10_000)}.d"
    setup = (source(data.path(folder)), CREATE_LOGS, LOAD, READ_CALLS)
    remark = f"SELECT read_calls({quote(LOAD)})"
    ours = Task(OURS, OURS, LOAD, folder, setup=setup, remark=remark)
    listing = "SELECT count(*) * 0 FROM jsonl_files('source')"
    rival = Task("listing", OURS, listing, folder, setup=setup[:1])
    yield Case("nothing-new", ours, (rival,))

    # The backlog goes into one column, which is quicker, and leaves its progress.
    large, small = "logs~tenfold.jsonl", "logs~1MB.jsonl"
    growing = str(data.scratch / "growing.jsonl")
    others = (f"ADD {c.name} {c.type.postgres}" for c in LOGS.columns[1:])
    backlog = (
        shell("cat {} > {}", data.path(large), growing),
        source(growing),
        f"CREATE TABLE t ({Table('', LOGS.columns[:1]).definition()})",
        LOAD,
        f"TRUNCATE t; ALTER TABLE t {', '.join(others)}",
    )
    append = shell("cat {} >> {}", str(data.ensure(small)), growing)
    reset = ("TRUNCATE t", append, "CHECKPOINT")
    ours = replace(first, file=large, setup=backlog, reset=reset)
    rival = replace(first, label="1 MB alone", file=small)
    rival = replace(rival, setup=(source(data.path(small)),))
    yield Case("append", ours, (rival,), 1 / 2, float_sums=True)


def a_middle_line(path: Path) -> Any:
    """One with a trace, and a user who is not among the busiest."""
    with path.open("rb") as file:
        file.seek(path.stat().st_size // 2)
        file.readline()
        lines = map(json.loads, file)
        return next(n for n in lines if "trace_id" in n and n.get("user_id", 0) > 1e5)


def look_ups(line: Any) -> dict[str, str]:
    start = datetime.fromisoformat(line["ts"][:16])
    found = "SELECT ts, service, path, status, bytes, message FROM t WHERE "
    return {
        "one-id": found + f"trace_id = '{line['trace_id']}'",
        "absent-id": "SELECT count(*) FROM t "
        f"WHERE trace_id = '{line['trace_id'][::-1]}'",
        "one-user": found + f"user_id = {line['user_id']}",
        "ten-minutes": "SELECT service, count(*), sum(bytes) FROM t "
        f"WHERE ts >= '{start}' AND ts < '{start + timedelta(minutes=10)}' "
        "GROUP BY service",
        "latest-errors": found + "level = 'error' ORDER BY ts DESC LIMIT 50",
    }


def index(data: Data) -> Iterator[Case]:
    logs = LOGS.over("logs~fourfold.jsonl")
    many = LOGS.over(f"logs~{data.scaled(100_000)}.d")
    path = data.ensure(logs.file)
    # A file that has just changed is not indexed.
    made = max(path.stat().st_mtime, data.ensure(many.file).stat().st_mtime)
    time.sleep(max(0, made + 3 - time.time()))
    build = "SELECT files_added FROM jsonl_index('t')"

    def indexed(task: Task) -> Task:
        return replace(task, setup=(*task.setup, build))

    parquet = quote(str(data.scratch / "logs.parquet"))
    names = ", ".join(column.name for column in logs.columns)
    rows = tables.duckdb(logs, str(path), f"SELECT {names} FROM t")
    convert = (f"COPY ({rows}) TO {parquet} (FORMAT parquet)",)
    for name, query in look_ups(a_middle_line(path)).items():
        rivals = tuple(replace(peer, once=True) for peer in peers(data, logs, query))
        sql = query.replace("FROM t", f"FROM read_parquet({parquet})")
        columnar = Task("DuckDB on Parquet", "duckdb", sql, logs.file, setup=convert)
        yield Case(name, indexed(scan(data, logs, query)), rivals, 40, (columnar,))

    query = "SELECT count(*), sum(bytes) FROM t WHERE status = 404"
    rival = scan(data, logs, query, "no index")
    yield Case("no-help", indexed(scan(data, logs, query)), (rival,), 1 / 1.05)

    whole = scan(data, logs, logs.all_columns(), "a scan of all columns")
    size = (
        f"SELECT round(index_bytes * 100.0 / {path.stat().st_size}, 2) "
        "|| '% of the file (goal: under 3%)' FROM jsonl_index('t')"
    )
    ours = replace(whole, label=OURS, sql=build, answer=(whole.sql,), remark=size)
    yield Case("build", replace(ours, once=True), (whole,), 1 / 3, float_sums=True)

    ours = indexed(scan(data, many, "SELECT count(*) FROM t WHERE trace_id = '8'"))
    listing = "SELECT count(*) * 0 FROM jsonl_files('t')"
    yield Case("100000-files", ours, (scan(data, many, listing, "listing"),))

    export = str(data.scratch / "export.jsonl.zst")
    setup = (
        tables.jsonl_fdw(LOGS, "source", filename=data.path(LOGS.file)),
        f"COPY (TABLE source) TO {quote(export)} (FORMAT jsonl)",
        tables.jsonl_fdw(LOGS, filename=export),
        "SELECT pg_sleep(3)",
    )
    alone = indexed(Task("one process", OURS, BY_STATUS, LOGS.file, setup=setup))
    yield Case("zstd-export", replace(alone, label=OURS, cores=2), (alone,), 1.7)
