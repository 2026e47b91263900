"""jsonl_load tells files apart by their content, whatever happens to them."""

import os

from harness.inputs import gz, numbered, zst
from harness.logs import LogTest
from stand_in import StandIn

MANY = 200_000


class OthersFaults(LogTest):
    """Each test is a way in which a simpler record of progress goes wrong."""

    def test_a_path_misses_appends_and_repeats_after_a_rename(self):
        self.write("a", numbered(0, 3))
        self.loads(3)
        self.append("a", numbered(3, 5))
        self.loads(2)
        self.shell("mv a b")
        self.loads(0)
        self.append("b", numbered(5, 6))
        self.write("a", numbered(6, 20))
        self.loads(15)
        self.holds(range(20))

    def test_an_inode_is_used_again(self):
        for start in range(0, 90, 30):
            self.shell("rm -f *")
            self.write(f"{start}", numbered(start, start + 10))
            self.loads(10)
            self.write(f"{start}", numbered(start + 10, start + 30))
            self.loads(20)
        self.holds(range(90))

    def test_heads_are_alike(self):
        self.write("a", numbered(0, 999) + numbered(1000, 1001))
        self.loads(1000)
        self.shell("rm a")
        self.write("b", numbered(0, 999) + numbered(2000, 2002))
        self.loads(1001)

    def test_the_unread_tail_is_compressed(self):
        for start, pack in (0, "gzip"), (2000, "zstd -q --rm"):
            self.write("app.log", numbered(start, start + 999))
            self.loads(999)
            self.append("app.log", numbered(start + 999, start + 2000))
            self.shell(f"mv app.log app.log.1; {pack} app.log.1")
            self.loads(1001)
        self.holds(range(4000))

    def test_the_offset_is_saved_without_the_rows(self):
        self.write("a", numbered(0, 5000))
        self.db.execute("ALTER TABLE m ADD CONSTRAINT c CHECK (n < 4999)")
        self.fails("SELECT jsonl_load('t', 'm')", 'violates check(.|\n)*/a", line 5000')
        self.db.execute("ALTER TABLE m DROP CONSTRAINT c; BEGIN; SAVEPOINT s")
        self.loads(5000)
        self.loads(0)
        self.db.execute("ROLLBACK TO s")
        self.loads(5000)
        self.db.execute("COMMIT")
        self.holds(range(5000))


