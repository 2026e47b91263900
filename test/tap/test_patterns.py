"""The literals that are looked for in place of matching, against the matchers."""

import json

from generated import Generator
from harness import ClusterTest
from psycopg import DataError
from psycopg.sql import quote


class Patterns(ClusterTest):
    PIECES = ["a", "B", "ab", "k", "K", "i", "I", "\u212a", "\u0130", "\u0131", "é"]
    PIECES += [" ", ".", "%", "1", "(", "\\", "\n", "@", "`", "x" * 20]
    LIKE = [*PIECES, "%", "%", "_", "\\%", "\\\\", "\\a"]
    REGEX = [
        *"abBkKiI 1é.^$|()*+?",
        "ab",
        "ab",
        "ki",
        "(a|k)",
        "(ab|)",
        "(?:ab)",
        "{2}",
    ]
    REGEX += [
        "{0,1}",
        "{",
        "[ab]",
        "[^]a]",
        "[[:alpha:]]",
        "[\\]a]",
        "\\.",
        "\\(",
        "\\d",
    ]
    REGEX += ["\\x61", "\\B", "\\1", "\\y", "(?i)", "(?!a)", "(?x)", "***=", "(?#a)"]

    def text(self, pieces, most):
        return "".join(self.random.choices(pieces, k=self.random.randint(1, most)))

    def outcome(self, table, condition):
        try:
            query = self.shape.format(table=table, condition=condition)
            return self.session.execute(query).fetchall()
        except DataError as error:
            return error.sqlstate

    def test_patterns(self):
        self.random = Generator()
        self.session = self.node.connect()
        rows = ({"n": n, "s": self.text(self.PIECES, 8)} for n in range(1000))
        path = self.node.write("p.jsonl", "\n".join(map(json.dumps, rows)))
        self.node.create_table("lines", "n int, s text", filename=path)
        self.node.sql("CREATE TABLE stored AS TABLE lines")
        collations = self.session.execute(
            "SELECT DISTINCT quote_ident(collname) FROM pg_collation WHERE collname IN "
            "('C', 'C.utf8', 'en-x-icu', 'tr-x-icu', 'lt-x-icu', 'pg_unicode_fast') "
            "ORDER BY 1"
        ).fetchall()
        for _ in range(1200):
            operator = self.random.one_of("~|~*|~~|~~*")
            if operator.startswith("~~"):
                pattern = f"%{self.text(self.LIKE, 3)}%"
            else:
                pattern = self.text(self.REGEX, 5)
            condition = (
                f"s COLLATE {self.random.choice(collations)[0]} "
                f"{self.random.one_of('|!')}{operator} {quote(pattern)}"
            )
            self.shape = self.random.one_of(
                "SELECT count(*), sum(n) FROM {table} WHERE {condition}|"
                "SELECT sum(n) FILTER (WHERE {condition}) FROM {table}"
            )
            self.assertEqual(
                self.outcome("lines", condition),
                self.outcome("stored", condition),
                condition,
            )
