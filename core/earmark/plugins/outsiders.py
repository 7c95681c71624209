"""Metrics and formats from outside, which run in this process. Their faults become messages."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from earmark.plugins.guard import muting, one_line, trim_traceback
from earmark_scorer import MEASURES, InputError, Labels, Timeline
from earmark_scorer.cases import Cases
from earmark_scorer.errors import warn
from earmark_scorer.metrics.measure import AnyMetric, Floats, Measure, as_measure

Result = TypeVar("Result")


def guard_metric(name: str, metric: AnyMetric) -> Measure:
    return MEASURES[name] if metric is MEASURES.get(name) else GuardedMeasure(name, as_measure(metric))


@dataclass(frozen=True)
class GuardedMeasure(Measure):
    """One that fails is undefined, so that it cannot take a leaderboard down."""

    name: str
    measure: Measure

    @property
    def higher_is_better(self) -> bool | None:
        return self.measure.higher_is_better

    def pool(self, cases: Cases) -> float | None:
        return self._attempt(lambda: _finite(self.measure.pool(cases)), None)

    def draw(self, units: Sequence[Cases], weights: Floats) -> Floats:
        drawn = self._attempt(lambda: self.measure.draw(units, weights), np.full(len(weights), np.nan))
        return np.where(np.isfinite(drawn), drawn, np.nan)

    def _attempt(self, work: Callable[[], Result], undefined: Result) -> Result:
        try:
            with muting():
                return work()
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            warn(f"Metric {self.name} failed: {one_line(error)}")
            return undefined


def _finite(value: float | None) -> float | None:
    return float(value) if value is not None and np.isfinite(value) else None


@dataclass(frozen=True)
class GuardedFormat:
    name: str
    format: Any

    @property
    def suffixes(self) -> tuple[str, ...]:
        return tuple(suffix.lower() for suffix in self.format.suffixes)

    def read(self, path: Path, /) -> Any:
        with _guarding(f"{path}: the format {self.name} cannot read it"):
            found = self.format.read(path)
            timelines = found.values() if isinstance(found, Mapping) else [found]
            if not all(isinstance(one, Timeline | Labels) for one in timelines):
                raise TypeError("read() must return a Timeline, or {id: Timeline}")
        return found

    def write(self, path: Path, timelines: Mapping[str, object], /) -> None:
        if not hasattr(self.format, "write"):
            raise InputError(f"the format {self.name} can be read, and not written")
        with _guarding(f"the format {self.name} cannot write it"):
            self.format.write(path, timelines)


@contextmanager
def _guarding(subject: str) -> Iterator[None]:
    try:
        with muting():
            yield
    except (Exception, SystemExit) as error:
        raise InputError(f"{subject}:\n{trim_traceback(error)}") from None
