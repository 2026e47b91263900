"""Runs the unittest cases of one file and reports them as TAP, for prove.

Usage: /usr/bin/python3 test/tap/run.py FILE [WORD...]
With WORDs, only the tests whose names hold one of them run.
"""

import importlib
import sys
import unittest
from pathlib import Path


class TapResult(unittest.TestResult):
    """Prints one line a test, however many subtests and cleanups it has."""

    def __init__(self):
        super().__init__()
        self.lines = 0
        self.reported_failures = 0
        self.reported_errors = 0
        self.reported_skips = 0

    def startTest(self, test):
        self.report()
        super().startTest(test)

    def stopTest(self, test):
        super().stopTest(test)
        self.report(test)

    def report(self, test=None):
        """Without a test, reports what happened in a class's set-up or cleanup."""
        faults = self.failures[self.reported_failures :]
        faults += self.errors[self.reported_errors :]
        skips = self.skipped[self.reported_skips :]
        self.reported_failures = len(self.failures)
        self.reported_errors = len(self.errors)
        self.reported_skips = len(self.skipped)
        if not (test or faults or skips):
            return

        self.lines += 1
        name = (test or (faults + skips)[0][0]).id()
        verdict = "not ok" if faults else "ok"
        directive = f" # SKIP {skips[0][1]}" if skips and not faults else ""
        print(f"{verdict} {self.lines} - {name}{directive}")
        for case, trace in faults:
            for line in f"{case}\n{trace}".splitlines():
                print(f"# {line}")
        sys.stdout.flush()


def main(file, *words):
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{word}*" for word in words] or None
    result = TapResult()
    loader.loadTestsFromModule(importlib.import_module(Path(file).stem)).run(result)
    result.report()
    print(f"1..{result.lines}")
    return 0 if result.lines and result.wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
