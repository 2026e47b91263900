"""Runs the SQL of the README and docs/, and compares what psql prints.

A block marked `json title=/data/NAME` is a file. A `text` block straight after
an `sql` block is its output; an `sql` block without one must not fail. The
bucket and the web site of the examples are a stand-in on 127.0.0.1.
"""

import re

from harness import ROOT, ClusterTest
from stand_in import KEY_ID, SECRET, StandIn

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(
    r"^```(json title=\S+|sql)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?",
    re.MULTILINE | re.DOTALL,
)
LINK = re.compile(r"\]\((?!http)([^)#]*)(?:#([^)]*))?\)")


def trimmed(output):
    return "".join(line.rstrip() + "\n" for line in output.rstrip().splitlines())


def anchors(page):
    """As GitHub makes them of the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text().lower())
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


class Manual(ClusterTest):
    def setUp(self):
        self.store = StandIn(self.node.folder("remote"))
        self.store.region = "eu-west-1"
        self.addCleanup(self.store.close)

    def aim_at_stand_in(self, sql):
        places = {
            "location 's3://acme-logs": f"endpoint '{self.store.address}',"
            " location 's3://lake",
            "https://data.example.org": f"{self.store.address}/web",
        }
        elsewhere = re.sub("|".join(places), "", sql)
        self.assertNotRegex(elsewhere, "(?i)(s3|https?)://")
        for old, new in (places | {"AKIA...": KEY_ID, "wJal...": SECRET}).items():
            sql = sql.replace(old, new)
        return sql

    def run_sql(self, sql, database):
        folder = f"{self.node.files}/{database}/"
        done = self.node.run(
            "sh",
            "-c",
            f"psql -Xq --dbname={database} 2>&1",
            input=self.aim_at_stand_in(sql).replace("/data/", folder),
        )
        return trimmed(done.stdout.replace(folder, "/data/"))

    def check_page(self, text, database):
        self.node.sql(f"CREATE DATABASE {database}")
        self.node.folder(database)
        if "CREATE EXTENSION jsonl_fdw;" not in text:
            self.node.create_extension(dbname=database)
        for kind, body, shown in BLOCK.findall(text):
            if kind != "sql":
                name = kind.removeprefix("json title=").replace("/data", database, 1)
                self.node.write(name.replace("s3://acme-logs", "remote"), body)
                continue
            output = self.run_sql(body, database)
            if "EXPLAIN" in body:
                # The width of the heading depends on the folder's real name.
                output, shown = (t.split("-\n")[-1] for t in (output, shown))
            if shown:
                self.assertEqual(output, trimmed(shown))
            else:
                self.assertNotIn("ERROR", output)

    def test_examples(self):
        for number, page in enumerate(PAGES):
            if "```sql" in page.read_text():
                with self.subTest(page.name):
                    self.check_page(page.read_text(), f"page_{number}")

    def test_links(self):
        for page in [*PAGES, ROOT / "CONTRIBUTING.md"]:
            for path, anchor in LINK.findall(page.read_text()):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name} links to {path}")
                if anchor:
                    self.assertIn(anchor, anchors(target), f"{page.name} links to it")
