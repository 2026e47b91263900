"""Cases for the user's own files, with the columns that jsonl_describe finds."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import tables
from tasks import Case, against_peers, scan, workaround
from data import Data
from engines import Postgres
from tables import Column, Table, Type, quote

SUFFIXES = {".jsonl", ".ndjson", ".json"}

# A sum of whole numbers of unknown size could wrap around in ClickHouse.
SCALARS = {
    kind.postgres: kind
    for kind in (
        replace(tables.BIGINT, probe="max({})"),
        tables.FLOAT,
        tables.BOOL,
        tables.TEXT,
        tables.DATE,
    )
}


def column(number: int, name: str, kind: str, path: str | None) -> Column:
    """Where the engines have no type in common, only values are counted."""
    counted = Type(kind, "JSON", "String", "count({})", "nullif({json}, 'null')")
    steps: tuple[str, ...] = ()
    if path != "$":
        key = path[2:] if path else name
        steps = (json.loads(key) if key.startswith('"') else key,)
    return Column(f"col{number}", SCALARS.get(kind, counted), steps, optional=True)


def own_files(data: Data, postgres: Postgres, folder: Path) -> Iterator[Case]:
    for original in sorted(folder.iterdir()):
        if not (original.is_file() and SUFFIXES & set(original.suffixes)):
            continue
        file = data.repeat(original)
        described = postgres.query(
            f"SELECT column_name, type, path FROM jsonl_describe({quote(file)})"
            " WHERE column_name <> '_rest'"
        )
        columns = tuple(
            column(number, str(name), str(kind), path)
            for number, (name, kind, path) in enumerate(described)
        )
        if not columns:
            print(f"{original} has no values to read")
            continue
        table = Table(file, columns)
        first = replace(table, columns=columns[:1])
        for kind, query in (("one", first.all_columns()), ("all", table.all_columns())):
            name = f"{original.name}/{kind}"
            if all(c.steps for c in columns):
                yield against_peers(data, name, table, query, 1.1)
            else:
                rival = workaround(data, table, query)
                yield Case(name, scan(data, table, query), (rival,))
