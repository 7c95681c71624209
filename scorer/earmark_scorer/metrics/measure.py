"""What the leaderboard needs of any metric, and the two ways in which a plugin can write one."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from ..cases import Cases
from ..regions import Region
from ..tallies import Tally, per_cent
from ..timeline import Timeline

Floats = NDArray[np.float64]
Ratios = dict[str, tuple[float, float]]
"""A part and a whole, by name."""


@runtime_checkable
class Metric(Protocol):
    """A metric in full: numbers from each recording, which add up, and a value from their sums.

    The timelines hold the scored layers, cut to the region. A plain function of a `Tally` is the short form.

    >>> class Segments:
    ...     higher_is_better = True
    ...     def components(self, reference, output, region):
    ...         return {"found": len(output)}
    ...     def value(self, sums):
    ...         return sums["found"]
    >>> isinstance(Segments(), Metric)
    True
    """

    @property
    def higher_is_better(self) -> bool: ...

    def components(self, reference: Timeline, output: Timeline, region: Region, /) -> Mapping[Any, float]: ...

    def value(self, sums: Mapping[Any, float], /) -> float | None:
        """None where the metric is undefined. A component that no recording gave reads as 0."""


class Measure(ABC):
    """A metric as the scorer runs it: on many recordings at once."""

    @property
    def higher_is_better(self) -> bool | None:
        """None for a function that does not say. It is then taken for an error."""
        return False

    @abstractmethod
    def pool(self, cases: Cases) -> float | None:
        """The value over all these recordings."""

    @abstractmethod
    def draw(self, units: Sequence[Cases], weights: Floats) -> Floats:
        """The value for each row of weights, which says how often each unit counts. NaN stands for undefined."""

    def each(self, cases: Cases) -> list[float | None]:
        return [self.pool(cases.part([case])) for case in cases.cases]

    def by_class(self, cases: Cases) -> dict[str, float | None]:
        return {}

    def of_class(self, name: str) -> "Measure | None":
        """The same metric on one class, if it has such a form."""
        return None


class Ratio(Measure):
    """The mean of one or more ratios of sums, so all the bootstrap's draws are one product."""

    @abstractmethod
    def ratios(self, cases: Cases) -> Ratios: ...

    def pool(self, cases: Cases) -> float | None:
        return mean_ratio(self.ratios(cases))

    def draw(self, units: Sequence[Cases], weights: Floats) -> Floats:
        return draw_ratios([self.ratios(unit) for unit in units], weights)


def mean_ratio(ratios: Ratios) -> float | None:
    rates = [100 * part / whole for part, whole in ratios.values() if whole]
    return sum(rates) / len(rates) if rates else None


def add_ratios(ratios: Ratios, only: str | None = None) -> Ratios:
    """One ratio from those of all classes, or from that of the class `only`."""
    kept = [ratio for name, ratio in ratios.items() if only in (None, name)]
    return {"all": (sum(part for part, _ in kept), sum(whole for _, whole in kept))}


def divide_ratios(ratios: Ratios) -> dict[str, float | None]:
    return {name: per_cent(part, whole) for name, (part, whole) in ratios.items()}


def draw_ratios(units: Sequence[Ratios], weights: Floats) -> Floats:
    names = sorted({name for ratios in units for name in ratios})
    table = np.array([[ratios.get(name, (0, 0)) for name in names] for ratios in units], np.float64)
    parts, wholes = table.reshape(len(units), len(names), 2).T @ weights.T
    defined = wholes > 0
    rates = 100 * parts / np.where(defined, wholes, np.inf)
    with np.errstate(invalid="ignore"):
        return np.asarray(rates.sum(axis=0) / defined.sum(axis=0))


def draw_sums(units: Sequence[Mapping[Any, float]], weights: Floats, value: Callable[[Any], float | None]) -> Floats:
    """`value` of the weighted sums of the units' components, for each row of weights."""
    keys = list(dict.fromkeys(key for unit in units for key in unit))
    places = {key: place for place, key in enumerate(keys)}
    owners = np.repeat(np.arange(len(units)), [len(unit) for unit in units])
    columns = np.array([places[key] for unit in units for key in unit], np.intp)
    amounts = np.array([amount for unit in units for amount in unit.values()], np.float64)
    sums = (np.bincount(columns, amounts * row[owners], len(keys)).tolist() for row in weights)
    return np.array([value(defaultdict(float, zip(keys, row, strict=True))) for row in sums], np.float64)


def draw_tallies(function: Callable[[Tally], float | None], tallies: Sequence[Tally], weights: Floats) -> Floats:
    def value(sums: dict[Any, float]) -> float | None:
        collar_seconds = sums.pop("collars", 0.0)
        seconds = {pair: time for pair, time in sums.items() if time}
        return function(replace(tallies[0], seconds=seconds, collar_seconds=collar_seconds))

    units: list[dict[Any, float]] = [{**one.seconds, "collars": one.collar_seconds} for one in tallies]
    return draw_sums(units, weights, value)


@dataclass(frozen=True)
class TallyFunction(Measure):
    function: Callable[[Tally], float | None]

    @property
    def higher_is_better(self) -> bool | None:
        return getattr(self.function, "higher_is_better", None)

    def pool(self, cases: Cases) -> float | None:
        return self.function(cases.total)

    def draw(self, units: Sequence[Cases], weights: Floats) -> Floats:
        return draw_tallies(self.function, [unit.total for unit in units], weights)


@dataclass(frozen=True)
class Additive(Measure):
    metric: Metric

    @property
    def higher_is_better(self) -> bool:
        return bool(self.metric.higher_is_better)

    def pool(self, cases: Cases) -> float | None:
        return self.metric.value(self._add_up(cases))

    def draw(self, units: Sequence[Cases], weights: Floats) -> Floats:
        return draw_sums([self._add_up(unit) for unit in units], weights, self.metric.value)

    def _add_up(self, cases: Cases) -> dict[Hashable, float]:
        sums: dict[Hashable, float] = defaultdict(float)
        for case in cases.cases:
            for key, amount in self.metric.components(*case.scored_sides(), case.region).items():
                sums[key] += amount
        return sums


AnyMetric = Measure | Metric | Callable[[Tally], float | None]


def as_measure(metric: AnyMetric) -> Measure:
    if isinstance(metric, Measure):
        return metric
    if isinstance(metric, Metric):
        return Additive(metric)
    return TallyFunction(metric)
