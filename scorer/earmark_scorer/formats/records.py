"""From the columns of a file to timelines, and back."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from ..errors import InputError, RecordError, at_line
from ..timeline import Indices, Timeline, Times, assemble, check_times, cut_at_zero, factorise

Column = tuple[list[str], Indices]  # distinct texts, and each row's place among them


@contextmanager
def locating(path: Path, lines: Sequence[int] | Indices) -> Iterator[None]:
    """Give a fault in a record the file's name and that record's line."""
    try:
        yield
    except RecordError as error:
        raise at_line(path, lines[error.index], error.cause) from None


def cut_times(starts: Times, ends: Times) -> tuple[Times, Times]:
    """Checked times, of which any before 0 are read as 0."""
    cut = cut_at_zero(starts), np.where(starts <= ends, cut_at_zero(ends), ends)
    check_times(*cut)
    return cut


def by_recording(ids: Column, starts: Times, ends: Times, labels: Column) -> dict[str, Timeline]:
    """Checked records as one timeline for each id. An id that no row uses gets an empty one."""
    recordings, same_id = factorise(ids[0])
    names, same_name = factorise(labels[0])
    owners, codes = same_id[ids[1]], same_name[labels[1]]
    order = owners.argsort(kind="stable")
    bounds = np.searchsorted(owners[order], np.arange(len(recordings) + 1))
    timelines = {}
    for place, recording in enumerate(recordings):
        rows = order[bounds[place] : bounds[place + 1]]
        used = np.flatnonzero(np.bincount(codes[rows]))
        local = np.searchsorted(used, codes[rows])
        timelines[recording] = assemble(starts[rows], ends[rows], local, [names[code] for code in used.tolist()])
    return timelines


def only_timeline(timelines: Mapping[str, Timeline]) -> Timeline:
    if len(timelines) > 1:
        raise InputError(
            f"a file in this format holds one recording, and there are {len(timelines)}; give a folder, with --format"
        )
    return next(iter(timelines.values()), Timeline())


def id_of_file(file: Path, folder: Path) -> str:
    """The id that a file's name gives: its path in the folder, with no suffix, and with %2F read as a slash."""
    name = file.relative_to(folder).with_suffix("").as_posix()
    return re.sub("%2F|%5C", lambda slash: unquote(slash[0]), name)
