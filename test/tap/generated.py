"""Seeded JSON text for the property tests. JSONL_SEED sets the seed."""

import json
import os
import random

PIECES = [*"ab%_\\\"'/ \n\t}]:,", "abc", "é", "名", "😀", "null", "x" * 40]


class Generator(random.Random):
    """Each method that names a kind of value gives it as JSON."""

    def __init__(self):
        super().__init__(int(os.environ.get("JSONL_SEED", 0)))

    def one_of(self, words):
        return self.choice(words.split("|"))

    def digits(self, longest):
        alphabet = self.one_of("0123456789|0123456789|0|9|05")
        return "".join(self.choices(alphabet, k=self.randint(1, longest)))

    def integer(self):
        if self.random() < 0.2:
            number = 2 ** self.choice([15, 24, 31, 53, 63, 64]) + self.randint(-2, 2)
        else:
            number = int(self.digits(self.choice([2, 5, 10, 21])))
        return self.one_of("||-") + str(number)

    def number(self):
        fraction = "." + self.digits(self.choice([2, 6, 22]))
        exponent = self.one_of("e|E+|e-") + str(self.randint(0, 45))
        return self.integer() + self.choice(
            ["", fraction, fraction, exponent, fraction + exponent]
        )

    def text(self, longest=4):
        """Not JSON, but the contents for a string."""
        return "".join(self.choices(PIECES, k=self.randint(0, longest)))

    def string(self, text=None):
        text = self.text() if text is None else text
        written = json.dumps(text, ensure_ascii=self.random() < 0.5)
        return written.replace("/", "\\/") if self.random() < 0.3 else written

    def value(self, depth):
        kind = self.randrange(5 if depth else 3)
        if kind < 3:
            return [self.number(), self.string(), self.one_of("true|false|null")][kind]
        count = self.choice([0, 1, 2, 3, 5, 40 if depth == 1 else 4])
        items = [self.value(depth - 1) for _ in range(count)]
        comma = self.one_of(",|, | ,\t")
        if kind == 3:
            return f"[{comma.join(items)}]"
        members = (self.string(self.text(2)) + self.one_of(":|: ") + i for i in items)
        return "{" + comma.join(members) + "}"

    def damaged(self, text, alphabet):
        """The text with one character changed, added or removed."""
        at = self.randint(0, len(text))
        added = self.choice(["", self.choice(alphabet)])
        return text[:at] + added + text[at + self.randint(not added, 1) :]

    def line(self, **members):
        """An object of JSON values, each of which may be null or missing."""
        items = [
            f'"{key}":{value if self.random() < 0.95 else "null"}'
            for key, value in members.items()
            if self.random() < 0.95
        ]
        return "{" + ",".join(items) + "}\n"
