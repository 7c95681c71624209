"""Two rows side by side: whether the difference is real, and where it comes from."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from earmark.files import AnyPath
from earmark.leaderboard.evidence import Evidence, View
from earmark.leaderboard.naming import find_rows
from earmark.leaderboard.rows import Row, estimate_rows
from earmark.plugins.catalog import Catalog, load_plugins
from earmark.registry.registry import Registry
from earmark.registry.run import Run, has_other_training
from earmark_scorer import InputError, Scoring, Stretch
from earmark_scorer.cases import Where, group_by_tag
from earmark_scorer.errors import warn
from earmark_scorer.optional import make_dataframe
from earmark_scorer.resampling import LEVEL, Difference
from earmark_scorer.vocabulary import set_name

Pair = tuple[float | None, float | None]


@dataclass(frozen=True)
class Disagreement:
    """A stretch in which the two systems give different labels."""

    recording: str
    start: float
    end: float
    reference: str
    a: str
    b: str


@dataclass(frozen=True)
class Contrast:
    """Two values, and A less B."""

    values: Pair
    difference: Difference

    @property
    def real(self) -> bool:
        return self.difference.p is not None and self.difference.p <= LEVEL

    def to_json(self) -> dict[str, Any]:
        gap, margin, p = self.difference
        interval = None if gap is None or margin is None else [gap - margin, gap + margin]
        return {"difference": gap, "interval": interval, "p": p, "significant": self.real}


@dataclass(frozen=True)
class Comparison(Contrast):
    """`layers` and `classes` hold errors: miss and false alarm, over reference time.

    Where a row has several seeds, `values` are its means, and the details are its first seed's.
    """

    rows: tuple[Row, Row]
    metric: str
    recordings: dict[str, Pair]
    layers: dict[str, Pair]
    classes: dict[str, Pair]
    disagreements: list[Disagreement]
    by: str | None = None
    groups: dict[str, Contrast] = field(default_factory=dict)

    @property
    def runs(self) -> tuple[Run, Run]:
        return self.rows[0].run, self.rows[1].run

    @property
    def scoring(self) -> Scoring:
        return self.rows[0].evidence.scoring

    def to_json(self) -> dict[str, Any]:
        scoring = {"collar_s": self.scoring.collar_s, "scored_layers": self.scoring.layers}
        sides = zip("ab", self.rows, self.values, strict=True)
        found = {
            side: {**row.run.to_json(), **scoring, "label": row.label, self.metric: own} for side, row, own in sides
        }
        groups = [
            {"group": {self.by: name}, **_name_sides(own.values), **own.to_json()} for name, own in self.groups.items()
        ]
        return {
            **found,
            "metric": self.metric,
            **super().to_json(),
            "resampled": self.rows[0].evidence.units.kind,
            "recordings": {id_: _name_sides(pair) for id_, pair in self.recordings.items()},
            "layers": {name: _name_sides(pair) for name, pair in self.layers.items()},
            "classes": {name: _name_sides(pair) for name, pair in self.classes.items()},
            "disagreements": list(map(vars, self.disagreements)),
            **({"groups": groups} if self.by else {}),
        }

    def to_dataframe(self) -> Any:
        """A pandas DataFrame with both values for each recording."""
        return make_dataframe([{"recording": id_, **_name_sides(pair)} for id_, pair in self.recordings.items()])


def _name_sides(pair: Pair) -> dict[str, float | None]:
    return {"a": pair[0], "b": pair[1]}


def compare_runs(
    a: str,
    b: str,
    registry: AnyPath = "registry.db",
    *,
    corpus: str | None = None,
    split: str | None = None,
    metric: str = "ser",
    collar_s: float | None = None,
    layers: str | Sequence[str] | None = None,
    by: str | None = None,
    where: Where | None = None,
    resample: str | None = None,
    most: int = 10,
    catalog: Catalog | None = None,
) -> Comparison:
    """Compare two rows on the same data, both under the first one's scoring unless another is given.

    >>> from earmark import submit
    >>> _ = submit("copy", "toy/test", "toy", "two.db"), submit("deaf", "toy/test", "toy", "two.db", mapping={"mu": ""})
    >>> compare_runs("deaf", "copy", "two.db", metric="recall_mu").difference.value
    -100.0
    """
    store, metrics = Registry(registry), (catalog or load_plugins()).metrics
    found = find_rows(store.runs(), a, b, corpus=corpus, split=split)
    for run in (run for seeds in found for run in seeds if run.error is not None):
        raise InputError(f"{run.label} failed, so it has no score. `earmark show {run.id}` says why")
    if has_other_training(found[0][0], found[1][0]):
        warn(f"{a} and {b} were trained on different data")
    scoring = found[0][0].scoring.override(collar_s, layers)
    evidence = Evidence(store, [found[0][0]], View(where=where, resample=resample, scoring=scoring))
    one, other = (Row([[run] for run in seeds], evidence, metrics) for seeds in found)
    measure, (ours, theirs) = one.find_measure(metric), (one.scores[0], other.scores[0])
    disagreements = (
        found
        for own, others in zip(ours.cases, theirs.cases, strict=True)
        for found in _find_disagreements(own.truth.id, own.stretches(), others.stretches())
    )
    groups = {}
    for value in group_by_tag(evidence.truths, by) if by else ():
        narrowed = evidence.narrow(by or "", value)
        groups[value] = _contrast([Row(row.seeds, narrowed, metrics) for row in (one, other)], metric)
    contrast = _contrast([one, other], metric)
    return Comparison(
        contrast.values,
        contrast.difference,
        (one, other),
        metric,
        dict(zip(ours.tallies, zip(measure.each(ours), measure.each(theirs), strict=True), strict=True)),
        _pair_errors(ours.summary({})["layers"], theirs.summary({})["layers"]),
        _pair_errors(ours.classes(), theirs.classes()),
        heapq.nlargest(most, disagreements, key=lambda found: found.end - found.start),
        by,
        groups,
    )


def _contrast(rows: Sequence[Row], metric: str) -> Contrast:
    return Contrast((rows[0].value(metric), rows[1].value(metric)), estimate_rows(rows, metric).difference(0, 1))


def _pair_errors(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> dict[str, Pair]:
    return {name: (own["error"], theirs[name]["error"]) for name, own in ours.items() if own["reference_seconds"]}


def _find_disagreements(recording: str, ours: list[Stretch], theirs: list[Stretch]) -> Iterator[Disagreement]:
    while ours and theirs:
        one, other = ours[-1], theirs[-1]
        start, end = max(one.start, other.start), min(one.end, other.end)
        if end > start and one.system != other.system:
            yield Disagreement(recording, start, end, *map(set_name, (one.reference, one.system, other.system)))
        if one.start > other.start:
            ours.pop()
        else:
            theirs.pop()
