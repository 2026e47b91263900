"""Filters and aggregates in the scan against the executor's, on generated data."""

from collections import Counter

from generated import Generator
from harness import ClusterTest
from psycopg.sql import quote

LINES = 3000
PARALLEL = """
    SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
    SET min_parallel_table_scan_size = 0; SET jsonl_fdw.range_size = '20kB'
"""

THREE_WORKERS = PARALLEL + "; SET max_parallel_workers_per_gather = 3"

# For each column: its type, its JSON values, and constants to compare it with.
INTEGERS = '0|-0|1|-1|7|7.0|70e-1|"7"|" 7"|32767|-32768|1.5'
WHOLE = "0|1|-1|7|32767|2147483648|9223372036854775807|'-9223372036854775808'::int8"
FLOATS = '0|-0.0|0.1|0.5|5e-1|"0.5"|-2|16777217|1e30|NaN|Infinity|-Infinity|"x"'
FRACTIONAL = "0|-0.0|0.1|0.1::real|0.5|16777217|'NaN'|'Infinity'|'-Infinity'"
TIMES = (
    '"2024-01-31"|"2024-01-31T00:00:00Z"|"2024-01-31T05:30:00+05:30"|"31 Jan 2024"|'
    '"1999-12-31T23:59:59.999999"|"infinity"|"-infinity"|"2023-02-29"'
)
MOMENTS = (
    "'2024-01-31'|date '2024-01-31'|timestamp '2024-01-31 00:00'|now()|"
    "timestamptz '2024-01-31 00:00Z'|'2000-01-01'|'infinity'|'-infinity'"
)
UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a1"
COLUMNS = {
    "i2": ("smallint", INTEGERS, WHOLE + "|7.0|6.5"),
    "i4": ("integer", INTEGERS + "|2147483647", WHOLE),
    "i8": ("bigint", INTEGERS + "|9223372036854775807|-9223372036854775808", WHOLE),
    "f4": ("real", FLOATS, FRACTIONAL),
    "f8": ("float8", FLOATS, FRACTIONAL),
    "m": ("numeric", FLOATS + "|0.50", FRACTIONAL),
    "b": ("boolean", 'true|false|1|0|"no"|2', "true|false"),
    "d": ("date", TIMES, MOMENTS),
    "ts": ("timestamp", TIMES, MOMENTS),
    "tz": ("timestamptz", TIMES, MOMENTS),
    "u": ("uuid", f'"{UUID}1"|"{UUID.upper()}1"|"{UUID}2"|"x"', f"'{UUID}1'"),
}
TEXTS = {"s": "text", "v": "varchar(3)", "c": "char(3)"}


