"""Draws the core section's times as SVG bars, in a panel per number of cores."""

from collections.abc import Iterator
from html import escape

from tasks import OURS, PEERS
from report import Result, milliseconds

COLOURS = dict(zip((OURS, *PEERS.values()), ("#1f5fa8", "#e69f00", "#999999")))
NAMES_WIDTH = 110
BARS_WIDTH = 300
PANEL_WIDTH = BARS_WIDTH + 50
BAR_HEIGHT = 10
ROW_HEIGHT = len(COLOURS) * BAR_HEIGHT + 8
TOP = 64


def text(x: float, y: float, content: str, size: int = 12) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" font-size="{size}">{escape(content)}</text>'


def box(x: float, y: float, width: float, colour: str) -> str:
    return (
        f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.1f}" '
        f'height="{BAR_HEIGHT - 1}" fill="{colour}"/>'
    )


def bars(result: Result, x: float, y: float, longest: float) -> Iterator[str]:
    for label, colour in COLOURS.items():
        if label in result.seconds:
            width = BARS_WIDTH * result.seconds[label] / longest
            yield box(x, y, width, colour)
            yield text(x + width + 4, y + 8, milliseconds(result, label), 9)
        y += BAR_HEIGHT


def chart(results: list[Result]) -> str:
    names = list(dict.fromkeys(result.case.name for result in results))
    panels = sorted({result.case.ours.cores for result in results})
    longest = max(r.seconds.get(label, 0) for r in results for label in COLOURS)
    width = NAMES_WIDTH + 2 * PANEL_WIDTH
    height = TOP + len(names) * ROW_HEIGHT
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(8, 22, "Milliseconds per query (shorter is better)", 15),
    ]
    for number, (label, colour) in enumerate(COLOURS.items()):
        x = NAMES_WIDTH + PANEL_WIDTH + number * 100
        parts += [box(x, 13, 14, colour), text(x + 19, 22, label)]
    for number, name in enumerate(names):
        parts.append(text(8, TOP + number * ROW_HEIGHT + 19, name))
    for number, cores in enumerate(panels):
        x = NAMES_WIDTH + number * PANEL_WIDTH
        parts.append(text(x, TOP - 12, "One core" if cores == 1 else "Two cores", 13))
        for result in (r for r in results if r.case.ours.cores == cores):
            y = TOP + names.index(result.case.name) * ROW_HEIGHT
            parts += bars(result, x, y, longest)
    return "\n".join(parts) + "\n</svg>\n"
