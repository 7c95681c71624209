"""A run: one segmenter with its parameters, on one split of one corpus."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

from earmark_scorer import LAYERS, Score, Scoring, Tally

TIMINGS = (
    *("xrt", "xrt_features", "xrt_segmentation", "cpu_s", "features_s", "segmentation_s"),
    *("train_s", "wall_s", "peak_mb"),
)
"""The attributes of a run that can be shown wherever a metric can."""
SEED = "seed"


class BoardKey(NamedTuple):
    split_digest: str
    scoring: Scoring


@dataclass(frozen=True)
class Run:
    """Times are CPU seconds, but for `wall_s`. `changed` names the parameters that the user set.

    `training` is a digest of what it was trained on, and `sources` one of each of its files. A failed run has an
    `error`, and the recording that it `failed_on`. `figures` are its metrics under its own scoring, and `units` the
    terms of its SER in each unit of the bootstrap. Only a run that has just been made carries its `score`.
    """

    corpus: str
    corpus_digest: str
    split: str
    split_digest: str
    scoring: Scoring
    system: str
    kind: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    changed: tuple[str, ...] = ()
    covers: tuple[str, ...] = LAYERS
    error: str | None = None
    failed_on: str | None = None
    audio_s: float | None = None
    features_s: float | None = None
    segmentation_s: float | None = None
    train_s: float | None = None
    wall_s: float | None = None
    peak_mb: float | None = None
    cpu: str | None = None
    training: str | None = None
    provenance: Mapping[str, Any] = field(default_factory=dict)
    sources: Mapping[str, str] = field(default_factory=dict, repr=False)
    aliases: Mapping[str, str] = field(default_factory=dict)
    figures: Mapping[str, Any] | None = field(default=None, repr=False)
    units: list[tuple[float, float]] | None = field(default=None, repr=False)
    damaged: bool = False
    score: Score | None = field(default=None, repr=False, compare=False)
    created: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    id: int = 0

    @property
    def status(self) -> str:
        return "ok" if self.error is None else "failed"

    @cached_property
    def settings(self) -> dict[str, Any]:
        return {name: self.parameters.get(name) for name in self.changed}

    @cached_property
    def label(self) -> str:
        return make_label(self.system, self.settings)

    @cached_property
    def label_without_seed(self) -> str:
        return make_label(self.system, {name: value for name, value in self.settings.items() if name != SEED})

    @property
    def board(self) -> BoardKey:
        return BoardKey(self.split_digest, self.scoring)

    @cached_property
    def row(self) -> tuple[str, str]:
        """What its row of a board is: its name and what the user set. Runs that differ in `seed` share one."""
        settings = {name: value for name, value in self.settings.items() if name != SEED}
        return self.system, json.dumps(settings, sort_keys=True)

    @cached_property
    def variant(self) -> tuple[tuple[str, str], str]:
        """Of the runs on a board that share this, the newest counts."""
        return self.row, repr(self.parameters.get(SEED))

    @property
    def tallies(self) -> Mapping[str, Tally]:
        return self.score.tallies if self.score else {}

    @property
    def total(self) -> Tally:
        return self.score.total if self.score else Tally()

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
        names = (
            "system label corpus corpus_digest split split_digest status kind parameters settings covers training "
            "error failed_on cpu created id"
        )
        scoring = {"collar_s": self.scoring.collar_s, "scored_layers": self.scoring.layers}
        return {name: getattr(self, name) for name in names.split()} | scoring

    def _per_audio_second(self, seconds: float | None) -> float | None:
        return seconds / self.audio_s if seconds is not None and self.audio_s else None


def pool_timing(runs: Sequence[Run], name: str) -> float | None:
    """A timing of one system's runs on several corpora together."""
    values = [getattr(run, name) for run in runs]
    if len(values) == 1 or None in values:
        return values[0] if len(values) == 1 else None
    if name.startswith("xrt"):
        return fmean(values, [run.audio_s or 0 for run in runs])
    return float(max(values) if name == "peak_mb" else sum(values))


def has_other_code(one: Run, other: Run) -> bool:
    """Whether two runs of one system differ in a file that both used, or where that is not known, in their code."""
    if one.sources and other.sources:
        return any(other.sources.get(name, content) != content for name, content in one.sources.items())
    return one.provenance.get("code") != other.provenance.get("code") and "submitted" not in (one.kind, other.kind)


def has_other_training(one: Run, other: Run) -> bool:
    """Whether two runs that were trained here learnt from different data."""
    if not one.kind == other.kind == "trained" or one.training == other.training:
        return False
    return one.corpus_digest != other.corpus_digest or one.provenance.get("folds") != other.provenance.get("folds")


def make_label(system: str, settings: Mapping[str, Any]) -> str:
    """A system's name, followed by the parameters that were set: `hmm gaussians=16`."""
    return " ".join([system, *(f"{name}={_as_text(value)}" for name, value in settings.items())])


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
