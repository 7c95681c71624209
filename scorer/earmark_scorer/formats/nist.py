"""NIST's formats: RTTM for labels, and UEM for the regions to score.

SPEAKER  id channel start duration <NA> <NA> label confidence [lookahead]
id channel start end
"""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..errors import at_line, quoted
from ..regions import Region
from ..timeline import Indices, Timeline, Times, check_times, factorised
from ..vocabulary import NO_LAYER
from . import Labels
from .fields import Fields, blocks_of_fields
from .records import Column, by_recording, located
from .text import escaped, unescaped, write_lines
from .times import DIGITS, ends_after, is_time, seconds, written

_OTHER_TYPES = (
    *("SPKR-INFO", "SEGMENT", "NO_RT_METADATA", "LEXEME", "NON-LEX", "NON-SPEECH"),
    *("FILLER", "EDIT", "IP", "SU", "CB", "A/P"),
)


def _texts(cells: NDArray[np.bytes_]) -> Column:
    """A column as text. Runs of one value, as types and ids come, are looked up once."""
    heads = np.flatnonzero(np.concatenate([np.ones(len(cells[:1]), bool), cells[1:] != cells[:-1]]))
    names, codes = factorised(cells[heads].tolist())
    return [unescaped(name.decode()) for name in names], np.repeat(codes, np.diff(heads, append=len(cells)))


def _joined(columns: list[Column]) -> Column:
    names: list[str] = []
    codes = []
    for more, places in columns:
        codes.append(places + len(names))
        names += more
    return names, np.concatenate(codes)


def _check_counts(fields: Fields, rows: Indices | slice, least: int, most: int, expected: str) -> None:
    counts = fields.counts[rows]
    if (wrong := (counts < least) | (counts > most)).any():
        count = counts[wrong.argmax()]
        hint = "; write a space within a name as %20" if count > most else ""
        cause = f"expected {expected}, with spaces between, and found {count}{hint}"
        raise at_line(fields.path, fields.lines[rows][wrong.argmax()], cause)


def _rows_by_type(fields: Fields) -> tuple[Indices, Indices]:
    """The SPEAKER rows and the NOSCORE rows."""
    names, codes = _texts(fields.column(0))
    types = [name.lstrip("\ufeff").upper() for name in names]
    for place, name in enumerate(types):
        if name not in ("SPEAKER", "NOSCORE", *_OTHER_TYPES):
            cause = f"{quoted(names[place])} is no RTTM record type; a line starts with SPEAKER, or with ;;"
            raise at_line(fields.path, fields.lines[(codes == place).argmax()], cause)
    speakers, holes = (np.array([t == wanted for t in types], bool)[codes] for wanted in ("SPEAKER", "NOSCORE"))
    return np.flatnonzero(speakers), np.flatnonzero(holes)


def _spans(fields: Fields, rows: Indices) -> tuple[Times, Times]:
    with located(fields.path, fields.lines[rows]):
        starts, durations = seconds(fields.column(3, rows).tolist(), fields.column(4, rows).tolist())
        ends = ends_after(starts, durations)
        check_times(starts, ends)
    return starts, ends


def _check_no_field_split(fields: Fields, rows: Indices) -> None:
    """A space in a name shifts the fields after it, which a count of 9 or 10 does not always show."""
    for place, role in ((5, "word"), (8, "confidence")):
        present = rows[fields.counts[rows] > place]
        cells = fields.column(place, present)
        for cell in dict.fromkeys(cells[cells != b"<NA>"].tolist()):
            text = cell.decode()
            if text.upper().strip("<>") not in ("NA", "N/A", "-") and is_time(text.rstrip("*")) == (role == "word"):
                cause = f"{quoted(text)} stands where RTTM has the {role} or <NA>; write a space in a name as %20"
                raise at_line(fields.path, fields.lines[present[(cells == cell).argmax()]], cause)


def read_rttm(path: Path) -> Timeline | Labels:
    ids, labels, spans = [], [], []
    unscored: dict[str, list[tuple[float, float]]] = {}
    for fields in blocks_of_fields(path):
        rows, holes = _rows_by_type(fields)
        _check_counts(fields, rows, 8, 10, "9 or 10 fields")
        _check_counts(fields, slice(None), 5, 1 << 62, "9 or 10 fields")
        _check_no_field_split(fields, rows)
        names, owners = _texts(fields.column(1))  # a record of any type makes its recording known
        ids.append((names, owners[rows]))
        labels.append(_texts(fields.column(7, rows)))
        spans.append(_spans(fields, rows))
        if len(holes):
            for owner, start, end in zip(owners[holes], *_spans(fields, holes), strict=True):
                unscored.setdefault(names[owner], []).append((float(start), float(end)))
    starts, ends = np.concatenate(spans, axis=1)
    timelines = by_recording(_joined(ids), starts, ends, _joined(labels))
    return Labels(timelines, dict(unscored)) if timelines else Timeline()


def _line(recording: str, start: float, end: float, label: str) -> str:
    duration = round(end, DIGITS) - round(start, DIGITS)
    return f"SPEAKER {recording} 1 {written(start)} {written(duration)} <NA> <NA> {label} <NA> <NA>"


def write_rttm(path: Path, timelines: Mapping[str, Timeline]) -> None:
    def lines() -> Iterator[str]:
        for recording, timeline in timelines.items():
            name = escaped(recording, r"\s")
            labels = {label: escaped(label or NO_LAYER, r"\s") for label in timeline.names}
            if not len(timeline) and list(timelines) != [path.stem]:
                yield f"SPKR-INFO {name} 1 <NA> <NA> <NA> unknown {NO_LAYER} <NA> <NA>"
            for start, end, label in timeline:
                yield _line(name, start, end, labels[label])

    write_lines(path, lines())


def read_uem(path: str | os.PathLike[str]) -> dict[str, Region]:
    """The spans to score in each recording of a UEM file."""
    regions: dict[str, list[tuple[float, float]]] = {}
    for fields in blocks_of_fields(Path(path)):
        _check_counts(fields, slice(None), 4, 4, "4 fields (id, channel, start, end)")
        with located(fields.path, fields.lines):
            starts, ends = seconds(fields.column(2).tolist(), fields.column(3).tolist())
            check_times(starts, ends)
        names, owners = _texts(fields.column(0))
        for owner, start, end in zip(owners.tolist(), starts.tolist(), ends.tolist(), strict=True):
            regions.setdefault(names[owner], []).append((start, end))
    return dict(regions)
