"""Where labels go: a file for each recording, or one file for all. A person's work there is never replaced."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from earmark.audio.finding import readable_name
from earmark.labelling.inputs import Item
from earmark.labelling.receipts import Ledger, Origin, Receipt, find_receipt, last_receipt, write_output
from earmark.labelling.results import FileResult
from earmark_scorer import Format, Frames, InputError, Labels, Timeline
from earmark_scorer.files import SCORES, file_stem, read_file
from earmark_scorer.formats.score_tables import format_scores
from earmark_scorer.labels import extend


def prepare_timeline(result: FileResult, format: Format) -> Timeline:
    timeline = result.timeline or Timeline()
    if getattr(format, "states_length", False):
        return extend(timeline, result.start_s + (result.duration or 0))
    return timeline


def recall(item: Item, status: Any, output: Path, receipt: Receipt) -> FileResult:
    facts = {name: receipt[name] for name in ("duration", "start_s", "chosen", "problems") if name in receipt}
    return FileResult(item.path, status, output, id=item.id, **facts)


def _read_back(path: Path, format: Format) -> Labels:
    try:
        return read_file(path, format)
    except InputError as error:
        raise InputError(
            f"{path}: Earmark did not write this file, or it was edited since, and it cannot be read as labels "
            f"({error}). Move it away to label anew"
        ) from None


@dataclass
class Folder:
    """`out/ID.rttm`, or with `tree` the same sub-folders as the audio has. Scores go to `out/scores/`."""

    out: Path
    format: Format
    ledger: Ledger
    scores: bool
    tree: bool

    def find_earlier(self, item: Item, origin: Origin, *, fresh: bool, read: bool) -> FileResult | None:
        """The file's result if it needs no labelling. With `read`, that holds its timeline."""
        output = self._path(item, self.out, self.format.suffixes[0])
        if not output.exists():
            return None
        receipt = find_receipt(output)
        last = receipt or last_receipt(output)
        if last and not (origin.is_same_place(last) or origin.is_same_audio(last)):
            raise InputError(f"{output}: holds the labels of another file than {item.path}; choose another --out")
        readable = getattr(self.format, "readable", True)
        if receipt is None:
            result = recall(item, "kept", output, last)
        elif fresh or (read and not readable) or not self._is_current(item, receipt, origin):
            return None
        else:
            result = recall(item, "up to date", output, receipt)
        if readable and (read or receipt is None):
            timelines = _read_back(output, self.format).timelines
            return replace(result, timeline=timelines.get(item.id) or next(iter(timelines.values()), Timeline()))
        return result

    def write(self, item: Item, result: FileResult, receipt: Receipt) -> FileResult:
        output, table = self._path(item, self.out, self.format.suffixes[0]), self._path(item, self.out / SCORES, ".csv")
        if (scores := result.scores) is not None:
            _write_scores(table, scores, result.start_s, receipt)
        timelines = {item.id: prepare_timeline(result, self.format)}
        written = write_output(output, receipt, lambda draft: self.format.write(draft, timelines))
        return replace(result, status="labelled" if written else "kept", output=output, scores=None)

    def close(self) -> None:
        """Each file is in place already."""

    def _is_current(self, item: Item, receipt: Receipt, origin: Origin) -> bool:
        receipts = [receipt]
        if self.scores:
            receipts.append(find_receipt(self._path(item, self.out / SCORES, ".csv")) or {})
        return all(self.ledger.is_current(one, origin) for one in receipts)

    def _path(self, item: Item, folder: Path, suffix: str) -> Path:
        if self.tree:
            return folder / readable_name(str(item.place.parent)) / (item.id.rpartition("/")[2] + suffix)
        return folder / (file_stem(item.id) + suffix)


def _write_scores(table: Path, scores: Frames, start_s: float, receipt: Receipt) -> None:
    if not write_output(
        table, receipt, lambda draft: draft.write_text("".join(format_scores(scores, start_s)), "utf-8")
    ):
        raise InputError(f"{table}: Earmark did not write this file, or it was edited since; move it away")


@dataclass
class OneFile:
    """All the recordings in one file, which is written when the last is labelled."""

    out: Path
    format: Format
    ledger: Ledger
    items: Sequence[Item]
    _timelines: dict[str, Timeline] = field(default_factory=dict)
    _receipts: dict[str, Receipt] = field(default_factory=dict)
    _edited: bool = False
    _changed: bool = False

    def __post_init__(self) -> None:
        if len(self.items) > 1:  # So that a format for one recording is refused before the work.
            check_format(self.format, dict.fromkeys((item.id for item in self.items), Timeline()), self.out)
        if not self.out.exists() or not self.out.stat().st_size:
            return
        self._edited = find_receipt(self.out) is None
        self._receipts = last_receipt(self.out).get("parts", {})
        if self._edited and not self._receipts:
            raise InputError(f"{self.out}: is already there, and Earmark did not write it; choose another --out")
        if getattr(self.format, "readable", True):
            labels = _read_back(self.out, self.format)
            labels = labels if labels.named else labels.with_ids(dict.fromkeys(labels.ids, next(iter(self._receipts))))
            self._timelines = {id_: labels.whole_timeline(id_) for id_ in self._receipts}
        elif self._receipts.keys() - {item.id for item in self.items}:
            raise InputError(f"{self.out}: holds the labels of another file; choose another --out")

    def find_earlier(self, item: Item, origin: Origin, *, fresh: bool, read: bool) -> FileResult | None:
        receipt = self._receipts.get(item.id)
        if receipt and not (origin.is_same_place(receipt) or origin.is_same_audio(receipt)):
            raise InputError(
                f"{self.out}: holds the labels of another {item.id} than {item.path}; choose another --out"
            )
        if self._edited and not receipt:
            raise InputError(f"{self.out}: was edited, so {item.path} cannot be added to it; choose another --out")
        current = receipt and item.id in self._timelines and not fresh and self.ledger.is_current(receipt, origin)
        if not receipt or not (self._edited or current):
            return None
        result = recall(item, "kept" if self._edited else "up to date", self.out, receipt)
        return replace(result, timeline=self._timelines.get(item.id))

    def write(self, item: Item, result: FileResult, receipt: Receipt) -> FileResult:
        self._timelines[item.id] = prepare_timeline(result, self.format)
        self._receipts[item.id] = receipt
        self._changed = True
        return replace(result, output=self.out)

    def close(self) -> None:
        if not self._changed:
            return
        if self.out.exists() and not self.out.stat().st_size:
            self.out.unlink()
        timelines = dict(sorted(self._timelines.items()))
        if not write_output(self.out, {"parts": self._receipts}, lambda draft: self.format.write(draft, timelines)):
            raise InputError(f"{self.out}: was changed while the audio was labelled, and is left as it is")


def as_text(timelines: Mapping[str, Timeline], format: Format) -> str:
    """What one label file for all these timelines would hold."""
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        format.write(file := Path(folder, "labels" + format.suffixes[0]), timelines)
        return file.read_text("utf-8")


def check_format(format: Format, timelines: Mapping[str, Timeline], out: Path) -> None:
    try:
        as_text(timelines, format)
    except InputError as error:
        raise InputError(f"{out}: {error}") from None
