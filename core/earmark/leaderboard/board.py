"""Leaderboards: one for each scored split and scoring."""

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from earmark.files import AnyPath
from earmark.leaderboard.evidence import Evidence, View
from earmark.leaderboard.gather import group_boards, group_pools, make_rows, mark_outdated
from earmark.leaderboard.naming import on_corpus, on_split
from earmark.leaderboard.rows import Row, estimate_rows
from earmark.plugins.catalog import Catalog, load_plugins
from earmark.registry.registry import DamageError, Registry
from earmark.registry.run import TIMINGS, Run
from earmark_scorer import MEASURES, InputError
from earmark_scorer.cases import Where, group_by_tag
from earmark_scorer.optional import make_dataframe


@dataclass(frozen=True)
class Board:
    """Rows ranked by `metric`, in which the `highest` may be the best.

    Under a breakdown, `group` is its tag and value, and `whole` the board of all the groups together.
    """

    evidence: Evidence
    metric: str
    highest: bool
    rows: list[Row]
    group: Mapping[str, str] = field(default_factory=dict)
    whole: "Board | None" = None

    @property
    def title(self) -> str:
        runs = self.evidence.samples
        place = runs[0].split if len(runs) > 1 else f"{runs[0].split}, {runs[0].split_digest[:6]}"
        where = (self.evidence.view.where or {}).items()
        conditions = [f"{tag}={value if isinstance(value, str) else '|'.join(value)}" for tag, value in where]
        return ", ".join([f"{' + '.join(run.corpus for run in runs)} ({place})", *conditions])

    @property
    def units(self) -> int:
        return self.evidence.units.count

    def to_json(self, columns: Sequence[str] = ()) -> list[dict[str, Any]]:
        """`columns` are more metrics to give, such as `f1_sp`."""
        rows = [self._describe(row, columns) for row in self.rows]
        if self.whole is not None:
            overall = {row.run.id: row for row in self.whole.rows}
            for row, described in zip(self.rows, rows, strict=True):
                described |= {"group": dict(self.group), "overall": overall[row.run.id].values}
        return rows

    def to_dataframe(self) -> Any:
        """A pandas DataFrame with a row for each system."""
        return make_dataframe(self.to_table())

    def to_table(self, columns: Sequence[str] | None = None) -> list[dict[str, object]]:
        """Flat rows: the chosen metrics and timings, or else all, and each layer's too."""
        table: list[dict[str, object]] = []
        for row in self.rows:
            facts = {"corpus": " + ".join(run.corpus for run in row.seeds[0]), "split": row.run.split}
            scoring, (low, high) = self.evidence.scoring, self._interval(row) or (None, None)
            figures = {name: row.value(name) for name in columns} if columns else row.values | _flatten(row.layers)
            table.append(
                {
                    **facts,
                    **self.group,
                    "collar_s": scoring.collar_s,
                    "rank": row.rank,
                    "system": row.run.system,
                    "kind": row.run.kind,
                    "status": row.run.status,
                    "layers": ",".join(scoring.layers or ()),
                    "parameters": json.dumps(row.run.parameters),
                    **figures,
                    f"{self.metric}_low": low,
                    f"{self.metric}_high": high,
                    "pareto": row.pareto,
                    "label": row.label,
                    "marks": ", ".join(row.marks),
                    "seeds": len(row.seeds),
                    "spread": row.spread(self.metric),
                }
            )
        return table

    def _describe(self, row: Row, columns: Sequence[str]) -> dict[str, Any]:
        return {
            "rank": row.rank,
            **row.to_json(),
            **{name: row.value(name) for name in (self.metric, *columns)},
            "ranked_by": self.metric,
            "interval": self._interval(row),
            "spread": row.spread(self.metric),
            "resampled": self.evidence.units.kind,
            "pareto": row.pareto,
            "other_cpu": row.other_cpu,
        }

    def _interval(self, row: Row) -> list[float] | None:
        value = row.value(self.metric)
        if value is None or row.margin is None:
            return None
        low, high = value - row.margin, value + row.margin
        if self.metric in row.metrics and self.metric not in MEASURES:  # A plugin's metric has no known range.
            return [low, high]
        return [max(low, 0.0), min(high, 100.0) if self.highest else high]


def _flatten(layers: Mapping[str, Mapping[str, float | None]]) -> dict[str, float | None]:
    return {f"{name}_{layer}": own[name] for layer, own in layers.items() for name in MEASURES if name in own}


