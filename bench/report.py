"""Turns timings into ratios, lines for the terminal and a Markdown page."""

import os
import platform
import re
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from statistics import geometric_mean

from engines import MOST_SECONDS
from sections import MEAN_GOALS
from tasks import BASELINE, OURS, PEERS, Case

FASTER_PEER = "the faster peer"
METHOD = """\
Times are milliseconds with the files in the page cache: the best of {repeats} runs, of
more for quick queries and where all rivals are jsonl_fdw too, and of fewer once
{most:g} seconds are spent. Runs of `parser 'json-c'` and of file_fdw + jsonb on large
files are not repeated. A ratio is the time of the fastest rival over that of
jsonl_fdw, so higher is better. The peers run in process, pinned to as many cores as
PostgreSQL has processes, and are told only of the columns that a query reads. Files
hold {size} MiB before compression: a quarter of that for each family of types, half
for the everyday queries and four times as much for the index. The peers are not
repeated on that last file."""


@dataclass
class Result:
    section: str
    case: Case
    seconds: dict[str, float] = field(default_factory=dict)  # by label
    remarks: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def ratio(self, *labels: str) -> float | None:
        """Against the fastest of these, or else of the case's rivals."""
        labels = labels or tuple(rival.label for rival in self.case.rivals)
        times = [self.seconds[label] for label in labels if label in self.seconds]
        if self.problems or not times or OURS not in self.seconds:
            return None
        return min(times) / self.seconds[OURS]

    def goal(self) -> str:
        return verdict(self.ratio(), self.case.goal)


def verdict(ratio: float | None, goal: float | None) -> str:
    if ratio is None or goal is None:
        return ""
    return f"{figure(goal)}{'' if ratio >= goal else ' MISSED'}"


def figure(number: float | None) -> str:
    """At least three significant digits, and no exponent."""
    if number is None:
        return ""
    return f"{number:.0f}" if number >= 99.95 else f"{number:#.3g}"


def milliseconds(result: Result, label: str) -> str:
    return figure(result.seconds[label] * 1000) if label in result.seconds else ""


def line(result: Result) -> str:
    name = f"{result.section}/{result.case.name}"
    times = ", ".join(f"{k} {milliseconds(result, k)}" for k in result.seconds)
    times = "; ".join([times, *result.remarks])
    ratio = "FAILED" if result.problems else figure(result.ratio())
    goal = f" (goal {result.goal()})" if "MISSED" in result.goal() else ""
    return f"{name:<32} x{result.case.ours.cores} {ratio:>7}  ms: {times}{goal}"


def markdown_table(rows: list[list[str]]) -> str:
    """Leaves out the columns that have nothing below their heading."""
    columns = [column for column in zip(*rows) if any(column[1:])]
    padded = ([cell.ljust(max(map(len, c))) for cell in c] for c in columns)
    lines = [f"| {' | '.join(row)} |" for row in zip(*padded)]
    return "\n".join(
        lines[:1] + [re.sub(r"[^|]", "-", s) for s in lines[:1]] + lines[1:]
    )


def summary(results: list[Result]) -> str:
    groups: dict[tuple[str, int, str], list[tuple[float, str]]] = {}
    for result in results:
        case = result.case
        peer = "DuckDB" if result.section == "infer" else FASTER_PEER
        ratios = {peer: result.ratio(*PEERS.values()), BASELINE: result.ratio(BASELINE)}
        ratios.update((task.label, result.ratio(task.label)) for task in case.also)
        for rival, ratio in ratios.items():
            if ratio is not None:
                key = (result.section, case.ours.cores, rival)
                groups.setdefault(key, []).append((ratio, case.name))
    rows = [
        ["Section", "Cores", "Against", "Cases", "Geometric mean", "Goal", "Minimum"]
    ]
    for (section, cores, rival), cases in groups.items():
        mean = geometric_mean(ratio for ratio, _ in cases)
        goal = verdict(mean, MEAN_GOALS.get(section) if rival == FASTER_PEER else None)
        lowest = f"{figure(min(cases)[0])} ({min(cases)[1]})"
        rows.append(
            [section, str(cores), rival, str(len(cases)), figure(mean), goal, lowest]
        )
    return markdown_table(rows)


def section_table(results: list[Result]) -> str:
    named = [OURS, *PEERS.values()]
    rows = [["Case", "Cores", *named, "Others", "Ratio", "Goal"]]
    for result in results:
        others = (label for label in result.seconds if label not in named)
        rows.append(
            [
                result.case.name,
                str(result.case.ours.cores),
                *(milliseconds(result, label) for label in named),
                "; ".join(
                    [
                        *(f"{k}: {milliseconds(result, k)}" for k in others),
                        *result.remarks,
                    ]
                ),
                "FAILED" if result.problems else figure(result.ratio()),
                result.goal(),
            ]
        )
    return markdown_table(rows)


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo").read_text()
    model = re.search(r"model name\s*: (.*)", cpuinfo)
    vectors = [
        name for name in ("avx2", "avx512bw", "asimd") if name in cpuinfo.split()
    ]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{model[1] if model else platform.machine()} ({', '.join(vectors)}), "
        f"{os.cpu_count()} CPUs, {memory:.0f} GiB, "
        f"{platform.freedesktop_os_release()['PRETTY_NAME']}"
    )


def page(results: list[Result], facts: dict[str, str], repeats: int, size: int) -> str:
    parts = [
        "# Benchmark results",
        "\n".join(f"- {name}: {value}" for name, value in facts.items()),
        METHOD.format(repeats=repeats, most=MOST_SECONDS, size=size),
        summary(results),
    ]
    for section, members in groupby(results, lambda result: result.section):
        parts += [f"## {section}", section_table(list(members))]
    return "\n\n".join(filter(None, parts)) + "\n"
