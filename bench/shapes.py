"""The tables over generate.c's shapes, and the queries that are asked of them."""

import tables
from tables import BIGINT, BOOL, FLOAT, INT, TEXT, TIME, array, table

LOGS = table(
    "logs.jsonl",
    {
        "ts": TIME,
        "level": TEXT,
        "service": TEXT,
        "host": TEXT,
        "method": TEXT,
        "path": TEXT,
        "status": INT,
        "bytes": INT,
        "duration_ms": FLOAT,
        "client_ip": TEXT,
        "user_id?": INT,
        "trace_id?": TEXT,
        "cached": BOOL,
        "message": TEXT,
        "error?": TEXT,
    },
)
EVENTS = table(
    "events.jsonl",
    {
        "id": BIGINT,
        "type": TEXT,
        "actor.id": INT,
        "actor.login": TEXT,
        "repo.id": INT,
        "repo.name": TEXT,
        "payload.size": INT,
        "payload.ref": TEXT,
        "public": BOOL,
        "created_at": TIME,
        "org.login?": TEXT,
    },
)
DOCUMENTS = table(
    "text.jsonl",
    {
        "id": INT,
        "created_at": TIME,
        "source": TEXT,
        "title": TEXT,
        "body": TEXT,
        "score": FLOAT,
        "votes?": INT,
    },
)
NUMBERS = table(
    "numbers.jsonl",
    {"id": INT, "sensor": INT, "reading": INT, "x": FLOAT, "y?": FLOAT},
)
DEEP_EVENTS = table(
    "events.jsonl",
    {
        "actor.avatar_url": TEXT,
        "payload.labels.0?": TEXT,
        "payload.commits.0.sha?": TEXT,
        "payload.commits.0.author.email?": TEXT,
        "payload.commits.1.message?": TEXT,
        "org.id?": INT,
    },
)
ARRAYS = table(
    "arrays.jsonl",
    {"id": INT, "tags": array(TEXT), "counts": array(INT), "weights": array(FLOAT)},
)
THOUSAND_COLUMNS = table(
    "columns.jsonl",
    {f"field_{i}": (INT, FLOAT, TEXT, BOOL)[i % 4] for i in range(1000)},
)

BY_STATUS = "SELECT status, count(*), sum(bytes) FROM t GROUP BY status"
BY_SOURCE = "SELECT source, count(*), sum(votes) FROM t GROUP BY source"

# The table, then a count, a grouping and a selective filter.
CORE = {
    "logs": (
        LOGS,
        "SELECT count(*), count(user_id) FROM t",
        BY_STATUS,
        "SELECT count(*), max(ts), sum(octet_length(message)) FROM t "
        "WHERE level = 'error' AND status >= 500",
    ),
    "events": (
        EVENTS,
        "SELECT count(*), count(org_login) FROM t",
        "SELECT type, count(*), sum(payload_size) FROM t GROUP BY type",
        "SELECT count(*), max(created_at), sum(octet_length(actor_login)) FROM t "
        "WHERE type = 'ReleaseEvent' AND repo_id < 5000",
    ),
    "text": (
        DOCUMENTS,
        "SELECT count(*), count(votes) FROM t",
        BY_SOURCE,
        "SELECT count(*), sum(octet_length(body)) FROM t "
        "WHERE source = 'wiki' AND score > 0.9",
    ),
    "numbers": (
        NUMBERS,
        "SELECT count(*), count(y) FROM t",
        "SELECT sensor, count(*), sum(reading) FROM t GROUP BY sensor",
        "SELECT count(*), sum(reading), max(id) FROM t WHERE sensor < 10 AND x > 0",
    ),
}

# Each family of types has a file of lines with four such values.
FAMILIES = {
    "integer": ("integers", INT),
    "bigint": ("epochs", BIGINT),
    "float": ("floats", FLOAT),
    "numeric": ("prices", tables.NUMERIC),
    "boolean": ("booleans", BOOL),
    "text": ("strings", TEXT),
    "date": ("dates", tables.DATE),
    "timestamptz": ("timestamps", TIME),
    "epoch": ("epochs", tables.EPOCH),
    "uuid": ("uuids", tables.UUID),
    "inet": ("addresses", tables.INET),
    "array": ("lists", array(INT)),
    "composite": ("objects", tables.COMPOSITE),
    "json": ("objects", tables.JSON),
    "jsonb": ("objects", tables.JSONB),
}

SHUFFLED = LOGS.over("logs+shuffled.jsonl")
SPACED = LOGS.over("logs+spaced.jsonl")
UNICODE = DOCUMENTS.over("unicode.jsonl")
ESCAPED = DOCUMENTS.over("unicode+escaped.jsonl")

WIDE = {
    "shuffled/group": (SHUFFLED, BY_STATUS),
    "shuffled/all": (SHUFFLED, LOGS.all_columns()),
    "spaced/group": (SPACED, BY_STATUS),
    "unicode/group": (UNICODE, BY_SOURCE),
    "unicode/all": (UNICODE, DOCUMENTS.all_columns()),
    "escaped/group": (ESCAPED, BY_SOURCE),
    "escaped/all": (ESCAPED, DOCUMENTS.all_columns()),
    "1000-columns/three": (
        THOUSAND_COLUMNS,
        "SELECT field_999, sum(field_4), max(field_501) FROM t GROUP BY field_999",
    ),
    "1000-columns/all": (THOUSAND_COLUMNS, THOUSAND_COLUMNS.all_columns()),
    "nested-paths": (DEEP_EVENTS, DEEP_EVENTS.all_columns()),
    "arrays": (ARRAYS, ARRAYS.all_columns()),
    "logs/count-star": (LOGS, "SELECT count(*) FROM t"),
    "text/count-star": (DOCUMENTS, "SELECT count(*) FROM t"),
    "logs/like": (
        LOGS,
        "SELECT count(*), sum(bytes) FROM t "
        "WHERE path LIKE '/api/v1/s%' AND message LIKE '%ab%'",
    ),
    "logs/many-groups": (
        LOGS,
        "SELECT user_id, count(*) AS n FROM t WHERE user_id IS NOT NULL "
        "GROUP BY user_id ORDER BY n DESC, user_id LIMIT 10",
    ),
    "logs/order-by": (
        LOGS,
        "SELECT ts, path, status, bytes FROM t ORDER BY bytes DESC, ts LIMIT 10",
    ),
    "numbers/order-by": (
        NUMBERS,
        "SELECT id, sensor, reading FROM t ORDER BY reading DESC, id LIMIT 10",
    ),
    "limit-10": (
        LOGS.over("logs~tenfold.jsonl"),
        "SELECT ts, path, status, bytes FROM t LIMIT 10",
    ),
}
