"""A campaign's tables: a pivot of parameters against metrics.

A dimension is `system`, `corpus`, `recording`, `metric`, a tag, a parameter, or `model.KEY` from a model's summary.
Runs that differ only in `seed` share a cell, which holds their mean.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean
from typing import Any, Protocol

from earmark.campaign.file import SystemEntry, TableEntry
from earmark.campaign.folds import Ground
from earmark.models.system import Built
from earmark.plugins.catalog import Catalog
from earmark.registry.run import SEED, TIMINGS, Run, pool_timing
from earmark_scorer import InputError
from earmark_scorer.cases import Case, Cases
from earmark_scorer.metrics.names import find_measure
from earmark_scorer.optional import make_dataframe

Facts = Mapping[str, Any]
Heading = tuple[Any, ...]

_OVERALL = "Overall"
_OF_RECORDINGS = ("corpus", "recording")


class HasTables(Protocol):
    @property
    def tables(self) -> Sequence[TableEntry]: ...

    @property
    def catalog(self) -> Catalog: ...


@dataclass(frozen=True)
class Pivot:
    """`cells[row][column]`, where a heading holds one value for each of its dimensions."""

    title: str
    corpus: str
    split: str
    row_names: tuple[str, ...]
    column_names: tuple[str, ...]
    rows: list[Heading]
    columns: list[Heading]
    cells: list[list[float | None]]

    def to_dataframe(self) -> Any:
        """A pandas DataFrame with a row for each cell: its dimensions, and its `value`."""
        names = (*self.row_names, *self.column_names, "value")
        return make_dataframe(
            [
                dict(zip(names, (*row, *column, value), strict=True))
                for row, values in zip(self.rows, self.cells, strict=True)
                for column, value in zip(self.columns, values, strict=True)
            ]
        )


def check_table(
    table: TableEntry,
    systems: Sequence[Built],
    grounds: Sequence[Ground],
    catalog: Catalog,
    entries: Sequence[SystemEntry],
) -> None:
    """Refuse unknown names, and a table that would put two runs into one cell."""
    in_file = dict.fromkeys(entry.name for entry in entries)
    if unknown := [name for name in table.systems or () if name not in in_file]:
        raise InputError(f"the campaign has no system {', '.join(unknown)}. Its systems: {', '.join(in_file)}")
    for name in table.metrics:
        if name not in TIMINGS:
            find_measure(name, catalog.metrics, [label for ground in grounds for label in ground.classes])
    points = [{**one.parameters, "system": one.system.name} for one in systems]
    points = [point for point in points if table.systems is None or point["system"] in table.systems]
    tags = (tag for ground in grounds for one in ground.recordings for tag in one.tags)
    known = dict.fromkeys(["system", *_OF_RECORDINGS, "metric", *(name for point in points for name in point), *tags])
    for name in [*table.rows, *table.columns, *table.where] if points else ():
        if name not in known and not name.startswith("model."):
            raise InputError(f"the table has no dimension {name!r}. Choose from: {', '.join(known)}")
    cells: dict[str, Facts] = {}
    for point in (point for point in points if _matches(point, table.where, among=point)):
        first = cells.setdefault(repr([point.get(name) for name in table.rows + table.columns]), point)
        differing = [key for key in {**first, **point} if key != SEED and first.get(key) != point.get(key)]
        if differing:
            names = "system" if "system" in differing else ", ".join(differing)
            raise InputError(f"two runs would share a cell; add {names} to rows, columns or where")


def campaign_tables(campaign: HasTables, runs: Iterable[Run]) -> list[Pivot]:
    """Each of the campaign's tables, for each split, and for each corpus unless that is a dimension of the table.

    >>> from earmark import load_campaign
    >>> campaign_tables(load_campaign("toy", systems=["neural"]), [])
    []
    """
    groups: dict[tuple[str, str, int], list[Run]] = defaultdict(list)
    for run, (number, table) in product(runs, enumerate(campaign.tables)):
        if table.systems is None or run.system in table.systems:
            corpus = "" if "corpus" in table.rows + table.columns else run.split_digest
            groups[corpus, run.split, number].append(run)
    pivots = (_pivot(campaign.tables[number], own, campaign.catalog) for (_, _, number), own in groups.items())
    return [pivot for pivot in pivots if pivot is not None]


def _matches(facts: Facts, where: Facts, among: Iterable[str]) -> bool:
    """Whether the facts meet those conditions that are `among` these names."""
    wanted = {name: where[name] if isinstance(where[name], list) else [where[name]] for name in among if name in where}
    return all(facts.get(name) in values for name, values in wanted.items())


def _describe_run(run: Run) -> dict[str, Any]:
    summary = run.provenance.get("model")
    model = {f"model.{key}": value for key, value in summary.items()} if isinstance(summary, dict) else {}
    return {**run.parameters, **model, "system": run.system}


def _pivot(table: TableEntry, runs: Sequence[Run], catalog: Catalog) -> Pivot | None:
    row_names, column_names = tuple(table.rows), tuple(table.columns)
    if "metric" not in row_names + column_names:
        column_names += ("metric",)
    variants = defaultdict(list)
    for run in runs:
        variants[run.variant].append(run)
    values: dict[tuple[Heading, Heading], list[float | None]] = defaultdict(list)
    for own in variants.values():
        for facts, value in _measure_cells(table, own, catalog):
            values[_heading(row_names, facts), _heading(column_names, facts)].append(value)
    if not values:
        return None
    rows, columns = (list(dict.fromkeys(headings)) for headings in zip(*values, strict=True))
    cells = [[_average(values.get((row, column), [None])) for column in columns] for row in rows]
    corpus = " + ".join(dict.fromkeys(run.corpus for run in runs))
    return Pivot(table.title, corpus, runs[0].split, row_names, column_names, rows, columns, cells)


def _measure_cells(table: TableEntry, runs: Sequence[Run], catalog: Catalog) -> Iterator[tuple[Facts, float | None]]:
    """The cells of one system, which has a run on each corpus. Failed runs leave their cells empty."""
    facts = _describe_run(runs[0])
    described = [
        ({**case.truth.tags, "corpus": run.corpus, "recording": case.truth.id}, case)
        for run in runs
        for case in (run.score.cases if run.score else ())
    ]
    of_recordings = {*_OF_RECORDINGS, *(name for own, _ in described for name in own)} - facts.keys()
    if not _matches(facts, table.where, among=table.where.keys() - of_recordings):
        return
    dimensions = [name for name in table.rows + table.columns if name in of_recordings]
    groups: dict[Heading, list[Case]] = defaultdict(list)
    kept = [(own, case) for own, case in described if _matches(own, table.where, among=of_recordings)]
    for own, case in kept if dimensions else ():
        groups[tuple(own.get(name, "") for name in dimensions)].append(case)
    failed = any(run.error is not None for run in runs)
    whole = Cases(case for _, case in kept)
    parts = {**groups, (_OVERALL,) * len(dimensions): [] if failed else whole.cases}
    for heading, cases in parts.items():
        named, part = dict(zip(dimensions, heading, strict=True)), whole.part(cases)
        timed = [run for run in runs if named.get("corpus", _OVERALL) in (run.corpus, _OVERALL)]
        is_whole_run = all(value == _OVERALL for name, value in named.items() if name != "corpus")
        for metric in table.metrics:
            if metric in TIMINGS:
                value = pool_timing(timed, metric) if is_whole_run else None
            else:
                value = find_measure(metric, catalog.metrics, whole.layers).pool(part) if cases else None
            yield {**facts, **named, "metric": metric}, value


def _average(values: Sequence[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return fmean(defined) if len(defined) == len(values) else None


def _heading(names: Sequence[str], facts: Facts) -> Heading:
    return tuple(json.dumps(value) if isinstance(value, list | dict) else value for value in map(facts.get, names))
