"""Makes each input file on first use, from its name, and keeps it.

A name is SHAPE[+STYLE][~SIZE].FORMAT, with generate.c's shapes and styles.
FORMAT is jsonl, jsonl.gz, jsonl.zst or csv, or one of these folders: d has SIZE
small files, days has day= folders of them, and gzips has compressed ones.
"""

import csv
import gzip
import hashlib
import itertools
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from shapes import LOGS

HERE = Path(__file__).resolve().parent
SOURCES = ("generate.c", "values.h", "writer.h")
COMPRESSORS = {".gz": "gzip", ".zst": "zstd"}
LINES_PER_SMALL_FILE = 10
FILES_PER_FOLDER = 1000
LINES_PER_GZIP = {"logs": 100, "trail": 1}
FULL_SIZE = 256
DAYS = [date(2024, 1, 1) + timedelta(number) for number in range(600)]


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:8]


def pieces(source: Path, line_count: int) -> Iterator[bytes]:
    with source.open("rb") as file:
        lines = itertools.cycle(file)
        while True:
            yield b"".join(itertools.islice(lines, line_count))


class Data:
    def __init__(self, cache: Path, mebibytes: int, scratch: Path) -> None:
        version = digest(b"".join((HERE / name).read_bytes() for name in SOURCES))
        self.folder = cache.resolve() / f"{mebibytes}MiB-{version}"
        self.mebibytes = mebibytes
        self.scratch = scratch
        os.umask(0o022)  # the server may run as another user
        self.folder.mkdir(parents=True, exist_ok=True)
        if cache.stat().st_uid != os.geteuid():
            sys.exit(f"{cache} belongs to another user: set JSONL_BENCH_DATA")

    def path(self, name: str) -> str:
        return str(self.folder / name)

    def scaled(self, count: int) -> int:
        """A number of files, which shrinks with --size."""
        return max(1, count * min(self.mebibytes, FULL_SIZE) // FULL_SIZE)

    def ensure(self, name: str) -> Path:
        target = self.folder / name
        if not target.exists():
            print(f"making {target}", file=sys.stderr)
            draft = self.folder / f".{os.getpid()}-{name}"
            self._make(target, draft)
            draft.rename(target)
            os.sync()  # or the writing would go on while something is timed
        return target

    @staticmethod
    def warm(path: Path) -> None:
        """Brings a file, or a folder's files, into the page cache."""
        for member in path.rglob("*") if path.is_dir() else [path]:
            if member.is_file():
                with member.open("rb", buffering=0) as file:
                    while file.read(1 << 17):
                        pass

    def repeat(self, original: Path) -> str:
        """Repeats a user's file up to the size, and returns the path of the copy."""
        if original.suffix in COMPRESSORS:
            command = [COMPRESSORS[original.suffix], "-dc", str(original.resolve())]
            content = subprocess.check_output(command)
        else:
            content = original.read_bytes()
        content = content.removesuffix(b"\n") + b"\n"
        # Unlike generated data, this must not outlast the run.
        target = self.scratch / "own.jsonl"
        with target.open("wb") as out:
            while out.tell() < self.mebibytes << 20:
                out.write(content)
        os.sync()
        return str(target)

    def _make(self, target: Path, draft: Path) -> None:
        kind, _, size = target.stem.partition("~")
        if target.suffix in COMPRESSORS:
            plain = self.ensure(target.stem)
            self._capture([COMPRESSORS[target.suffix], "-c", str(plain)], draft)
        elif target.suffix == ".csv":
            self._logs_as_csv(self.ensure(f"{target.stem}.jsonl"), draft)
        elif target.suffix == ".d":
            self._small_files(self.ensure(f"{kind}.jsonl"), int(size), draft)
        elif target.suffix == ".days":
            self._days(self.ensure(f"{kind}.jsonl"), draft)
        elif target.suffix == ".gzips":
            self._gzips(self.ensure(f"{kind}~half.jsonl"), LINES_PER_GZIP[kind], draft)
        elif size == "tenfold":
            self._capture(["cat", *[str(self.ensure(f"{kind}.jsonl"))] * 10], draft)
        else:
            full = self.mebibytes << 20
            shares = {"": 1, "fourfold": 4, "half": 1 / 2, "quarter": 1 / 4}
            fixed = {"1kB": 1000, "1MB": 1_000_000}
            length = fixed.get(size) or int(full * shares[size])
            shape, _, style = kind.partition("+")
            self._capture([self._generator(), shape, str(length), style], draft)

    def _generator(self) -> str:
        program = HERE.parent / "build" / "bench" / f"generate-{self.folder.name}"
        if not program.exists():
            program.parent.mkdir(parents=True, exist_ok=True)
            source = HERE / SOURCES[0]
            subprocess.run(["cc", "-O2", "-o", program, source], check=True)
        return str(program)

    @staticmethod
    def _capture(command: list[str], target: Path) -> None:
        with target.open("wb") as out:
            subprocess.run(command, stdout=out, check=True)

    @staticmethod
    def _logs_as_csv(source: Path, target: Path) -> None:
        names = [column.name for column in LOGS.columns]
        with source.open("rb") as lines:
            with target.open("w", encoding="utf-8", newline="") as out:
                rows = csv.writer(out, lineterminator="\n")
                rows.writerows(map(json.loads(line).get, names) for line in lines)

    def _days(self, source: Path, target: Path) -> None:
        contents = pieces(source, LINES_PER_SMALL_FILE)
        for day in DAYS:
            folder = target / f"day={day}"
            folder.mkdir(parents=True)
            for number in range(self.scaled(100)):
                (folder / f"{number:03}.jsonl").write_bytes(next(contents))

    def _gzips(self, source: Path, line_count: int, target: Path) -> None:
        target.mkdir()
        for number, piece in zip(range(self.scaled(1000)), pieces(source, line_count)):
            (target / f"{number:04}.json.gz").write_bytes(gzip.compress(piece, 6))

    @staticmethod
    def _small_files(source: Path, count: int, target: Path) -> None:
        """The same 10,000 files come round again, so that answers multiply."""
        contents = itertools.islice(pieces(source, LINES_PER_SMALL_FILE), 10_000)
        for number, content in zip(range(count), itertools.cycle(contents)):
            folder = target / f"{number // FILES_PER_FOLDER:03}"
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{number:06}.jsonl").write_bytes(content)
