"""Formats that are tables: Audacity labels, `.lab` in seconds or HTK's units, CSV and TSV."""

import csv
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from ..errors import RecordError, at_line, quote
from ..labels import Labels
from ..timeline import Timeline, Times, factorise
from ..vocabulary import NO_LAYER
from .columns import ADD_LABEL, Columns
from .layout import Layout
from .records import by_recording, cut_times, locating, only_timeline
from .rows import Table, read_table
from .text import defuse_formula, escape, restore_formula, unescape, write_lines
from .tiers import label_tiers
from .times import DIGITS, ends_after, format_time, seconds

_HTK_PER_S = 10**7
_SURELY_HTK = 10**6  # as seconds, 11 days
_SURELY_SECONDS = 10**5  # as HTK units, 10 ms
_DURATION_SLACK_S = 1.0
_UNSAFE = r"[^\S ]|^ | \Z"
_ABSENT = ("not_present", "absent", "false", "0", "no")


def timelines_of(table: Table, *, unit_s: float = 1.0) -> Timeline | Labels:
    """A table's records. A row with an id and nothing else is a recording with no event."""
    places = table.columns.places
    named = "recording" in places
    names, owners = factorise(_text(row[places["recording"]]) if named else "" for row in table.rows)
    if named and "" in names:
        raise RecordError(int((owners == names.index("")).argmax()), "the recording's id is missing")
    kept = _find_events(table)
    rows = [table.rows[at] for at in kept]
    try:
        starts, ends = _read_times(rows, table.columns, unit_s)
        texts, codes = factorise(_read_labels(rows, table.columns))
    except RecordError as error:
        raise RecordError(kept[error.index], error.cause) from None
    timelines = by_recording((names, owners[kept]), starts, ends, (list(map(_text, texts)), codes))
    return Labels(timelines) if named and timelines else timelines.get("", Timeline())


def _find_events(table: Table) -> list[int]:
    """The places of the rows that hold a record."""
    places, kept = table.columns.places, list(range(len(table.rows)))
    if "recording" in places:
        own = [places[role] for role in ("start", "end", "duration", "label") if role in places]
        kept = [at for at in kept if any(table.rows[at][place] for place in own)]
    if "present" in places:
        kept = [at for at in kept if table.rows[at][places["present"]].lower() not in _ABSENT]
    return kept


def _read_times(rows: list[list[str]], columns: Columns, unit_s: float) -> tuple[Times, Times]:
    places = columns.places
    for index, row in enumerate(rows if "notation" in places else ()):
        if re.search(r"hz|fps|sampl|bars|smpte", row[places["notation"]], re.IGNORECASE):
            raise RecordError(
                index, f"times in {quote(row[places['notation']])} cannot be read; export them as decimal"
            )
    roles = [role for role in ("start", "end", "duration", "start_in_file") if role in places]
    times = {}
    for role, values in zip(roles, seconds(*([row[places[role]] for row in rows] for role in roles)), strict=True):
        scale = columns.units.get(role, 1.0) * unit_s
        times[role] = values if scale == 1 else (values * scale).round(DIGITS)
    starts = times["start"]
    ends = times["end"] if "end" in times else ends_after(starts, times["duration"])
    try:
        cut = cut_times(starts, ends)
    except RecordError as error:
        if columns.guessed and list(places)[:2] == ["start", "end"] and "before the start" in error.cause:
            error.cause += "; if the second column is a duration, add --columns start,duration,label"
        raise
    if "duration" in times and (off := abs(ends - starts - times["duration"]) > _DURATION_SLACK_S).any():
        raise RecordError(int(off.argmax()), "the end and the duration disagree; remove one of the columns")
    if "start_in_file" in times and "recording" in places:
        return cut_times(times["start_in_file"], ends_after(times["start_in_file"], ends - starts))
    return cut


