"""Compares answers that engines spell differently."""

import math
import re
from decimal import Decimal

from engines import Rows

NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")
MOMENT = re.compile(r"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)\.?(\d*?)0*(\+00)?")
BOOLEANS = {"t": "True", "f": "False"}


def canonical(value: str | None) -> str:
    text = str(value)
    if NUMBER.fullmatch(text):
        number = f"{Decimal(text):f}"
        return number.rstrip("0").rstrip(".") if "." in number else number
    if moment := MOMENT.fullmatch(text):
        return f"{moment[1]}.{moment[2]}"
    return BOOLEANS.get(text, text)


def close(a: str, b: str) -> bool:
    """Sums of floats depend on their order. Whole numbers must be equal."""
    return (
        "." in a + b
        and bool(NUMBER.fullmatch(a) and NUMBER.fullmatch(b))
        and math.isclose(float(a), float(b), rel_tol=1e-9)
    )


def difference(left: Rows, right: Rows, float_sums: bool) -> str | None:
    """Words the first difference, if any. The order of rows does not count."""
    if not left or len(left) != len(right):
        return f"{len(left)} rows against {len(right)}"
    ordered = (sorted(list(map(canonical, r)) for r in rows) for rows in (left, right))
    for row, other in zip(*ordered):
        for number, (a, b) in enumerate(zip(row, other, strict=True), 1):
            if a != b and not (float_sums and close(a, b)):
                return f"{a} against {b} in column {number}"
    return None
