"""Formats that are tables: Audacity labels, `.lab` in seconds or HTK's units, CSV and TSV."""

import csv
from collections.abc import Iterator, Mapping
from pathlib import Path

from ..errors import RecordError, at_line
from ..timeline import Timeline, check_times, factorised
from ..vocabulary import NO_LAYER
from . import Labels
from .records import by_recording, located, only_timeline
from .rows import Table, read_table
from .text import escaped, guarded, unescaped, unguarded, write_lines
from .times import DIGITS, ends_after, seconds, written

_HTK_PER_S = 10**7
_SURELY_HTK = 10**6  # as seconds, 11 days
_SURELY_SECONDS = 10**5  # as HTK units, 10 ms
_DURATION_SLACK_S = 1.0
_UNSAFE = r"[^\S ]|^ | \Z"


def timelines_of(table: Table, *, unit_s: float = 1.0) -> Timeline | Labels:
    """A table's records. A row with an id and nothing else is a recording with no event."""
    places, units = table.columns.places, table.columns.units
    roles = [role for role in ("start", "end", "duration") if role in places]
    own = [places[role] for role in (*roles, "label")]
    named = "recording" in places
    kept = [at for at, row in enumerate(table.rows) if not named or any(row[place] for place in own)]
    names, owners = factorised(_text(row[places["recording"]]) if named else "" for row in table.rows)
    if named and "" in names:
        raise RecordError(int((owners == names.index("")).argmax()), "the recording's id is missing")
    try:
        columns = seconds(*([table.rows[at][places[role]] for at in kept] for role in roles))
        times = {}
        for role, values in zip(roles, columns, strict=True):
            scale = units.get(role, 1.0) * unit_s
            times[role] = values if scale == 1 else (values * scale).round(DIGITS)
        starts = times["start"]
        ends = times["end"] if "end" in times else ends_after(starts, times["duration"])
        check_times(starts, ends)
        if "duration" in times and (off := abs(ends - starts - times["duration"]) > _DURATION_SLACK_S).any():
            raise RecordError(int(off.argmax()), "the end and the duration disagree; remove one of the columns")
    except RecordError as error:
        raise RecordError(kept[error.index], error.cause) from None
    texts, codes = factorised(table.rows[at][places["label"]] for at in kept)
    timelines = by_recording((names, owners[kept]), starts, ends, (list(map(_text, texts)), codes))
    return Labels(timelines) if named and timelines else timelines.get("", Timeline())


def _text(cell: str) -> str:
    return unescaped(unguarded(cell))


def _read(path: Path, table: Table, unit_s: float = 1.0) -> Timeline | Labels:
    with located(path, table.lines):
        return timelines_of(table, unit_s=unit_s)


def read_csv(path: Path) -> Timeline | Labels:
    return _read(path, read_table(path, fixed=False))


read_tsv = read_csv


def read_audacity(path: Path) -> Timeline | Labels:
    return _read(path, read_table(path, fixed=True))


def read_htk(path: Path) -> Timeline | Labels:
    return _read(path, read_table(path, fixed=True), 1 / _HTK_PER_S)


def read_lab(path: Path) -> Timeline | Labels:
    """Seconds, unless every time is a whole number and the last is too large for that."""
    table = read_table(path, fixed=True)
    places = [place for role, place in table.columns.places.items() if role in ("start", "end", "duration")]
    cells = [row[place] for row in table.rows for place in places]
    latest = max(map(float, cells), default=0) if all(map(str.isdecimal, cells)) else 0
    if _SURELY_SECONDS <= latest < _SURELY_HTK:
        cause = f"{latest:.0f} could be seconds or HTK's units of 100 ns; write seconds with a decimal point"
        raise at_line(path, table.lines[[*map(float, cells)].index(latest) // len(places)], cause)
    return _read(path, table, 1 / _HTK_PER_S if latest >= _SURELY_HTK else 1.0)


def _cell(name: str, unsafe: str = _UNSAFE) -> str:
    return guarded(escaped(name, unsafe))


def _write_rows(path: Path, rows: Iterator[tuple[str, ...]], separator: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator, lineterminator="\n").writerows(rows)


def write_audacity(path: Path, timelines: Mapping[str, Timeline]) -> None:
    records = only_timeline(timelines)
    _write_rows(path, ((written(start), written(end), _cell(label)) for start, end, label in records), "\t")


def write_lab(path: Path, timelines: Mapping[str, Timeline]) -> None:
    records = only_timeline(timelines)
    write_lines(path, (f"{written(start)} {written(end)} {_word(label)}" for start, end, label in records))


def write_htk(path: Path, timelines: Mapping[str, Timeline]) -> None:
    timeline = only_timeline(timelines)
    # A stretch with no layer makes a very short file long enough to be told from one in seconds.
    records = [*timeline, *[(timeline.end, 1.0, NO_LAYER)] * (0 < timeline.end < _SURELY_HTK / _HTK_PER_S)]
    write_lines(path, (f"{round(a * _HTK_PER_S)} {round(b * _HTK_PER_S)} {_word(label)}" for a, b, label in records))


def _word(label: str) -> str:
    return _cell(label or NO_LAYER, r"\s")


def write_csv(path: Path, timelines: Mapping[str, Timeline], separator: str = ",") -> None:
    def rows() -> Iterator[tuple[str, ...]]:
        yield "recording", "start", "end", "label"
        for recording, timeline in timelines.items():
            name = _cell(recording, r"\s" if recording.startswith(("#", ";;")) else _UNSAFE)
            labels = {label: _cell(label) for label in timeline.names}
            if not len(timeline):
                yield name, "", "", ""
            yield from ((name, written(start), written(end), labels[label]) for start, end, label in timeline)

    _write_rows(path, rows(), separator)


def write_tsv(path: Path, timelines: Mapping[str, Timeline]) -> None:
    write_csv(path, timelines, "\t")
