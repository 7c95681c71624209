"""The metrics on time, each a function of a tally.

Times are summed first and divided last, so the tally of many recordings gives the pooled rate.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ..cases import Cases
from ..tallies import LabelTimes, Tally
from ..vocabulary import CLASSES, is_default
from .measure import Ratio, Ratios, add_ratios, divide_ratios, mean_ratio


@dataclass(frozen=True)
class Rate(Ratio):
    """An error rate. Calling it with a tally gives its value."""

    count: Callable[[Tally], Ratios]

    def __post_init__(self) -> None:
        object.__setattr__(self, "__doc__", self.count.__doc__)

    def __call__(self, tally: Tally) -> float | None:
        return mean_ratio(self.tally_ratios(tally))

    def tally_ratios(self, tally: Tally) -> Ratios:
        return self.count(tally)

    def ratios(self, cases: Cases) -> Ratios:
        return self.tally_ratios(cases.total)

    def each(self, cases: Cases) -> list[float | None]:
        return [self(one) for one in tallies_of(cases)]


@dataclass(frozen=True)
class LayerRate(Rate):
    """A share of time that is right. `count` gives each layer's ratio, and they are summed unless `only` names one."""

    only: str | None = None

    @property
    def higher_is_better(self) -> bool:
        return True

    def tally_ratios(self, tally: Tally) -> Ratios:
        return add_ratios(self.count(tally), self.only)

    def by_class(self, cases: Cases) -> dict[str, float | None]:
        return divide_ratios(self.count(cases.total))

    def of_class(self, name: str) -> "LayerRate":
        return replace(self, only=name)


def tallies_of(cases: Cases) -> list[Tally]:
    """Each recording's tally, which knows the layers of all of them."""
    if Tally not in cases.memo:
        cases.memo[Tally] = [replace(case.tally, counted=cases.layers) for case in cases.cases]
    tallies: list[Tally] = cases.memo[Tally]
    return tallies


@Rate
def ser(tally: Tally) -> Ratios:
    """Segmentation error rate: miss, false alarm and confusion, over reference time."""
    return {"all": (tally.errors.wrong, tally.errors.reference)}


@Rate
def miss(tally: Tally) -> Ratios:
    """Time in which the system gives fewer labels than the reference, over reference time."""
    return {"all": (tally.errors.miss, tally.errors.reference)}


@Rate
def false_alarm(tally: Tally) -> Ratios:
    """Time in which the system gives more labels than the reference, over reference time."""
    return {"all": (tally.errors.false_alarm, tally.errors.reference)}


@Rate
def confusion(tally: Tally) -> Ratios:
    """Time in which the system gives one label in place of another, over reference time."""
    return {"all": (tally.errors.confusion, tally.errors.reference)}


def view_2010(tally: Tally) -> Tally:
    """The time in the 2010 classes, which are a view of the default vocabulary alone."""
    return tally.classes if is_default(tally.layers) else Tally()


@Rate
def fala(tally: Tally) -> Ratios:
    """The plain mean of the errors of the 2010 classes that have reference time."""
    return {name: (one.miss + one.false_alarm, one.reference) for name, one in view_2010(tally).labels.items()}


def class_error(name: str) -> Rate:
    def count(tally: Tally) -> Ratios:
        """Miss and false alarm of one 2010 class, over its reference time."""
        times = view_2010(tally).labels.get(name, LabelTimes())
        return {name: (times.miss + times.false_alarm, times.reference)}

    return Rate(count)


@Rate
def nist(tally: Tally) -> Ratios:
    """SER on the 2010 classes, so a wrong class counts once."""
    return ser.count(view_2010(tally))


@Rate
def weighted(tally: Tally) -> Ratios:
    """Miss and false alarm of all 2010 classes, over reference time, so a wrong class counts twice."""
    times = view_2010(tally).errors
    return {"all": (times.wrong + times.confusion, times.reference)}


@LayerRate
def accuracy(tally: Tally) -> Ratios:
    """Time in which a layer is rightly on or rightly off, over scored time."""
    scored = tally.scored_seconds
    times = dict.fromkeys(tally.layers or tally.counted, LabelTimes()) | tally.labels
    return {name: (scored - one.miss - one.false_alarm, scored) for name, one in times.items()}


@LayerRate
def precision(tally: Tally) -> Ratios:
    """Time that is rightly labelled, over the system's time."""
    return {name: (one.hit, one.system) for name, one in tally.labels.items()}


@LayerRate
def recall(tally: Tally) -> Ratios:
    """Time that is rightly labelled, over the reference's time."""
    return {name: (one.hit, one.reference) for name, one in tally.labels.items()}


@LayerRate
def f1(tally: Tally) -> Ratios:
    """The harmonic mean of precision and recall."""
    return {name: (2 * one.hit, one.reference + one.system) for name, one in tally.labels.items()}


METRICS: dict[str, Rate] = {
    "ser": ser,
    "miss": miss,
    "false_alarm": false_alarm,
    "confusion": confusion,
    "fala": fala,
    **{f"fala_{name}": class_error(name) for name in CLASSES},
    "nist": nist,
    "weighted": weighted,
    "accuracy": accuracy,
    "precision": precision,
    "recall": recall,
    "f1": f1,
}
