"""Reads and writes label files and folders, in whichever format their suffixes name."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from urllib import parse

from .errors import InputError, quote, some, warn
from .formats import FORMATS, BuiltIn, Format
from .formats.layout import Layout
from .formats.records import id_of_file
from .labels import Labels
from .timeline import Timeline, normalised

AnyPath = str | os.PathLike[str]
Formats = Mapping[str, Format]

RECEIPTS = ".earmark"
"""The hidden folder in which `earmark segment` keeps its records of a folder of labels."""
SCORES = "scores"
_ANY_LAYOUT = Layout()


def _suffixes(formats: Formats) -> list[str]:
    readable = (one for one in formats.values() if getattr(one, "readable", True))
    return list(dict.fromkeys(suffix for one in readable for suffix in one.suffixes))


def format_for(path: Path, formats: Formats, name: str | None = None) -> Format:
    """The format called `name`, else the first that has the path's suffix."""
    if name is not None:
        if (found := formats.get(name, formats.get(name.lower()))) is None:
            raise InputError(f"there is no format {quote(name)}; choose from {', '.join(formats)}")
        return found
    for candidate in formats.values():
        if path.suffix.lower() in candidate.suffixes:
            return candidate
    raise InputError(f"{path}: the suffix names no label format; use one of {', '.join(_suffixes(formats))}")


def keep_label_files(paths: Sequence[Path], formats: Formats) -> list[Path]:
    """Those that count as labels in a folder. Hidden files and READMEs do not."""
    suffixes = set(_suffixes(formats))
    return [path for path in paths if path.suffix.lower() in suffixes and not _is_note(path)]


def _is_note(path: Path) -> bool:
    return path.name.startswith((".", "~$")) or path.stem.lower() in ("readme", "license", "licence")


def list_files(folder: Path) -> list[Path]:
    """Every file at any depth, in order, less what is hidden. Linked folders are followed once."""
    files, seen = [], set()

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}")

    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        real = os.path.realpath(parent)
        folders[:] = [] if real in seen else sorted(name for name in folders if not name.startswith("."))
        if real not in seen:
            files += [Path(parent, name) for name in sorted(names) if not name.startswith(".")]
        seen.add(real)
    return files


def label_files(path: Path, formats: Formats) -> list[Path]:
    """The file itself, or those in a folder. Sub-folders count where it has none of its own, or Earmark made them."""
    if not path.is_dir():
        if not path.exists():
            raise InputError(f"{path}: No such file or directory")
        return [path]
    files = [file for file in keep_label_files(list_files(path), formats) if not _holds_scores(file, path)]
    if (path / RECEIPTS).is_dir():
        files = [file for file in files if not _is_summary(file)]
    direct = [file for file in files if file.parent == path]
    if not files:
        raise InputError(f"{path}: the folder has no label file ({', '.join(_suffixes(formats))})")
    if not direct or (path / RECEIPTS).is_dir():
        return files
    if passed := [str(file.relative_to(path)) for file in files if file.parent != path]:
        warn(f"{path}: only the label files directly in it are read, and not {some(passed, 3)}")
    return direct


def _is_summary(file: Path) -> bool:
    """Whether it is the table of `earmark segment --summary`, which may well be saved among the labels."""
    if file.suffix.lower() not in (".csv", ".tsv", ".json"):
        return False
    with file.open("rb") as content:
        return b"music_under_speech_s" in content.read(2000)


def _holds_scores(file: Path, folder: Path) -> bool:
    return file.suffix == ".csv" and file.parent != folder and file.relative_to(folder).parts[0] == SCORES


def name_files(files: Sequence[Path], folder: Path) -> dict[Path, str]:
    """The id that each file's name gives: its stem, or its path in the folder where files in two folders share it."""
    homes = Counter(stem for stem, _ in {(file.stem, file.parent) for file in files})
    return {file: id_of_file(file, folder if homes[file.stem] > 1 else file.parent) for file in files}


def read_file(path: Path, format: Format, layout: Layout = _ANY_LAYOUT, id_: str | None = None) -> Labels:
    """One file, with its labels as they are spelt. If it carries no id, it is about `id_`, or else its own stem."""
    found = format.read(path, layout) if isinstance(format, BuiltIn) else format.read(path)
    id_ = id_ or id_of_file(path, path.parent)
    if isinstance(found, Timeline):
        return Labels({id_: found}, named=False)
    if not isinstance(found, Labels):
        return Labels(dict(found))
    return found if found.named else found.with_ids(dict.fromkeys(found.ids, id_))


