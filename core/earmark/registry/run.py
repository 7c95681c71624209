"""A run: one segmenter with its parameters, on one split of one corpus."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Literal, NamedTuple

from earmark_scorer import LAYERS, InputError, Scoring, Tally

Kind = Literal["trained", "pretrained", "untrained", "command", "submitted"]

TIMINGS = (
    "xrt",
    "xrt_features",
    "xrt_segmentation",
    "cpu_s",
    "features_s",
    "segmentation_s",
    "train_s",
    "wall_s",
    "peak_mb",
)
"""The attributes of a run that can be shown wherever a metric can."""


class RowKey(NamedTuple):
    """What a leaderboard row is. Of the runs that share it, the newest is shown."""

    corpus: str
    split: str
    scoring: str
    system: str
    parameters: str

    @property
    def board(self) -> tuple[str, str, str]:
        return self.corpus, self.split, self.scoring


@dataclass(frozen=True)
class Run:
    """Times are CPU seconds, but for `wall_s`. `changed` names the parameters that differ from the plugin's own.

    A failed run has an `error`, the recording that it `failed_on`, and no tallies.
    """

    corpus: str
    corpus_digest: str
    split: str
    scoring: Scoring
    system: str
    kind: Kind
    parameters: Mapping[str, Any] = field(default_factory=dict)
    changed: tuple[str, ...] = ()
    covers: tuple[str, ...] = LAYERS
    tallies: Mapping[str, Tally] = field(default_factory=dict)
    error: str | None = None
    failed_on: str | None = None
    audio_s: float | None = None
    features_s: float | None = None
    segmentation_s: float | None = None
    train_s: float | None = None
    wall_s: float | None = None
    peak_mb: float | None = None
    cpu: str | None = None
    provenance: Mapping[str, Any] = field(default_factory=dict)
    created: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    id: int = 0

    @property
    def status(self) -> str:
        return "ok" if self.error is None else "failed"

    @property
    def label(self) -> str:
        return labelled(self.system, {name: self.parameters[name] for name in self.changed})

    @property
    def row(self) -> RowKey:
        parameters = json.dumps(self.parameters, sort_keys=True)
        return RowKey(self.corpus_digest, self.split, repr(self.scoring), self.system, parameters)

    @cached_property
    def total(self) -> Tally:
        return sum(self.tallies.values(), Tally())

    @property
    def cpu_s(self) -> float | None:
        return None if self.features_s is None or self.segmentation_s is None else self.features_s + self.segmentation_s

    @property
    def xrt(self) -> float | None:
        return self._per_audio_second(self.cpu_s)

    @property
    def xrt_features(self) -> float | None:
        return self._per_audio_second(self.features_s)

    @property
    def xrt_segmentation(self) -> float | None:
        return self._per_audio_second(self.segmentation_s)

    def to_json(self) -> dict[str, Any]:
        """What was run, on what, and how it ended."""
        names = "system label corpus corpus_digest split status kind parameters covers error failed_on cpu created id"
        scoring = {"collar_s": self.scoring.collar_s, "scored_layers": self.scoring.layers}
        return {name: getattr(self, name) for name in names.split()} | scoring

    def _per_audio_second(self, seconds: float | None) -> float | None:
        return seconds / self.audio_s if seconds is not None and self.audio_s else None


def labelled(system: str, changes: Mapping[str, Any]) -> str:
    """A system's name, followed by the parameters that were changed: `hmm gaussians=16`."""
    texts = (
        value if isinstance(value, str) else json.dumps(value, separators=(",", ":")) for value in changes.values()
    )
    return " ".join([system, *(f"{name}={text}" for name, text in zip(changes, texts, strict=True))])


def rescored(scoring: Scoring, collar_s: float | None, layers: Sequence[str] | None) -> Scoring:
    """The scoring with another collar, or with fewer layers. Layers that were not labelled stay out."""
    wanted = Scoring(scoring.collar_s if collar_s is None else collar_s, tuple(layers) if layers else scoring.layers)
    if scoring.layers is None or wanted.layers is None:
        return wanted
    if not (kept := tuple(layer for layer in wanted.layers if layer in scoring.layers)):
        raise InputError(f"Only {', '.join(scoring.layers)} can be scored here, and not {', '.join(wanted.layers)}")
    return Scoring(wanted.collar_s, kept)