class Pushdown(ClusterTest):
    settings = {"timezone": "Asia/Kolkata", "jit": "off"}

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        if cls.node.sql("SELECT 1 FROM pg_collation WHERE collname ~ 'x-icu'"):
            cls.node.sql(
                "CREATE COLLATION caseless "
                "(provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
            )
            TEXTS["ci"] = "text COLLATE caseless"
        random = Generator()
        path = cls.node.write("a.jsonl", "".join(line(random, n) for n in range(LINES)))

        # Bad values make NULLs in one table, and reject lines in the other.
        def columns(*rejecting):
            types = {name: column[0] for name, column in COLUMNS.items()} | TEXTS
            return "id int, half float8, " + ", ".join(
                f"{name} {type}"
                if name in rejecting
                else f"{name} " + with_null_for_bad(type)
                for name, type in types.items()
            )

        cls.node.create_table("nulling", columns(), filename=path)
        cls.node.create_table(
            "skipping", columns("i4", "f8", "s", "d"), filename=path, reject="skip"
        )

    def setUp(self):
        self.random = Generator()
        self.session = self.node.connect()
        self.plans = []

    def outcome(self, query, setting):
        self.session.execute(f"SET jsonl_fdw.enable_{self.kind}_pushdown = {setting}")
        self.session.notices.clear()
        rows = Counter(self.session.execute(query).fetchall())

        # With one side empty, a join may leave the other unread.
        is_join = "JOIN" in query or "EXISTS" in query
        return rows, [] if is_join else sorted(self.session.notices)

    def compare(self, query):
        """The same rows and the same total of rejected lines, either way."""
        query = query.replace("$table", self.random.one_of("nulling|skipping"))
        self.assertEqual(self.outcome(query, "off"), self.outcome(query, "on"), query)
        self.plans.append(str(self.session.execute("EXPLAIN " + query).fetchall()))

    def compare_caseless(self, query):
        if "ci" not in TEXTS:
            self.skipTest("a nondeterministic collation needs ICU")
        self.compare(query)

    def assert_most_plans_have(self, text):
        self.assertGreater(
            sum(text in plan for plan in self.plans), len(self.plans) / 2
        )

    def constant(self, column):
        if self.random.random() < 0.05:
            return "NULL"
        if column in TEXTS:
            return quote(self.random.one_of(f"A|7|{self.random.text(2)}|a"))
        return self.random.one_of(COLUMNS[column][2])

    def pattern(self):
        literal = self.random.text(2).replace("\\", "\\\\")
        if self.random.random() < 0.7:
            literal = literal.replace("%", "\\%").replace("_", "\\_")
        return quote(self.random.one_of("|%|%%") + literal + self.random.one_of("|%"))

    def condition(self):
        pick = self.random.one_of
        column = self.random.choice([*COLUMNS, *TEXTS, "s", "s"])
        operator = pick("=|=|<>|<|<=|>|>=")
        constants = [self.constant(column) for _ in range(3)]
        return self.random.choice(
            [
                f"{column} {operator} {constants[0]}",
                f"{column} {operator} {constants[0]}",
                f"{constants[0]} {operator} {column}",
                f"{column} {pick('IN|NOT IN')} ({', '.join(constants)})",
                f"{column} {pick('IS NULL|IS NOT NULL')}",
                f"{pick('s|s|v|c')} {pick('LIKE|NOT LIKE|ILIKE')} {self.pattern()}",
                pick("b|NOT b|id % 3 = 0|id < 1500"),
            ]
        )

    def conditions(self):
        return " AND ".join(self.condition() for _ in range(self.random.randint(1, 2)))

    def branches(self):
        """The division fails for any row that gets past its guard wrongly."""
        a, b, c = (self.condition() for _ in range(3))
        return self.random.choice(
            [
                f"({a} OR {b})",
                f"({a} AND {b} OR {c})",
                f"(({a} OR {b}) AND {c} OR id = 7)",
                f"(({a} OR {b}) IS NOT TRUE)",
                f"(i2 = 0 OR 100 / i2 > 5 AND {a})",
                f"CASE WHEN {a} THEN {b} WHEN i2 <> 0 THEN 100 / i2 > 5 END",
            ]
        )


def with_null_for_bad(type):
    name, collate, collation = type.partition(" COLLATE ")
    return f"{name} OPTIONS (bad_value 'null'){collate}{collation}"


def line(random, number):
    values = {name: random.one_of(column[1]) for name, column in COLUMNS.items()}
    for name in TEXTS:
        others = random.one_of('"a"|"A"|"\\u0061"|"a "|7|[ "a\\n" ]')
        values[name] = (
            random.string(random.text(3)) if random.random() < 0.7 else others
        )
    if random.random() < 0.002:
        values["s"] = '"a\\u0000"'

    # Halves add up exactly in any order.
    return random.line(id=number, half=random.randint(-99, 99) / 2, **values)


