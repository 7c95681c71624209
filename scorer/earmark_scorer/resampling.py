"""How sure a score is: a seeded, paired bootstrap.

Every system is pooled over the same draws of units, which gives the covariance of their scores. Intervals
and p-values take Student's t on those errors, since plain percentiles are too narrow with few units.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from .metrics.measure import Floats, draw_ratios, draw_tallies
from .metrics.times import Rate, ser
from .tallies import Tally

LEVEL = 0.05
_LEAST_UNITS = 3
_RESAMPLES = 2000


class Difference(NamedTuple):
    """One score less another, the half-width of its 95 % interval, and the two-sided p-value."""

    value: float | None
    margin: float | None
    p: float | None


@dataclass(frozen=True)
class Estimates:
    """Several systems' scores on the same units. NaN stands for undefined.

    >>> estimates = Estimates(np.array([10.0, 20.0]), covariance=np.eye(2), units=24)
    >>> round(estimates.margin(0), 2), estimates.ranks()
    (2.07, [1, 2])
    """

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
        errors = -self.values if highest else self.values
        gaps = errors[first] - errors[second]
        p = self._p(gaps, self._variances()[first, second])
        hopeful = np.flatnonzero(p <= LEVEL)
        order = hopeful[p[hopeful].argsort()]
        passed = p[order] <= LEVEL / (len(p) - np.arange(len(order)))
        real = order[np.logical_and.accumulate(passed)]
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


def bootstrap(
    systems: Sequence[Sequence[Tally]], metric: Callable[[Tally], float | None] = ser, *, seed: int = 0
) -> Estimates:
    """Each system has a tally for each unit, in one order. A unit is a recording, or a block of time.

    >>> speech, nothing = frozenset({"sp"}), frozenset()
    >>> def missing(seconds):
    ...     return Tally({(speech, nothing): seconds, (speech, speech): 100 - seconds})
    >>> bootstrap([[missing(own + extra) for own in (5, 9, 20, 14)] for extra in (0, 3)]).ranks()
    [1, 2]
    """
    units = len(systems[0]) if systems else 0
    weights = np.vstack([np.ones(units), draw_weights(units, seed)])
    scores = np.full((len(systems), len(weights)), np.nan)
    for row, tallies in enumerate(systems if units else ()):
        labels = tuple(Tally.pool(tallies).labels)
        tallies = [replace(one, counted=labels) for one in tallies]
        if isinstance(metric, Rate):
            scores[row] = draw_ratios([metric.tally_ratios(one) for one in tallies], weights)
        else:
            scores[row] = draw_tallies(metric, tallies, weights)
    return estimate(scores[:, 0], scores[:, 1:], units)


@lru_cache(maxsize=2)
def draw_weights(units: int, seed: int = 0) -> Floats:
    """Draws × units: how often each draw takes each unit."""
    if not units:
        return np.zeros((_RESAMPLES, 0))
    return np.random.default_rng(seed).multinomial(units, [1 / units] * units, _RESAMPLES).astype(np.float64)


def estimate(values: Floats, drawn: Floats, units: int) -> Estimates:
    """From each system's value, and its value in each draw."""
    if units < _LEAST_UNITS:
        return Estimates(values, np.full((len(values), len(values)), np.nan), units)
    drawn = np.where(np.isnan(drawn), values[:, None], drawn)  # A draw with no reference time says nothing.
    drawn -= drawn.mean(axis=1, keepdims=True)
    return Estimates(values, drawn @ drawn.T / _RESAMPLES * units / (units - 1), units)


@cache
def _student(freedom: int) -> tuple[Floats, Floats]:
    """Values of t, and P(|T| > t). With t = √ν·tan θ, the density is cos^(ν−1) θ on a finite range."""
    angles = np.linspace(0, np.pi / 2, 20_001)
    beyond = np.cumsum(np.cos((angles[1:] + angles[:-1]) / 2)[::-1] ** (freedom - 1))[::-1]
    return np.sqrt(freedom) * np.tan(angles[:-1]), beyond / beyond[0]


def _number(value: float | Floats) -> float | None:
    return None if np.isnan(value) else float(value)
