"""Which column of a table is which: as the user says, by the usual names in a header, or by what the cells hold."""

import re
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..errors import InputError, quote, some
from ..ids import names_media
from ..vocabulary import is_alias
from .layout import Layout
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
    "start_in_file": ("fileoffset",),  # Raven counts `start` through all the files of a series.
    "present": ("present",),  # AudioSet also lists what is not there.
    "notation": ("format",),  # Audition can count in samples or frames.
}
_KNOWN = {name for tiers in _NAMES.values() for tier in tiers for name in tier.split()}
_UNITS = {"ms": 1e-3, "millis": 1e-3, "milliseconds": 1e-3, "min": 60.0, "minutes": 60.0}
_FILLER = {"time", "timestamp", "s", "sec", "secs", "second", "seconds", "h", "hh", "mm", "ss", "msec", "segment"}
_TIME_ROLES = ("start", "end", "duration")


@dataclass(frozen=True)
class Columns:
    """The place of each role that the table has, its width, and the seconds in one unit of each time column.

    `label` is every record's label, where no column holds one. `guessed` says that nothing named the columns.
    """

    places: dict[str, int]
    width: int
    units: dict[str, float] = field(default_factory=dict)
    label: str | None = None
    guessed: bool = False
    header: tuple[str, ...] = ()


def _heading(cell: str) -> tuple[str, float]:
    """A column's name without filler, and its unit: `Start time (ms)` is `start`, in 0.001 s."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell).lower())
    units = [] if "ss" in words else [_UNITS.get(word, 1e-3) for word in words if word in _UNITS or word == "msec"]
    rest = [word for word in words if word not in _FILLER and word not in _UNITS]
    return "".join(rest[:1] + [word for word in rest[1:] if word != "in"]), next(iter(units), 1.0)


def is_header(row: Row) -> bool:
    names = {_heading(cell)[0] for cell in row}
    known = [role for role in _TIME_ROLES if names & {*" ".join(_NAMES[role]).split()}]
    return len(known) > 1 and not any(map(is_time, row))


def has_only_headings(row: Row) -> bool:
    return all(_heading(cell)[0] in _KNOWN for cell in row if cell)


def is_units(row: Row) -> bool:
    """A second header row, such as `s, s` or `(ms), (ms)`."""
    return sum(map(bool, row)) > 1 and not any(_heading(cell)[0] for cell in row)


def from_header(header: Row, rows: Sequence[Row], layout: Layout) -> Columns:
    """The columns of a table with a header, and with the user's help where that is given and needed."""
    if layout.trusts_headers and (layout.columns or layout.label):
        try:
            return _read_header(header, rows, Layout())
        except InputError:
            pass
    return _read_header(header, rows, layout)


def _read_header(header: Row, rows: Sequence[Row], layout: Layout) -> Columns:
    names, units = zip(*map(_heading, header), strict=True)
    label = layout.label
    headings = layout.headings
    if label is not None and label in header:
        headings, label = headings | {"label": label}, None
    if layout.places:
        _check_width(header, layout)
        places = layout.places
    else:
        places = _find_roles(header, rows, {role: _place_of(name, header) for role, name in headings.items()}, label)
    if "start" not in places and "duration" in places and "offset" in names:
        places["start"] = places.pop("end")
    if "start" not in places or not places.keys() & {"end", "duration"}:
        raise InputError(f"{some(header, 9)} must include a start, and an end or a duration; {_advise(rows)}")
    named = "recording" in places or layout.places
    if "id" in names and not named and _holds_recordings(header[names.index("id")], _cells(rows, names.index("id"))):
        places["recording"] = names.index("id")
    if "label" not in places and label is None and rows:
        places["label"] = _find_label(header, rows, places)
    return Columns(
        places, len(header), {role: units[place] for role, place in places.items()}, label, header=tuple(header)
    )


def _place_of(heading: str, header: Row) -> int:
    folded = [cell.lower() for cell in header]
    if heading.lower() not in folded:
        raise InputError(f"--columns names {quote(heading)}, and the columns are {some(header, 12)}")
    return folded.index(heading.lower())


def _find_roles(header: Row, rows: Sequence[Row], given: dict[str, int], label: str | None) -> dict[str, int]:
    names = [_heading(cell)[0] for cell in header]
    places = dict(given)
    for role, tiers in _NAMES.items():
        if role in given or (role == "label" and label is not None):
            continue
        for tier in tiers:
            found = [place for place, name in enumerate(names) if name in tier.split() and place not in given.values()]
            if role == "label" and len(found) > 1:
                found = [place for place in found if any(map(is_alias, _cells(rows, place)))] or found
            if len(found) > 1:
                rivals, option = some(header[place] for place in found), _name_column(role, header[found[0]])
                raise InputError(f"the columns {rivals} could each be the {role}; choose one, as in {option}")
            if found:
                places[role] = found[0]
                break
    return places


def _find_label(header: Row, rows: Sequence[Row], places: dict[str, int]) -> int:
    """The one column that is left over."""
    unnamed = ("", "id")
    spare = [at for at, cell in enumerate(header) if _heading(cell)[0] not in unnamed and at not in places.values()]
    texts = [place for place in spare if not any(map(is_time, _cells(rows, place)))]
    if len(spare) == len(texts) == 1:
        return spare[0]
    if not texts:
        raise InputError(f"cannot tell which of {some(header, 9)} holds the labels; {ADD_LABEL}")
    option = _name_column("label", header[texts[-1]])
    raise InputError(f"cannot tell which of {some(header, 9)} holds the labels; say which, as in {option}")


