"""Queries as people write them, over the tables that IMPORT makes.

There, nested objects are jsonb. The peers are told the type of each nested value
that a query reads, and of no other, which is their quickest way.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import shapes
from data import Data
from tables import BIGINT, BOOL, INT, TEXT, TIME, Table, objects, quote, table
from tasks import OURS, Case, Task, peers


@dataclass(frozen=True)
class Query:
    """Each engine takes the spelling before its own unless it has one."""

    postgres: str
    duckdb: str = ""
    clickhouse: str = ""


def spelled(template: str, **parts: tuple[str, ...]) -> Query:
    """Each part has its spellings in Query's order; the last serves the rest."""
    return Query(
        *(
            template.format(**{k: v[min(i, len(v) - 1)] for k, v in parts.items()})
            for i in range(3)
        )
    )


LOGS = shapes.LOGS.over("logs~half.jsonl")
DOCUMENTS = shapes.DOCUMENTS.over("text~half.jsonl")
EVENTS = table(
    "events~half.jsonl",
    {
        "id": BIGINT,
        "type": TEXT,
        "actor.login": TEXT,
        "repo.id": INT,
        "payload.size": INT,
        "payload.ref": TEXT,
        "payload.commits": objects(message=TEXT, distinct=BOOL),
        "org.id?": INT,
        "created_at": TIME,
    },
)
STREAM = table(
    "stream~half.jsonl",
    {
        "did": TEXT,
        "time_us": BIGINT,
        "kind": TEXT,
        "commit.operation?": TEXT,
        "commit.collection?": TEXT,
    },
)

MEANINGS = " UNION ALL ".join(
    f"SELECT {code} AS code, '{'good' if code < 400 else 'bad'}' AS meaning"
    for code in (200, 201, 302, 304, 401, 404, 500)
)
TOTALS = "SELECT count(*), sum(bytes) FROM t WHERE "

ON_EVENTS = {
    "arrow-filter": spelled(
        "SELECT type, count(*), sum(id) FROM t WHERE {ref} = 'refs/heads/tod' "
        "GROUP BY type",
        ref=("payload->>'ref'", "payload_ref"),
    ),
    "arrow-cast": spelled(
        "SELECT type, sum({size}), max({repo}) FROM t GROUP BY type",
        size=("(payload->>'size')::int", "payload_size"),
        repo=("(repo->'id')::int", "repo_id"),
    ),
    "arrow-group": spelled(
        "SELECT {login} AS who, count(*) AS n FROM t WHERE type = 'PushEvent' "
        "GROUP BY who ORDER BY n DESC, min(id) LIMIT 20",
        login=("actor #>> '{login}'", "actor_login"),
    ),
    "contains": spelled(
        "SELECT count(*), sum(id) FROM t WHERE {size} AND {org}",
        size=("""payload @> '{"size": 3}'""", "payload_size = 3"),
        org=("org ? 'id'", "org_id IS NOT NULL"),
    ),
    "array-elements": Query(
        "SELECT count(*), sum(octet_length(c->>'message')) FROM t, "
        "jsonb_array_elements(payload->'commits') c WHERE (c->'distinct')::boolean",
        "SELECT count(*), sum(octet_length(c.message)) "
        'FROM (SELECT unnest(payload_commits) AS c FROM t) WHERE c."distinct"',
        "SELECT count(*), sum(octet_length(c.message)) "
        'FROM t ARRAY JOIN payload_commits AS c WHERE c."distinct"',
    ),
}
ON_LOGS = {
    "ilike": Query(TOTALS + "message ILIKE '%KZFF%'"),
    "regex": spelled(
        TOTALS + "{match}",
        match=(
            "message ~ '(tod|kzff) [a-m]+ '",
            "regexp_matches(message, '(tod|kzff) [a-m]+ ')",
            "match(message, '(tod|kzff) [a-m]+ ')",
        ),
    ),
    "or": Query(TOTALS + "status >= 500 OR level = 'error' OR duration_ms > 2500"),
    "case": Query(
        "SELECT CASE WHEN status < 400 THEN 'good' WHEN status < 500 THEN 'client' "
        "ELSE 'server' END AS outcome, count(*), "
        "sum(CASE WHEN cached THEN 0 ELSE bytes END) FROM t GROUP BY outcome"
    ),
    "percentile": spelled(
        "SELECT service, {percentile} FROM t GROUP BY service",
        percentile=(
            "percentile_disc(0.95) WITHIN GROUP (ORDER BY duration_ms)",
            "quantile_disc(duration_ms, 0.95)",
            # It takes the next value where the fraction falls between two.
            "quantileExact(0.949999999)(duration_ms)",
        ),
    ),
    "join": spelled(
        "SELECT meaning, method, count(*), sum(bytes) FROM t "
        "JOIN {meanings} AS m ON code = status GROUP BY meaning, method",
        meanings=("meanings", f"({MEANINGS})"),
    ),
    "count-distinct": Query(
        "SELECT service, count(DISTINCT user_id) FROM t GROUP BY service"
    ),
    "order-by": Query(
        "SELECT ts, level, service, host, method, path, status, bytes, client_ip, "
        "message FROM t ORDER BY duration_ms DESC, ts LIMIT 20"
    ),
    "buckets": Query(
        "SELECT date_trunc('minute', ts) AS bucket, count(*), sum(bytes) FROM t "
        "GROUP BY bucket"
    ),
    "many-groups": Query(
        "SELECT count(*), sum(n * total) FROM (SELECT count(*) AS n, "
        "sum(bytes) AS total FROM t GROUP BY user_id, method) AS q"
    ),
}
ON_DOCUMENTS = {
    "like": Query("SELECT count(*), sum(votes) FROM t WHERE body LIKE '%kzff a%'"),
    "ilike": Query("SELECT count(*), sum(votes) FROM t WHERE body ILIKE '%KZFF A%'"),
}