def _read_labels(rows: list[list[str]], columns: Columns) -> list[str]:
    if columns.label is not None or not rows:
        return [columns.label or ""] * len(rows)
    place = columns.places["label"]
    labels = [row[place] for row in rows]
    if "tier" in columns.places:
        labels = label_tiers([row[columns.places["tier"]] for row in rows], labels)
    if not any(labels):
        name = repr(columns.header[place]) if columns.header else f"(column {place + 1})"
        raise RecordError(0, f"the label column {name} is empty throughout; {ADD_LABEL}")
    return labels


def _text(cell: str) -> str:
    return unescape(restore_formula(cell))


def _read(path: Path, table: Table, unit_s: float = 1.0) -> Timeline | Labels:
    with locating(path, table.lines):
        return timelines_of(table, unit_s=unit_s)


def read_csv(path: Path, layout: Layout) -> Timeline | Labels:
    return _read(path, read_table(path, layout, fixed=False))


read_tsv = read_csv


def read_audacity(path: Path, layout: Layout) -> Timeline | Labels:
    return _read(path, read_table(path, layout, fixed=True))


def read_htk(path: Path, layout: Layout) -> Timeline | Labels:
    return _read(path, read_table(path, layout, fixed=True), 1 / _HTK_PER_S)


def read_lab(path: Path, layout: Layout) -> Timeline | Labels:
    """Seconds, unless every time is a whole number and the last is too large for that."""
    table = read_table(path, layout, fixed=True)
    places = [place for role, place in table.columns.places.items() if role in ("start", "end", "duration")]
    cells = [row[place] for row in table.rows for place in places]
    latest = max(map(float, cells), default=0) if all(map(str.isdecimal, cells)) else 0
    if _SURELY_SECONDS <= latest < _SURELY_HTK:
        cause = f"{latest:.0f} could be seconds or HTK's units of 100 ns; write seconds with a decimal point"
        raise at_line(path, table.lines[[*map(float, cells)].index(latest) // len(places)], cause)
    return _read(path, table, 1 / _HTK_PER_S if latest >= _SURELY_HTK else 1.0)


def to_cell(name: str, unsafe: str = _UNSAFE) -> str:
    return defuse_formula(escape(name or NO_LAYER, unsafe))


def write_rows(path: Path, rows: Iterator[tuple[str, ...]], separator: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator, lineterminator="\n").writerows(rows)


def write_audacity(path: Path, timelines: Mapping[str, Timeline]) -> None:
    records = only_timeline(timelines)
    write_rows(path, ((format_time(start), format_time(end), to_cell(label)) for start, end, label in records), "\t")


def write_lab(path: Path, timelines: Mapping[str, Timeline]) -> None:
    records = only_timeline(timelines)
    write_lines(path, (f"{format_time(start)} {format_time(end)} {_word(label)}" for start, end, label in records))


def write_htk(path: Path, timelines: Mapping[str, Timeline]) -> None:
    timeline = only_timeline(timelines)
    records = list(timeline)
    if 0 < timeline.end < _SURELY_HTK / _HTK_PER_S:
        records.append((timeline.end, 1.0, NO_LAYER))  # So that the file can be told from one in seconds.
    write_lines(path, (f"{round(a * _HTK_PER_S)} {round(b * _HTK_PER_S)} {_word(label)}" for a, b, label in records))


def _word(label: str) -> str:
    return to_cell(label, r"\s")


def write_csv(path: Path, timelines: Mapping[str, Timeline], separator: str = ",") -> None:
    def rows() -> Iterator[tuple[str, ...]]:
        yield "recording", "start", "end", "label"
        for recording, timeline in timelines.items():
            name = to_cell(recording, r"\s" if recording.startswith(("#", ";;")) else _UNSAFE)
            labels = {label: to_cell(label) for label in timeline.names}
            if not len(timeline):
                yield name, "", "", ""
            yield from ((name, format_time(start), format_time(end), labels[label]) for start, end, label in timeline)

    write_rows(path, rows(), separator)


def write_tsv(path: Path, timelines: Mapping[str, Timeline]) -> None:
    write_csv(path, timelines, "\t")
