"""Reads and writes label files and folders, in whichever format their suffixes name."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote, unquote

from .errors import InputError, quoted, some
from .formats import FORMATS, Format, Labels
from .pairing import warn
from .timeline import Timeline, normalised, renamed

AnyPath = str | os.PathLike[str]
Formats = Mapping[str, Format]


def _suffixes(formats: Formats) -> list[str]:
    return list(dict.fromkeys(suffix for one in formats.values() for suffix in one.suffixes))


def format_for(path: Path, formats: Formats, name: str | None = None) -> Format:
    """The format called `name`, else the first that has the path's suffix."""
    if name is not None:
        if (found := formats.get(name, formats.get(name.lower()))) is None:
            raise InputError(f"there is no format {quoted(name)}; choose from {', '.join(formats)}")
        return found
    for candidate in formats.values():
        if path.suffix.lower() in candidate.suffixes:
            return candidate
    raise InputError(f"{path}: the suffix names no label format; use one of {', '.join(_suffixes(formats))}")


def is_label_file(path: Path, formats: Formats) -> bool:
    """Whether a file in a folder counts as labels. Hidden files and READMEs do not."""
    notes = path.name.startswith((".", "~$")) or path.stem.lower() in ("readme", "license", "licence")
    return path.suffix.lower() in _suffixes(formats) and not notes and not path.is_dir()


def label_files(path: Path, formats: Formats) -> list[Path]:
    """The file itself, or the label files directly in a folder."""
    try:
        if not path.is_dir():
            path.stat()
            return [path]
        files = sorted(file for file in path.iterdir() if is_label_file(file, formats))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if not files:
        raise InputError(f"{path}: the folder has no label file ({', '.join(_suffixes(formats))})")
    return files


def read_file(path: Path, format: Format) -> Labels:
    found = format.read(path)
    if isinstance(found, Timeline):
        recording = re.sub("%2F|%5C", lambda slash: unquote(slash[0]), path.stem)
        return Labels({recording: found}, named=False)
    return found if isinstance(found, Labels) else Labels(dict(found))


def read_as_written(path: AnyPath, formats: Formats = FORMATS) -> Labels:
    """A file or a folder, with the labels spelt as they are there."""
    path = Path(path)
    parts = {file: read_file(file, format_for(file, formats)) for file in label_files(path, formats)}
    if path in parts:
        return parts[path]
    whole = Labels({})
    sources: dict[str, Path] = {}
    for file, part in parts.items():
        for recording in part.timelines:
            if sources.setdefault(recording, file) != file:
                raise InputError(
                    f"{file}: recording {quoted(recording)} is also in {sources[recording].name}; "
                    "keep one of the two in the folder"
                )
        whole.timelines.update(part.timelines)
        whole.unscored.update(part.unscored)
    return whole


def read_labels(path: AnyPath, *, formats: Formats = FORMATS, mapping: Mapping[str, str] | None = None) -> Labels:
    """The timelines in a label file or a folder of them, normalised to layers after `mapping`."""
    labels = read_as_written(path, formats)
    return replace(labels, timelines={id_: normalised(one, mapping) for id_, one in labels.timelines.items()})


def planned_files(
    path: AnyPath, timelines: Mapping[str, Timeline], formats: Formats, name: str | None
) -> tuple[Format, dict[Path, Mapping[str, Timeline]]]:
    """The format to write, and what goes into each file. A folder gets one file for each recording."""
    target = Path(path)
    if "" in timelines:
        raise InputError(f"{target}: a recording's id is empty")
    if not (target.is_dir() or os.fspath(path).endswith(("/", os.sep)) or not target.suffix):
        return format_for(target, formats, name), {target: timelines}
    format = format_for(target, formats, name or "rttm")
    stems = {re.sub(r"[/\\]", lambda slash: quote(slash[0], safe=""), id_): id_ for id_ in timelines}
    if len({stem.casefold() for stem in stems}) < len(timelines):
        raise InputError(f"{target}: two ids would share a file where letter case is ignored; write one file")
    if unfit := [id_ for stem, id_ in stems.items() if stem.startswith(".") or "\0" in stem]:
        raise InputError(f"{target}: {some(unfit)} cannot name a visible file; write one file, such as an RTTM")
    return format, {target / (stem + format.suffixes[0]): {id_: timelines[id_]} for stem, id_ in stems.items()}


@contextmanager
def drafts_of(files: list[Path]) -> Iterator[list[Path]]:
    """Scratch files for files of one folder, which replace them only if the whole block succeeds."""
    import tempfile

    if not files:
        yield []
        return
    folder, subject = files[0].parent, files[0] if len(files) == 1 else files[0].parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".earmark-", dir=folder) as scratch:
            drafts = [Path(scratch, file.name) for file in files]
            yield drafts
            for draft, file in zip(drafts, files, strict=True):
                draft.replace(file)
    except OSError as error:
        raise InputError(f"{subject}: cannot be written: {error.strerror}") from None
    except (InputError, UnicodeEncodeError) as error:
        raise InputError(f"{subject}: {error}") from None


def write_labels(
    path: AnyPath,
    timelines: Mapping[str, Timeline],
    *,
    format: str | None = None,
    overwrite: bool = False,
    formats: Formats = FORMATS,
) -> list[Path]:
    """Write timelines, by recording id, and return the files written. A failure leaves old files as they were.

    A path with a suffix is one file, whose format the suffix names unless `format` does. Any other is a folder.
    """
    chosen, plan = planned_files(path, timelines, formats, format)
    if not overwrite and (taken := [file for file in plan if file.exists() and file.stat().st_size]):
        raise InputError(f"{taken[0]}: is already there; to replace it, give --force (in Python, overwrite=True)")
    with drafts_of(list(plan)) as drafts:
        for draft, content in zip(drafts, plan.values(), strict=True):
            chosen.write(draft, content)
    return list(plan)


def convert(
    source: AnyPath,
    target: AnyPath,
    *,
    format: str | None = None,
    mapping: Mapping[str, str] | None = None,
    overwrite: bool = False,
    formats: Formats = FORMATS,
) -> list[Path]:
    """Write a label file or folder in another format, with its labels as they are spelt, after `mapping`."""
    labels = read_as_written(source, formats)
    if labels.unscored:
        warn(f"{source}: its NOSCORE records are no labels, and are left out; give those times in a UEM")
    timelines = {id_: renamed(timeline, mapping) for id_, timeline in labels.timelines.items()}
    return write_labels(target, timelines, format=format, overwrite=overwrite, formats=formats)
