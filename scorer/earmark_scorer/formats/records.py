"""From the columns of a file to timelines, and back."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ..errors import InputError, RecordError, at_line
from ..timeline import Indices, Timeline, Times, assembled, factorised

Column = tuple[list[str], Indices]  # distinct texts, and each row's place among them


@contextmanager
def located(path: Path, lines: Sequence[int] | Indices) -> Iterator[None]:
    """Give a fault in a record the file's name and that record's line."""
    try:
        yield
    except RecordError as error:
        raise at_line(path, lines[error.index], error.cause) from None


def by_recording(ids: Column, starts: Times, ends: Times, labels: Column) -> dict[str, Timeline]:
    """Checked records as one timeline for each id. An id that no row uses gets an empty one."""
    recordings, same_id = factorised(ids[0])
    names, same_name = factorised(labels[0])
    owners, codes = same_id[ids[1]], same_name[labels[1]]
    order = owners.argsort(kind="stable")
    bounds = np.searchsorted(owners[order], np.arange(len(recordings) + 1))
    timelines = {}
    for place, recording in enumerate(recordings):
        rows = order[bounds[place] : bounds[place + 1]]
        used, local = np.unique(codes[rows], return_inverse=True)
        timelines[recording] = assembled(starts[rows], ends[rows], local, [names[code] for code in used])
    return timelines


def only_timeline(timelines: Mapping[str, Timeline]) -> Timeline:
    if len(timelines) > 1:
        raise InputError(
            f"a file in this format holds one recording, and there are {len(timelines)}; give a folder, with --format"
        )
    return next(iter(timelines.values()), Timeline())
