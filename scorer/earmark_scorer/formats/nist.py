"""NIST's formats: RTTM for labels, and UEM for the regions to score.

SPEAKER  id channel start duration <NA> <NA> label confidence [lookahead]
id channel start end
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, at_line, quote
from ..ids import Channel, name_channels
from ..labels import Labels, Uem
from ..regions import Region, merge
from ..timeline import Indices, Timeline, Times, factorise
from ..vocabulary import NO_LAYER
from .fields import Fields, blocks_of_fields, read_plain_decimals
from .layout import Layout
from .records import Column, by_recording, cut_times, locating
from .text import escape, unescape, write_lines
from .times import DIGITS, ends_after, format_time, is_time, seconds

_OTHER_TYPES = (
    *("SPKR-INFO", "SEGMENT", "NO_RT_METADATA", "LEXEME", "NON-LEX", "NON-SPEECH"),
    *("FILLER", "EDIT", "IP", "SU", "CB", "A/P"),
)


def _texts(cells: NDArray[np.bytes_]) -> Column:
    """A column as text. Runs of one value, as types and ids come, are looked up once."""
    heads = np.flatnonzero(np.concatenate([np.ones(len(cells[:1]), bool), cells[1:] != cells[:-1]]))
    names, codes = factorise(cells[heads].tolist())
    return [unescape(name.decode()) for name in names], np.repeat(codes, np.diff(heads, append=len(cells)))


def _join(columns: list[Column]) -> Column:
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
            cause = f"{quote(names[place])} is no RTTM record type; a line starts with SPEAKER, or with ;;"
            raise at_line(fields.path, fields.lines[(codes == place).argmax()], cause)
    speakers, holes = (np.array([t == wanted for t in types], bool)[codes] for wanted in ("SPEAKER", "NOSCORE"))
    return np.flatnonzero(speakers), np.flatnonzero(holes)


def _spans(fields: Fields, rows: Indices) -> tuple[Times, Times]:
    with locating(fields.path, fields.lines[rows]):
        columns = fields.column(3, rows), fields.column(4, rows)
        starts, durations = map(read_plain_decimals, columns)
        if starts is None or durations is None:
            starts, durations = seconds(*(column.tolist() for column in columns))
        return cut_times(starts, ends_after(starts, durations))


def _check_no_field_split(fields: Fields, rows: Indices) -> None:
    """A space in a name shifts the fields after it, which a count of 9 or 10 does not always show."""
    for place, role in ((5, "word"), (8, "confidence")):
        present = rows[fields.counts[rows] > place]
        cells = fields.column(place, present)
        for cell in dict.fromkeys(cells[cells != b"<NA>"].tolist()):
            text = cell.decode()
            if text.upper().strip("<>") not in ("NA", "N/A", "-") and is_time(text.rstrip("*")) == (role == "word"):
                cause = f"{quote(text)} stands where RTTM has the {role} or <NA>; write a space in a name as %20"
                raise at_line(fields.path, fields.lines[present[(cells == cell).argmax()]], cause)


def _read_channels(fields: Fields, first: int, rows: Indices | slice) -> tuple[list[Channel], Indices]:
    """The distinct pairs of an id and a channel, and each row's place among them. `<NA>` is the file's own name."""
    ids, id_codes = _texts(fields.column(first, rows))
    channels, channel_codes = _texts(fields.column(first + 1, rows))
    ids = [fields.path.stem if id_ == "<NA>" else id_ for id_ in ids]
    pairs = [(id_, channel.upper()) for id_ in ids for channel in channels]
    codes = id_codes * len(channels) + channel_codes
    used = np.flatnonzero(np.bincount(codes))
    return [pairs[code] for code in used.tolist()], np.searchsorted(used, codes)


def _name_channels(pairs: Iterable[Channel]) -> dict[Channel, str]:
    own = {repr(pair): pair for pair in pairs}
    return {own[key]: id_ for key, id_ in name_channels([own])[0].items()}


def read_rttm(path: Path, layout: Layout) -> Timeline | Labels:
    owners, labels, spans = [], [], []
    holes: list[tuple[Channel, float, float]] = []
    mentioned: list[str] = []
    for fields in blocks_of_fields(path):
        rows, unscored = _rows_by_type(fields)
        _check_counts(fields, rows, 8, 10, "9 or 10 fields")
        _check_counts(fields, slice(None), 5, 1 << 62, "9 or 10 fields")
        _check_no_field_split(fields, rows)
        owners.append(_read_channels(fields, 1, rows))
        labels.append(_texts(fields.column(7, rows)))
        spans.append(_spans(fields, rows))
        if len(rows) < len(fields.counts):  # A record of any type makes its recording known.
            mentioned += [name for name, _ in _read_channels(fields, 1, slice(None))[0]]
            pairs, codes = _read_channels(fields, 1, unscored)
            holes += zip(
                [pairs[code] for code in codes], *(own.tolist() for own in _spans(fields, unscored)), strict=True
            )
    ids = _name_channels([*(pair for pairs, _ in owners for pair in pairs), *(pair for pair, _, _ in holes)])
    with_records = {name for name, _ in ids}
    names, codes = _join([([ids[pair] for pair in pairs], codes) for pairs, codes in owners])
    names += [*ids.values(), *(name for name in mentioned if name not in with_records)]
    starts, ends = np.concatenate(spans, axis=1)
    found = Labels(by_recording((names, codes), starts, ends, _join(labels)))
    found.channels.update({id_: pair for pair, id_ in ids.items()})
    for pair, start, end in holes:
        found.unscored[ids[pair]] = [*found.unscored.get(ids[pair], ()), (start, end)]
    return found if found.timelines else Timeline()


def _line(recording: str, start: float, end: float, label: str) -> str:
    duration = round(end, DIGITS) - round(start, DIGITS)
    return f"SPEAKER {recording} 1 {format_time(start)} {format_time(duration)} <NA> <NA> {label} <NA> <NA>"


def write_rttm(path: Path, timelines: Mapping[str, Timeline]) -> None:
    def lines() -> Iterator[str]:
        for recording, timeline in timelines.items():
            name = escape(recording, r"\s")
            labels = {label: escape(label or NO_LAYER, r"\s") for label in timeline.names}
            if not len(timeline) and list(timelines) != [path.stem]:
                yield f"SPKR-INFO {name} 1 <NA> <NA> <NA> unknown {NO_LAYER} <NA> <NA>"
            for start, end, label in timeline:
                yield _line(name, start, end, labels[label])

    write_lines(path, lines())


def read_uem(path: str | os.PathLike[str]) -> dict[str, Region]:
    """The spans to score in each recording of a UEM file, or of a folder of them.

    >>> _ = Path("all.uem").write_text("show 1 0 3600")
    >>> read_uem("all.uem")
    {'show': [(0.0, 3600.0)]}
    """
    return read_uems([Path(path)]).regions


def is_uem(path: Path) -> bool:
    return path.suffix.lower() == ".uem" and not path.name.startswith(".")


def read_uems(paths: Iterable[Path]) -> Uem:
    """Files and folders together. Two files may list one recording only if they agree."""
    paths = list(paths)
    regions: dict[Channel, Region] = {}
    sources: dict[Channel, Path] = {}
    for path in paths:
        for file in sorted(filter(is_uem, path.iterdir())) if path.is_dir() else [path]:
            for pair, region in _read_regions(file).items():
                if merge(regions.setdefault(pair, region)) != merge(region):
                    raise InputError(f"{file}: gives {quote(pair[0])} other times than {sources[pair]} does; keep one")
                sources.setdefault(pair, file)
    ids = _name_channels(regions)
    channels = {id_: pair for pair, id_ in ids.items()}
    return Uem({ids[pair]: region for pair, region in regions.items()}, channels, ", ".join(map(str, paths[:3])))


def _read_regions(path: Path) -> dict[Channel, list[tuple[float, float]]]:
    regions: dict[Channel, list[tuple[float, float]]] = {}
    for fields in blocks_of_fields(path):
        _check_counts(fields, slice(None), 4, 4, "4 fields (id, channel, start, end)")
        with locating(fields.path, fields.lines):
            starts, ends = cut_times(*seconds(fields.column(2).tolist(), fields.column(3).tolist()))
        pairs, owners = _read_channels(fields, 0, slice(None))
        for owner, start, end in zip(owners.tolist(), starts.tolist(), ends.tolist(), strict=True):
            regions.setdefault(pairs[owner], []).append((start, end))
    return regions