class Filters(Pushdown):
    kind = "filter"

    def test_constants(self):
        for _ in range(400):
            selected = self.random.one_of("id|id, s|id, v, i8|count(*), count(s)")
            self.compare(f"SELECT {selected} FROM $table WHERE {self.conditions()}")
        self.assert_most_plans_have("Pushed Filter")

    def test_nondeterministic_collation(self):
        self.compare_caseless("SELECT id FROM $table WHERE ci = 'A'")

    def test_branches(self):
        for _ in range(150):
            selected = self.random.one_of("id|id, s, i8|count(*), max(s)")
            other = self.random.choice(["true", self.condition(), self.branches()])
            self.compare(
                f"SELECT {selected} FROM $table WHERE {self.branches()} AND {other}"
            )

    def test_dropped_rows_are_not_converted(self):
        lines = [f'{{"a":{n},"j":{{"k":"{n}"}},"b":"x"}}\n' for n in range(2000)]
        lines[700] = lines[700].replace('"x"', "5")
        path = self.node.write("b.jsonl", "".join(lines))
        self.node.create_table("mostly_bad", "a int, j jsonb, b int", filename=path)
        for test in (
            "a = 700 OR a < 0",
            "j ->> 'k' = '700'",
            "(j ->> 'k') LIKE '700%'",
            """j @> '{"k": "700"}'""",
        ):
            found = self.session.execute(f"SELECT * FROM mostly_bad WHERE {test}")
            self.assertEqual(found.fetchall(), [(700, {"k": "700"}, 5)])

    def test_first_rows_in_order(self):
        pick = self.random.one_of
        for number in range(200):
            if number == 150:
                self.session.execute(PARALLEL)
            key = pick("id|id|half|half|i2|i8|f4|f8|b|d|tz")
            order = f"{key} {pick('ASC|DESC')} {pick('|NULLS FIRST|NULLS LAST')}"
            rows = pick("1|2|30|700")
            limit = pick(
                f"LIMIT {rows}|LIMIT {rows} OFFSET 9|FETCH FIRST {rows} ROWS WITH TIES"
            )
            condition = self.condition() if self.random.random() < 0.5 else "true"
            self.compare(
                f"SELECT id, s FROM $table WHERE {condition} "
                f"ORDER BY {order}, id, s {limit}"
            )
        self.assert_most_plans_have("Pushed Limit")

    def test_limits_that_need_all_rows(self):
        for query in (
            "SELECT DISTINCT i2 FROM $table ORDER BY i2 LIMIT 3",
            "SELECT id, count(*) OVER () FROM $table ORDER BY id LIMIT 3",
            "SELECT i2 FROM $table GROUP BY i2 ORDER BY i2 LIMIT 3",
            "SELECT id, generate_series(40, id) FROM $table ORDER BY 1, 2 LIMIT 3",
            "SELECT id FROM $table, generate_series(50, 60) n WHERE n = id "
            "ORDER BY id LIMIT 3",
            "SELECT ARRAY(SELECT id FROM $table WHERE id > n ORDER BY id LIMIT 3)"
            "::text FROM unnest('{5, 2000, 70}'::int[]) n",
        ):
            self.compare(query)

    def test_parameters_of_rescans(self):
        for column in [*COLUMNS, *TEXTS]:
            values = f"(SELECT {column} FROM nulling LIMIT 6) AS outer_rows (x)"
            for test in "= x", "> x", "NOT IN (x, x)", "= ANY (ARRAY[x, NULL])":
                inner = f"SELECT sum(id) FROM $table WHERE {column} {test}"
                self.compare(f"SELECT x::text, ({inner}) FROM {values}")
        self.assert_most_plans_have("Pushed Filter")

    def test_in_parallel(self):
        self.session.execute(PARALLEL)
        for _ in range(25):
            self.compare(f"SELECT id, s FROM $table WHERE {self.conditions()}")
        self.assert_most_plans_have("Gather")


