"""Checks the C files named as arguments against the rules of the layout."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A folder includes itself and lower levels, never another of its own level.
LEVELS = {
    "json": 0,
    "base": 1,
    "store": 2,
    "convert": 3,
    "input": 3,
    "row": 4,
    "infer": 5,
    "index": 5,
    "write": 5,
    "exec": 6,
    "import": 6,
    "load": 6,
    "fdw": 7,
    "copy": 7,
    "functions": 7,
    "": 8,
}
COMPAT = Path("src/base/compat.h")
INCLUDE = re.compile(r'\s*#\s*include\s*"([^"]+)"')
VERSION_TEST = re.compile(r"\bPG_(VERSION_NUM|MAJORVERSION_NUM)\b")


def include_fault(file: Path, header: str) -> str | None:
    ours, theirs = file.parent.name, header.partition("/")[0]
    if theirs not in LEVELS:
        if (file.parent / header).exists():
            return f'name "{header}" by its path below src/'
        if ours == "json":
            return f'src/json must build without PostgreSQL, so without "{header}"'
    elif theirs != ours and LEVELS[theirs] >= LEVELS[ours]:
        return f'"{header}" is not below src/{ours}'
    return None


def faults(file: Path) -> Iterator[str]:
    if file.parent.name not in LEVELS:
        yield f"{file}: its folder has no level in scripts/lib/layers.py"
        return
    for number, line in enumerate(file.read_text("utf-8").split("\n"), 1):
        include = INCLUDE.match(line)
        if include and (fault := include_fault(file, include[1])):
            yield f"{file}:{number}: {fault}"
        if VERSION_TEST.search(line) and file != COMPAT:
            yield f"{file}:{number}: version conditionals belong in {COMPAT}"


if __name__ == "__main__":
    found = [fault for name in sys.argv[1:] for fault in faults(Path(name))]
    sys.exit("\n".join(found) or 0)
