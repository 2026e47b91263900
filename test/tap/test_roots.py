"""Roots and gathered paths against jsonb_path_query, on generated values."""

import json
import os
import random

from harness.scans import PARALLEL, ScanTest

KEYS = "a", "b", "é k"
STEPS = [f'."{key}"' for key in KEYS] + ["[*]"] * 3 + ["[0]", "[1]", "[last]"]

# One step at a time: only [*] is lax, and null has no elements and is no member.
REACHED = """
CREATE FUNCTION reached(value jsonb, steps text[]) RETURNS SETOF jsonb
LANGUAGE plpgsql AS $$ BEGIN
    IF steps = '{}' THEN
        RETURN NEXT value;
    ELSIF value <> 'null' THEN
        RETURN QUERY SELECT reached(next, steps[2:]) FROM jsonb_path_query(value,
            (CASE steps[1] WHEN '[*]' THEN 'lax $' ELSE 'strict $' END
                || steps[1])::jsonpath, silent => true) AS next
        WHERE next <> 'null' OR steps[1] IN ('[*]', '[last]');
    END IF;
END $$"""


class Roots(ScanTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.node.sql(REACHED)

    def setUp(self):
        super().setUp()
        self.random = random.Random(os.environ.get("JSONL_SEED", "1"))
        self.db.execute("SET client_min_messages = error")

    def value(self, depth):
        kind = self.random.randrange(8) if depth else 0
        if kind < 2:
            return self.random.choice([None, True, 1.5, -7, "", 'x]"}', "é"])
        if kind < 5:
            return [self.value(depth - 1) for _ in range(self.random.randrange(4))]
        keys = self.random.sample(KEYS, self.random.randrange(4))
        return {key: self.value(depth - 1) for key in keys}

    def write_lines(self, **style):
        values = [{"id": i, "a": self.value(4), "b": self.value(4)} for i in range(200)]
        texts = [json.dumps(v, ensure_ascii=v["id"] % 2 == 0, **style) for v in values]
        self.db.execute("DROP TABLE IF EXISTS lines")
        self.db.execute("CREATE TABLE lines AS SELECT unnest(%s::jsonb[]) v", [texts])
        return str(self.write("f", "\n".join(texts).encode()))

    def steps(self):
        rest = self.random.choices(STEPS, k=self.random.randrange(4))
        return [self.random.choice(STEPS[:2]), *rest]

    def read(self, path, columns, definition, **options):
        named = "".join(f", {name} => '{value}'" for name, value in options.items())
        return self.rows(
            f"""SELECT * FROM jsonl_read('{path}',
                columns => '{json.dumps(columns)}'{named}) AS t({definition})"""
        )

    def check_roots(self, path, count, **options):
        total = 0
        for _ in range(count):
            steps = self.steps()
            root = "$" + "".join(steps)
            wanted = self.db.execute(
                """SELECT (v->'id')::int, nullif(r, 'null')
                FROM lines, reached(v, %s) r""",
                [steps],
            ).fetchall()
            columns = {"v": {"path": root}}
            alone = self.read(path, columns, "v jsonb", root=root, **options)
            self.assert_same(alone, [row[1:] for row in wanted], root)
            columns["id"] = {"path": "$.id"}
            both = self.read(path, columns, "id int, v jsonb", root=root, **options)
            self.assert_same(both, wanted, root)
            total += len(wanted)
        self.assertGreater(total, 20 * count)

    def assert_same(self, found, wanted, root):
        if self.rows("SHOW parallel_setup_cost") == [("0",)]:
            found, wanted = (sorted(map(repr, rows)) for rows in (found, wanted))
        self.assertEqual(found, wanted, root)

    def test_lines(self):
        self.check_roots(self.write_lines(), 60)

    def test_json_c(self):
        self.check_roots(self.write_lines(), 20, parser="json-c")

    def test_documents(self):
        self.check_roots(self.write_lines(indent=1), 60, layout="document")

    def test_in_parallel(self):
        self.db.execute(PARALLEL + "SET jsonl_fdw.range_size = '1kB'")
        self.check_roots(self.write_lines(), 15)

    def test_gathering(self):
        path = self.write_lines()
        for _ in range(60):
            steps = [*self.steps(), "[*]"]
            columns = {"v": {"path": "$" + "".join(steps)}}
            found = self.read(path, columns, "v jsonb")
            wanted = self.db.execute(
                "SELECT (SELECT jsonb_agg(r) FROM reached(v, %s) r) FROM lines", [steps]
            ).fetchall()
            self.assertEqual([v or None for v, in found], [v for v, in wanted], steps)
