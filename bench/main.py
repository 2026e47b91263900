"""Times jsonl_fdw against DuckDB, ClickHouse and PostgreSQL's own ways.

Fails if a statement fails or answers differ; a missed goal is only marked.
Generated data, about 10 GiB, is kept in the folder that JSONL_BENCH_DATA names
(default: jsonl_fdw-bench in the temporary folder).
"""

import argparse
import json
import os
import re
import shlex
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path

import report
from answers import difference
from chart import chart
from data import FULL_SIZE, HERE, Data, digest
from engines import EngineError, Engines, Timing
from own import own_files
from report import Result
from sections import SECTIONS
from tasks import BASELINE, ENGINES, OURS, Case, Task

OUTPUT = HERE.parent / "build" / "bench"

# Our own ways differ by less than the host's speed drifts, so they take turns.
CLOSE_TURNS = 3
CHANGED_SETTINGS = """
SELECT string_agg(name || ' = ' || current_setting(name), ', ') FROM pg_settings
WHERE source IN ('configuration file', 'command line') AND setting <> boot_val
  AND category ~ 'Resource|Query Tuning|Write-Ahead|Autovacuum'"""


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "bench/run", description=__doc__, allow_abbrev=False
    )
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    add("-k", "--match", default="", help="only cases that match, such as logs/group")
    add("--engines", type=lambda s: s.split(","), help=",".join(ENGINES))
    add("--cores", type=int, choices=(1, 2), help="only cases on so many cores")
    add("--size", type=positive, default=FULL_SIZE, help="MiB a file (default: 256)")
    add("--repeats", type=positive, default=2, help="runs of each query (default: 2)")
    add("--files", type=Path, metavar="FOLDER", help="time your own JSON Lines files")
    add("--against", type=Path, metavar="CHECKOUT", help="its build is the only rival")
    add("--sql", action="store_true", help="print each task's statements")
    add("--reuse", action="store_true", help="take others' last timings; no report")
    add("--output", type=Path, default=OUTPUT, help="folder for results.md and .svg")
    add(
        "--running-server",
        action="store_true",
        help="use the scratch server in PGHOST, PGPORT and PGUSER; build nothing",
    )
    args = parser.parse_args()
    args.engines = args.engines or ENGINES
    for given, known in ((args.sections, SECTIONS), (args.engines, ENGINES)):
        for name in set(given) - set(known):
            parser.error(f"{name} is not one of {', '.join(known)}")
    if args.against:
        args.engines = (OURS, BASELINE)
    if args.files and not (args.files.is_dir() and OURS in args.engines):
        parser.error(f"--files needs a folder, and {OURS} among the engines")
    return args


def chosen(args: argparse.Namespace, engines: Engines) -> Iterator[Result]:
    names = args.sections or ([] if args.files else SECTIONS)
    sections = {name: SECTIONS[name](engines.data) for name in names}
    if args.files:
        sections["own"] = own_files(engines.data, engines.postgres, args.files)
    for section, cases in sections.items():
        for case in cases:
            matches = re.search(args.match, f"{section}/{case.name}")
            if args.against:
                before = replace(case.ours, label=BASELINE, engine=BASELINE)
                case = replace(case, rivals=(before,), goal=None, also=())
            if matches and args.cores in (None, case.ours.cores):
                yield Result(section, case)


def measure(task: Task, args: argparse.Namespace, engines: Engines) -> Timing:
    """Keeps the timings of other engines on generated data, for --reuse."""
    if args.sql:
        statements = (*task.setup, *task.reset, task.sql)
        print(f"-- {task.label}", *(f"{sql};" for sql in statements), sep="\n")
    if task.engine in (OURS, BASELINE) or Path(task.file).is_absolute():
        return engines.measure(task, args.repeats)
    identity = repr(task).replace(str(engines.data.scratch), "")
    saved = Path(engines.data.path("timings")) / digest(identity.encode())
    if args.reuse and saved.exists():
        return Timing(**json.loads(saved.read_text()))
    timing = engines.measure(task, args.repeats)
    saved.parent.mkdir(exist_ok=True)
    saved.write_text(json.dumps(asdict(timing)))
    return timing


def check(case: Case, timings: dict[str, Timing], engines: Engines) -> Iterator[str]:
    if case.oracle and OURS in timings:
        try:
            timings = {"oracle": engines.measure(case.oracle, 1), OURS: timings[OURS]}
        except EngineError as error:
            yield f"oracle: {error}"
            return
    labels = list(timings)
    for label in labels[1:]:
        first, other = timings[labels[0]].rows, timings[label].rows
        if found := difference(first, other, case.float_sums):
            yield f"{labels[0]} and {label} disagree: {found}"


def run(result: Result, args: argparse.Namespace, engines: Engines) -> None:
    case = result.case
    timings: dict[str, Timing] = {}
    tasks = (case.ours, *case.rivals, *case.also)
    turns = CLOSE_TURNS if all(task.engine == OURS for task in tasks) else 1
    for task in tasks * turns:
        try:
            if task.engine in args.engines:
                timing = measure(task, args, engines)
                earlier = timings.get(task.label, timing)
                timings[task.label] = min(timing, earlier, key=lambda t: t.seconds)
        except EngineError as error:
            result.problems.append(f"{task.label}: {str(error)[:500]}")
    result.seconds = {label: timing.seconds for label, timing in timings.items()}
    result.remarks = [timing.remark for timing in timings.values() if timing.remark]
    if not result.problems:
        result.problems += check(case, timings, engines)


def publish(results: list[Result], args: argparse.Namespace, engines: Engines) -> None:
    facts = {
        "Command": f"`{shlex.join(['bench/run', *sys.argv[1:]])}`",
        "Hardware": report.hardware(),
        **engines.versions(),
        "Server settings": engines.postgres.query(CHANGED_SETTINGS)[0][0] or "default",
    }
    page = args.output / "results.md"
    args.output.mkdir(parents=True, exist_ok=True)
    page.write_text(report.page(results, facts, args.repeats, args.size))
    page.with_suffix(".svg").unlink(missing_ok=True)
    if core := [r for r in results if r.section == "core" and not r.problems]:
        page.with_suffix(".svg").write_text(chart(core))
    print(f"wrote {page}")


def main() -> int:
    args = arguments()
    cache = os.environ.get("JSONL_BENCH_DATA")
    cache = cache or os.path.join(tempfile.gettempdir(), "jsonl_fdw-bench")
    results = []
    with ExitStack() as cleanup:
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        scratch.chmod(0o1733)  # the server's user writes exports here
        engines = Engines(Data(Path(cache), args.size, scratch), cleanup)
        if {OURS, "json-c"} & set(args.engines):
            engines.postgres.add_jsonl_fdw()
        if args.against:
            engines.add_baseline(args.against)
        for result in chosen(args, engines):
            run(result, args, engines)
            if result.seconds or result.problems:
                results.append(result)
                print(report.line(result), *result.problems, sep="\n    ", flush=True)
        if not results:
            sys.exit("no case was chosen")
        print(f"\n{report.summary(results)}")
        if not (args.reuse or args.against):
            publish(results, args, engines)
    failed = [f"{r.section}/{r.case.name}" for r in results if r.problems]
    if failed:
        print(f"FAILED: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except EngineError as failure:
        sys.exit(str(failure))
