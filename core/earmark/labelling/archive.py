"""Labelling many files, in parallel. A bad file is reported, and the others are finished."""

import functools
import pickle
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from earmark.audio.audio import Audio
from earmark.audio.frames import Frames
from earmark.files import AnyPath
from earmark.labelling.labeller import Choice, Labelled, Labeller
from earmark.labelling.outputs import Outputs, find_audio, label_paths
from earmark.labelling.receipts import Origin
from earmark.plugins.guard import muted, trimmed_traceback
from earmark.progress import Progress, no_progress
from earmark_scorer import LAYERS, EarmarkError, EarmarkWarning, InputError, Timeline


@dataclass(frozen=True)
class FileResult:
    """`timeline` and `scores` are kept only where there is no `output` that holds them."""

    audio: Path
    status: Literal["labelled", "up to date", "failed"]
    output: Path | None = None
    timeline: Timeline | None = None
    scores: Frames | None = None
    error: str | None = None

    def to_json(self) -> dict[str, Any]:
        row: dict[str, Any] = {"audio": str(self.audio), "status": self.status, "error": self.error}
        if self.timeline is not None:
            row["segments"] = [{"start": start, "end": end, "label": label} for start, end, label in self.timeline]
        if self.scores is not None:
            columns = zip(
                self.scores.names or LAYERS, self.scores.values.T.astype(float).round(4).tolist(), strict=True
            )
            row["scores"] = {"hop_s": self.scores.hop_s, **dict(columns)}
        return row | {"output": self.output and str(self.output)}


def segment_files(
    *paths: AnyPath,
    out: AnyPath | None = None,
    format: str = "rttm",
    scores: bool = False,
    tree: bool = False,
    system: str | None = None,
    model: AnyPath | None = None,
    settings: Mapping[str, Any] | None = None,
    plugins: Iterable[AnyPath] = (),
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> list[FileResult]:
    """Label files and folders into `out/<stem>.rttm`, with any scores in `out/scores/<stem>.csv`."""
    choice = Choice(system, model, settings, tuple(plugins))
    labeller, places = Labeller(choice), find_audio(list(map(Path, paths)))
    if scores:
        labeller.require_scores()
    outputs = {} if out is None else _planned(places, Path(out), format, labeller, scores=scores, tree=tree)
    results: dict[Path, FileResult] = {}
    for done, (audio, own) in enumerate(outputs.items()):
        progress("Checking earlier outputs", done, len(outputs))
        with _noting(results, audio, audio):
            if own.origin.stamp and own.are_current():
                results[audio] = FileResult(audio, "up to date", own.labels)
    left = [audio for audio in places if audio not in results]
    if len(left) == 1:
        finished = _here(left[0], labeller, scores, progress)
    else:
        finished = _in_workers(left, choice, scores, jobs, progress)
    for audio, labelled in finished:
        with _noting(results, audio, outputs[audio].labels if outputs else audio):
            if isinstance(labelled, str):
                raise EarmarkError(labelled)
            if audio in outputs:
                outputs[audio].write(labelled)
                results[audio] = FileResult(audio, "labelled", outputs[audio].labels)
            else:
                results[audio] = FileResult(audio, "labelled", None, *labelled)
    return [results[audio] for audio in places]


def _planned(
    places: dict[Path, Path], out: Path, format: str, labeller: Labeller, *, scores: bool, tree: bool
) -> dict[Path, Outputs]:
    writer = labeller.catalog.writer(format)
    if out.exists() and not out.is_dir():
        raise InputError(f"{out}: is a file, and --out takes a folder")
    tables = label_paths(places, out / "scores", ".csv", tree=tree) if scores else {}
    paths = label_paths(places, out, writer.suffixes[0], tree=tree)
    out.mkdir(parents=True, exist_ok=True)
    maker = f"{labeller.key} {format.lower()}"
    return {audio: Outputs(Origin(audio, maker), writer, path, tables.get(audio)) for audio, path in paths.items()}


@contextmanager
def _noting(results: dict[Path, FileResult], audio: Path, subject: Path) -> Iterator[None]:
    try:
        yield
    except (EarmarkError, OSError) as error:
        text = f"{subject}: {error.strerror}" if isinstance(error, OSError) else str(error)
        results[audio] = FileResult(audio, "failed", error=text if audio.stem in text else f"{audio}: {text}")


def _here(audio: Path, labeller: Labeller, scores: bool, progress: Progress) -> Iterator[tuple[Path, Labelled | str]]:
    """One file has no other to harm, so it is spared the start of a worker."""
    progress(f"Labelling {audio.name}", 0, 0)
    labelled: Labelled | str
    try:
        with muted():
            labelled = labeller.label(Audio(audio), with_scores=scores)
    except Exception as error:
        labelled = str(error) if isinstance(error, EarmarkError) else trimmed_traceback(error)
    yield audio, labelled


def _in_workers(
    files: Sequence[Path], choice: Choice, scores: bool, jobs: int | None, progress: Progress
) -> Iterator[tuple[Path, Labelled | str]]:
    if not files:
        return
    from earmark.workers.pool import Task, local_pool
    from earmark.workers.worker import Limits

    pickled = pickle.dumps(choice)
    with local_pool(jobs, Limits()) as pool:
        waiting = {pool.submit(Task(None, _label, (pickled, audio, scores))): audio for audio in files}
        progress("Labelling", 0, len(files))
        for done, future in enumerate(as_completed(waiting), 1):
            audio, outcome = waiting.pop(future), future.result()
            for text in outcome.warnings:
                warnings.warn(text, EarmarkWarning, stacklevel=2)
            yield audio, outcome.value if outcome.error is None else outcome.error
            progress(f"Labelled {audio.name}", done, len(files))


def _label(job: tuple[bytes, Path, bool]) -> Labelled:
    choice, audio, scores = job
    return _labeller(choice).label(Audio(audio), with_scores=scores)


@functools.cache
def _labeller(choice: bytes) -> Labeller:
    return Labeller(pickle.loads(choice))
