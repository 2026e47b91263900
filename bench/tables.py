"""Tables, and the SQL with which each engine reads one. Its name is always t."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any

Steps = tuple[str | int, ...]


@dataclass(frozen=True)
class Type:
    """A column type in each engine, and a cheap aggregate over its values."""

    postgres: str
    duckdb: str = ""
    clickhouse: str = ""
    probe: str = "sum({})"
    from_jsonb: str = "({text})::{type}"
    options: str = ""


LENGTH = "sum(octet_length({}))"
EQUAL_TO_A = "count(*) FILTER (WHERE {} = a)"

INT = Type("integer", "INTEGER", "Int32")
BIGINT = Type("bigint", "BIGINT", "Int64")
FLOAT = Type("double precision", "DOUBLE", "Float64")
NUMERIC = Type("numeric(12,2)", "DECIMAL(12,2)", "Decimal(12,2)")
BOOL = Type("boolean", "BOOLEAN", "Bool", "count(*) FILTER (WHERE {})")
TEXT = Type("text", "VARCHAR", "String", LENGTH)
DATE = Type("date", "DATE", "Date32", "max({})")
TIME = Type("timestamptz", "TIMESTAMP", "DateTime64(6, 'UTC')", "max({})")
UUID = Type("uuid", "UUID", "UUID", EQUAL_TO_A)
JSON = Type("json", "JSON", "String", "sum(octet_length({}::text))")
JSONB = Type("jsonb", probe=EQUAL_TO_A, from_jsonb="{json}")
INET = Type("inet", probe="max({})")
EPOCH = Type(
    "timestamptz",
    probe="max({})",
    from_jsonb="to_timestamp(({text})::float8 / 1000)",
    options="datetime_format 'epoch_ms'",
)
COMPOSITE_DDL = "CREATE TYPE item AS (id integer, label text, active boolean)"
COMPOSITE = Type(
    "item",
    probe="sum(({}).id)",
    from_jsonb="jsonb_populate_record(NULL::item, {json})",
)


def array(element: Type) -> Type:
    return Type(
        f"{element.postgres}[]",
        f"{element.duckdb}[]",
        f"Array({element.clickhouse})",
        "sum(cardinality({})), " + element.probe.format("{}[1]"),
        "ARRAY(SELECT jsonb_array_elements_text({json}))::{type}",
    )


def objects(**members: Type) -> Type:
    """An array of objects, for a peer to unnest."""
    duck = ", ".join(f'"{name}" {kind.duckdb}' for name, kind in members.items())
    house = ", ".join(f"`{name}` {kind.clickhouse}" for name, kind in members.items())
    return Type("jsonb", f"STRUCT({duck})[]", f"Array(Tuple({house}))")


@dataclass(frozen=True)
class Column:
    name: str
    type: Type
    steps: Steps
    optional: bool = False


@dataclass(frozen=True)
class Table:
    """Columns over a file or folder, which data.py makes from its name."""

    file: str
    columns: tuple[Column, ...]

    def over(self, file: str) -> "Table":
        return replace(self, file=file)

    def all_columns(self) -> str:
        probes = (c.type.probe.replace("{}", c.name) for c in self.columns)
        return f"SELECT {', '.join(probes)} FROM t"

    def definition(self) -> str:
        return ", ".join(f"{c.name} {c.type.postgres}" for c in self.columns)


def table(file: str, columns: dict[str, Type]) -> Table:
    """Keys are dotted paths; one that may be missing or null ends in '?'."""

    def column(path: str, kind: Type) -> Column:
        parts = path.rstrip("?").split(".")
        steps: list[str | int] = [int(p) if p.isdigit() else p for p in parts]
        return Column("_".join(parts), kind, tuple(steps), path.endswith("?"))

    return Table(file, tuple(column(*item) for item in columns.items()))


def quote(text: str, mark: str = "'") -> str:
    return mark + text.replace(mark, mark * 2) + mark


def clickhouse_quote(text: str, mark: str = "'") -> str:
    return quote(text.replace("\\", "\\\\"), mark)


def jsonl_fdw(
    source: Table, name: str = "t", server: str = "jsonl", **options: str
) -> str:
    def declare(column: Column) -> str:
        settings = [column.type.options] if column.type.options else []
        if column.steps != (column.name,):
            steps = (
                f"[{step}]" if isinstance(step, int) else f".{json.dumps(step)}"
                for step in column.steps
            )
            settings.append(f"path {quote('$' + ''.join(steps))}")
        clause = f" OPTIONS ({', '.join(settings)})" if settings else ""
        return f"{column.name} {column.type.postgres}{clause}"

    return (
        f"CREATE FOREIGN TABLE {name} ({', '.join(map(declare, source.columns))}) "
        f"SERVER {server} OPTIONS "
        f"({', '.join(f'{k} {quote(v)}' for k, v in options.items())})"
    )


def file_fdw_jsonb(source: Table, path: str) -> str:
    """The usual workaround: a CSV file of one column, read as jsonb."""

    def extract(column: Column) -> str:
        steps = [quote(s) if isinstance(s, str) else str(s) for s in column.steps]
        value = " -> ".join(["line", *steps])
        text = " ->> ".join(value.rsplit(" -> ", 1))
        kind = column.type
        cast = kind.from_jsonb.format(json=value, text=text, type=kind.postgres)
        return f"{cast} AS {column.name}"

    return (
        "CREATE FOREIGN TABLE lines (line jsonb) SERVER files OPTIONS (filename "
        f"{quote(path)}, format 'csv', quote E'\\x01', delimiter E'\\x02'); "
        f"CREATE VIEW t AS SELECT {', '.join(map(extract, source.columns))} FROM lines"
    )


def file_fdw_csv(source: Table, path: str) -> str:
    return (
        f"CREATE FOREIGN TABLE t ({source.definition()}) SERVER files "
        f"OPTIONS (filename {quote(path)}, format 'csv')"
    )


def needed(source: Table, query: str) -> list[Column]:
    """A peer is told only of the columns that the query names: its best case."""
    words = set(re.findall(r"\w+", query))
    return [c for c in source.columns if c.name in words] or [source.columns[0]]


def nest(columns: list[Column]) -> dict[Any, Any]:
    """Columns as a tree of their steps. All elements of an array are step 0."""
    root: dict[Any, Any] = {}
    for column in columns:
        *parents, last = (0 if isinstance(s, int) else s for s in column.steps)
        node = root
        for step in parents:
            node = node.setdefault(step, {})
        node[last] = column
    return root


def select_list(columns: list[Column]) -> str:
    def reach(column: Column) -> str:
        steps = (
            f"[{step + 1}]" if isinstance(step, int) else "." + quote(step, '"')
            for step in column.steps
        )
        return f"{''.join(steps)[1:]} AS {column.name}"

    return ", ".join(map(reach, columns))


def duckdb(source: Table, path: str, query: str) -> str:
    def declare(node: Any) -> str:
        if isinstance(node, Column):
            return node.type.duckdb
        if 0 in node:
            return f"{declare(node[0])}[]"
        fields = (quote(key, '"') + " " + declare(node[key]) for key in node)
        return f"STRUCT({', '.join(fields)})"

    columns = needed(source, query)
    types = (f"{quote(k)}: {quote(declare(v))}" for k, v in nest(columns).items())
    query = query.replace("octet_length(", "strlen(").replace("cardinality(", "len(")
    return (
        f"WITH t AS NOT MATERIALIZED (SELECT {select_list(columns)} "
        f"FROM read_json({quote(path)}, format = 'newline_delimited', "
        "records = true, auto_detect = false, "
        f"columns = {{{', '.join(types)}}})) {query}"
    )


def clickhouse(source: Table, path: str, query: str, keys: tuple[str, ...] = ()) -> str:
    """With keys, the path is an address in an S3 store."""

    def declare(node: Any) -> str:
        if isinstance(node, Column):
            kind = node.type.clickhouse
            return f"Nullable({kind})" if node.optional else kind
        return f"Array({declare(node[0])})" if 0 in node else f"Tuple({fields(node)})"

    def fields(node: dict[str, Any]) -> str:
        return ", ".join(f"{clickhouse_quote(k, '`')} {declare(node[k])}" for k in node)

    columns = needed(source, query)
    query = query.replace("cardinality(", "length(")
    arguments = (path, *keys, "JSONEachRow", fields(nest(columns)))
    return (
        f"WITH t AS (SELECT {select_list(columns)} FROM {'s3' if keys else 'file'}"
        f"({', '.join(map(clickhouse_quote, arguments))})) {query}"
    )
