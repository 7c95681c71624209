"""What became of each file."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from earmark_scorer import Frames, Timeline
from earmark_scorer.optional import make_dataframe


@dataclass(frozen=True)
class FileResult:
    """A file that is `kept` has labels that someone has corrected or written.

    `timeline` and `scores` are here only where there is no `output` that holds them, or they were asked for. Their
    times count from `start_s`. `chosen` says which stream was heard, and `problems` what is wrong with the audio.
    """

    audio: Path
    status: Literal["labelled", "up to date", "kept", "failed"]
    output: Path | None = None
    timeline: Timeline | None = None
    scores: Frames | None = None
    error: str | None = None
    id: str = ""
    duration: float | None = None
    start_s: float = 0.0
    chosen: str | None = None
    problems: str | None = None

    def to_json(self) -> dict[str, Any]:
        row: dict[str, Any] = {"audio": str(self.audio), "id": self.id, "status": self.status, "error": self.error}
        row |= {"duration": self.duration, "start_s": self.start_s, "chosen": self.chosen, "problems": self.problems}
        if self.timeline is not None and self.output is None:
            row["segments"] = [{"start": start, "end": end, "label": label} for start, end, label in self.timeline]
        if self.scores is not None:
            columns = zip(self.scores.names, self.scores.values.T.astype(float).round(4).tolist(), strict=True)
            row["scores"] = {"hop_s": self.scores.hop_s, **dict(columns)}
        return row | {"output": self.output and str(self.output)}


class FileResults(list[FileResult]):
    """One for each media file. `skipped` holds the other files in the folders, and those that the globs left out."""

    def __init__(self, results: Iterable[FileResult], skipped: Iterable[Path] = ()) -> None:
        super().__init__(results)
        self.skipped = list(skipped)

    def to_dataframe(self) -> Any:
        """A pandas DataFrame with a row for each segment that is in the results."""
        rows = [(result.id, *record) for result in self for record in result.timeline or ()]
        return make_dataframe([dict(zip(("recording", "start", "end", "label"), row, strict=True)) for row in rows])
