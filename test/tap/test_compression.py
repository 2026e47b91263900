"""gzip and zstd: every sound form is read, and damage always raises."""

import random
import struct
import zlib

import psycopg
from harness import run
from harness.inputs import gz, numbered, totals, zst
from harness.scans import PARALLEL, TOTALS, ScanTest

# The decoders take their input in pieces of this size.
READ_SIZE = 256 * 1024


def skippable(payload, number=0):
    return struct.pack("<II", 0x184D2A50 + number, len(payload)) + payload


def gz_with_every_field(content):
    """A member whose header has extra data, a name, a comment and a checksum."""
    header = b"\x1f\x8b\x08\x1e" + bytes(6) + b"\x06\0BC\x02\0hi" + b"name\0comment\0"
    return header + struct.pack("<H", zlib.crc32(header) & 0xFFFF) + gz(content)[10:]


class Compression(ScanTest):
    def check(self, content, expected):
        self.write("f", content)
        self.assertEqual(self.rows(TOTALS), expected)

    def test_content_decides_and_not_the_name(self):
        self.write("a.jsonl", gz(numbered(0, 10)))
        self.write("b.gz", zst(numbered(10, 20)))
        self.write("c.zst", numbered(20, 30))
        self.write("d.gz", b"")
        self.write("e.gz.gz", gz(gz(numbered(30, 40))))
        self.table()
        self.assertEqual(self.rows("TABLE t"), [(n,) for n in range(40)])

    def test_members_and_frames(self):
        self.table()
        text = numbered(0, 20)
        for pack in gz, zst:
            with self.subTest(pack.__name__):
                empty = pack(b"")
                self.check(empty, [(0, None)])
                self.check(empty * 3 + pack(text) + empty, totals(0, 20))
                self.check(pack(text[:-1]), totals(0, 20))
                self.check(pack(text[:3]) + empty + pack(text[3:]), totals(0, 20))
                self.check(pack(b"\xef\xbb\xbf" + text), totals(0, 20))
                self.check(pack(b'{"n":1}\n') * 30_000, [(30_000, 30_000)])

    def test_zero_padding(self):
        self.table()
        for pack in gz, zst:
            first, second = pack(numbered(0, 5)), pack(numbered(5, 9))
            for size in 1, 2, 511, 2 * READ_SIZE:
                with self.subTest(pack.__name__, size=size):
                    self.check(first + bytes(size), totals(0, 5))
                    self.check(first + bytes(size) + second, totals(0, 9))

    def test_skippable_frames(self):
        self.table()
        frame = zst(numbered(1, 2))
        self.check(skippable(b"only"), [(0, None)])
        self.check(skippable(bytes(10)) + frame, [(1, 1)])
        self.check(frame + skippable(frame * 30_000) + frame, [(2, 2)])
        for number in range(16):
            self.check(skippable(b"", number) + frame + skippable(b"\n"), [(1, 1)])

    def test_levels_and_windows(self):
        self.table()
        text = numbered(0, 60_000)
        flags = ["--fast=9", "-9", "--no-check", "--long=28", "--long=31"]
        for content in [gz(text, 0), gz(text, 9)] + [zst(text, f) for f in flags]:
            self.check(content, totals(0, 60_000))

    def test_header_split_across_reads(self):
        self.table()
        for pack, last in (gz, gz_with_every_field), (zst, zst):
            first, second = pack(numbered(0, 5)), last(numbered(5, 9))
            self.check(second, totals(5, 9))
            for split in range(len(second)):
                with self.subTest(pack.__name__, split=split):
                    # Eight bytes are read first, to tell the format.
                    padded = first.ljust(8 + READ_SIZE - split, b"\0")
                    self.check(padded + second, totals(0, 9))

    def test_program_that_writes_a_byte_at_a_time(self):
        copy = "syswrite STDOUT, $_ while sysread STDIN, $_, 1"
        self.table(program=f"perl -e '{copy}' < {self.folder}/f")
        self.check(gz_with_every_field(numbered(0, 99)) * 2, [(198, 9702)])
        self.check(skippable(b"x") + zst(numbered(0, 99)), totals(0, 99))

    def test_lines_and_offsets_are_those_of_the_text(self):
        meta = "n int, l int OPTIONS (meta 'line'), o int OPTIONS (meta 'offset')"
        self.table(columns=meta, reject="log")
        text = numbered(0, 50_000)
        for pack in gz, zst:
            self.write("f", pack(text) + pack(b'\nbad\n{"n":-1}'))
            last = self.rows("SELECT l, o FROM t WHERE n < 0")
            self.assertEqual(last, [(50_003, len(text) + 5)])
            self.assertIn("line 50002:", self.db.notices[-2])

    def test_truncation_at_every_offset(self):
        self.table(reject="skip")
        for pack, last in (gz, gz_with_every_field), (zst, zst):
            first = pack(numbered(0, 30))
            whole = first + last(numbered(30, 60))
            for length in set(range(1, len(whole))) - {len(first)}:
                with self.subTest(pack.__name__, length=length):
                    self.write("f", whole[:length])
                    self.fails(TOTALS, 'could not decompress .* in file ".*/f"')

    def test_truncation_under_any_reader(self):
        for pack in gz, zst:
            path = self.table(pack(numbered(0, 200_000))[:-5], reject="skip")
            for query in TOTALS, "ANALYZE t", "SELECT jsonl_rejects('t')":
                self.fails(query, "truncated")
            self.fails(
                PARALLEL + "SET jsonl_fdw.range_size = 999; TABLE t", "truncated"
            )
            self.table(program=f"cat {path}", reject="skip")
            self.fails(TOTALS, "truncated")

    def test_the_hint_recovers_a_cut_archive(self):
        for pack in gz, zst:
            path = self.table(pack(numbered(0, 30)) + pack(numbered(30, 60))[:12])
            hint = self.fails(TOTALS, "truncated").diag.message_hint
            command = hint.partition(": ")[2].replace("FILE >NEW_FILE.", str(path))
            self.table(program=f"{command}; true")
            self.assertEqual(self.rows("SELECT count(*) FROM t"), [(30,)])

    def test_a_flipped_bit_raises_or_changes_nothing(self):
        self.table(reject="skip")
        generator = random.Random(1)
        text = numbered(0, 100)
        for whole in gz(text), gz(text[:80], 0) + gz(text[80:]), zst(text):
            raised = 0
            for offset in range(4, len(whole)):
                damaged = bytearray(whole)
                damaged[offset] ^= 1 << generator.randrange(8)
                try:
                    self.check(bytes(damaged), totals(0, 100))
                except psycopg.DataError:
                    raised += 1
            self.assertGreater(raised, len(whole) * 0.8)

    def test_other_data_after_the_end(self):
        self.table(reject="skip")
        text = numbered(0, 3)
        for pack, other in (gz, zst), (zst, gz):
            for tail in text, b"\n", bytes(9) + b"x", other(text):
                self.write("f", pack(text) + tail)
                self.fails(TOTALS, "could not decompress")

    def test_other_formats_name_their_command(self):
        for tool in "xz", "bzip2":
            content = run(tool, input=numbered(0, 9)).stdout
            path = self.table(content, reject="skip")
            self.fails(TOTALS, f"(?s)compressed with {tool}.*program '{tool} -dc")
            self.table(program=f"{tool} -dc < {path}")
            self.assertEqual(self.rows(TOTALS), totals(0, 9))