class Aggregates(Pushdown):
    kind = "aggregate"

    def aggregate(self):
        pick = self.random.one_of
        exact = pick("i2|i4|i8|id|i4::int8 + i2|length(s)|octet_length(v)")
        call = self.random.choice(
            [
                "count(*)",
                "count(*)"
                if self.random.random() < 0.7
                else f"count(DISTINCT {exact})",
                f"count({self.random.choice([*COLUMNS, *TEXTS])})",
                f"{pick('sum|avg|min|max|stddev|var_pop|bit_or')}({exact})",
                f"{pick('sum|avg')}({pick('half|half::real|m|f8 * 0|i8|i8')})",
                f"{pick('min|max')}({pick('d|ts|tz|s|v|upper(s)|half')})",
                f"{pick('min|max')}({pick('f4|f8')}) + 0",
                f"{pick('bool_and|bool_or')}(b)",
                f"sum(({self.branches()})::int)",
                f"sum(CASE WHEN {self.condition()} THEN i2 WHEN b THEN -1 END)",
            ]
        )
        if self.random.random() < 0.25 and not call.endswith("+ 0"):
            call += f" FILTER (WHERE {self.condition()})"
        return f"({call})::text"

    def query(self, keys=None):
        """Keys that are equal may differ in spelling, so they are not shown."""
        choices = [*COLUMNS, *TEXTS, "id % 700", "length(s)", "s || v", "i4 > 0"]
        choices.append("CASE WHEN b THEN 'yes' WHEN i2 > 0 THEN repeat('no', 9) END")
        keys = keys or self.random.sample(choices, self.random.randint(0, 3))
        calls = [self.aggregate() for _ in range(self.random.randint(1, 5))]
        query = f"SELECT {', '.join(calls)}, sum(id) FROM $table"
        if self.random.random() < 0.4:
            query += f" WHERE {self.condition()}"
        if keys:
            query += f" GROUP BY {', '.join(keys)}"
        if self.random.random() < 0.2:
            query += " HAVING count(s) > 2 AND max(i2) > 0"
        return query

    def test_groups(self):
        for _ in range(250):
            self.compare(self.query())
        self.assert_most_plans_have("JsonlAggregate")

    def test_nondeterministic_collation(self):
        self.compare_caseless("SELECT sum(id) FROM $table GROUP BY ci")
        self.compare_caseless("SELECT count(DISTINCT ci) FROM $table")

    def test_keys_are_returned(self):
        for key in "i2", "i8", "b", "d::text", "u", "s", "v", "s, i4, b":
            self.compare(f"SELECT {key}, count(*) FROM $table GROUP BY {key}")
        self.assert_most_plans_have("JsonlAggregate")

    def test_an_expression_over_a_key_makes_no_more_groups(self):
        query = "SELECT id / 1000 * 1000, count(*) FROM nulling GROUP BY id / 1000"
        self.compare(query)
        plan = self.session.execute(f"EXPLAIN ANALYZE {query}").fetchall()

        # One is for the lines without an id.
        self.assertRegex(str(plan), r"JsonlAggregate[^']*rows=4(\.00)? loops")

    def distinct_query(self):
        """Only some of these are the same without their repeated rows."""
        pick = self.random.one_of
        key, value, other = self.random.sample(["i2", "i4", "b", "i8", "u", "v"], 3)
        calls = [
            f"count(DISTINCT {value})",
            pick(
                "|||max(i2)|bool_and(b)|min(v)|sum(DISTINCT i2)|count(*)|sum(i2)|"
                f"count({other})|count(DISTINCT {other}) FILTER (WHERE b)|bit_xor(i2)|"
                "percentile_disc(0.3) WITHIN GROUP (ORDER BY i2)|"
                "cardinality(array_agg(i2 ORDER BY i2))|(SELECT count(q.i2))"
            ),
        ]
        calls = ", ".join(filter(None, calls))
        source = "FROM $table q"
        if self.random.random() < 0.3:
            source += f" WHERE {self.condition()}"
        return self.random.choice(
            [
                f"SELECT {calls} {source}",
                f"SELECT {key}, {calls} {source} GROUP BY {key}",
                f"SELECT {key}, {calls} {source} GROUP BY ROLLUP ({key})",
                f"SELECT {calls} {source} GROUP BY {key} HAVING count(*) > 200",
                f"SELECT DISTINCT {key}, {value} {source}",
                f"SELECT DISTINCT {key}, count(*) OVER () {source}",
                f"SELECT DISTINCT count(*) {source} GROUP BY {key}",
                f"SELECT DISTINCT ON ({key}) {key}, i2 {source} ORDER BY 1, 2",
                f"SELECT count(*) FROM (SELECT DISTINCT nextval('calls'), b "
                f"{source}) d",
            ]
        )

    def test_distinct(self):
        self.session.execute("CREATE TEMPORARY SEQUENCE calls")
        self.session.execute("BEGIN; ANALYZE nulling, skipping")
        self.addCleanup(self.session.execute, "ROLLBACK")
        for _ in range(150):
            self.compare(self.distinct_query())
        self.assertGreater(sum("JsonlAggregate" in plan for plan in self.plans), 25)

    def test_shared_states(self):
        for column in "i2", "i4", "i8", "m", "half":
            calls = [f"{name}({column})" for name in ("sum", "avg", "sum")]
            calls += [
                f"round({name}({column})::numeric, 6)" for name in ("stddev", "var_pop")
            ]
            for count in range(2, 6):
                chosen = "::text, ".join(self.random.sample(calls, count))
                self.compare(f"SELECT {chosen}::text FROM $table GROUP BY b")
        self.assert_most_plans_have("JsonlAggregate")

    def test_more_groups_than_memory(self):
        self.session.execute("SET work_mem = '64kB'; SET enable_sort = off")
        for _ in range(40):
            self.compare(self.query(["id % 1000", self.random.one_of("b|s|i8|m|f8")]))
        self.assert_most_plans_have("JsonlAggregate")
        self.assertEqual({"Finalize" in plan for plan in self.plans}, {True, False})

    def test_more_distinct_values_than_memory(self):
        self.session.execute("SET work_mem = '64kB'")
        calls = (
            "count(DISTINCT id / 2), count(DISTINCT s || id / 9), count(DISTINCT s), "
            "count(DISTINCT repeat(id::text, 300)) FILTER (WHERE b), count(v)"
        )
        self.compare(f"SELECT {calls} FROM $table")
        for key in "b", "id % 1100", "repeat((id % 700)::text, 300)":
            self.compare(f"SELECT {key}, {calls} FROM $table GROUP BY 1")

        # Scans that are left early, with rows still in their files.
        first = "SELECT id FROM $table WHERE id < n GROUP BY id HAVING count(*) = 1"
        self.compare(
            f"SELECT (SELECT count(*) FROM ({first} LIMIT 900) q) "
            "FROM unnest('{3000, 0, 700, 2500}'::int[]) n"
        )
        self.assert_most_plans_have("JsonlAggregate")

    def test_percentiles(self):
        pick = self.random.one_of
        for number in range(100):
            if number == 60:
                self.session.execute(PARALLEL)
            self.session.execute(f"SET work_mem = '{pick('64kB|4MB')}'")
            value = pick("id|half|i2|i8|f8 + 0|f4 + 0::real|i4 * 1.0::float8|-id % 37")
            kind = pick("disc|cont")
            if kind == "disc" and self.random.random() < 0.3:
                value = pick("d|tz|b|id DESC")
            fraction = pick(f"0|1|0.5|0.95|{self.random.random()}")
            if self.random.random() < 0.3:
                fraction = pick(f"ARRAY[0.9, {fraction}, 0.1]|ARRAY[{fraction}, NULL]")
            call = f"percentile_{kind}({fraction}) WITHIN GROUP (ORDER BY {value})"
            key = pick("id % 3|id % 400|id % 1500|s")
            groups = pick(f"|GROUP BY {key}|GROUP BY {key}")
            self.compare(f"SELECT ({call})::text, sum(id) FROM $table {groups}")
        self.assert_most_plans_have("JsonlAggregate")

    def test_parcels_of_values(self):
        self.session.execute(PARALLEL)
        calls = (
            "count(DISTINCT id / 2), count(DISTINCT s), count(DISTINCT u), count(v), "
            "count(DISTINCT repeat((id % 900)::text, 300)) FILTER (WHERE b), "
            "percentile_cont(0.3) WITHIN GROUP (ORDER BY half) FILTER (WHERE i2 > 0)"
        )
        for memory in "64kB", "4MB":
            self.session.execute(f"SET work_mem = '{memory}'")
            self.compare(f"SELECT {calls} FROM $table")
            for key in "b", "id % 1100":
                self.compare(f"SELECT {key}, {calls} FROM $table GROUP BY 1")
        for plan in self.plans:
            self.assertRegex(plan, "JsonlAggregate.*Gather.*JsonlAggregate")

    def test_times_that_lie_close(self):
        """Newfoundland's clocks went back at 00:01, and Monrovia's on by seconds."""
        lines = []
        for start in 1289097000, 63593000, -1, 1700000000, -4000000000:
            for _ in range(1500):
                start += self.random.choice([0, 0.001, 0.05, 0.05, 0.4, -0.2])
                lines.append(f'{{"t":{start:.3f}}}\n')
        lines[4000:4000] = ["{}\n", '{"t":"infinity"}\n']
        self.node.create_table(
            "times", "t float8", filename=self.node.write("t.jsonl", "".join(lines))
        )
        calls = [f"date_trunc('{unit}', $t)" for unit in ("second", "minute", "day")]
        calls += [f"extract({unit} FROM $t)" for unit in ("second", "minute", "dow")]
        calls += ["date_part('hour', $t)", "date_bin('7 s', $t, '2001-01-01')"]
        for zone in "UTC", "America/St_Johns", "Africa/Monrovia":
            self.session.execute(f"SET timezone = '{zone}'")
            for call in *calls, "$t::date":
                for time in "to_timestamp(t)", "to_timestamp(t)::timestamp":
                    self.compare(
                        f"SELECT k::text, n FROM (SELECT {call.replace('$t', time)} k, "
                        "count(*) n FROM times GROUP BY 1) q"
                    )
        self.assert_most_plans_have("JsonlAggregate")

    def test_rescans(self):
        for _ in range(25):
            inner = self.query().replace(
                "$table", "(SELECT * FROM $table WHERE id < n) t"
            )
            self.compare(
                f"SELECT * FROM unnest('{{2000, 0, 30}}'::int[]) n, LATERAL ({inner}) q"
            )
        self.assert_most_plans_have("JsonlAggregate")

    def test_in_parallel(self):
        self.session.execute(PARALLEL)
        for number in range(100):
            self.session.execute(f"SET work_mem = '{self.random.one_of('64kB|4MB')}'")
            keys = self.random.sample(["i2", "b", "s", "id % 1100", "length(s)"], 2)
            self.compare(self.query(keys if number % 2 else None))
        for _ in range(20):
            self.compare(self.distinct_query().replace("nextval('calls')", "id"))
        self.assertTrue(any(plan.count("JsonlAggregate") == 2 for plan in self.plans))
        self.assert_most_plans_have("JsonlAggregate")
        self.assert_most_plans_have("Gather")

    def traded_query(self):
        """Only a process that has all of a group can find its percentile."""
        choices = ["i2", "b", "s", "u", "id % 1100", "length(s)", "repeat(v, 9000)"]
        keys = self.random.sample(choices, self.random.randint(1, 2))
        median = "percentile_disc(0.5) WITHIN GROUP (ORDER BY id) AS median"
        return self.query(keys).replace("SELECT", f"SELECT {median},", 1)

    def test_workers_trade_rows(self):
        pick = self.random.one_of
        self.session.execute(THREE_WORKERS)
        for _ in range(60):
            self.session.execute(
                f"SET work_mem = '{pick('64kB|4MB')}';"
                f"SET parallel_leader_participation = {pick('on|on|off')};"
                f"SET max_parallel_workers = {pick('0|1|8|8')}"
            )
            one, other = self.traded_query(), self.traded_query()
            medians = f"SELECT median FROM ({one}) q"
            others = f"SELECT median FROM ({other}) q".replace("$table", "nulling")
            self.compare(
                self.random.choice(
                    [
                        one,
                        one,
                        f"{medians} ORDER BY 1 DESC LIMIT 5",
                        f"SELECT count(*), sum(median) FROM ({one}) q",
                        f"{medians} UNION ALL {others}",
                        f"SELECT * FROM ({medians}) a JOIN ({others}) b USING (median)",
                    ]
                )
            )
        self.assert_most_plans_have("Parallel Custom Scan (JsonlAggregate)")

    def test_trading_left_early_and_repeated(self):
        self.session.execute(THREE_WORKERS + "; SET enable_material = off")
        groups = (
            "SELECT id % 900 AS k, percentile_disc(0.5) WITHIN GROUP (ORDER BY id) m, "
            "sum(100 / (id % 2)) FILTER (WHERE id % 2 = 1) FROM nulling GROUP BY 1"
        )
        self.compare(f"SELECT count(m) > 0 FROM ({groups} LIMIT 7) q")
        self.compare(
            "SELECT * FROM (VALUES (5), (2000), (9)) v (n) "
            f"LEFT JOIN ({groups} OFFSET 0) q ON m < n"
        )
        for plan in self.plans:
            self.assertIn("Parallel Custom Scan (JsonlAggregate)", plan)
