"""Joins with small tables below an aggregate, against the executor's."""

import test_pushdown
from test_pushdown import PARALLEL, THREE_WORKERS

SMALL = """
    CREATE TABLE small AS SELECT id AS n, i2, i8, s, v, u, d, b, m FROM nulling
        WHERE id % 97 = 0;
    CREATE TABLE wide AS SELECT n % 9 AS n, string_agg(md5((n * k)::text), '') AS long,
        repeat(n::text, 4000) AS packed
        FROM generate_series(1, 12) n, generate_series(1, 200) k GROUP BY n;
    CREATE TABLE large AS SELECT n FROM generate_series(1, 20000) n;
    ANALYZE small, wide, large
"""
KEYS = (
    "t.i2 = o.i2|t.i4 = o.i8|o.n = t.id|t.s = o.s|t.v = o.s|t.u = o.u|t.d = o.d|"
    "t.b = o.b|t.id % 50 = o.n / 97|upper(t.s) = upper(o.s)|t.m = o.m|t.tz = o.d|"
    "t.i2 = o.i2 AND t.v = o.v|repeat(t.s, 900) = repeat(o.s, 900)"
)
OTHERS = "true|true|true|t.id > o.n|o.b|o.n IS NULL|t.i2 > 0|t.b OR o.b"
CALLS = (
    "count(*)|count(o.n)|count(t.s)|sum(o.n + t.id)|max(o.s)|count(DISTINCT o.v)|"
    "sum(t.id) FILTER (WHERE o.b)|percentile_disc(0.5) WITHIN GROUP (ORDER BY t.id)"
)


class Joins(test_pushdown.Pushdown):
    kind = "aggregate"

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.node.sql(SMALL)

    def query(self):
        pick = self.random.one_of
        source = f"nulling t {pick('JOIN|LEFT JOIN')} small o "
        source += f"ON {pick(KEYS)} AND ({pick(OTHERS)})"
        if self.random.random() < 0.3:
            source += f" {pick('JOIN|LEFT JOIN')} (VALUES (0), (1), (1), (7)) x (n) "
            source += f"ON x.n = {pick('t.i2|o.i2')}"
        key = pick("t.b|o.v|o.n, t.i2|o.m + 1 > 2|t.id % 1200")
        return (
            f"SELECT {pick(CALLS)}, {pick(CALLS)} FROM {source} WHERE {pick(OTHERS)} "
            + pick(f"|GROUP BY {key}|GROUP BY {key}")
        )

    def count_joins(self):
        return sum("Tables Joined" in plan for plan in self.plans)

    def test_inner_and_left(self):
        for _ in range(150):
            self.compare(self.query())
        self.assertGreater(self.count_joins(), 60)
        self.assertTrue(any("Tables Joined: 2" in plan for plan in self.plans))

    def test_in_parallel(self):
        for _ in range(40):
            self.session.execute(self.random.choice([PARALLEL, THREE_WORKERS]))
            self.compare(self.query())
        self.assertGreater(self.count_joins(), 10)
        self.assert_most_plans_have("Gather")

    def test_semi_and_anti(self):
        pick = self.random.one_of
        for _ in range(60):
            self.compare(
                f"SELECT t.b, count(*), sum(id) FROM nulling t WHERE {pick('|NOT')} "
                f"EXISTS (SELECT FROM small o WHERE {pick(KEYS)} AND ({pick(OTHERS)})) "
                "GROUP BY 1"
            )
        self.assertGreater(self.count_joins(), 20)

    def test_rows_made_unique_for_two_tables(self):
        self.compare(
            "SELECT count(*) FROM nulling t JOIN wide w ON w.n = t.id % 9 "
            "WHERE (t.i2, w.n) IN (SELECT i2, n % 9 FROM small)"
        )

    def test_toasted_values(self):
        for key in "long", "packed":
            self.compare(
                f"SELECT {key}, count(DISTINCT packed), sum(id) FROM nulling "
                "JOIN wide ON n = i2 GROUP BY 1"
            )
        self.assertEqual(self.count_joins(), 2)

    def test_rescans(self):
        for kind in "JOIN", "LEFT JOIN":
            self.compare(
                "SELECT (SELECT count(*) + count(o.n) FROM nulling t "
                f"{kind} (SELECT * FROM small WHERE n < most) o USING (i2)) "
                "FROM unnest('{2000, 0, 300}'::int[]) most"
            )
        self.assertEqual(self.count_joins(), 2)

    def test_members_of_rows_with_many_matches(self):
        lines = "".join(f'{{"j":{{"k":{n % 4},"s":"{n % 7}"}}}}\n' for n in range(900))
        self.node.create_table(
            "nested", "j jsonb", filename=self.node.write("n", lines)
        )
        self.compare(
            "SELECT j ->> 's', count(*), sum(n) FROM nested "
            "JOIN small ON i2 = (j ->> 'k')::int GROUP BY 1"
        )
        self.assertEqual(self.count_joins(), 1)

    def test_a_table_that_outgrows_memory_is_left_to_the_executor(self):
        query = "SELECT count(*) FROM nulling JOIN large ON n = id WHERE n % 5000 = 1"
        for memory, joins in ("64kB", 0), ("4MB", 1):
            self.session.execute(f"SET work_mem = '{memory}'")
            self.compare(query)
            self.assertEqual(self.count_joins(), joins)

    def test_a_prepared_plan_does_not_outlast_a_tables_smallness(self):
        self.session.execute(
            "SET work_mem = '64kB'; CREATE TEMP TABLE growing (n int); "
            "PREPARE counting AS SELECT count(*) FROM nulling JOIN growing ON n = id"
        )
        for is_joined in True, False:
            plan = self.session.execute("EXPLAIN EXECUTE counting").fetchall()
            self.assertEqual("Tables Joined" in str(plan), is_joined)
            self.session.execute("INSERT INTO growing TABLE large")
