"""Which column of a table is which: by the usual names in a header, or else by what the cells hold."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..errors import InputError, quoted, some
from ..vocabulary import is_alias
from .times import is_time

Row = Sequence[str]

# For each role, names that are sure to mean it, then names that do if no surer one is there.
_NAMES = {
    "start": ("start begin beginning onset tbeg tmin xmin starttime begintime", "from in tstart t0"),
    "end": ("end stop finish offset tend tmax xmax endtime stoptime", "to out until t1"),
    "duration": ("duration dur tdur", "length len"),
    "label": (
        "label labels eventlabel class classname classlabel",
        "event category layer annotation tag",
        "type speaker text content name description",
    ),
    "recording": (
        "recording recordingid recordingname rec recid file filename fileid filepath beginfile uri "
        "audio audiofile audioid audiopath audiofilepath wav wavfile",
        "clip clipid path programme program show episode video videoid ytid",
    ),
}
_UNITS = {"ms": 1e-3, "millis": 1e-3, "milliseconds": 1e-3, "min": 60.0, "minutes": 60.0}
_FILLER = {"time", "timestamp", "s", "sec", "secs", "second", "seconds", "h", "hh", "mm", "ss", "msec", "segment"}
_AUDIO = re.compile(r"\.(wav|flac|mp3|ogg|opus|m4a|aac|aiff?|mp4|pcm)$", re.IGNORECASE)
_ADD_HEADER = "add a header row, such as recording,start,end,label"


@dataclass(frozen=True)
class Columns:
    """The place of each role that the table has, its width, and the seconds in one unit of each time column."""

    places: dict[str, int]
    width: int
    units: dict[str, float] = field(default_factory=dict)


def names_audio(cell: str) -> bool:
    return _AUDIO.search(cell) is not None


def _heading(cell: str) -> tuple[str, float]:
    """A column's name without filler, and its unit: `Start time (ms)` is `start`, in 0.001 s."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell).lower())
    clock = "ss" in words
    unit = next((_UNITS[word] for word in words if word in _UNITS and not clock), 1.0)
    unit = 1e-3 if "msec" in words and not clock else unit
    rest = [word for word in words if word not in _FILLER and word not in _UNITS]
    return "".join(rest[:1] + [word for word in rest[1:] if word != "in"]), unit


def is_header(row: Row) -> bool:
    names = {_heading(cell)[0] for cell in row}
    known = [role for role in ("start", "end", "duration") if names & {*" ".join(_NAMES[role]).split()}]
    return len(known) > 1 and not any(map(is_time, row))


def is_units(row: Row) -> bool:
    """A second header row, such as `s, s` or `(ms), (ms)`."""
    return sum(map(bool, row)) > 1 and not any(_heading(cell)[0] for cell in row)


def from_header(header: Row, rows: Sequence[Row]) -> Columns:
    names, units = zip(*map(_heading, header), strict=True)
    places = {}
    for role, tiers in _NAMES.items():
        for tier in tiers:
            found = [place for place, name in enumerate(names) if name in tier.split()]
            if len(found) > 1:
                rivals = some(header[place] for place in found)
                raise InputError(f"the columns {rivals} could each be the {role}; rename or remove one")
            if found:
                places[role] = found[0]
                break
    if "start" not in places and "duration" in places and "offset" in names:
        places["start"] = places.pop("end")
    if "start" not in places or not places.keys() & {"end", "duration"}:
        raise InputError(f"{some(header)} must include a start, and an end or a duration")
    if "id" in names and "recording" not in places and _holds_recordings(_cells(rows, names.index("id"))):
        places["recording"] = names.index("id")
    if "label" not in places:
        spare = [place for place, name in enumerate(names) if name not in ("", "id") and place not in places.values()]
        if len(spare) != 1 or any(map(is_time, _cells(rows, spare[0]))):
            raise InputError(f"cannot tell which of {some(header, 9)} holds the labels; call that column label")
        places["label"] = spare[0]
    return Columns(places, len(header), {role: units[place] for role, place in places.items()})


def from_cells(rows: Sequence[Row], *, times_first: bool) -> Columns:
    """The columns of records with no header. `times_first` is for formats that fix start, end and label."""
    shapes = Counter("".join("T" if is_time(cell) else "x" if cell else " " for cell in row) for row in rows)
    usual = max(shapes, key=lambda shape: ("x" in shape, shapes[shape]))
    margin = min(len(shape) - len(shape.lstrip()) for shape in shapes)
    shape = usual[margin:]
    if re.fullmatch("TT ?|TTxT*", shape) or (times_first and shape == "TTT"):
        roles = ["start", "end", "label"]
    elif shape == "xTT" and not any(map(names_audio, _cells(rows, margin))):
        roles = ["label", "start", "end"]
    elif re.fullmatch("xTTxT*", shape) and not _only_first_is_labels(rows, margin, margin + 3):
        roles = ["recording", "start", "end", "label"]
    elif shape == "xxTTx":  # DCASE: file, scene, onset, offset, event
        roles = ["recording", "scene", "start", "end", "label"]
    else:
        sample = next(row for row in rows if len(row) == len(usual))
        hint = ", and use a decimal point" if "TTT" in shape else ""
        raise InputError(f"cannot tell what the columns {some(sample, 9)} mean; {_ADD_HEADER}{hint}")
    return Columns({role: margin + place for place, role in enumerate(roles)}, max(len(usual), margin + len(roles)))


def unknown_header(row: Row) -> InputError:
    return InputError(f"{some(row, 9)} is no record, and names no start and end column; {_ADD_HEADER}")


def _cells(rows: Sequence[Row], place: int) -> list[str]:
    return [row[place] for row in rows if place < len(row) and row[place]]


def _only_first_is_labels(rows: Sequence[Row], first: int, last: int) -> bool:
    return all(map(is_alias, _cells(rows, first))) and not any(map(is_alias, _cells(rows, last)))


def _holds_recordings(ids: list[str]) -> bool:
    """Whether a column called id names recordings, and not rows."""
    if len(set(ids)) < len(ids) or all(map(names_audio, ids)):
        return True
    if all(map(str.isdecimal, ids)):
        return False
    if len(ids) > 1:
        raise InputError(
            f"the column id ({quoted(ids[0])}, ...) could name recordings or rows; call it recording, or row"
        )
    return True
