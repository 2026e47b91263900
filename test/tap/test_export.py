"""COPY TO a path: the old file stays until the new one is whole."""

import gzip
import os
import stat
import zlib
from concurrent.futures import ThreadPoolExecutor

from harness import run, wait_until
from harness.scans import ScanTest

OLD = '{"n":7}\n'
NEW = '{"n":1}\n'
MEBIBYTE = 1024 * 1024
MANY = "SELECT n, md5(n::text) FROM generate_series(1, 100000) n"


def copy(path, query="SELECT 1 AS n"):
    return f"COPY ({query}) TO '{path}' (FORMAT jsonl)"


def gzip_members(data):
    while data:
        decoder = zlib.decompressobj(wbits=31)
        yield decoder.decompress(data)
        assert decoder.eof
        data = decoder.unused_data


def zstd_frames(data):
    """Each frame is decoded alone, which would fail after a false cut."""
    magic = b"\x28\xb5\x2f\xfd"
    for rest in data.split(magic)[1:]:
        assert rest[0] & 4, "no checksum"
        yield run("zstd", "-dq", input=magic + rest).stdout


class Export(ScanTest):
    settings = {"session_preload_libraries": "jsonl_fdw"}

    def setUp(self):
        super().setUp()
        self.path = self.write("f", OLD)

    def shell(self, command):
        self.node.run("sh", "-ec", f"cd {self.folder}; {command}")

    def assert_untouched(self):
        self.assertEqual(os.listdir(self.folder), ["f"])
        self.assertEqual(self.path.read_text(), OLD)
        self.assertEqual(self.open_files(), [])

    def test_a_table_goes_onto_its_own_file(self):
        self.table()
        self.db.execute(copy(self.path, "SELECT n - 6 AS n FROM t"))
        self.assertEqual(self.path.read_text(), NEW)
        self.assertEqual(os.listdir(self.folder), ["f"])

    def test_failure_at_any_stage_changes_nothing(self):
        self.db.execute(
            """CREATE TABLE parent (n int PRIMARY KEY);
            CREATE TABLE child (n int REFERENCES parent)"""
        )
        for query, error in {
            f"SELECT 1 / (90000 - n) FROM ({MANY}) m": "division",
            "INSERT INTO child VALUES (1) RETURNING n": "foreign key",
            "WITH w AS (INSERT INTO parent VALUES (1), (1)) SELECT 1": "unique",
        }.items():
            for name in "f", "new", "new.gz":
                statement = copy(self.folder / name, query)
                self.fails(statement, error)
                self.assert_untouched()
                with self.db.transaction():
                    self.db.execute(
                        f"DO $$ BEGIN {statement}; EXCEPTION WHEN OTHERS THEN END $$"
                    )
                    self.assert_untouched()

    def test_readers_see_the_old_file_and_signals_keep_it(self):
        self.table()
        query = f"{MANY} UNION ALL SELECT 0, pg_sleep(1000)::text"

        def has_written():
            return any(p.stat().st_size > MEBIBYTE for p in self.folder.glob(".*"))

        for signal in "cancel", "terminate":
            with ThreadPoolExecutor() as pool:
                failure = pool.submit(self.fails, copy(self.path, query), "ing ")
                wait_until(has_written)
                seen = self.node.sql("TABLE t")
                self.node.sql(f"SELECT pg_{signal}_backend({self.pid})")
                failure.result()
            self.assertEqual(seen, [(7,)])
            wait_until(lambda: os.listdir(self.folder) == ["f"])
            self.assertEqual(self.path.read_text(), OLD)

    def test_modes(self):
        for mode in 0o600, 0o664:
            self.path.chmod(mode)
            self.db.execute(copy(self.path))
            self.assertEqual(stat.S_IMODE(self.path.stat().st_mode), mode)
        longest = self.folder / ("x" * 255)
        self.db.execute(copy(longest))
        self.assertEqual(stat.S_IMODE(longest.stat().st_mode), 0o644)

    def test_protected_files_and_folders_are_refused(self):
        self.fails(copy(self.folder), "Is a directory")
        self.fails(copy(self.folder / "gone" / "f"), "No such file")
        self.addCleanup(self.folder.chmod, 0o755)
        for file_mode, folder_mode in (0o444, 0o755), (0o644, 0o555):
            self.path.chmod(file_mode)
            self.folder.chmod(folder_mode)
            self.fails(copy(self.path), "(?s)Permission denied.*folder")
            self.assert_untouched()

    def test_links_stay_and_their_targets_are_replaced(self):
        self.shell(
            "mkdir d; ln -s ../f d/near; ln -s $PWD/d/near far;"
            "ln -s d/new dangling; ln -s loop loop"
        )
        for link, target in ("far", "f"), ("dangling", "d/new"):
            self.db.execute(copy(self.folder / link))
            self.assertTrue((self.folder / link).is_symlink())
            self.assertEqual((self.folder / target).read_text(), NEW)
        self.fails(copy(self.folder / "loop"), "symbolic links")

    def test_a_fifo_is_written_directly_and_may_be_given_up(self):
        self.shell("mkfifo pipe")
        pipe = self.folder / "pipe"
        with ThreadPoolExecutor() as pool:
            done = pool.submit(self.db.execute, copy(pipe, MANY))
            self.assertEqual(pipe.read_text().count("\n"), 100000)
            done.result()
        self.assertTrue(pipe.is_fifo())
        self.db.execute("SET statement_timeout = 200")
        self.fails(copy(pipe), "timeout")
        self.addCleanup(os.close, os.open(pipe, os.O_RDONLY | os.O_NONBLOCK))
        self.fails(copy(pipe, MANY), "timeout")

    def test_extensions_count_in_any_case(self):
        for name in "f.xz", "f.jsonl.BZ2", "f.lz4", "f.Zip":
            self.fails(copy(self.folder / name), name.split(".")[-1])
            self.assert_untouched()
        for name, parts in {
            "f.GZ": gzip_members,
            "f.Zst": zstd_frames,
            "f.zstd": zstd_frames,
            "f.gz.jsonl": lambda data: [data],
        }.items():
            self.db.execute(copy(self.folder / name))
            data = (self.folder / name).read_bytes()
            self.assertEqual(list(parts(data)), [NEW.encode()])

    def test_compressed_parts_stand_alone_and_end_at_lines(self):
        self.db.execute(copy(self.path, MANY))
        for name, split in ("f.gz", gzip_members), ("f.zst", zstd_frames):
            self.db.execute(copy(self.folder / name, MANY))
            parts = list(split((self.folder / name).read_bytes()))
            self.assertEqual(b"".join(parts), self.path.read_bytes())
            self.assertEqual({part[-1:] for part in parts}, {b"\n"})
            self.assertEqual({round(len(p) / MEBIBYTE) for p in parts[:-1]}, {1})

    def test_a_long_line_is_one_part(self):
        query = "SELECT repeat('x', 3000000) AS s FROM generate_series(1, 2)"
        self.db.execute(copy(self.folder / "f.gz", query))
        data = (self.folder / "f.gz").read_bytes()
        self.assertEqual(
            list(gzip_members(data)), gzip.decompress(data).splitlines(keepends=True)
        )
