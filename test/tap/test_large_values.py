"""One very large value takes little more memory than it needs, or is refused."""

import re
from pathlib import Path

from harness import SANITIZED
from harness.inputs import zst
from harness.scans import ScanTest

MIB = 1024 * 1024


class LargeValues(ScanTest):
    settings = {"max_parallel_workers_per_gather": 0}

    def ones(self, count, type):
        self.table(zst(b'{"v":[' + b"1," * (count - 1) + b"1]}\n"), f"v {type}")

    def assert_peak_below(self, bound):
        status = Path(f"/proc/{self.pid}/status").read_text()
        # A server with assertions pads its memory, and writes to what is freed.
        if not SANITIZED and self.rows("SHOW debug_assertions") == [("off",)]:
            self.assertLess(int(re.search(r"VmHWM:\s+(\d+)", status)[1]) * 1024, bound)

    def test_array_of_jsonb(self):
        self.ones(4_000_000, "jsonb[]")
        [(size, last)] = self.rows("SELECT pg_column_size(v), v[4000000] FROM t")
        self.assertEqual(last, 1)
        self.assert_peak_below(size + 80 * MIB)

    def test_array_that_is_too_large(self):
        self.ones(17_000_000, "name[]")
        self.fails("SELECT count(v) FROM t", "array is too large")
        self.assert_peak_below(400 * MIB)

    def test_jsonb_that_would_not_restore(self):
        self.ones(2**24 + 1, "jsonb")
        self.fails("SELECT count(v) FROM t", "too large for type jsonb")
