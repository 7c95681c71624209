"""Times as people write them: seconds with a decimal point or comma, or clock times."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from ..errors import RecordError, quote
from ..timeline import Times

DIGITS = 9  # decimals kept in files; float64 holds them for the first 52 days of a recording

_TIME = re.compile(
    r"(?:(?:(\d{1,9}):(?=[0-5]?\d:))?(\d{1,9}):(?=[0-5]?\d(?!\d|e)))?"
    r"((?<!:)[+-])?((?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?)(?: ?s|\*)?",
    re.IGNORECASE,
)
_GROUPED = re.compile(r"[1-9]\d{0,2}([,. '\u202f])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def is_time(cell: str) -> bool:
    return _TIME.fullmatch(_ungroup(cell.strip())) is not None


def _ungroup(cell: str) -> str:
    """1,200.5 without its thousands separator, which the decimal mark after it makes plain."""
    found = _GROUPED.fullmatch(cell)
    return cell.replace(found[1], "") if found else cell


def _one(index: int, cell: str) -> float:
    found = _TIME.fullmatch(cell)
    if found is None:
        cause = f"{quote(cell)} is not a time; write seconds, as in 75.5, or a clock time, as in 0:01:15.5"
        raise RecordError(index, cause if cell else "a time is missing")
    hours, minutes, sign, rest = found.groups("")
    value = float(sign + rest.replace(",", "."))
    return round(3600 * int(hours or 0) + 60 * int(minutes) + value, DIGITS) if minutes else value


def _check_marks(cells: Sequence[str]) -> None:
    """Refuse 1,234 or 1.234 where the other times suggest that its mark separates thousands."""
    commas = [cell for cell in cells if "," in cell]
    points = [cell for cell in cells if "." in cell]
    whole = any(cell.isdigit() and cell.strip("0") for cell in cells)
    for marked, rivals in ((commas, points or whole), (points, commas)):
        if marked and rivals and all(map(_THOUSANDS.fullmatch, marked)):
            readings = f"{marked[0].replace(',', '.')} s or {re.sub('[.,]', '', marked[0])} s"
            cause = f"{quote(marked[0])} could be {readings}; use a decimal point and no thousands separator"
            raise RecordError(cells.index(marked[0]), cause)


def seconds(*columns: Sequence[str] | Sequence[bytes]) -> Times:
    """Columns of cells as the rows of an array. A cell that is no time raises `RecordError`."""
    with suppress(ValueError):
        return np.array([np.fromiter(map(float, column), np.float64, len(column)) for column in columns])
    cells = [
        _ungroup((cell.decode() if isinstance(cell, bytes) else str(cell)).strip())
        for row in zip(*columns, strict=True)
        for cell in row
    ]
    try:
        values = np.array([_one(index, cell) for index, cell in enumerate(cells)])
        _check_marks(cells)
    except RecordError as error:
        raise RecordError(error.index // len(columns), error.cause) from None
    return values.reshape(-1, len(columns)).T


def ends_after(starts: Times, durations: Times) -> Times:
    """Start plus duration, rounded so that 0.1 + 0.2 is 0.3."""
    if (negative := durations < 0).any():
        index = int(negative.argmax())
        raise RecordError(index, f"the duration, {durations[index]:.12g} s, is negative")
    with np.errstate(all="ignore"):  # what is not finite is refused later, with its line
        ends: Times = np.maximum(starts, (starts + durations).round(DIGITS))
    return ends


def format_time(time_s: float) -> str:
    """Seconds with three decimals, or as many more as they need."""
    text = f"{abs(time_s):.{DIGITS}f}"
    return text[: 3 - DIGITS] + text[3 - DIGITS :].rstrip("0")
