"""A system's score, and the figures that it is reported in."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from .cases import Case, Cases, Where, select_by_tags
from .metrics.curves import Curve, curves_of
from .metrics.measure import AnyMetric, Measure, as_measure
from .metrics.names import MEASURES, find_measure
from .metrics.times import tallies_of, view_2010
from .optional import make_dataframe
from .tallies import LabelTimes, Scoring, Tally
from .vocabulary import CLASSES, set_name, set_rank

Metrics = Mapping[str, AnyMetric]


class Score(Cases):
    """One system on some recordings. Rates are per cent, and None where they are undefined.

    >>> from earmark_scorer import Timeline, score
    >>> found = score({"a": Timeline([(0, 10, "sp")])}, {"a": Timeline([(0, 8, "sp")])}, collar_s=0)
    >>> found.value("ser"), found.value("precision_sp"), found.to_json()["recordings"]["a"]["miss_seconds"]
    (20.0, 100.0, 2.0)
    """

    def __init__(self, scoring: Scoring, cases: Iterable[Case], whole: Cases | None = None) -> None:
        super().__init__(cases, whole)
        self.scoring = scoring

    @cached_property
    def tallies(self) -> dict[str, Tally]:
        return {case.truth.id: one for case, one in zip(self.cases, tallies_of(self), strict=True)}

    @property
    def curves(self) -> dict[str, Curve]:
        """Each layer's curve, if the system gave scores."""
        return curves_of(self)

    def value(self, metric: str) -> float | None:
        """A built-in metric by name, such as `ser`, `f1_mu` or `event_f1(tolerance_s=1)`."""
        return find_measure(metric, MEASURES, self.layers).pool(self)

    def where(self, where: Where) -> "Score":
        """The recordings that have these values of their tags."""
        places = select_by_tags([case.truth for case in self.cases], where)
        return Score(self.scoring, [self.cases[place] for place in places], self)

    def groups(self, tag: str) -> dict[str, "Score"]:
        """The recordings that have each value of a tag."""
        return {value: Score(self.scoring, part.cases, self) for value, part in self.by(tag).items()}

    def summary(self, metrics: Metrics = MEASURES) -> dict[str, Any]:
        """Each metric, the seconds behind SER, and under `layers` the figures of each layer."""
        measures = _as_measures(metrics)
        layers = {name: _label_figures(times) for name, times in self.total.labels.items()}
        for name, measure in measures.items():
            for layer, value in measure.by_class(self).items():
                if layer in layers:
                    layers[layer][name] = value
        values = {name: measure.pool(self) for name, measure in measures.items()}
        return {**values, **_seconds(self.total), "layers": layers}

    def recordings(self, metrics: Metrics = MEASURES) -> dict[str, dict[str, float | None]]:
        """Each metric and the seconds behind SER, for each recording."""
        columns = {name: measure.each(self) for name, measure in _as_measures(metrics).items()}
        return {
            id_: {name: column[place] for name, column in columns.items()} | _seconds(tally)
            for place, (id_, tally) in enumerate(self.tallies.items())
        }

    def classes(self) -> dict[str, dict[str, float | None]]:
        """The figures of each 2010 class."""
        times = view_2010(self.total).labels
        return {name: _label_figures(times[name]) for name in (*CLASSES, *times) if name in times}

    def confusion_table(self) -> dict[str, dict[str, float]]:
        """The seconds of each reference label set and system label set."""
        table: dict[str, dict[str, float]] = {}
        for reference, system, seconds in sorted(self.total, key=lambda row: (set_rank(row[0]), set_rank(row[1]))):
            table.setdefault(set_name(reference), {})[set_name(system)] = seconds
        return table

    def to_json(self, metrics: Metrics = MEASURES, *, by: str | None = None) -> dict[str, Any]:
        """The pooled figures, then those of each layer, class, pair of label sets, recording and group."""
        figures = self.summary(metrics) | {
            "collar_s": self.scoring.collar_s,
            "scored_layers": self.scoring.layers,
            "classes": self.classes(),
            "confusion_table": self.confusion_table(),
            "recordings": self.recordings(metrics),
        }
        if by is not None:
            groups = self.groups(by).items()
            figures["groups"] = [{"group": {by: value}, **part.summary(metrics)} for value, part in groups]
        return figures

    def to_dataframe(self, metrics: Metrics = MEASURES) -> Any:
        """A pandas DataFrame with a row for each recording: its id, its tags and its figures."""
        figures = self.recordings(metrics)
        truths = (case.truth for case in self.cases)
        return make_dataframe([{"recording": truth.id, **truth.tags, **figures[truth.id]} for truth in truths])


def _as_measures(metrics: Metrics) -> dict[str, Measure]:
    return {name: as_measure(metric) for name, metric in metrics.items()}


def _seconds(tally: Tally) -> dict[str, float | None]:
    errors = {f"{name}_seconds": value for name, value in tally.errors._asdict().items()}
    return {"scored_seconds": tally.scored_seconds, "scored_share": tally.scored_share, **errors}


def _label_figures(times: LabelTimes) -> dict[str, float | None]:
    return {
        "reference_seconds": times.reference,
        "miss_seconds": times.miss,
        "false_alarm_seconds": times.false_alarm,
        **{name: getattr(times, name) for name in ("error", "precision", "recall", "f1")},
    }
