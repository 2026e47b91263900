"""Files are UTF-8, whatever the database's encoding is."""

import json

from harness import ClusterTest


class Encoded:
    """The tests for one encoding, which can hold the three characters of `word`
    and cannot hold `foreign`, if there is such a character.
    """

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.node.sql(f'CREATE TYPE pair AS ("{cls.word}" text, n int)')
        cls.node.sql(f"CREATE TYPE label AS ENUM ('{cls.word}')")

    def table(self, columns, *rows, **options):
        """Each row is written twice: as it is, and with escapes."""
        lines = [
            json.dumps(row, ensure_ascii=escaped) + "\n"
            for row in rows
            for escaped in (False, True)
        ]
        path = self.node.write("a.jsonl", "".join(lines))
        self.node.create_table("t", columns, filename=path, **options)

    def test_values(self):
        word = self.word
        for parser in "strict", "json-c":
            self.table(
                "s text, n name, e label, a text[], p pair, j json, b jsonb",
                dict.fromkeys("snej", word)
                | {"a": [word], "p": {word: word}, "b": {word: [word]}},
                parser=parser,
            )
            rows = self.node.sql(f'SELECT s, n, e::text, a, (p)."{word}", j, b FROM t')
            self.assertEqual(
                rows, [(word, word, word, [word], word, word, {word: [word]})] * 2
            )

    def test_lengths_count_characters(self):
        length = self.node.value(f"SELECT length('{self.word}')")
        rows = {"s": self.word}, {"s": self.word + "x"}
        self.table(f"s varchar({length})", *rows, reject="skip")
        self.assertEqual(self.node.sql("SELECT s FROM t"), [(self.word,)] * 2)
        self.assertEqual(self.node.value("SELECT sum(length(s)) FROM t"), 2 * length)

    def test_names_keys_and_paths(self):
        word = self.word
        self.table(
            f""""{word}" int, k int OPTIONS (key '{word}2'),
                p int OPTIONS (path '$.a."{word}"'),
                rest jsonb OPTIONS (meta 'rest')""",
            {word: 1, word + "2": 2, "a": {word: 3}, word + "4": 4},
        )
        rest = {"a": {}, word + "4": 4}
        self.assertEqual(self.node.sql("SELECT * FROM t"), [(1, 2, 3, rest)] * 2)

    def test_order_of_jsonb_keys(self):
        value = {key: 1 for key in [*self.word, "a", "bb", "ccc", self.word, "dddd"]}
        self.table("b jsonb", {"b": value})
        query = "SELECT bool_and(b::text = %s::jsonb::text AND b ? %s) FROM t"
        text = json.dumps(value, ensure_ascii=False)
        self.assertTrue(self.node.value(query, [text, self.word]))

    def test_filters(self):
        word = self.word
        self.table("s text", {"s": word}, {"s": "x"}, {"s": self.lookalike})
        for test in f"= '{word}'", f"LIKE '{word[:2]}%'", f"LIKE '%{word[1]}%'":
            rows = self.node.sql(f"SELECT s FROM t WHERE s {test}")
            self.assertEqual(rows, [(word,)] * 2, test)

    def test_partitions(self):
        path = self.node.write(f"d/k={self.word}/a.jsonl", "{}").parents[1]
        self.node.create_table("t", "k text OPTIONS (partition 'k')", filename=path)
        self.assertEqual(self.node.value("SELECT k FROM t"), self.word)

    def test_wildcards_take_whole_characters(self):
        word = self.word
        folder = self.node.write(f"w/{word}.jsonl", "{}").parent
        for pattern, captured in {
            "?${k}.*": word[1:],
            "??${k}.*": word[2],
            "${k}?.*": word[:2],
            "[!a]${k}.*": word[1:],
            "[^]a-z]${k}?.[[:lower:]][r-t]*": word[1],
            "???.${k}": "jsonl",
            "????.${k}": None,
        }.items():
            self.node.create_table(
                "t", "k text OPTIONS (partition 'k')", filename=folder / pattern
            )
            self.assertEqual(self.node.value("SELECT min(k) FROM t"), captured, pattern)

    def test_messages_quote_the_file(self):
        self.table("n int", {"n": self.word + self.foreign}, reject="log")
        session = self.node.connect()
        self.assertEqual(session.execute("SELECT * FROM t").fetchall(), [])
        self.assertIn(self.word, session.notices[0])
        raw = self.node.value("SELECT raw FROM jsonl_rejects('t') WHERE line = 1")
        self.assertIn(self.word, raw)


class Converted(Encoded):
    def test_unconvertible_character_is_a_bad_value(self):
        for type, value in {
            "text": self.foreign,
            "text[]": [self.foreign],
            "jsonb": {self.foreign: 1},
        }.items():
            rows = {"n": 1, "v": value}, {"n": 2, self.foreign: self.foreign}
            self.table(f"n int, v {type}", *rows, reject="skip")
            self.assertEqual(self.node.sql("SELECT n FROM t"), [(2,), (2,)])
            rejects = self.node.sql("SELECT line, column_name FROM jsonl_rejects('t')")
            self.assertEqual(rejects, [(1, "v"), (2, "v")])

    def test_json_keeps_an_escape(self):
        self.table("j json", {"j": self.foreign}, reject="skip")
        self.assertEqual(
            self.node.value("SELECT j::text FROM t"), json.dumps(self.foreign)
        )


class Latin1(Converted, ClusterTest):
    # The lookalike's bytes in LATIN1 are those of é in UTF-8.
    encoding, word, foreign, lookalike = "LATIN1", "åéü", "€", "Ã©"


class EucJp(Converted, ClusterTest):
    # The lookalike holds the bytes of あ, A4 A2, across two characters.
    encoding, word, foreign, lookalike = "EUC_JP", "名あ前", "😀", "い□"


class SqlAscii(Encoded, ClusterTest):
    encoding, word, foreign, lookalike = "SQL_ASCII", "é名😀", "", "吋"