def leaderboards(
    registry: AnyPath = "registry.db",
    *,
    corpora: Collection[str] | None = None,
    split: str | None = None,
    systems: Collection[str] | None = None,
    sort: str = "ser",
    descending: bool = False,
    collar_s: float | None = None,
    layers: str | Sequence[str] | None = None,
    by: str | None = None,
    where: Where | None = None,
    resample: str | None = None,
    pool: bool = False,
    catalog: Catalog | None = None,
) -> list[Board]:
    """Rank the newest run of each row. Sorting by a timing changes the order, and leaves the ranks to SER.

    `corpora` are names or the starts of digests, and `systems` are names or patterns such as `bk-*`. `by` gives a
    board for each value of a tag, `resample` draws whole groups by a tag, and `pool` ranks the corpora as one.

    >>> from earmark import submit
    >>> _ = submit("copy", "toy/test", "toy", "boards.db")
    >>> [(row["rank"], row["system"], row["f1"]) for row in leaderboards("boards.db", sort="f1")[0].to_json()]
    [(1, 'copy', 100.0)]
    """
    store, metrics = Registry(registry), (catalog or load_plugins()).metrics
    view = View(collar_s, layers, where, resample)
    sort = next((name for name in (sort, sort.lower()) if name in metrics or name in TIMINGS), sort)
    runs = on_split(store.runs(), split)
    if corpora and runs:
        corpora = [corpora] if isinstance(corpora, str) else corpora
        digests = {run.split_digest for corpus in corpora for run in on_corpus(runs, corpus)}
        runs = [run for run in runs if run.split_digest in digests]
    every = group_boards(runs, view)
    marks = {id_: own for board in every for id_, own in mark_outdated(board).items()}
    chosen = _choose_systems(every, systems)
    boards: list[Board] = []
    refusals = []
    for parts in group_pools(chosen) if pool else ([one] for one in chosen):
        if rows := make_rows(parts, marks, store, view, metrics):
            try:
                boards += _rank_groups(rows, by, sort, descending)
            except DamageError:
                raise
            except InputError as refusal:  # This board lacks the tag or the layer, and another may have it.
                refusals.append(refusal)
    if refusals and not boards:
        raise refusals[0]
    return boards


def _choose_systems(boards: list[list[Run]], patterns: Collection[str] | None) -> list[list[Run]]:
    if not (patterns and boards):
        return boards
    names = [patterns] if isinstance(patterns, str) else patterns

    def is_chosen(run: Run) -> bool:
        labels = run.system, run.label, run.label_without_seed
        return any(name in labels or fnmatchcase(run.label, name) for name in names)

    if chosen := [own for runs in boards if (own := list(filter(is_chosen, runs)))]:
        return chosen
    systems = dict.fromkeys(run.system for runs in boards for run in runs)
    raise InputError(f"No run matches {', '.join(names)}. The systems are: {', '.join(systems)}")


def _rank_groups(rows: list[Row], tag: str | None, sort: str, descending: bool) -> list[Board]:
    whole = rank_rows(rows, sort, descending)
    if tag is None:
        return [whole]
    return list(break_down(whole, tag, sort, descending))


def break_down(whole: Board, tag: str, sort: str, descending: bool = False) -> list[Board]:
    """A board for each value of a tag."""
    boards = []
    for value in group_by_tag(whole.evidence.truths, tag):
        evidence = whole.evidence.narrow(tag, value)
        rows = [Row(row.seeds, evidence, row.metrics, row.marks) for row in whole.rows]
        boards.append(replace(rank_rows(rows, sort, descending), group={tag: value}, whole=whole))
    return boards


def rank_rows(rows: list[Row], sort: str, descending: bool = False) -> Board:
    metric = "ser" if sort in TIMINGS else sort
    direction = rows[0].find_measure(metric).higher_is_better
    highest = descending and sort == metric if direction is None else direction
    ranked = [row for row in rows if row.value(metric) is not None and not row.marks]
    estimates = estimate_rows(ranked, metric)
    cpus = Counter(row.run.cpu for row in ranked if row.run.cpu)
    usual_cpu = max(cpus, key=cpus.__getitem__, default=None)
    front = _find_front(ranked, metric, highest)
    for place, (row, rank) in enumerate(zip(ranked, estimates.ranks(highest=highest), strict=True)):
        row.rank, row.margin, row.pareto = rank, estimates.margin(place), front[place]
        row.other_cpu = row.run.cpu not in (None, usual_cpu)
    falling = descending or (highest and sort == metric)

    def order(row: Row) -> tuple[bool, bool, bool, float, str]:
        value = row.value(sort)
        signed = -(value or 0) if falling else value or 0
        return row.run.error is not None, bool(row.marks), value is None, signed, row.label

    return Board(rows[0].evidence, metric, highest, sorted(rows, key=order))


def _find_front(rows: Sequence[Row], metric: str, highest: bool) -> list[bool]:
    """Whether no other timed system is as good in both error and speed, and better in one."""
    values, times = np.array([(row.value(metric), row.value("xrt")) for row in rows], np.float64).reshape(-1, 2).T
    errors = -values if highest else values
    as_good = (errors <= errors[:, None]) & (times <= times[:, None])
    return [bool(on) for on in ~(as_good & ~as_good.T).any(axis=1) & ~np.isnan(times)]