class Identity(LogTest):
    def test_unchanged_files_are_not_opened(self):
        self.write("a", numbered(0, 3) + b'{"n"')
        self.write("b.log", numbered(3, 5))
        self.write("b.log.gz", gz(numbered(3, 5)))
        self.write("c", b"{")
        self.next_tick()
        self.assertEqual(self.load(), (2, 5, 0, 5))
        reads = "SELECT substring(pg_read_file('/proc/self/io') FROM 'syscr: (\\d+)')"
        counts = []
        for query in "SELECT", "SELECT", "SELECT jsonl_load('t', 'm')":
            self.db.execute(query)
            counts.append(int(self.rows(reads)[0][0]))
        self.assertEqual(counts[2] - counts[1], counts[1] - counts[0])
        self.assertEqual(self.load(), (0, 0, 0, 5))

    def test_an_append_does_not_read_it_all(self):
        self.write("a", numbered(0, MANY))
        self.loads(MANY)
        self.append("a", numbered(0, 1))
        read = "SELECT substring(pg_read_file('/proc/self/io') FROM 'rchar: (\\d+)')"
        before = int(self.rows(read)[0][0])
        self.loads(1)
        self.assertLess(int(self.rows(read)[0][0]) - before, 200_000)

    def test_rewritten_in_the_middle_with_its_old_time(self):
        path = self.write("a", numbered(0, MANY))
        self.next_tick()
        self.loads(MANY)
        os.utime(path)
        self.loads(0)
        self.next_tick()
        self.loads(0)
        times = path.stat().st_atime_ns, path.stat().st_mtime_ns
        self.write("a", numbered(0, MANY).replace(b":77777}", b":88888}"))
        os.utime(path, ns=times)
        self.loads(MANY, "WARNING.*begins like, but does not continue")

    def test_loaded_beyond_the_copy(self):
        self.write("app.log", numbered(0, 500))
        self.shell("cp app.log app.log.1")
        self.append("app.log", numbered(500, 600))
        self.loads(600, 'WARNING.*app.log.1" is taken for a copy of')
        self.loads(0)
        self.write("app.log", numbered(600, 700))
        self.loads(100)
        self.shell("gzip -k app.log.1")
        self.loads(0)
        self.shell("rm app.log.1; mv app.log.1.gz app.log.2.gz")
        self.loads(0)
        self.holds(range(700))

    def test_copy_in_the_making(self):
        self.write("app.log", numbered(0, 500))
        self.write("app.log.1", numbered(0, 500)[:2001])
        self.loads(500, "taken for a copy")
        self.append("app.log.1", numbered(0, 600)[2001:])
        self.write("app.log", numbered(600, 601))
        self.loads(101)
        self.holds(range(601))

    def test_copy_of_a_backlog(self):
        self.write("app.log", numbered(0, 500))
        self.shell("cp app.log app.log.1")
        self.assertEqual(self.load(", max_bytes => '8'")[1], 1)
        self.shell(": >app.log")
        self.loads(499)

    def test_seeming_copy_goes_its_own_way(self):
        self.write("app.log", numbered(0, 2))
        self.write("app.log.1", numbered(0, 1))
        self.loads(2, "taken for a copy")
        self.append("app.log.1", numbered(7, 8))
        self.loads(2)

    def test_archive_takes_its_originals_place(self):
        self.write("mon", numbered(0, 2))
        self.shell("gzip -k mon")
        self.loads(2)
        self.shell("rm mon")
        self.loads(0)
        self.write("tue", numbered(0, 2))
        self.loads(2)
        self.shell("gunzip -k mon.gz")
        self.loads(0)

    def test_rotated_log_is_packed_into_a_folder_below(self):
        self.table(filename=f"{self.folder}/**", live="true")
        self.write("app.log.1", numbered(0, 500))
        self.loads(500)
        self.next_tick()
        for length, said in (99, []), (None, ["WARNING.*taken for a copy"]):
            self.write("old/app.log.1.gz", gz(numbered(0, 500))[:length])
            self.loads(0, *said)
            self.holds(range(500), table="t")
        self.shell("rm app.log.1")
        self.loads(0)

    def test_archive_in_the_making_without_its_original(self):
        self.table(filename=f"{self.folder}/*.{{log,gz}}")
        self.write("app.log", numbered(0, 5000))
        self.loads(5000)
        self.shell("mv app.log app.log.1")
        packed = gz(numbered(0, 6000))
        for length in 1, 12, 150, 3000:
            self.write("app.log.1.gz", packed[:length])
            self.assertEqual(self.load(), (0, 0, 0, length))
        self.write("app.log.1.gz", packed)
        self.loads(1000)

    def test_archive_that_equals_a_later_generation(self):
        self.table(filename=f"{self.folder}/**")
        self.write("day=1/app.log.1", numbered(0, 2))
        self.loads(2)
        self.write("day=2/app.log.1.gz", gz(numbered(0, 2)))
        self.loads(2)
        self.write("day=1/app.log.2.gz", gz(numbered(0, 2)))
        self.loads(2, 'WARNING.*2.gz" starts with all .*app.log.1"')
        self.loads(0)

    def test_growing_archives(self):
        for name, pack in ("a.gz", gz), ("b.zst", zst):
            start = 0 if pack is gz else 9000
            text = numbered(start, start + 9000)
            packed = pack(text[:999]) + pack(text[999:50_001]) + pack(text[50_001:])
            for at in range(0, len(packed), 777):
                self.append(name, packed[at : at + 777])
                waiting = self.load()[3]
            self.assertEqual(waiting, 0)
        self.holds(range(18_000))

    def test_holes(self):
        self.write("app.log", numbered(0, 500))
        self.loads(500)
        for turn in 1, 2, 3:
            size = (self.folder / "app.log").stat().st_size
            self.shell(f"cp app.log app.log.{turn}; : >app.log")
            os.truncate(self.folder / "app.log", size)
            self.loads(0)
            self.append("app.log", numbered(500 * turn, 500 * turn + 500))
            self.loads(500)
        self.holds(range(2000))

    def test_the_same_line_each_day(self):
        for day in 1, 2, 3:
            self.write("app.log", numbered(0, 1))
            self.loads(1)
            self.shell(f"mv app.log app.log-2031010{day}; gzip app.log-2031010{day}")
            self.next_tick()

    def test_empty_archive_is_no_doubt(self):
        self.write("app.log", numbered(0, 1))
        self.write("app.log.1.gz", gz(b""))
        self.write("other.gz", gz(b""))
        behind = "SELECT filename FROM jsonl_files('t', 'm') WHERE loaded_bytes < size"
        self.assertEqual(self.rows(behind), [(f"{self.folder}/app.log",)])
        self.loads(1)

    def test_the_longest_match_wins(self):
        self.write("a.log", numbered(0, 1))
        self.write("b.log", numbered(0, 2))
        self.loads(3)
        self.append("b.log", numbered(2, 3))
        self.shell("gzip a.log b.log; touch a.log.gz")
        self.loads(1)

    def test_says_what_it_cannot_tell(self):
        self.write("mon", numbered(0, 1))
        self.loads(1)
        self.shell("cp mon tue; rm mon")
        self.loads(0, 'WARNING.*tue" is taken to have been renamed from ".*mon"')

    def test_moved_folder(self):
        for n in range(3):
            self.write(f"old/{n}.log", numbered(0, 1) + numbered(n, 2))
        self.table(filename=self.folder / "old")
        self.loads(6)
        self.shell("cp -r old new; rm -r old")
        self.append("new/1.log", numbered(2, 3))
        self.table(filename=self.folder / "new")
        self.loads(1, "NOTICE.*moved from(.|\n)*same goes for 2 other files")
        self.loads(0)

    def test_moved_folder_leaves_a_link(self):
        self.write("old/a.log", numbered(0, 2))
        self.table(filename=self.folder / "old")
        self.loads(2)
        self.shell("cp -r old new; rm -r old; ln -s new old")
        self.table(filename=self.folder / "new")
        self.loads(0, "NOTICE.*moved from")

    def test_archive_is_packed_again(self):
        self.table(live="true")
        self.write("app.log.1.gz", gz(numbered(0, 5000)))
        self.loads(5000)
        self.next_tick()
        packed = zst(numbered(0, 999)) + zst(numbered(999, 5000))
        for length, said in (len(packed) - 9, []), (len(packed), ["for a copy"]):
            self.write("app.log.1.zst", packed[:length])
            self.loads(0, *said)
            self.holds(range(5000), table="t")
        self.shell("rm app.log.1.gz")
        self.loads(0)

    def test_size_is_set_ahead(self):
        for length, count in (15, 1), (32, 3):
            self.write("a", numbered(0, 4)[:length].ljust(4096, b"\0"))
            self.loads(count)
        self.holds(range(4))

    def test_two_sources(self):
        for host, message in ("a", []), ("b", ["WARNING(.|\n)*still exists"]):
            self.write(f"{host}/app.log", numbered(0, 2))
            self.table(filename=self.folder / host)
            self.loads(2, *message)
        for host in "a", "b":
            self.table(filename=self.folder / host)
            self.loads(0)

    def test_two_sources_whose_names_differ_in_a_count(self):
        for name, said in ("shard.1", []), ("shard.2", ["WARNING(.|\n)*still exists"]):
            self.table(filename=self.write(name, numbered(0, 2)))
            self.loads(2, *said)
        for name, start in ("shard.1", 2), ("shard.2", 3):
            self.append(name, numbered(start, start + 1))
            self.table(filename=self.folder / name)
            self.loads(1)
        self.holds(range(2), range(4))

    def test_copy_in_another_source(self):
        for name, said in ("app.log.gz", []), ("app.log.1", ["WARNING.*for a copy"]):
            self.shell("rm -f *")
            self.db.execute("SELECT jsonl_forget('m')")
            self.table(filename=self.write("app.log", numbered(0, 2)))
            self.loads(2)
            pack = bytes if said else gz
            self.table(filename=self.write(name, pack(numbered(0, 2))))
            self.loads(0, *said)

    def test_a_name_that_only_a_rename_would_give(self):
        self.write("app.log.1", numbered(0, 1))
        self.loads(1)
        self.shell("gzip -c app.log.1 >app.log.2.gz; rm app.log.1")
        self.loads(0)
        self.shell("cp app.log.2.gz app.log.3.gz; rm app.log.2.gz")
        self.loads(0, "WARNING.*taken to have been renamed")
        self.shell("zcat app.log.3.gz >app.log; rm app.log.3.gz")
        self.loads(0, "WARNING.*taken to have been renamed")

    def test_web_pages(self):
        store = StandIn(self.folder)
        self.addCleanup(store.close)
        for kind, start in ("web", 0), ("plain", MANY):
            self.table(filename=f"{store.address}/{kind}/{kind}.log")
            self.write(f"{kind}.log", numbered(start, start + MANY - 1))
            self.loads(MANY - 1)
            self.loads(0)
            self.append(f"{kind}.log", numbered(start + MANY - 1, start + MANY))
            self.assertEqual(self.load(), (1, 1, 0, 0))
        self.holds(range(2 * MANY))

    def test_partitions(self):
        self.table(filename=f"{self.folder}/**")
        self.write("day=1/part", numbered(0, 2))
        self.loads(2)
        self.shell("cp -r day=1 day=2; rm -r day=1")
        self.loads(2)

    def test_rotation_changes_what_a_pattern_captures(self):
        self.table(filename=self.folder / "${name}")
        for start, rotate in enumerate(
            [
                "cp app.log app.log.1; : >app.log",
                "mv app.log app-2031-01-02.log; gzip app-2031-01-02.log",
                "gzip <app.log.1 >app.log.2.gz; rm app.log.1; mv app.log app.log.3",
            ]
        ):
            self.write("app.log", numbered(start * 9, start * 9 + 9))
            self.loads(9)
            self.shell(rotate)
            self.loads(0)

    def test_partition_that_looks_like_a_rotation(self):
        self.table(filename=f"{self.folder}/log.${{hour}}.jsonl")
        for hour in "01", "02":
            self.shell("rm -f *")
            self.next_tick()
            self.write(f"log.{hour}.jsonl", numbered(0, 2))
            self.loads(2)


