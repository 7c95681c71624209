"""How sure a score is: a seeded, paired bootstrap over pooled tallies.

Every system is pooled over the same draws of units, which gives the covariance of their scores. Intervals
and p-values take Student's t on those errors, since plain percentiles are too narrow with few units.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .metrics import Metric, Rate, ser
from .tallies import Pair, Tally

Floats = NDArray[np.float64]

LEVEL = 0.05
LEAST_RECORDINGS = 12
_BLOCKS, _SHORTEST_BLOCK_S = 24, 20.0
_LEAST_UNITS = 3
_RESAMPLES = 2000


def block_edges(spans: Mapping[str, tuple[float, float]]) -> dict[str, Floats] | None:
    """Where to cut each recording, given its first and last second. None if whole recordings will do."""
    block_s = max(sum(end - start for start, end in spans.values()) / _BLOCKS, _SHORTEST_BLOCK_S)
    counts = {id_: max(1, round((end - start) / block_s)) for id_, (start, end) in spans.items()}
    if len(spans) >= LEAST_RECORDINGS or max(counts.values(), default=1) == 1:
        return None
    return {id_: np.r_[0, np.linspace(*spans[id_], count + 1)[1:-1], inf] for id_, count in counts.items()}


class Difference(NamedTuple):
    """One score less another, the half-width of its 95 % interval, and the two-sided p-value."""

    value: float | None
    margin: float | None
    p: float | None


@dataclass(frozen=True)
class Estimates:
    """Several systems' scores on the same units. NaN stands for undefined."""

    values: Floats
    covariance: Floats
    units: int

    def margin(self, system: int) -> float | None:
        """The half-width of a score's 95 % interval."""
        return _number(self._margin(self.covariance[system, system]))

    def difference(self, one: int, other: int) -> Difference:
        variance = self._variances()[one, other]
        gap = self.values[one] - self.values[other]
        return Difference(_number(gap), _number(self._margin(variance)), _number(self._p(gap, variance)))

    def ranks(self, *, highest: bool = False) -> list[int]:
        """One more than the number of systems that are surely better, by Holm's test over all pairs."""
        first, second = np.triu_indices(len(self.values), 1)
        gaps = (self.values[first] - self.values[second]) * (-1 if highest else 1)
        p = self._p(gaps, self._variances()[first, second])
        order = p.argsort()
        real = order[np.logical_and.accumulate(p[order] <= LEVEL / np.arange(len(p), 0, -1))]
        worse = np.where(gaps > 0, first, second)[real]
        return [1 + int(count) for count in np.bincount(worse, minlength=len(self.values))]

    def _variances(self) -> Floats:
        own = self.covariance.diagonal()
        return np.asarray(np.maximum(own[:, None] + own - 2 * self.covariance, 0))

    def _margin(self, variance: float) -> float:
        t, tails = _student(max(self.units - 1, 1))
        return float(np.interp(-LEVEL, -tails, t) * np.sqrt(variance))

    def _p(self, gaps: Floats, variances: Floats) -> Floats:
        # The small term makes systems that differ by rounding alone equal.
        return np.asarray(np.interp(abs(gaps) / (np.sqrt(variances) + 1e-9), *_student(max(self.units - 1, 1))))


def bootstrap(systems: Sequence[Sequence[Tally]], metric: Metric = ser, *, seed: int = 0) -> Estimates:
    """Each system has a tally for each unit, in one order. A unit is a recording, or a block of time."""
    units = len(systems[0]) if systems else 0
    draws = np.random.default_rng(seed).multinomial(units, [1 / max(units, 1)] * max(units, 1), _RESAMPLES)
    weights = np.vstack([np.ones(units), draws[:, :units]])
    scores = np.array([_scores(tallies, weights, metric) for tallies in systems]).reshape(-1, len(weights))
    values, drawn = scores[:, 0], scores[:, 1:]
    if units < _LEAST_UNITS:
        return Estimates(values, np.full((len(values), len(values)), np.nan), units)
    drawn = np.where(np.isnan(drawn), values[:, None], drawn)  # a draw with no reference time says nothing
    drawn -= drawn.mean(axis=1, keepdims=True)
    return Estimates(values, drawn @ drawn.T / _RESAMPLES * units / (units - 1), units)


def _scores(tallies: Sequence[Tally], weights: Floats, metric: Metric) -> Floats:
    """The metric on the tallies pooled with each row of weights."""
    if isinstance(metric, Rate):  # ratios of sums, so all the draws are one product
        ratios = [metric.ratios(tally) for tally in tallies]
        names = sorted({name for own in ratios for name in own})
        times = np.array([[own.get(name, (0, 0)) for name in names] for own in ratios], np.float64)
        parts, wholes = times.reshape(len(tallies), len(names), 2).T @ weights.T
        with np.errstate(invalid="ignore"):
            return np.asarray(100 * (parts / np.where(wholes > 0, wholes, inf)).sum(axis=0) / (wholes > 0).sum(axis=0))
    pairs: list[Pair] = list({pair: None for tally in tallies for pair in tally.seconds})
    table = [[tally.collar_seconds, *(tally.seconds.get(pair, 0.0) for pair in pairs)] for tally in tallies]
    pooled = (
        Tally({pair: seconds for pair, seconds in zip(pairs, row[1:], strict=True) if seconds}, row[0])
        for row in (weights @ np.array(table).reshape(len(tallies), 1 + len(pairs))).tolist()
    )
    return np.array([metric(tally) for tally in pooled], np.float64)


@cache
def _student(freedom: int) -> tuple[Floats, Floats]:
    """Values of t, and P(|T| > t). With t = √ν·tan θ, the density is cos^(ν−1) θ on a finite range."""
    angles = np.linspace(0, np.pi / 2, 20_001)
    beyond = np.cumsum(np.cos((angles[1:] + angles[:-1]) / 2)[::-1] ** (freedom - 1))[::-1]
    return np.sqrt(freedom) * np.tan(angles[:-1]), beyond / beyond[0]


def _number(value: float | Floats) -> float | None:
    return None if np.isnan(value) else float(value)