STREAM_PARTS = {
    "collection": ("commit->>'collection'", "commit_collection"),
    "creates": (
        "kind = 'commit' AND commit->>'operation' = 'create'",
        "kind = 'commit' AND commit_operation = 'create'",
    ),
    "hour": (
        "extract(hour FROM to_timestamp(time_us / 1000000))",
        "hour(make_timestamp(time_us))",
        "toHour(fromUnixTimestamp64Micro(time_us, 'UTC'))",
    ),
}
POSTERS = "FROM t WHERE {creates} AND {collection} = 'app.bsky.feed.post' GROUP BY did"
ON_STREAM = {
    name: spelled(template, **STREAM_PARTS)
    for name, template in {
        "collections": "SELECT {collection} AS c, count(*) FROM t GROUP BY c",
        "users": "SELECT {collection} AS c, count(*), count(DISTINCT did) FROM t "
        "WHERE {creates} GROUP BY c",
        "hours": "SELECT {collection} AS c, {hour} AS h, count(*) FROM t "
        "WHERE {creates} AND {collection} IN "
        "('app.bsky.feed.post', 'app.bsky.feed.repost', 'app.bsky.feed.like') "
        "GROUP BY c, h",
        "earliest": f"SELECT did, min(time_us) AS since {POSTERS} "
        "ORDER BY since LIMIT 3",
        "longest": f"SELECT did, max(time_us) - min(time_us) AS span {POSTERS} "
        "ORDER BY span DESC, min(time_us) LIMIT 3",
    }.items()
}
QUERIES = (
    (EVENTS, ON_EVENTS),
    (LOGS, ON_LOGS),
    (DOCUMENTS, ON_DOCUMENTS),
    (STREAM, ON_STREAM),
)


def case(data: Data, name: str, source: Table, query: Query, cores: int) -> Case:
    setup = (
        "IMPORT FOREIGN SCHEMA t FROM SERVER jsonl INTO task "
        f"OPTIONS (filename {quote(data.path(source.file))})",
        f"CREATE TABLE meanings AS {MEANINGS}; ANALYZE meanings",
    )
    ours = Task(OURS, OURS, query.postgres, source.file, cores, setup)
    theirs = query.duckdb or query.postgres
    rivals = peers(data, source, theirs, query.clickhouse, cores)
    off = (f"SET jsonl_fdw.enable_{k}_pushdown = off" for k in ("filter", "aggregate"))
    plain = replace(ours, label="pushdown off", setup=(*setup, *off), once=True)
    return Case(name, ours, rivals, 1.1, also=(plain,) if cores == 1 else ())


def everyday(data: Data) -> Iterator[Case]:
    for cores in (1, 2):
        for source, queries in QUERIES:
            shape = source.file.partition("~")[0]
            for name, query in queries.items():
                yield case(data, f"{shape}/{name}", source, query, cores)