class Lines(LogTest):
    def byte_by_byte(self, text, arguments=""):
        for at in range(len(text)):
            self.append("f", text[at : at + 1])
            self.load(arguments)

    def test_each_cut_gives_the_same_rows(self):
        places = "line int OPTIONS (meta 'line'), at int OPTIONS (meta 'offset')"
        self.table(columns=f"n int, {places}", reject="skip")
        self.db.execute("ALTER TABLE m ADD line int, ADD at int")
        self.byte_by_byte(
            b'\xef\xbb\xbf{"n":1}\r\n\n[INFO] x\n\0\0{"n":22,"s":"}"} \n{"n":"x"}\n'
            b'\x1e{"n":3}\n',
            ", 'bad'",
        )
        for loaded, scanned in [
            ("SELECT n, line, at FROM m", "TABLE t"),
            ("TABLE bad", "SELECT * FROM jsonl_rejects('t')"),
        ]:
            self.assertTrue(self.rows(loaded))
            self.assertEqual(self.rows(loaded), self.rows(scanned))

    def test_documents(self):
        columns = "n int, line int OPTIONS (meta 'line')"
        self.table(columns=columns, layout="document", root="$.r[*]")
        self.db.execute("ALTER TABLE m ADD line int")
        self.byte_by_byte(b'{"r":[{"n":1},\n{"n":2}]}{"r":[]}\n{"r":\n[{"n":3}]}')
        self.assertEqual(self.rows("SELECT n, line FROM m"), [(1, 1), (2, 2), (3, 4)])
        self.append("f", '{"r":[{"n":4}]} {"r":[{"n":5}]} {"r":[{"n":6},')
        self.assertEqual(self.load(", max_bytes => '1'")[1], 1)
        self.assertEqual(self.load(), (1, 1, 0, 14))
        self.append("f", "}}\n")
        self.fails("SELECT jsonl_load('t', 'm')", "bad JSON in .*, line 4")

    def test_numbers_in_a_document(self):
        self.table(columns="n int OPTIONS (path '$')", layout="document")
        self.byte_by_byte(b"12 [34,56] 78\n")
        self.holds([12, 34, 56, 78])

    def test_long_line_is_rejected_once(self):
        self.db.execute("SET jsonl_fdw.max_line_size = '1kB'")
        for piece in '{"s":"', "x" * 300_000, "x" * 300_000, '"}\n{"n":1}\n':
            self.append("f", piece)
            self.load(", 'bad'")
        self.holds([1])
        self.assertEqual(self.rows("SELECT line FROM bad"), [(1,)])

    def test_backlog_in_steps(self):
        self.write("a.gz", gz(numbered(0, 50_000)))
        self.write("b", numbered(50_000, 99_000))
        self.write("c", numbered(99_000, 99_001))
        calls = 1
        while self.load(", max_bytes => '100kB'")[3] > 0:
            calls += 1
        self.assertEqual(calls, len(numbered(0, 99_001)) // 102_400 + 1)
        self.assertEqual(self.rows("SELECT count(*) FROM m WHERE id <> n + 1"), [(0,)])
        self.holds(range(99_001))
