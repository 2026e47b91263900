"""The sections on flat tables, types, files, inference and COPY."""

from collections.abc import Iterator
from dataclasses import replace

import shapes
import tables
from data import Data
from shapes import BY_STATUS, LOGS
from tables import Table, quote
from tasks import OURS, PEERS, Case, Task, against_peers, csv_scan, scan, workaround

CREATE_LOGS = f"CREATE TABLE t ({LOGS.definition()}) WITH (autovacuum_enabled = off)"


def core(data: Data) -> Iterator[Case]:
    for cores in (1, 2):
        for shape, (table, *queries) in shapes.CORE.items():
            queries.append(table.all_columns())
            for kind, query in zip(("count", "group", "filter", "all"), queries):
                case = against_peers(data, f"{shape}/{kind}", table, query, 1.1, cores)
                json_c = scan(data, table, query, "parser json-c", parser="json-c")
                slow = (
                    replace(json_c, engine="json-c", once=True),
                    workaround(data, table, query),
                )
                yield replace(case, also=slow) if cores == 1 else case


def types(data: Data) -> Iterator[Case]:
    for name, (shape, kind) in shapes.FAMILIES.items():
        table = tables.table(f"{shape}~quarter.jsonl", dict.fromkeys("abcd", kind))
        query = table.all_columns()
        if kind.duckdb:
            yield against_peers(data, name, table, query, None)
        else:
            yield Case(
                name, scan(data, table, query), (workaround(data, table, query),)
            )
    for shape, part in (("logs", '{"level": "warn"}'), ("events", '{"public": true}')):
        table = Table(f"{shape}.jsonl", (tables.Column("doc", tables.JSONB, ()),))
        query = f"SELECT count(*) FILTER (WHERE doc @> {quote(part)}) FROM t"
        rival = workaround(data, table, query)
        yield Case(f"{shape}/line-as-jsonb", scan(data, table, query), (rival,), 2)


def rejects(data: Data) -> Iterator[Case]:
    for name, query in (("group", BY_STATUS), ("all", LOGS.all_columns())):
        ours = scan(data, LOGS, query, reject="skip")
        rival = scan(data, LOGS, query, "reject 'raise'")
        yield Case(f"clean/skip-{name}", ours, (rival,))
    clean = (scan(data, LOGS, BY_STATUS, "clean file", reject="skip"),)
    kept = scan(data, LOGS, BY_STATUS.replace("GROUP", "WHERE bytes % 10 <> 3 GROUP"))
    lost = scan(data, LOGS, "SELECT count(*) FROM t WHERE bytes % 10 = 3")
    for damage in ("malformed", "mistyped"):
        dirty = LOGS.over(f"logs+{damage}.jsonl")
        ours = scan(data, dirty, BY_STATUS, reject="skip")
        yield Case(f"{damage}/skip", ours, clean, 1 / 1.5, oracle=kept)
        ours = scan(data, dirty, "SELECT count(reason) FROM jsonl_rejects('t')")
        yield Case(f"{damage}/jsonl_rejects", ours, clean, oracle=lost)


def tenfold(data: Data, name: str, small: str, large: str, label: str) -> Case:
    """Ten times the input may take eleven times as long."""
    query = "SELECT status, 10 * count(*), 10 * sum(bytes) FROM t GROUP BY status"
    ours = scan(data, LOGS.over(large), BY_STATUS)
    rival = scan(data, LOGS.over(small), BY_STATUS, label)
    return Case(name, ours, (rival,), 1 / 11, oracle=replace(rival, sql=query))


def files(data: Data) -> Iterator[Case]:
    for shape in ("logs", "events"):
        table, _, query, _ = shapes.CORE[shape]
        for name, suffix in (("gzip", ".gz"), ("zstd", ".zst")):
            packed = table.over(table.file + suffix)
            yield against_peers(data, f"{shape}/{name}", packed, query, 1.3)
    few, many = "logs~10000.d", "logs~100000.d"
    yield against_peers(data, "10000-files", LOGS.over(few), BY_STATUS, 1)
    yield tenfold(data, "100000-files", few, many, "10,000 files")
    large = scan(data, LOGS.over("logs~tenfold.jsonl"), BY_STATUS, "one process")
    yield Case("two-processes", replace(large, label=OURS, cores=2), (large,), 1.7)


def infer(data: Data) -> Iterator[Case]:
    for shape, (table, *_) in shapes.CORE.items():
        path = quote(data.path(table.file))
        ours = (
            f"SELECT column_name FROM jsonl_describe({path}, "
            f"sample_size => '{2 * data.mebibytes}MB')"
        )
        theirs = (
            f"SELECT column_name FROM (DESCRIBE FROM read_json({path}, "
            "format = 'newline_delimited', sample_size = -1))"
        )
        rival = Task(PEERS["duckdb"], "duckdb", theirs, table.file)
        yield Case(shape, Task(OURS, OURS, ours, table.file), (rival,), 3)


def load(
    data: Data, label: str, form: str, stdin: bool = False, options: str = ""
) -> Task:
    """COPY of the logs into an empty table."""
    file = f"logs.{form}"
    source = "STDIN" if stdin else quote(data.path(file))
    return Task(
        label,
        OURS if form == "jsonl" else "postgres",
        f"COPY t FROM {source} (FORMAT {form}{options})",
        file,
        reset=("DROP TABLE IF EXISTS t", CREATE_LOGS, "CHECKPOINT"),
        answer=(LOGS.all_columns(),),
    )


def copy(data: Data) -> Iterator[Case]:
    for name, stdin in (("from-file", False), ("from-stdin", True)):
        ours = load(data, OURS, "jsonl", stdin)
        rival = load(data, "COPY from CSV", "csv", stdin)
        yield Case(name, ours, (rival,), 1.3, float_sums=True)

    out = str(data.scratch / "export.jsonl")
    fill = (CREATE_LOGS, load(data, "", "csv").sql, "VACUUM FREEZE t", "CHECKPOINT")
    read = ("DROP TABLE t", tables.file_fdw_jsonb(LOGS, out), LOGS.all_columns())
    sql = f"COPY t TO {quote(out)} (FORMAT jsonl)"
    ours = Task(OURS, OURS, sql, "logs.csv", setup=fill, answer=read)
    # COPY's text format would double each backslash, and so damage the JSON.
    sql = f"COPY (SELECT row_to_json(t) FROM t) TO {quote(out)} "
    sql += r"(FORMAT csv, QUOTE E'\x01', DELIMITER E'\x02')"
    rival = replace(ours, label="row_to_json", engine="postgres", sql=sql)
    yield Case("to-file", ours, (rival,), 1.5, float_sums=True)


def wide(data: Data) -> Iterator[Case]:
    for name, (table, query) in shapes.WIDE.items():
        yield against_peers(data, name, table, query, 1.1)
    yield tenfold(data, "tenfold", LOGS.file, "logs~tenfold.jsonl", "a tenth")

    tiny = LOGS.over("logs~1kB.jsonl")
    rivals = (
        csv_scan(data, tiny, BY_STATUS),
        replace(workaround(data, tiny, BY_STATUS), once=False),
    )
    yield Case("1kB", scan(data, tiny, BY_STATUS), rivals, 1 / 2)

    commonest = (
        "SELECT (most_common_vals::text::text[])[1] FROM pg_stats "
        "WHERE tablename = 't' AND attname IN ('level', 'status')",
    )
    ours = replace(scan(data, LOGS, "ANALYZE t"), answer=commonest)
    rival = replace(csv_scan(data, LOGS, "ANALYZE t"), answer=commonest)
    yield Case("analyze", ours, (rival,))
