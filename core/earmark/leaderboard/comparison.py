"""Two runs side by side: whether the difference is real, and where it comes from."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from earmark.files import AnyPath
from earmark.leaderboard.evidence import Evidence
from earmark.leaderboard.naming import find_runs
from earmark.plugins.catalog import Catalog, load_plugins
from earmark.registry.registry import Registry
from earmark.registry.run import Run, rescored
from earmark_scorer import InputError, Stretch, bootstrap
from earmark_scorer.resampling import LEVEL, Difference
from earmark_scorer.summary import breakdown, set_name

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
class Comparison:
    """`difference` is A less B. `layers` and `classes` hold errors: miss and false alarm, over reference time."""

    runs: tuple[Run, Run]
    metric: str
    values: Pair
    difference: Difference
    unit: str
    units: int
    recordings: dict[str, Pair]
    layers: dict[str, Pair]
    classes: dict[str, Pair]
    disagreements: list[Disagreement]

    @property
    def real(self) -> bool:
        return self.difference.p is not None and self.difference.p <= LEVEL

    def to_json(self) -> dict[str, Any]:
        gap, margin, p = self.difference
        return {
            **{
                side: {**run.to_json(), self.metric: value}
                for side, run, value in zip("ab", self.runs, self.values, strict=True)
            },
            "metric": self.metric,
            "difference": gap,
            "interval": None if gap is None or margin is None else [gap - margin, gap + margin],
            "p": p,
            "significant": self.real,
            "resampled": self.unit,
            **{
                name: {key: dict(zip("ab", pair, strict=True)) for key, pair in getattr(self, name).items()}
                for name in ("recordings", "layers", "classes")
            },
            "disagreements": list(map(vars, self.disagreements)),
        }


def compare_runs(
    a: str,
    b: str,
    registry: AnyPath = "registry.db",
    *,
    corpus: str | None = None,
    metric: str = "ser",
    collar_s: float | None = None,
    layers: Sequence[str] | None = None,
    most: int = 10,
    catalog: Catalog | None = None,
) -> Comparison:
    """Compare two runs on the same data, both under the first one's scoring unless another is given."""
    store, catalog = Registry(registry), catalog or load_plugins()
    measure = catalog.metrics[catalog.get("metric", metric).name]
    stored = find_runs(store.runs(), a, b, corpus=corpus)
    for run in stored:
        if run.error is not None:
            raise InputError(f"{run.label} failed, so it has no score. `earmark show {run.id}` says why")
    evidence = Evidence(store, stored, rescored(stored[0].scoring, collar_s, layers))
    one, other = evidence.runs
    estimates = bootstrap([evidence.units(one), evidence.units(other)], measure)
    first, second = breakdown(one.total), breakdown(other.total)

    def errors(view: str) -> dict[str, Pair]:
        return {
            name: (own["error"], second[view][name]["error"])
            for name, own in first[view].items()
            if own["reference_seconds"]
        }

    return Comparison(
        (one, other),
        metric,
        (measure(one.total), measure(other.total)),
        estimates.difference(0, 1),
        evidence.unit,
        estimates.units,
        {id_: (measure(tally), measure(other.tallies[id_])) for id_, tally in one.tallies.items()},
        errors("layers"),
        errors("classes"),
        heapq.nlargest(
            most,
            (
                found
                for recording in evidence.recordings
                for found in _disagreements(
                    recording.id, evidence.stretches(one, recording), evidence.stretches(other, recording)
                )
            ),
            key=lambda found: found.end - found.start,
        ),
    )


def _disagreements(recording: str, ours: list[Stretch], theirs: list[Stretch]) -> Iterator[Disagreement]:
    while ours and theirs:
        one, other = ours[-1], theirs[-1]
        start, end = max(one.start, other.start), min(one.end, other.end)
        if end > start and one.system != other.system:
            yield Disagreement(recording, start, end, *map(set_name, (one.reference, one.system, other.system)))
        (ours if one.start > other.start else theirs).pop()
