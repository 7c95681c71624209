"""A row of a board: one system, as the mean of its seeds, with its figures and how sure they are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean, stdev
from typing import Any

import numpy as np

from earmark.leaderboard.evidence import Evidence
from earmark.registry.run import SEED, TIMINGS, Run, pool_timing
from earmark_scorer import MEASURES, Estimates, Score
from earmark_scorer.metrics.measure import Floats, Measure, draw_ratios
from earmark_scorer.metrics.names import find_measure
from earmark_scorer.resampling import draw_weights, estimate


@dataclass(eq=False)
class Row:
    """`seeds` holds for each seed a run on each of the board's splits. A row with `marks` is not ranked.

    `margin` is the half-width of the ranking metric's 95 % interval.
    """

    seeds: Sequence[Sequence[Run]]
    evidence: Evidence
    metrics: Mapping[str, Measure]
    marks: tuple[str, ...] = ()
    rank: int | None = None
    margin: float | None = None
    pareto: bool = False
    other_cpu: bool = False
    _values: dict[str, list[float | None]] = field(default_factory=dict)

    @cached_property
    def run(self) -> Run:
        """The run that stands for the row: one that failed, or else the first."""
        runs = [run for own in self.seeds for run in own]
        return next((run for run in runs if run.error is not None), runs[0])

    @property
    def label(self) -> str:
        return self.run.label if len(self.seeds) == 1 else self.run.label_without_seed

    @cached_property
    def scores(self) -> list[Score]:
        return [self.evidence.score(runs) for runs in self.seeds]

    @cached_property
    def is_as_stored(self) -> bool:
        return all(map(self.evidence.is_as_stored, self.seeds))

    @property
    def values(self) -> dict[str, float | None]:
        """Every metric and timing."""
        return {name: self.value(name) for name in (*self.metrics, *TIMINGS)}

    def value(self, name: str) -> float | None:
        return _average(self.by_seed(name))

    def spread(self, name: str) -> float | None:
        """The standard deviation over the seeds."""
        values = [value for value in self.by_seed(name) if value is not None]
        return stdev(values) if len(values) == len(self.seeds) > 1 else None

    def by_seed(self, name: str) -> list[float | None]:
        if name not in self._values:
            self._values[name] = self._measure(name)
        return self._values[name]

    @cached_property
    def layer_names(self) -> Sequence[str]:
        if self.run.error is not None:
            return ()
        if self.is_as_stored:
            return self.evidence.scoring.layers or list((self.run.figures or {})["layers"])
        return self.scores[0].layers

    @property
    def scored_share(self) -> float | None:
        if self.run.error is not None:
            return None
        return (self.run.figures or {})["scored_share"] if self.is_as_stored else self.scores[0].total.scored_share

    @cached_property
    def layers(self) -> dict[str, dict[str, float | None]]:
        """The figures of each layer."""
        if self.run.error is not None:
            return {}
        if self.is_as_stored:
            tables = [(run.figures or {})["layers"] for [run] in self.seeds]
        else:
            tables = [score.summary()["layers"] for score in self.scores]
        return {
            layer: {name: _average([table.get(layer, {}).get(name) for table in tables]) for name in figures}
            for layer, figures in tables[0].items()
        }

    def find_measure(self, name: str) -> Measure:
        if name in self.metrics:
            return self.metrics[name]
        labelled = (label for truth in self.evidence.truths for label in truth.reference.names)
        return find_measure(name, self.metrics, self.layer_names or tuple(labelled))

    def draw(self, name: str, units: int) -> Floats:
        """The metric in each of the bootstrap's draws."""
        weights = draw_weights(units)
        if name == "ser" and self.is_as_stored:
            drawn = [draw_ratios([{"all": terms} for terms in run.units or ()], weights) for [run] in self.seeds]
        else:
            drawn = [self.find_measure(name).draw(self.evidence.units.divide(score), weights) for score in self.scores]
        return drawn[0] if len(drawn) == 1 else np.asarray(np.mean(drawn, axis=0))

    def to_json(self) -> dict[str, Any]:
        facts = self.run.to_json() | {"label": self.label, "marks": list(self.marks)}
        facts["corpus"] = " + ".join(run.corpus for run in self.seeds[0])
        if len(self.seeds) > 1:
            facts["seeds"] = [runs[0].parameters.get(SEED) for runs in self.seeds]
        scoring = self.evidence.scoring
        return facts | {
            "collar_s": scoring.collar_s,
            "scored_layers": scoring.layers,
            **self.values,
            "layers": self.layers,
        }

    def _measure(self, name: str) -> list[float | None]:
        if name in TIMINGS:
            return [pool_timing(runs, name) for runs in self.seeds]
        if self.run.error is not None:
            return [None]
        if self.is_as_stored and name in MEASURES and name in (self.run.figures or {}):
            return [(run.figures or {})[name] for [run] in self.seeds]
        return [self.find_measure(name).pool(score) for score in self.scores]


def estimate_rows(rows: Sequence[Row], metric: str) -> Estimates:
    """The rows' values, with the variance that other audio, and other seeds, would give."""
    units = rows[0].evidence.units.drawn if rows else 0
    values = np.array([row.value(metric) for row in rows], np.float64)
    drawn = np.array([row.draw(metric, units) for row in rows]).reshape(len(rows), -1) if rows else np.zeros((0, 1))
    estimates = estimate(values, drawn, units)
    for place, row in enumerate(rows):
        estimates.covariance[place, place] += (row.spread(metric) or 0) ** 2 / len(row.seeds)
    return estimates


def _average(values: Sequence[float | None]) -> float | None:
    if len(values) == 1 or None in values:
        return values[0] if len(values) == 1 else None
    return fmean(value for value in values if value is not None)
