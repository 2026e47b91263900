"""jsonb that is built in part, against the same in an ordinary table."""

import json
import re
from collections import Counter
from pathlib import Path

from generated import Generator
from harness import ClusterTest
from psycopg import DataError
from psycopg.sql import quote
from test_pushdown import PARALLEL


class Members(ClusterTest):
    KEYS = ["a", "b", "ab", "0", "", "é"]
    SCALARS = '1|-7|-0|0.0|7.0|1e2|1.50|40000|3000000000|null|true|false|NaN|"a"|"7"'
    SCALARS += '|"b\\n"|"}"|"t"|"\\u0061"'

    def value(self, depth):
        choice = self.random.random() if depth > 0 else 1
        count = self.random.randint(0, 4)
        if choice < 0.6:
            members = (f"{self.key()} : {self.value(depth - 1)}" for _ in range(count))
            return f"{{{', '.join(members)} }}"
        if choice < 0.8:
            return f"[ {','.join(self.value(depth - 1) for _ in range(count))}]"
        return self.random.one_of(self.SCALARS)

    def key(self):
        key = self.random.choice(self.KEYS)
        if key == "a" and self.random.random() < 0.1:
            return '"\\u0061"'
        return json.dumps(key, ensure_ascii=False)

    def operands(self):
        one, other = self.random.choices(self.KEYS, k=2)
        return quote(one), f"ARRAY[{quote(one)}, {quote(other)}]"

    def part(self, whole):
        for _ in range(self.random.randint(0, 2)):
            key, keys = self.operands()
            step = self.random.one_of(
                f"-> {key}|-> {key}|-> {key}|#> {keys}|[{key}]|[0]|-> 0|-> -1|-> t.k"
            )
            whole = f"(({whole}){step})"
        return whole

    def use(self, whole):
        key, keys = self.operands()
        contained = quote(self.value(2).replace("NaN", "1"))
        if self.random.random() < 0.6:
            scalar = self.value(0).replace("NaN", '"NaN"')
            inner = self.random.choice([scalar, scalar, f"{{{self.key()}:{scalar}}}"])
            contained = quote(f"{{{self.key()}:{inner}}}")
        return self.part(whole) + self.random.choice(
            [
                *(f" ->> {key}", f" ->> {key}", f" #>> {keys}", f" -> {key}"),
                *(f" ? {key}", f" ?| {keys}", f" ?& {keys}", " IS NULL"),
                *(f" @> {contained}", f" @> {contained}", "::text"),
            ]
        )

    def cast(self):
        """It is guarded by the kind of value, or by the line, or else may fail."""
        whole, key = self.part("t.j"), self.operands()[0]
        type = self.random.one_of("int2|int4|int8|float8|bool")
        cast = f"({whole} {self.random.one_of('->|->>')} {key})::{type}"
        kind = "boolean" if type == "bool" else "number"
        guard = self.random.one_of(
            f"jsonb_typeof({whole} -> {key}) = '{kind}'|"
            f"{whole} ->> {key} IN ('1', '-7', '0', 'true')|"
            f"n % 20 = {self.random.randrange(20)}|n % 60 = {self.random.randrange(60)}"
        )
        return self.random.choice(
            [
                f"SELECT {cast}, count(*) FROM $table t WHERE {guard} GROUP BY 1",
                f"SELECT count({cast} = {cast}) FILTER (WHERE {guard}) FROM $table t",
                f"SELECT count(CASE WHEN {guard} THEN {cast} END) FROM $table t",
            ]
        )

    def unnesting(self):
        """Lines where it is no array are left out, by their numbers, or else fail."""
        array = self.part("t.j")
        key = self.random.choice(
            ["1 + 0", "t.n % 3", "e", self.use("e"), self.use("e")]
        )
        value = self.random.choice([self.use("e"), self.use("e"), self.use("t.j")])
        numbers = self.session.execute(
            f"SELECT ARRAY(SELECT n FROM {self.twin} t "
            f"WHERE coalesce(jsonb_typeof({array}), 'array') = 'array')::text"
        ).fetchone()[0]
        condition = self.random.choice(
            [
                "true",
                "true",
                f"({self.use('e')})::text < 'g'",
                "n % 2 < length(e->>'a')",
            ]
        )
        if self.random.random() < 0.9:
            condition += f" AND n = ANY ('{numbers}'::int[])"
        return (
            f"SELECT ({key})::text, count(*), max(({value})::text) FROM $table t, "
            f"jsonb_array_elements({array}) e WHERE {condition} GROUP BY 1"
        )

    def condition(self):
        key = self.operands()[0]
        text = f"{self.part('t.j')} ->> {key}"
        use = self.use("t.j")
        tests = [f"{text} = 'a'", f"{text} IN ('1', '0', '100')", f"{text} ~ '^t|7'"]
        tests.append(use if re.search(r" (\?|@>) [^)]*$", use) else f"{use} IS NULL")
        return self.random.choice([*tests, tests[-1], tests[-1], "n < 9"])

    def search(self):
        selected = self.random.choice(["n, j", "count(*)", f"n, {self.use('t.j')}"])
        joint = self.random.one_of("AND|OR|AND NOT|OR NOT")
        test = f"({self.condition()}) {joint} ({self.condition()})"
        test = self.random.choice([test, self.condition()])
        return f"SELECT {selected} FROM $table t WHERE {test}"

    def query(self):
        if self.random.random() < 0.3:
            return self.search()
        if self.random.random() < 0.25:
            return self.unnesting()
        if self.random.random() < 0.3:
            return self.cast()
        one, other = self.use("t.j"), self.use("t.j")
        array = self.part("t.j")
        return self.random.choice(
            [
                f"SELECT n, {one}, {other} FROM $table t",
                f"SELECT n, {one} FROM $table t WHERE ({other})::text < 'g'",
                f"SELECT ({one})::text, max(({other})::text) FROM $table t GROUP BY 1",
                f"SELECT ({one})::text, count({other}) FROM $table t GROUP BY n, 1",
                f"SELECT sum(n) FROM $table t WHERE ({one})::text ~* 'A|true'",
                f"SELECT n, {one}, (SELECT {other}) FROM $table t",
                f"SELECT {one}, x FROM $table t, LATERAL "
                f"(SELECT {other} OFFSET 0) q (x)",
                f"SELECT {one}, x FROM $table t, LATERAL "
                f"(SELECT ({other})::text UNION ALL SELECT t.k) q (x)",
                f"SELECT {one}, {self.use('u.j')} FROM $table t "
                "LEFT JOIN $table u ON u.n = t.n + 1",
                f"SELECT {one}, {self.random.one_of('t::text|g')} FROM $table t",
                *[
                    f"SELECT n, {self.use('e')}, {self.random.choice([one, 1, 1])} "
                    f"FROM $table t, jsonb_array_elements({array}) e "
                    f"WHERE n = ANY (ARRAY(SELECT n FROM $table t "
                    f"WHERE jsonb_typeof({array}) = 'array'))"
                ]
                * 3,
            ]
        )

    def rows(self, query, table):
        try:
            return Counter(
                map(repr, self.session.execute(query.replace("$table", table)))
            )
        except DataError:
            return "it failed"

    def test_members(self):
        self.random = Generator()
        self.session = self.node.connect()
        lines = [f'{{"n":{n},"k":"a","j":{self.value(4)}}}\n' for n in range(700)]

        lines += [f'{{"n":{n},"J":{self.value(3)}}}\n' for n in range(700, 730)]
        many = ",".join(self.value(1) for _ in range(1200))
        lines.insert(9, f'{{"n":730,"j":[{many}]}}\n{{"n":731,"J":[{many}]}}\n')

        # These are rejected, whether their bad part is wanted or not.
        bad = ['"\\u0000"', "1e999999", "0." + "7" * 20000]
        self.node.write("m/a.jsonl", "".join(lines))
        for number, value in enumerate(bad):
            path = self.node.write(f"m/{number}.jsonl", f'{{"j":{{"c":{value}}}}}')
        columns = "n int, k text, j jsonb, g text"
        options = {"filename": str(Path(path).parent), "reject": "skip"}
        generated = " GENERATED ALWAYS AS (j ->> 'b') STORED"
        self.node.create_table("lines", columns, **options)
        self.node.create_table("computed", columns + generated, **options)
        self.node.create_table("child", "j jsonb, g text, k text, n int", **options)
        self.node.sql(
            "CREATE TABLE stored AS TABLE lines; "
            "CREATE TABLE stored_computed AS TABLE computed; "
            "CREATE TABLE parent (LIKE lines) PARTITION BY LIST (k); "
            "ALTER TABLE parent ATTACH PARTITION child DEFAULT"
        )
        whole = "n int OPTIONS (meta 'line'), k text OPTIONS (meta 'filename'), "
        whole += "j jsonb OPTIONS (path '$'), g text OPTIONS (meta 'offset')"
        values = "".join(f"{self.value(3)}\n" for _ in range(300))
        self.node.create_table("whole", whole, filename=self.node.write("w", values))
        self.node.sql("CREATE TABLE stored_whole AS TABLE whole")
        twins = {"whole": "stored_whole"}
        twins |= {"lines": "stored", "parent": "stored", "computed": "stored_computed"}
        self.session.execute("SET work_mem = '64kB'")
        plans = []
        for number in range(700):
            if number == 640:
                self.session.execute(PARALLEL)
            table = self.random.choice(["lines", *twins])
            self.twin = twins[table]
            query = self.query()
            expected = self.rows(query, self.twin)
            self.assertEqual(self.rows(query, table), expected, (table, query))
            plans.append(str(self.rows(f"EXPLAIN VERBOSE {query}", table)))
        self.assertGreater(sum("Built in Part" in plan for plan in plans), 100)
        self.assertGreater(sum("Unnests" in plan for plan in plans), 30)

    def test_times(self):
        times = '"2024-01-31T05:30:00.1234565+05:30"|"2024-03-10 02:30"|"31 Jan 2024"|'
        times += '"2024-01-31"|"\\u0032024-01-31T00:00Z"|"infinity"|20240131|null'
        lines = "".join(f'{{"j":{{"t":{time}}}}}\n' for time in times.split("|"))
        self.node.create_table("times", "j jsonb", filename=self.node.write("t", lines))
        self.session = self.node.connect()
        self.session.execute(
            "SET timezone = 'America/New_York'; "
            "CREATE TABLE stored_times AS TABLE times"
        )
        query = "SELECT t::text, n FROM (SELECT (j ->> 't')::timestamptz t, count(*) n "
        query += "FROM $table GROUP BY 1) q"
        self.assertEqual(len(self.rows(query, "times")), 6)
        self.assertEqual(self.rows(query, "times"), self.rows(query, "stored_times"))
