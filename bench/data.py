"""Makes each input file on first use, from its name, and keeps it.

A name is SHAPE[+STYLE][~SIZE].FORMAT, with generate.c's shapes and styles.
FORMAT is jsonl, jsonl.gz, jsonl.zst, csv, or d for a folder of SIZE files.
"""

import csv
import hashlib
import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

from shapes import LOGS

HERE = Path(__file__).resolve().parent
SOURCES = ("generate.c", "values.h", "writer.h")
COMPRESSORS = {".gz": "gzip", ".zst": "zstd"}
LINES_PER_SMALL_FILE = 10
FILES_PER_FOLDER = 1000


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:8]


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
        elif size == "tenfold":
            self._capture(["cat", *[str(self.ensure(f"{kind}.jsonl"))] * 10], draft)
        else:
            full = self.mebibytes << 20
            length = {"": full, "quarter": full // 4, "1kB": 1000}[size]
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

    @staticmethod
    def _small_files(source: Path, count: int, target: Path) -> None:
        """The same 10,000 files come round again, so that answers multiply."""
        with source.open("rb") as file:
            lines = itertools.cycle(file)
            contents = [
                b"".join(itertools.islice(lines, LINES_PER_SMALL_FILE))
                for _ in range(10_000)
            ]
        for number, content in zip(range(count), itertools.cycle(contents)):
            folder = target / f"{number // FILES_PER_FOLDER:03}"
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{number:06}.jsonl").write_bytes(content)
