"""Tables of scores: a column for each class, beside `time` (each frame's centre) or `onset` and `offset`."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError, RecordError, at_line, quote
from ..files import RECEIPTS, SCORES
from ..frames import Frames
from ..labels import ANONYMOUS
from ..timeline import Times, check_times, factorise
from ..vocabulary import LAYERS, map_label
from .records import id_of_file, locating
from .rows import read_cells
from .text import defuse_formula, restore_formula
from .times import seconds

ScoreSource = Any
"""A table or a folder of them, Frames, a DataFrame, or a mapping from ids to either of the last two."""

_SUFFIXES = (".csv", ".tsv")
_ROLES = {
    **dict.fromkeys(("recording", "filename", "file"), "recording"),
    **dict.fromkeys(("start", "onset"), "start"),
    **dict.fromkeys(("end", "stop", "offset"), "end"),
    "time": "time",
}
_FINE_HOP_S = 0.01
_MOST_FRAMES = 100_000_000


def find_scores(labels: object) -> Path | None:
    """The folder of scores that `earmark segment --scores` leaves among its labels."""
    if isinstance(labels, str | os.PathLike) and Path(labels, SCORES).is_dir() and Path(labels, RECEIPTS).is_dir():
        return Path(labels, SCORES)
    return None


def read_scores(
    source: ScoreSource, mapping: Mapping[str, str] | None, *, lone_id: str | None = None
) -> dict[str, Frames]:
    """Scores by recording id. Those that come with no id are `lone_id`'s, where only one recording is scored."""
    found = _gather(source, lone_id)
    if not found:
        raise InputError(f"{source}: holds no scores")
    return {
        id_: replace(frames, names=tuple(map_label(name, mapping or {}) for name in frames.names))
        for id_, frames in found.items()
    }


def _gather(source: ScoreSource, lone_id: str | None) -> dict[str, Frames]:
    if isinstance(source, Frames):
        return {lone_id or ANONYMOUS: name_columns(source, LAYERS)}
    if isinstance(source, Mapping):
        return {str(id_): _gather(own, str(id_))[str(id_)] for id_, own in source.items()}
    if not isinstance(source, str | os.PathLike):
        columns = [source[name].tolist() for name in source.columns]
        return _read_columns(list(map(str, source.columns)), columns, lone_id or ANONYMOUS)
    path = Path(source)
    if not path.is_dir():
        return _read_file(path, lone_id or id_of_file(path, path.parent))
    files = [file for file in sorted(path.rglob("[!.]*")) if file.suffix.lower() in _SUFFIXES]
    return {id_: frames for file in files for id_, frames in _read_file(file, id_of_file(file, path)).items()}


def name_columns(scores: Frames, layers: Sequence[str]) -> Frames:
    """Checked scores, whose columns are `layers` unless they have names."""
    names = scores.names or tuple(layers)
    if len(names) != scores.values.shape[1]:
        raise InputError(
            f"The scores have {scores.values.shape[1]} column(s) for {', '.join(names)}. "
            "Name them: Frames(values, hop_s, names)"
        )
    if np.isnan(scores.values).any():
        raise InputError("The scores hold NaN")
    return replace(scores, names=names)


def _read_file(path: Path, id_: str) -> dict[str, Frames]:
    rows = read_cells(path) or [(1, [])]
    (first_line, header), *body = rows
    for line, row in body:
        if len(row) != len(header):
            raise at_line(path, line, f"expected {len(header)} cells and found {len(row)}")
    columns = [[row[place] for _, row in body] for place in range(len(header))]
    with locating(path, [line for line, _ in body]):
        try:
            return _read_columns(header, columns, id_)
        except RecordError:
            raise
        except InputError as error:
            raise at_line(path, first_line, str(error)) from None


