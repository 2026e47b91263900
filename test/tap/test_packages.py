"""Each way of installing gives an extension that runs the mountains example.

Packages are made from what is committed, in a clone outside the checkout, and
are installed into a private PostgreSQL.
"""

import json
import os
import re
import unittest
import zipfile

from harness import ROOT, Cluster, Installation, run, scratch_folder

MOUNTAINS = [("Everest", "mountain", 29029), ("Mt St Helens", "volcano", None)]


def make(folder, *arguments, **options):
    return run("make", "-C", folder, *arguments, timeout=900, **options)


class Packages(unittest.TestCase):
    def setUp(self):
        self.folder = scratch_folder()
        self.clone = self.folder / "clone"
        self.stage = self.folder / "stage"
        run("git", "clone", ROOT.as_uri(), self.clone)
        self.meta = json.loads((self.clone / "META.json").read_text())

    def install_from_source(self, source, *arguments):
        make(source, f"-j{os.cpu_count()}", *arguments)
        make(source, "install", f"DESTDIR={self.stage}", *arguments)

    def run_example(self, examples):
        node = Cluster(Installation.stage("--as-is", self.stage))
        self.addCleanup(node.remove)
        node.initdb()
        node.start()
        node.create_extension()
        node.create_table(
            "mountains",
            "name varchar(64), type varchar(32), height integer",
            filename=node.write("m.json", (examples / "mountains.json").read_bytes()),
        )
        self.assertEqual(node.sql("SELECT * FROM mountains"), MOUNTAINS)

        scripts = [
            {script.name for script in folder.glob(f"{below}/jsonl_fdw--*.sql")}
            for folder, below in [(self.stage, "**"), (self.clone, "sql")]
        ]
        self.assertEqual(*scripts)
        installed = "SELECT extversion FROM pg_extension WHERE extname = 'jsonl_fdw'"
        self.assertEqual(f"{node.value(installed)}.0", self.meta["version"])
        return node

    def test_clone(self):
        self.install_from_source(self.clone)
        node = self.run_example(self.clone / "examples")
        make(self.clone, "installcheck", env=os.environ | node.environment)
        self.assertEqual(run("git", "-C", self.clone, "status", "-s").stdout, "")

    def test_archive(self):
        make(self.clone, "dist")
        meta = self.meta
        name = f"jsonl_fdw-{meta['version']}"
        with zipfile.ZipFile(self.clone / f"{name}.zip") as archive:
            archive.extractall(self.folder)
        source = self.folder / name
        for kind in "file", "docfile":
            self.assertTrue((source / meta["provides"]["jsonl_fdw"][kind]).is_file())
        self.install_from_source(source, "with_llvm=no")
        self.run_example(source / "examples")

    def test_deb(self):
        make(self.clone, "deb")
        [package] = self.clone.glob("build/deb/postgresql-*-jsonl-fdw_*.deb")
        depends = run("dpkg-deb", "--field", package, "Depends").stdout
        for library in "postgresql- libjson-c libisal libzstd libcurl libexpat".split():
            self.assertIn(library, depends)
        self.assertEqual(f"{package.name.split('_')[1]}.0", self.meta["version"])
        run("dpkg-deb", "--extract", package, self.stage)
        [examples] = self.stage.glob("usr/share/doc/*/examples")
        self.run_example(examples)

    def test_versions_agree(self):
        control = (self.clone / "jsonl_fdw.control").read_text()
        version = re.search(r"default_version = '(.*)'", control)[1]
        meta = self.meta
        self.assertEqual(meta["version"], f"{version}.0")
        self.assertEqual(meta["provides"]["jsonl_fdw"]["version"], meta["version"])
        changelog = (self.clone / "debian/changelog").read_text()
        self.assertEqual(changelog.split()[1], f"({version})")
