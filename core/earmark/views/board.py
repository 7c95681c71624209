"""A leaderboard as a table, and a campaign's own tables."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from earmark.registry.run import TIMINGS, Run
from earmark.views.names import figure, heading, scoring_text
from earmark.views.sheets import UNDEFINED, Sheet
from earmark_scorer import LAYERS, MEASURES, InputError
from earmark_scorer.vocabulary import has_2010_classes

if TYPE_CHECKING:
    from earmark.campaign.tables import Pivot
    from earmark.leaderboard.board import Board
    from earmark.leaderboard.rows import Row
    from earmark_scorer.units import Units

_MOST_FAILURES = 10


def choose_columns(board: Board, chosen: Sequence[str] | None = None, sort: str | None = None) -> list[str]:
    """The columns asked for, or else those that suit the board's layers, and every plugin's metric."""
    whole = board.whole or board
    first = whole.rows[0]
    if chosen:
        return list(dict.fromkeys(_check_column(name, first) for name in chosen))
    layers = {layer for row in whole.rows[:1] for layer in row.layer_names}
    usual = ["fala", "nist"] if has_2010_classes(layers) else ["accuracy", "precision", "recall", "f1"]
    added = [name for name in first.metrics if name not in MEASURES]
    timings = ["xrt", "peak_mb"] if any(row.run.kind != "submitted" for row in whole.rows) else []
    return list(dict.fromkeys(["ser", *usual, *added, *timings, board.metric, _check_column(sort or "ser", first)]))


def _check_column(name: str, row: Row) -> str:
    for spelling in (name, name.lower()):
        if spelling in row.metrics or spelling in TIMINGS:
            return spelling
    try:
        row.find_measure(name)
    except InputError:
        known = ", ".join([*row.metrics, *TIMINGS])
        raise InputError(f"There is no column {name!r}. Choose from: {known}; or add a layer, as in f1_sp") from None
    return name


def with_wholes(boards: Sequence[Board]) -> list[Board]:
    """Each breakdown, after the board of all its groups together."""
    return list({id(one): one for board in boards for one in (board.whole or board, board)}.values())


def board_sheet(board: Board, columns: Sequence[str], *, notes: bool = True) -> Sheet:
    headers = ["#", "System"]
    for name in columns:
        headers.append(heading(name))
        if name == board.metric:
            headers += ["95 %", "SD"] if _has_seeds(board) else ["95 %"]
    has_seeds = "SD" in headers
    rows = [
        [str(row.rank or UNDEFINED), _name_system(row), *_list_cells(row, board.metric, columns, has_seeds)]
        for row in board.rows
    ]
    title = f"{board.title}: {scoring_text(board.evidence.scoring, find_scored_share(board))}"
    return Sheet(title, headers, rows, (1,), list(board_notes(board)) if notes else [])


def find_scored_share(board: Board) -> float | None:
    return next((row.scored_share for row in board.rows if row.run.error is None), None)


def describe_run(run: Run, labelled: Sequence[str] | None = None, name_layer: Callable[[str], str] = str) -> list[str]:
    """What sets a run apart from one that was trained and timed here on all the layers."""
    remarks = [run.kind] if run.kind in ("pretrained", "command", "submitted", "saved") else []
    if folds := run.provenance.get("folds"):
        remarks.append(f"{folds['count']} folds")
    if set(run.covers) < set(LAYERS) and not set(labelled or LAYERS) <= set(run.covers):
        remarks.append(f"{'+'.join(map(name_layer, run.covers))} only")
    if run.error is not None:
        remarks.append("failed")
    return remarks


def describe_row(row: Row, name_layer: Callable[[str], str] = str) -> list[str]:
    seeds = [f"{len(row.seeds)} seeds"] if len(row.seeds) > 1 else []
    return [*describe_run(row.run, row.evidence.scoring.layers, name_layer), *seeds, *row.marks]


def describe_units(units: Units) -> str:
    names = {"blocks": "blocks of time", "recordings": "recordings"}
    return f"{units.count} {names.get(units.kind, f'values of {units.kind}')}"


def board_notes(board: Board) -> Iterator[str]:
    ranking = f"Ranked by {heading(board.metric)}, {'highest' if board.highest else 'lowest'} first."
    if any(row.margin is not None for row in board.rows):
        yield f"{ranking} Bootstrap over {describe_units(board.evidence.units)}; a shared rank is a tie."
    elif any(row.rank for row in board.rows):
        yield f"{ranking} There is too little audio to tell systems apart."
    if _has_seeds(board):
        yield "A row with seeds is their mean, and SD is their standard deviation."
    yield from list_caveats(board)


def list_caveats(board: Board) -> Iterator[str]:
    if any(row.pareto for row in board.rows):
        yield "* No other system beats it in both error and speed."
    if any(row.other_cpu for row in board.rows):
        yield "~ Timed on another kind of CPU than the rest."
    if marks := dict.fromkeys(mark for row in board.rows for mark in row.marks):
        yield f"A row from {' or '.join(marks)} has no rank until it is run again."
    if any(row.run.kind == "command" for row in board.rows):
        yield "A command's xRT includes its start-up and decoding."
    for run in [row.run for row in board.rows if row.run.error is not None][:_MOST_FAILURES]:
        cause = (run.error or "").strip().rpartition("\n")[2][:300]
        yield f"{describe_failure(run)}: {cause} (earmark show {run.id})"


def describe_failure(run: Run) -> str:
    return f"{run.label} failed {f'on {run.failed_on}' if run.failed_on else 'in training'}"


def _has_seeds(board: Board) -> bool:
    return any(len(row.seeds) > 1 for row in board.rows)


def _name_system(row: Row) -> str:
    name = f"{row.label} ({', '.join(remarks)})" if (remarks := describe_row(row)) else row.label
    return f"{name}\N{NO-BREAK SPACE}*" if row.pareto else name


def _list_cells(row: Row, metric: str, columns: Sequence[str], has_seeds: bool) -> Iterator[str]:
    for name in columns:
        text = figure(name, row.value(name))
        yield f"~{text}" if row.other_cpu and name in TIMINGS and name != "peak_mb" else text
        if name == metric:
            yield "" if row.margin is None else f"±{figure(name, row.margin)}"
            if has_seeds:
                yield figure(name, row.spread(name))


def pivot_sheet(pivot: Pivot) -> Sheet:
    """A dimension that has one value all along is left out of the column headings."""
    varying = [at for at in range(len(pivot.column_names)) if len({column[at] for column in pivot.columns}) > 1]

    def header(column: Sequence[Any]) -> str:
        return "\n".join(_name_value(pivot.column_names[at], column[at], named=True) for at in varying or [-1])

    def cell(row: Sequence[Any], column: Sequence[Any], value: float | None) -> str:
        return figure(dict(zip(pivot.row_names + pivot.column_names, [*row, *column], strict=True))["metric"], value)

    rows = [
        [
            *map(_name_value, pivot.row_names, row),
            *(cell(row, column, value) for column, value in zip(pivot.columns, values, strict=True)),
        ]
        for row, values in zip(pivot.rows, pivot.cells, strict=True)
    ]
    headers = [*(name.removeprefix("model.") for name in pivot.row_names), *map(header, pivot.columns)]
    return Sheet(f"{pivot.title} ({pivot.corpus}, {pivot.split})", headers, rows, range(len(pivot.row_names)))


def _name_value(dimension: str, value: object, *, named: bool = False) -> str:
    if dimension == "metric":
        return heading(str(value))
    if value is None:
        return UNDEFINED
    return f"{dimension}\n{value}" if named and not isinstance(value, str) else str(value)
