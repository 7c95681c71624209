"""Labelling standard input as it arrives."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from earmark.audio.ahead import ReadAhead
from earmark.audio.blocks import Tracks
from earmark.audio.sources import PipeSource
from earmark.decision import Record
from earmark.files import size_of
from earmark.labelling.destinations import prepare_timeline
from earmark.labelling.labeller import Choice, Labeller
from earmark.labelling.results import FileResult
from earmark.running.audio import Audio
from earmark_scorer import InputError, Timeline, write_labels
from earmark_scorer.files import plan_files

STANDARD_INPUT = "stdin"


class Listener(Protocol):
    @property
    def waits(self) -> bool:
        """Whether it needs the whole timeline at the end."""

    def take(self, record: Record) -> None: ...

    def finish(self, result: FileResult) -> None: ...


def label_standard_input(
    choice: Choice, tracks: Tracks, listener: Listener | None, out: str | None, format: str | None, *, keep: bool
) -> FileResult:
    """Records are held only where they are to be written to `out`, or where `keep` or the listener asks."""
    labeller = Labeller(choice)
    formats = labeller.catalog.formats
    if out is not None:
        writer, [file] = plan_files(out, {STANDARD_INPUT: Timeline()}, formats, format)
        if size_of(file):
            raise InputError(f"{file}: is already there; choose another --out")
    records: list[Record] = []
    with _opening(tracks) as audio:
        for record in labeller.label_live(audio):
            if listener:
                listener.take(record)
            if keep or listener is None or listener.waits:
                records.append(record)
        facts = audio.duration, 0.0, audio.notes.chosen, "; ".join(audio.notes.problems) or None
        result = FileResult(Path("-"), "labelled", None, Timeline(sorted(records)), None, None, STANDARD_INPUT, *facts)
    if listener:
        listener.finish(result)
    if out is not None:
        write_labels(out, {STANDARD_INPUT: prepare_timeline(result, writer)}, format=format, formats=formats)
    return result


@contextmanager
def _opening(tracks: Tracks) -> Iterator[Audio]:
    """Ctrl-C or SIGTERM ends the audio there, so that the open segments are closed. A second kills."""
    stop = threading.Event()

    def end_audio(number: int, _: object) -> None:
        stop.set()
        signal.signal(number, signal.SIG_DFL)

    before = {number: signal.signal(number, end_audio) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield Audio(ReadAhead(PipeSource(sys.stdin.fileno(), tracks), live=True, stop=stop), id=STANDARD_INPUT)
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