def _read_columns(header: Sequence[str], columns: Sequence[Sequence[Any]], id_: str) -> dict[str, Frames]:
    roles = {
        _ROLES[name.lower()]: column for name, column in zip(header, columns, strict=True) if name.lower() in _ROLES
    }
    classes = {name: column for name, column in zip(header, columns, strict=True) if name.lower() not in _ROLES}
    classes = {name: column for name, column in classes.items() if not _holds_notes(column)}
    timing = ["time"] if "time" in roles else ["start", "end"]
    if not classes or not roles.keys() >= set(timing):
        raise InputError("a table of scores has the column time, or onset and offset, and a column for each class")
    times = seconds(*(roles[role] for role in timing))
    check_times(times[0], times[-1])
    values = np.column_stack([_read_numbers(column) for column in classes.values()])
    names = tuple(map(restore_formula, classes))
    ids, owners = (
        factorise(map(str, roles["recording"])) if "recording" in roles else ([id_], np.zeros(len(values), int))
    )
    order = np.lexsort((times[0], owners))
    groups = np.split(order, np.searchsorted(owners[order], np.arange(1, len(ids))))
    return {own: _regularise(times[:, rows], values[rows], names) for own, rows in zip(ids, groups, strict=False)}


def _holds_notes(cells: Sequence[Any]) -> bool:
    return len(cells) > 0 and all(isinstance(cell, str) and not any(map(str.isdigit, cell)) for cell in cells)


def _read_numbers(cells: Sequence[Any]) -> np.ndarray:
    with suppress(TypeError, ValueError):
        if not np.isnan(plain := np.fromiter(map(float, cells), np.float32, len(cells))).any():
            return plain
    numbers = np.empty(len(cells), np.float32)
    for index, cell in enumerate(cells):
        try:
            numbers[index] = float(cell.replace(",", ".") if isinstance(cell, str) else cell)
        except (TypeError, ValueError):
            numbers[index] = np.nan
    if (wrong := np.isnan(numbers)).any():
        raise RecordError(int(wrong.argmax()), f"{quote(str(cells[int(wrong.argmax())]))} is no score")
    return numbers


def _regularise(times: Times, values: np.ndarray, names: tuple[str, ...]) -> Frames:
    """Frames as they are if they follow one another evenly from 0, and otherwise on a fine grid."""
    if not len(values):
        return Frames(values, 1.0, names)
    starts, ends = times if len(times) == 2 else _spans_around(times[0])
    hop_s = round(float(starts[-1] / (len(starts) - 1) if len(starts) > 1 else ends[0]), 6)
    even = np.arange(len(starts)) * hop_s
    slack_s = min(0.002, hop_s / 4)
    if hop_s > 0 and abs(starts - even).max() <= slack_s and abs(ends - even - hop_s)[:-1].max(initial=0) <= slack_s:
        return Frames(values, hop_s, names)
    count = round(ends.max() / _FINE_HOP_S)
    if count > _MOST_FRAMES:
        raise InputError(f"the scores run to {ends.max():.0f} s; times must be in seconds")
    centres = (np.arange(count) + 0.5) * _FINE_HOP_S
    rows = np.maximum(np.searchsorted(starts, centres, "right") - 1, 0)
    covered = (starts[rows] <= centres) & (centres < ends[rows])
    return Frames(np.where(covered[:, None], values[rows], -np.inf), _FINE_HOP_S, names)


def _spans_around(centres: Times) -> tuple[Times, Times]:
    half_hop_s = float(np.median(np.diff(centres))) / 2 if len(centres) > 1 else float(centres[0])
    edges = np.concatenate([centres[:1] - half_hop_s, (centres[1:] + centres[:-1]) / 2, centres[-1:] + half_hop_s])
    return edges[:-1], edges[1:]


def format_scores(scores: Frames, start_s: float = 0.0) -> Iterator[str]:
    """CSV: the time at the centre of each frame, then a score for each class."""
    names = (defuse_formula(name).replace('"', '""') for name in scores.names)
    yield ",".join(["time", *(f'"{name}"' if set(name) & set(',"\n') else name for name in names)]) + "\n"
    for time_s, row in zip((scores.times + start_s).tolist(), scores.values.tolist(), strict=True):
        yield ",".join([f"{time_s:.3f}", *(f"{score:.4f}" for score in row)]) + "\n"
