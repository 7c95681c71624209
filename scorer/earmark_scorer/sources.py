"""Labels from wherever a Python caller has them. Neither pandas nor pyannote is imported."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeGuard

from .errors import InputError
from .files import Formats, keep_label_files, list_files, read_as_written
from .formats.layout import Layout
from .labels import ANONYMOUS, Labels
from .timeline import Timeline

LabelSource = Any
"""A path, a Timeline, records, a DataFrame, a pyannote Annotation, or a mapping from ids to any but the first."""


def is_path(source: object) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(source, str | os.PathLike)


def suffixes_in(source: LabelSource, formats: Formats) -> set[str]:
    if not is_path(source):
        return set()
    files = keep_label_files(list_files(Path(source)), formats) if Path(source).is_dir() else [Path(source)]
    return {file.suffix.lower() for file in files}


def gather_labels(source: LabelSource, formats: Formats, layout: Layout) -> Labels:
    """The labels, spelt as they are given."""
    if is_path(source):
        return read_as_written(source, formats, layout)
    if isinstance(source, Mapping):
        return Labels({str(id_): _only_timeline(_convert(own, layout), id_) for id_, own in source.items()})
    return _convert(source, layout)


def _convert(source: Any, layout: Layout) -> Labels:
    if isinstance(source, Labels):
        return source
    if hasattr(source, "itertracks"):
        tracks = source.itertracks(yield_label=True)
        timeline = Timeline((segment.start, segment.end, str(label)) for segment, _, label in tracks)
        return Labels({str(source.uri or ANONYMOUS): timeline}, named=False)
    if hasattr(source, "columns") and hasattr(source, "to_dict"):
        from .formats.json_records import read_records

        table = source.reset_index() if source.index.name else source
        found = read_records(table.to_dict("records"), layout, "The DataFrame")
    elif isinstance(source, Iterable) and not is_path(source):
        found = source if isinstance(source, Timeline) else Timeline(source)
    else:
        raise InputError(f"Expected a timeline, a DataFrame or a pyannote Annotation, not a {type(source).__name__}")
    return found if isinstance(found, Labels) else Labels({ANONYMOUS: found}, named=False)


def _only_timeline(labels: Labels, id_: object) -> Timeline:
    if len(labels.timelines) > 1:
        raise InputError(f"The labels given for {id_!r} hold {len(labels.timelines)} recordings")
    return next(iter(labels.timelines.values()), Timeline())
