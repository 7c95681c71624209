"""A campaign's tables: a pivot of parameters against metrics.

A dimension is `system`, `recording`, `metric`, a parameter, or `model.KEY` from a model's summary.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from earmark.campaign.file import TableEntry
from earmark.plugins.catalog import Catalog
from earmark.registry.run import TIMINGS, Run
from earmark_scorer import InputError

if TYPE_CHECKING:
    from earmark.campaign.campaign import Campaign

Point = tuple[str, Mapping[str, Any]]
Heading = tuple[Any, ...]

_OVERALL = "Overall"
_SPECIAL = ("system", "recording", "metric")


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


def check_table(table: TableEntry, points: Sequence[Point], catalog: Catalog, in_file: Collection[str]) -> None:
    """Refuse unknown names, and a table that would put two runs into one cell."""
    if unknown := [name for name in table.systems or () if name not in in_file]:
        raise InputError(f"the campaign has no system {', '.join(unknown)}. Its systems: {', '.join(in_file)}")
    for name in table.metrics:
        if name not in TIMINGS:
            catalog.get("metric", name)
    own = [point for point in points if table.systems is None or point[0] in table.systems]
    parameters = dict.fromkeys(name for _, values in own for name in values)
    for name in [*table.rows, *table.columns, *table.where] if own else ():
        if name not in (*_SPECIAL, *parameters) and not name.startswith("model."):
            raise InputError(f"the table has no dimension {name!r}. Choose from: {', '.join([*_SPECIAL, *parameters])}")
    cells: dict[str, Point] = {}
    for point in (point for point in own if _belongs(point, table)):
        system, values = cells.setdefault(repr([_value(name, point) for name in table.rows + table.columns]), point)
        if (system, values) != point:
            differing = ["system"] if system != point[0] else [key for key in values if values[key] != point[1][key]]
            raise InputError(f"two runs would share a cell; add {', '.join(differing)} to rows, columns or where")


def campaign_tables(campaign: Campaign, runs: Iterable[Run]) -> list[Pivot]:
    """Each of the campaign's tables, for each corpus and split. Failed runs leave their cells empty."""
    groups: dict[tuple[str, str], list[Run]] = {}
    for run in runs:
        groups.setdefault((run.corpus_digest, run.split), []).append(run)
    metrics = campaign.catalog.metrics
    return [
        _pivot(table, own, metrics)
        for group in groups.values()
        for table in campaign.tables
        if (own := [run for run in group if _belongs((run.system, run.parameters), table)])
    ]


def _belongs(point: Point, table: TableEntry) -> bool:
    wanted = ((name, values if isinstance(values, list) else [values]) for name, values in table.where.items())
    named = table.systems is None or point[0] in table.systems
    return named and all(_value(name, point) in values for name, values in wanted)


def _value(name: str, point: Point) -> Any:
    return point[0] if name == "system" else point[1].get(name)


def _pivot(table: TableEntry, runs: Sequence[Run], metrics: Mapping[str, Any]) -> Pivot:
    by_metric = "metric" in table.rows + table.columns
    row_names, column_names = tuple(table.rows), (*table.columns, *(() if by_metric else ("metric",)))
    cells: dict[tuple[Heading, Heading], float | None] = {}
    for run in runs:
        summary = run.provenance.get("model")
        facts = {**run.parameters, "system": run.system}
        facts |= {f"model.{key}": value for key, value in summary.items()} if isinstance(summary, dict) else {}
        tallies = [*(run.tallies.items() if "recording" in row_names + column_names else ()), (_OVERALL, run.total)]
        for recording, tally in tallies:
            for metric in table.metrics:
                facts |= {"recording": recording, "metric": metric}
                timing = getattr(run, metric, None) if tally is run.total else None
                value = None if run.error else timing if metric in TIMINGS else metrics[metric](tally)
                cells[_heading(row_names, facts), _heading(column_names, facts)] = value
    rows, columns = (list(dict.fromkeys(headings)) for headings in zip(*cells, strict=True))
    values = [[cells.get((row, column)) for column in columns] for row in rows]
    return Pivot(table.title, runs[0].corpus, runs[0].split, row_names, column_names, rows, columns, values)


def _heading(names: Sequence[str], facts: Mapping[str, Any]) -> Heading:
    return tuple(json.dumps(value) if isinstance(value, list | dict) else value for value in map(facts.get, names))
