"""Leaderboards: one for each corpus, split and scoring, so that unlike runs are never ranked together."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from earmark.files import AnyPath
from earmark.leaderboard.evidence import Evidence
from earmark.leaderboard.naming import newest, on_corpus
from earmark.plugins.catalog import Catalog, load_plugins
from earmark.registry.registry import Registry
from earmark.registry.run import TIMINGS, Run, rescored
from earmark_scorer import METRICS, InputError, Metric, Scoring, bootstrap


@dataclass(frozen=True)
class Row:
    """`values` holds every metric and timing. `margin` is the half-width of the ranking metric's 95 % interval."""

    run: Run
    values: Mapping[str, float | None]
    rank: int | None = None
    margin: float | None = None
    pareto: bool = False
    other_cpu: bool = False


@dataclass(frozen=True)
class Board:
    """Rows ranked by `metric`. The bootstrap drew `units` recordings or blocks."""

    evidence: Evidence
    metric: str
    rows: list[Row]
    units: int

    @property
    def title(self) -> str:
        run = self.rows[0].run
        return f"{run.corpus} ({run.split}, {run.corpus_digest[:6]})"

    def to_json(self) -> list[dict[str, Any]]:
        return [
            {
                "rank": row.rank,
                **row.run.to_json(),
                **row.values,
                "ranked_by": self.metric,
                "interval": _interval(row.values[self.metric], row.margin, clip=self.metric in METRICS),
                "resampled": self.evidence.unit,
                "pareto": row.pareto,
                "other_cpu": row.other_cpu,
            }
            for row in self.rows
        ]


def leaderboards(
    registry: AnyPath = "registry.db",
    *,
    corpora: Collection[str] | None = None,
    systems: Collection[str] | None = None,
    sort: str = "ser",
    descending: bool = False,
    collar_s: float | None = None,
    layers: Sequence[str] | None = None,
    catalog: Catalog | None = None,
) -> list[Board]:
    """Rank the newest run of each row. Sorting by a timing changes the order, and leaves the ranks to SER.

    `corpora` are names or the starts of digests, and `systems` are names or patterns such as `bk-*`.
    """
    store, metrics = Registry(registry), (catalog or load_plugins()).metrics
    if sort not in metrics and (sort := sort.lower()) not in (*metrics, *TIMINGS):
        raise InputError(f"There is no metric {sort!r}. Choose from: {', '.join([*metrics, *TIMINGS])}")
    runs = _chosen(store.runs(), corpora, systems)
    groups: dict[tuple[str, str, Scoring], list[Run]] = {}
    refusals = []
    for run in runs:
        try:
            groups.setdefault((run.corpus_digest, run.split, rescored(run.scoring, collar_s, layers)), []).append(run)
        except InputError as refusal:  # this corpus does not label those layers, and another may
            refusals.append(refusal)
    if refusals and not groups:
        raise refusals[0]
    boards = []
    for (_, _, scoring), own in groups.items():
        shown = newest(own, scoring)
        boards.append(_board(Evidence(store, shown, scoring), metrics, sort, descending))
    return boards


def _chosen(runs: list[Run], corpora: Collection[str] | None, systems: Collection[str] | None) -> list[Run]:
    if corpora and runs:
        ids = {run.id for corpus in corpora for run in on_corpus(runs, corpus)}
        runs = [run for run in runs if run.id in ids]
    if not (systems and runs):
        return runs
    kept = [
        run for run in runs if any(name in (run.system, run.label) or fnmatchcase(run.label, name) for name in systems)
    ]
    if not kept:
        names = dict.fromkeys(run.system for run in runs)
        raise InputError(f"No run matches {', '.join(systems)}. The systems are: {', '.join(names)}")
    return kept


def _board(evidence: Evidence, metrics: Mapping[str, Metric], sort: str, descending: bool) -> Board:
    ranking = sort if sort in metrics else "ser"
    rows = [Row(run, _values(run, metrics)) for run in evidence.runs]
    scored = [row for row in rows if row.values[ranking] is not None]
    estimates = bootstrap([evidence.units(row.run) for row in scored], metrics[ranking])
    highest = descending and sort == ranking and ranking not in METRICS
    usual_cpu = next(iter(Counter(row.run.cpu for row in scored if row.run.cpu).most_common(1)), (None,))[0]
    ranks, front = estimates.ranks(highest=highest), _pareto(scored, ranking, highest)
    ranked = [
        Row(row.run, row.values, ranks[at], estimates.margin(at), front[at], row.run.cpu not in (None, usual_cpu))
        for at, row in enumerate(scored)
    ]
    rest = [row for row in rows if row.values[ranking] is None]
    sign = -1 if descending else 1
    ordered = sorted(
        [*ranked, *rest],
        key=lambda row: (
            row.run.error is not None,
            row.values[sort] is None,
            sign * (row.values[sort] or 0),
            row.run.label,
        ),
    )
    return Board(evidence, ranking, ordered, estimates.units)


def _values(run: Run, metrics: Mapping[str, Metric]) -> dict[str, float | None]:
    scores = {name: None if run.error is not None else metric(run.total) for name, metric in metrics.items()}
    return scores | {name: getattr(run, name) for name in TIMINGS}


def _pareto(rows: Iterable[Row], metric: str, highest: bool) -> list[bool]:
    """Whether no other timed system is as good in both error and speed, and better in one."""
    points = np.array([(row.values[metric], row.run.xrt) for row in rows], np.float64).reshape(-1, 2)
    errors, times = points[:, 0] * (-1 if highest else 1), points[:, 1]
    as_good = (errors <= errors[:, None]) & (times <= times[:, None])
    return [bool(on) for on in ~(as_good & ~as_good.T).any(axis=1) & ~np.isnan(times)]


def _interval(value: float | None, margin: float | None, *, clip: bool) -> list[float] | None:
    if value is None or margin is None:
        return None
    return [max(value - margin, 0.0) if clip else value - margin, value + margin]
