"""Labelling many files, and skipping those that are up to date."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from earmark.audio.blocks import Tracks
from earmark.cache.keys import key_of
from earmark.cache.recorder import RECORDER
from earmark.files import AnyPath
from earmark.labelling.destinations import Folder, OneFile
from earmark.labelling.inputs import Archive, Item, find_media
from earmark.labelling.jobs import Done, Order, label_items
from earmark.labelling.labeller import Choice, Labeller, open_file
from earmark.labelling.receipts import Ledger, Origin
from earmark.labelling.results import FileResult, FileResults
from earmark.progress import Progress, no_progress
from earmark_scorer import EarmarkError, InputError
from earmark_scorer.files import format_for
from earmark_scorer.timeline import shift


def segment_files(
    *paths: AnyPath,
    out: AnyPath | None = None,
    format: str | None = None,
    scores: bool = False,
    tree: bool = False,
    system: str | None = None,
    model: AnyPath | None = None,
    settings: Mapping[str, Any] | None = None,
    plugins: Iterable[AnyPath] = (),
    stream: int | str | None = None,
    channel: int | str | None = None,
    timecode: bool = False,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    timelines: bool = False,
    fresh: bool = False,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> FileResults:
    """Label files and folders into the folder `out`, or into one file if `out` has a label format's suffix.

    With `timelines`, the results hold those even where they are also in a file, as `summarise` needs.

    >>> [[result.status for result in segment_files("toy/test/test12.wav", out="labels")] for _ in range(2)]
    [['labelled'], ['up to date']]
    """
    target = None if out is None else Path(out)
    order = Order(
        Choice(system, model, settings, tuple(plugins)),
        Tracks.parse(stream, channel),
        scores,
        timecode,
        out is not None,
    )
    if order.records:
        RECORDER.start()
        RECORDER.forget()
    labeller = Labeller(order.choice, records=order.records)
    if scores:
        labeller.require_scores()
    archive = _find_archive(paths, include, exclude, target)
    destination = None if out is None else _choose_destination(out, format, archive, labeller, order, tree)
    origins = {item: Origin(item.path) for item in archive.items} if destination else {}
    results: dict[Item, FileResult] = {}
    for done, (item, origin) in enumerate(origins.items()):
        progress("Checking earlier outputs", done, len(origins))
        with _noting_failure(results, item):
            if (
                destination
                and origin.stamp
                and (found := destination.find_earlier(item, origin, fresh=fresh, read=timelines))
            ):
                unmeasured = timelines and found.duration is None
                results[item] = (
                    replace(found, duration=open_file(item.path, order.tracks).duration) if unmeasured else found
                )
    left = [item for item in archive.items if item not in results]
    try:
        for item, outcome in label_items(left, order, labeller, jobs, progress):
            with _noting_failure(results, item):
                if isinstance(outcome, str):
                    raise EarmarkError(outcome)
                results[item] = _describe(item, outcome)
                if destination:
                    receipt = destination.ledger.make_receipt(
                        origins[item], outcome.labelled, outcome.start_s, outcome.inputs
                    )
                    results[item] = destination.write(item, results[item], receipt)
                if destination and not timelines:
                    results[item] = replace(results[item], timeline=None)
    finally:
        if destination:
            destination.close()
    return FileResults((results[item] for item in archive.items), archive.skipped)


def _find_archive(
    paths: Sequence[AnyPath], include: Sequence[str], exclude: Sequence[str], out: Path | None
) -> Archive:
    include, exclude = ([globs] if isinstance(globs, str) else globs for globs in (include, exclude))
    archive = find_media(list(map(Path, paths)), include=include, exclude=exclude, out=out)
    if not archive.items:
        matching = " that the globs choose" if include or exclude else ""
        raise InputError(f"{', '.join(map(str, paths))}: the folder holds no audio file{matching}")
    return archive


def _choose_destination(
    out: AnyPath, name: str | None, archive: Archive, labeller: Labeller, order: Order, tree: bool
) -> Folder | OneFile:
    path, formats = Path(out), labeller.catalog.formats
    has_suffix = any(path.suffix.lower() in one.suffixes for one in formats.values())
    is_file = has_suffix and not path.is_dir() and not str(out).endswith(("/", "\\"))
    if name is None:
        name = next(key for key, one in formats.items() if one is format_for(path, formats)) if is_file else "rttm"
    writer = labeller.catalog.writer(name)
    maker = key_of(labeller.key, name.lower(), order.tracks, order.timecode)
    if is_file and (order.scores or tree):
        raise InputError(f"{path}: is one file, and --scores and --tree need a folder")
    if is_file:
        return OneFile(path, writer, Ledger(path.parent, maker, labeller.session), archive.items)
    if path.exists() and not path.is_dir():
        raise InputError(f"{path}: is a file of no label format, and --out takes a folder or a file such as all.csv")
    path.mkdir(parents=True, exist_ok=True)
    return Folder(path, writer, Ledger(path, maker, labeller.session), order.scores, tree)


def _describe(item: Item, done: Done) -> FileResult:
    labelled = done.labelled
    return FileResult(
        item.path,
        "labelled",
        timeline=shift(labelled.timeline, done.start_s) if done.start_s else labelled.timeline,
        scores=labelled.scores,
        id=item.id,
        duration=labelled.duration,
        start_s=done.start_s,
        chosen=labelled.chosen,
        problems=labelled.problems,
    )


@contextmanager
def _noting_failure(results: dict[Item, FileResult], item: Item) -> Iterator[None]:
    try:
        yield
    except (EarmarkError, OSError) as error:
        text = f"{error.filename or item.path}: {error.strerror}" if isinstance(error, OSError) else str(error)
        named = text if item.path.stem in text else f"{item.path}: {text}"
        results[item] = FileResult(item.path, "failed", error=named, id=item.id)
