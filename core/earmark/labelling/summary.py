"""One table for an archive: how much speech, music, noise and silence each recording has."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from earmark.files import AnyPath
from earmark.labelling.receipts import last_receipt
from earmark.labelling.results import FileResult
from earmark.plugins.catalog import Catalog, load_plugins
from earmark_scorer import LAYERS, Scoring, Timeline, tally
from earmark_scorer.files import format_for, keep_label_files, label_files, list_files, name_files, read_file
from earmark_scorer.ids import names_media
from earmark_scorer.optional import make_dataframe
from earmark_scorer.tallies import LabelSet
from earmark_scorer.vocabulary import in_order

TOTAL = "TOTAL"
COLUMNS: dict[str, Callable[[LabelSet], bool]] = {
    "speech_s": lambda on: "sp" in on,
    "music_alone_s": lambda on: "mu" in on and "sp" not in on,
    "music_under_speech_s": lambda on: "mu" in on and "sp" in on,
    "music_s": lambda on: "mu" in on,
    "noise_s": lambda on: "no" in on,
    "noise_alone_s": lambda on: on == {"no"},
    "silence_s": lambda on: not on,
}


@dataclass(frozen=True)
class Summary:
    """A row for each recording, with its seconds and a `note` if something is amiss."""

    rows: list[dict[str, Any]]

    @property
    def totals(self) -> dict[str, float]:
        names = dict.fromkeys(name for row in self.rows for name in row if name.endswith("_s"))
        return {name: round(sum(row.get(name) or 0 for row in self.rows), 2) for name in names}

    def to_table(self) -> list[dict[str, Any]]:
        """The rows, and last the totals."""
        totals, noted = self.totals, sum(bool(row["note"]) for row in self.rows)
        last = {"recording": TOTAL, "file": "", **totals, "note": f"{noted} to look at" if noted else ""}
        return [{name: row.get(name) for name in last} for row in (*self.rows, last)]

    def to_dataframe(self) -> Any:
        return make_dataframe(self.to_table()[:-1])


def summarise(source: Iterable[FileResult] | AnyPath, *, catalog: Catalog | None = None) -> Summary:
    """The seconds in the results of `segment_files(..., timelines=True)`, or in a label file or folder.

    >>> summarise("toy/test").totals["music_under_speech_s"]
    24.0
    """
    if isinstance(source, str | os.PathLike):
        source = read_results([Path(source)], catalog or load_plugins())
    return Summary([_describe(result) for result in source])


def are_labels(paths: Sequence[Path], catalog: Catalog) -> bool:
    """Whether these are label files, or folders that hold some and no audio."""
    for path in paths:
        files = list_files(path) if path.is_dir() else [path]
        if not keep_label_files(files, catalog.formats) or any(names_media(file.name) for file in files):
            return False
    return True


def read_results(paths: Sequence[Path], catalog: Catalog) -> list[FileResult]:
    """Label files as results. Their receipts, where Earmark wrote them, say how long each recording is."""
    results = []
    for path in paths:
        for file, name in name_files(
            label_files(path, catalog.formats), path if path.is_dir() else path.parent
        ).items():
            labels, receipt = read_file(file, format_for(file, catalog.formats), id_=name), last_receipt(file)
            for id_ in labels.ids:
                own = receipt.get("parts", {}).get(id_, receipt)
                facts = {key: own[key] for key in ("duration", "start_s", "problems") if key in own}
                results.append(FileResult(file, "kept", timeline=labels.whole_timeline(id_), id=id_, **facts))
    return results


def _describe(result: FileResult) -> dict[str, Any]:
    row: dict[str, Any] = {"recording": result.id, "file": str(result.audio)}
    if result.error is not None or result.timeline is None:
        return row | {"note": f"FAILED: {result.error or 'its labels were not read'}"}
    length_s = result.timeline.end - result.start_s if result.duration is None else result.duration
    region = [(result.start_s, result.start_s + max(length_s, 0))]
    counted = tally(result.timeline, Timeline(), Scoring(0), region=region)
    row["length_s"] = round(max(length_s, 0), 2)
    for name, holds in COLUMNS.items():
        row[name] = round(sum(seconds for on, _, seconds in counted if holds(on)), 2)
    own_classes = [name for name in in_order(result.timeline.names) if name and name not in LAYERS]
    by_class = tally(result.timeline, Timeline(), Scoring(0, own_classes), region=region).labels if own_classes else {}
    row |= {f"{name}_s": round(times.reference, 2) for name, times in by_class.items() if name not in LAYERS}
    notes = [f"DAMAGED: {result.problems}"] if result.problems else []
    if not counted.labels:
        notes.append("EMPTY: no speech, music or noise")
    if result.duration is None:
        notes.append("length taken from its last label")
    return row | {"note": "; ".join(notes)}
