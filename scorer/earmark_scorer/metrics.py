"""Every metric, as a function of a tally. Rates are per cent, and None where nothing defines them.

Times are summed first and divided last, so the tally of many recordings gives the pooled rate.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from .tallies import Tally
from .vocabulary import CLASSES, in_order

Metric = Callable[[Tally], float | None]
Ratios = dict[str, tuple[float, float]]


def per_cent(part: float, whole: float) -> float | None:
    return 100 * part / whole if whole else None


class ErrorTimes(NamedTuple):
    """The terms of SER in seconds. Two labels at once count twice."""

    reference: float
    miss: float
    false_alarm: float
    confusion: float


class LabelTimes(NamedTuple):
    """Seconds in which one label is on both sides, in the reference only, and in the system output only."""

    hit: float = 0.0
    miss: float = 0.0
    false_alarm: float = 0.0

    @property
    def reference(self) -> float:
        return self.hit + self.miss

    @property
    def error(self) -> float | None:
        return per_cent(self.miss + self.false_alarm, self.reference)

    @property
    def precision(self) -> float | None:
        return per_cent(self.hit, self.hit + self.false_alarm)

    @property
    def recall(self) -> float | None:
        return per_cent(self.hit, self.reference)

    @property
    def f1(self) -> float | None:
        return per_cent(2 * self.hit, 2 * self.hit + self.miss + self.false_alarm)


def error_times(tally: Tally) -> ErrorTimes:
    total = missed = added = confused = 0.0
    for (reference, system), seconds in tally.seconds.items():
        due, given = len(reference), len(system)
        total += seconds * due
        if due > given:
            missed += seconds * (due - given)
            confused += seconds * len(system - reference)
        else:
            added += seconds * (given - due)
            confused += seconds * len(reference - system)
    return ErrorTimes(total, missed, added, confused)


def label_times(tally: Tally) -> dict[str, LabelTimes]:
    """The times of each label on either side. Pass `tally.classes` for those of the 2010 classes."""
    times: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])
    for (reference, system), seconds in tally.seconds.items():
        for label in reference:
            times[label][0 if label in system else 1] += seconds
        for label in system - reference:
            times[label][2] += seconds
    return {label: LabelTimes(*times[label]) for label in in_order(times)}


class Rate:
    """A metric that is the mean of one or more ratios of times. The times add, so the bootstrap can pool them."""

    def __init__(self, ratios: Callable[[Tally], Ratios]) -> None:
        self.ratios, self.__doc__ = ratios, ratios.__doc__

    def __call__(self, tally: Tally) -> float | None:
        rates = [100 * part / whole for part, whole in self.ratios(tally).values() if whole]
        return sum(rates) / len(rates) if rates else None


@Rate
def ser(tally: Tally) -> Ratios:
    """Segmentation error rate: miss, false alarm and confusion, over reference time."""
    times = error_times(tally)
    return {"all": (times.miss + times.false_alarm + times.confusion, times.reference)}


@Rate
def miss(tally: Tally) -> Ratios:
    """Time in which the system gives fewer labels than the reference, over reference time."""
    times = error_times(tally)
    return {"all": (times.miss, times.reference)}


@Rate
def false_alarm(tally: Tally) -> Ratios:
    """Time in which the system gives more labels than the reference, over reference time."""
    times = error_times(tally)
    return {"all": (times.false_alarm, times.reference)}


@Rate
def confusion(tally: Tally) -> Ratios:
    """Time in which the system gives one label in place of another, over reference time."""
    times = error_times(tally)
    return {"all": (times.confusion, times.reference)}


@Rate
def fala(tally: Tally) -> Ratios:
    """The plain mean of the errors of the 2010 classes that have reference time."""
    return {
        name: (times.miss + times.false_alarm, times.reference) for name, times in label_times(tally.classes).items()
    }


def class_error(name: str) -> Rate:
    def ratios(tally: Tally) -> Ratios:
        """Miss and false alarm of one 2010 class, over its reference time."""
        return {name: fala.ratios(tally).get(name, (0.0, 0.0))}

    return Rate(ratios)


@Rate
def nist(tally: Tally) -> Ratios:
    """SER on the 2010 classes, so a wrong class counts once."""
    return ser.ratios(tally.classes)


@Rate
def weighted(tally: Tally) -> Ratios:
    """Miss and false alarm of all 2010 classes, over reference time, so a wrong class counts twice."""
    times = error_times(tally.classes)
    return {"all": (times.miss + times.false_alarm + 2 * times.confusion, times.reference)}


METRICS: dict[str, Metric] = {
    "ser": ser,
    "miss": miss,
    "false_alarm": false_alarm,
    "confusion": confusion,
    "fala": fala,
    **{f"fala_{name}": class_error(name) for name in CLASSES},
    "nist": nist,
    "weighted": weighted,
}