def read_as_written(path: AnyPath, formats: Formats = FORMATS, layout: Layout = _ANY_LAYOUT) -> Labels:
    """A file or a folder, with the labels spelt as they are there."""
    path = Path(path)
    files = label_files(path, formats)
    if files == [path]:
        return read_file(path, format_for(path, formats), layout)
    whole = Labels({})
    sources: dict[str, Path] = {}
    for file, id_ in name_files(files, path).items():
        part = read_file(file, format_for(file, formats), layout, id_)
        for recording in part.timelines:
            if sources.setdefault(recording, file) != file:
                raise InputError(
                    f"{file}: recording {quote(recording)} is also in {sources[recording].relative_to(path)}; "
                    "keep one of the two in the folder"
                )
        whole.include(part)
    return whole


def read_labels(
    path: AnyPath,
    *,
    formats: Formats = FORMATS,
    mapping: Mapping[str, str] | None = None,
    layers: Sequence[str] | None = None,
    columns: str | Sequence[str] | None = None,
    label: str | None = None,
) -> Labels:
    """The timelines in a label file or a folder of them, normalised to layers after `mapping`.

    >>> _ = Path("show.csv").write_text("0.5,10,m")
    >>> read_labels("show.csv", columns="start,duration,label", mapping={"m": "music"}).timelines
    {'show': Timeline([(0.5, 10.5, 'mu')])}
    """
    labels = read_as_written(path, formats, Layout.of(columns, label))
    timelines = {id_: normalised(one, mapping, layers=layers) for id_, one in labels.timelines.items()}
    return replace(labels, timelines=timelines)


def file_stem(id_: str) -> str:
    """An id as the name of a file, which cannot climb out of its folder."""
    return re.sub(r"[/\\]", lambda slash: parse.quote(slash[0], safe=""), id_)


def plan_files(
    path: AnyPath, timelines: Mapping[str, Timeline], formats: Formats, name: str | None
) -> tuple[Format, dict[Path, Mapping[str, Timeline]]]:
    """The format to write, and what goes into each file. A folder gets one file for each recording."""
    target = Path(path)
    if "" in timelines:
        raise InputError(f"{target}: a recording's id is empty")
    if not (target.is_dir() or os.fspath(path).endswith(("/", os.sep)) or not target.suffix):
        return format_for(target, formats, name), {target: timelines}
    format = format_for(target, formats, name or "rttm")
    stems = {file_stem(id_): id_ for id_ in timelines}
    if len({stem.casefold() for stem in stems}) < len(timelines):
        raise InputError(f"{target}: two ids would share a file where letter case is ignored; write one file")
    if unfit := [id_ for stem, id_ in stems.items() if stem.startswith(".") or "\0" in stem]:
        raise InputError(f"{target}: {some(unfit)} cannot name a visible file; write one file, such as an RTTM")
    return format, {target / (stem + format.suffixes[0]): {id_: timelines[id_]} for stem, id_ in stems.items()}


@contextmanager
def drafting(files: list[Path]) -> Iterator[list[Path]]:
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

    >>> [file.name for file in write_labels("labels", {"show": Timeline([(0, 1, "sp")])}, format="audacity")]
    ['show.txt']
    """
    chosen, plan = plan_files(path, timelines, formats, format)
    if not overwrite and (taken := [file for file in plan if file.exists() and file.stat().st_size]):
        raise InputError(f"{taken[0]}: is already there; to replace it, give --force (in Python, overwrite=True)")
    with drafting(list(plan)) as drafts:
        for draft, content in zip(drafts, plan.values(), strict=True):
            chosen.write(draft, content)
    return list(plan)


def convert(
    source: AnyPath,
    target: AnyPath,
    *,
    format: str | None = None,
    mapping: Mapping[str, str] | None = None,
    columns: str | Sequence[str] | None = None,
    label: str | None = None,
    overwrite: bool = False,
    formats: Formats = FORMATS,
) -> list[Path]:
    """Write a label file or folder in another format, with its labels as they are spelt, after `mapping`.

    >>> _ = Path("in.txt").write_text("0 1 speech")
    >>> [file.name for file in convert("in.txt", "out.eaf")]
    ['out.eaf']
    """
    labels = read_as_written(source, formats, Layout.of(columns, label)).with_mapping(mapping)
    if labels.unscored:
        warn(f"{source}: its NOSCORE records are no labels, and are left out; give those times in a UEM")
    timelines = labels.timelines
    if getattr(plan_files(target, timelines, formats, format)[0], "states_length", False):
        timelines = {id_: labels.whole_timeline(id_) for id_ in timelines}
    return write_labels(target, timelines, format=format, overwrite=overwrite, formats=formats)
