"""Every metric, as a function of a tally. Rates are per cent, and None where nothing defines them.

Times are summed first and divided last, so the tally of many recordings gives the pooled rate.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from .tallies import Tally
from .vocabulary import CLASSES, in_order

Metric = Callable[[Tally], float | None]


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
    """The times of each label on either side. Pass `tally.as_classes()` for those of the 2010 classes."""
    times: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])
    for (reference, system), seconds in tally.seconds.items():
        for label in reference:
            times[label][0 if label in system else 1] += seconds
        for label in system - reference:
            times[label][2] += seconds
    return {label: LabelTimes(*times[label]) for label in in_order(times)}


def ser(tally: Tally) -> float | None:
    """Segmentation error rate: miss, false alarm and confusion, over reference time."""
    times = error_times(tally)
    return per_cent(times.miss + times.false_alarm + times.confusion, times.reference)


def miss(tally: Tally) -> float | None:
    """Time in which the system gives fewer labels than the reference, over reference time."""
    times = error_times(tally)
    return per_cent(times.miss, times.reference)


def false_alarm(tally: Tally) -> float | None:
    """Time in which the system gives more labels than the reference, over reference time."""
    times = error_times(tally)
    return per_cent(times.false_alarm, times.reference)


def confusion(tally: Tally) -> float | None:
    """Time in which the system gives one label in place of another, over reference time."""
    times = error_times(tally)
    return per_cent(times.confusion, times.reference)


def fala(tally: Tally) -> float | None:
    """The plain mean of the errors of the 2010 classes that have reference time."""
    errors = [error for times in label_times(tally.as_classes()).values() if (error := times.error) is not None]
    return sum(errors) / len(errors) if errors else None


def class_error(name: str, tally: Tally) -> float | None:
    """Miss and false alarm of one 2010 class, over its reference time."""
    return label_times(tally.as_classes()).get(name, LabelTimes()).error


def nist(tally: Tally) -> float | None:
    """SER on the 2010 classes, so a wrong class counts once."""
    return ser(tally.as_classes())


def weighted(tally: Tally) -> float | None:
    """Miss and false alarm of all 2010 classes, over reference time, so a wrong class counts twice."""
    times = error_times(tally.as_classes())
    return per_cent(times.miss + times.false_alarm + 2 * times.confusion, times.reference)


METRICS: dict[str, Metric] = {
    "ser": ser,
    "miss": miss,
    "false_alarm": false_alarm,
    "confusion": confusion,
    "fala": fala,
    **{f"fala_{name}": partial(class_error, name) for name in CLASSES},
    "nist": nist,
    "weighted": weighted,
}