ADD_LABEL = "if all the records are of one class, name it, as in --label sp for speech"


def _name_column(role: str, heading: str) -> str:
    return f"--columns {shlex.quote(f'{role}={heading}')}"


def from_cells(rows: Sequence[Row], layout: Layout, *, fixed: bool) -> Columns:
    """The columns of records with no header. `fixed` is for formats that have start, end and label."""
    shape, margin = _usual_shape(rows)
    roles = _guess_roles(shape, rows, margin, fixed=fixed, labelled=layout.label is not None)
    widest = max(rows, key=len)
    fits = len(layout.columns) == len(widest)
    spared = roles is not None and layout.trusts_headers and (not fits or (fixed and layout.trusts_formats))
    if layout.places and not spared:
        _check_width(widest, layout)
        if "label" not in layout.places and layout.label is None:
            raise InputError(f"--columns names no label; {ADD_LABEL}")
        return Columns(layout.places, len(layout.columns), label=layout.label)
    if roles is None:
        hint = ", and use a decimal point" if "TTT" in shape else ""
        raise InputError(f"cannot tell what the columns {some(widest, 9)} mean; {_advise(rows)}{hint}")
    places = {role: margin + place for place, role in enumerate(roles)}
    has_labels = "label" in places and bool(_cells(rows, places["label"]))
    label = None if has_labels and layout.trusts_headers else layout.label
    return Columns(places, margin + max(len(shape), len(roles)), label=label, guessed=True)


def _usual_shape(rows: Sequence[Row]) -> tuple[str, int]:
    """A letter for each cell of a usual row, T for a time and x for text, and the number of empty columns before."""
    shapes = Counter("".join(map(_letter, row)) for row in rows)
    usual = max(shapes, key=lambda shape: ("x" in shape, shapes[shape]))
    margin = min(len(shape) - len(shape.lstrip()) for shape in shapes)
    return usual[margin:], margin


def _letter(cell: str) -> str:
    if is_time(cell):
        return "T"
    return "x" if cell else " "


def _guess_roles(shape: str, rows: Sequence[Row], margin: int, *, fixed: bool, labelled: bool) -> list[str] | None:
    if re.fullmatch("TT ?|TTxT*", shape) or (fixed and shape == "TTT"):
        return ["start", "end", "label"]
    if shape == "xTT":
        names_files = any(map(names_media, _cells(rows, margin)))
        if labelled and not all(map(is_alias, _cells(rows, margin))):
            return ["recording", "start", "end"]
        return None if names_files else ["label", "start", "end"]
    if re.fullmatch("xTTxT*", shape) and not _only_first_is_labels(rows, margin, margin + 3):
        return ["recording", "start", "end", "label"]
    if shape == "xxTTx":  # DCASE
        return ["recording", "scene", "start", "end", "label"]
    if shape == "xxTT" and labelled and not any(map(is_alias, _cells(rows, margin + 1))):  # Kaldi
        return ["utterance", "recording", "start", "end"]
    if re.fullmatch("x[ x]T{6}x?", shape) and ":" in rows[0][margin + 2]:  # ELAN gives each time in two notations.
        return ["tier", "participant", "clock", "start", "clock", "end", "clock", "duration", "label"]
    return None


def _advise(rows: Sequence[Row]) -> str:
    """The option that reads a table like this one, if its first two times are a start and an end."""
    sample = max(rows, key=len, default=["0", "1", "sp"])
    times = [place for place, cell in enumerate(sample) if is_time(cell)]
    texts = [place for place, cell in enumerate(sample) if cell and place not in times]
    roles = dict(zip(times, ("start", "end"), strict=False))
    labels = [place for place in texts if is_alias(sample[place])] or [at for at in texts if times and at > times[0]]
    if labels:
        roles[labels[-1]] = "label"
    if ids := [place for place in texts if place not in roles and times and place < times[0]]:
        roles[ids[-1]] = "recording"
    option = "--columns " + ",".join(roles.get(place, "skip") for place in range(len(sample)))
    return f"name them in order, as in {option}{'' if labels else ' --label sp'} (if that is what they hold)"


def _check_width(row: Row, layout: Layout) -> None:
    if len(row) != len(layout.columns):
        raise InputError(
            f"--columns names {len(layout.columns)} columns, and the table has {len(row)}: {some(row, 9)}; "
            "write skip for a column to pass over"
        )


def unknown_header(row: Row, records: Sequence[Row]) -> InputError:
    return InputError(f"{some(row, 9)} is no record, and names no start and end column; {_advise(records)}")


def _cells(rows: Sequence[Row], place: int) -> list[str]:
    return [row[place] for row in rows if place < len(row) and row[place]]


def _only_first_is_labels(rows: Sequence[Row], first: int, last: int) -> bool:
    return all(map(is_alias, _cells(rows, first))) and not any(map(is_alias, _cells(rows, last)))


def _holds_recordings(heading: str, ids: list[str]) -> bool:
    """Whether a column called id names recordings, and not rows."""
    if len(set(ids)) < len(ids) or all(map(names_media, ids)):
        return True
    if all(map(str.isdecimal, ids)):
        return False
    if len(ids) > 1:
        raise InputError(
            f"the column {heading} ({quote(ids[0])}, ...) could name recordings or rows; "
            f"for recordings add {_name_column('recording', heading)}, and for rows call it row"
        )
    return True
