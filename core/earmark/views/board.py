"""A leaderboard as a table, and a campaign's own tables."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from earmark.registry.run import TIMINGS, Run
from earmark.views.names import figure, heading, scoring_text
from earmark.views.sheets import UNDEFINED, Sheet
from earmark_scorer import LAYERS, METRICS, InputError

if TYPE_CHECKING:
    from earmark.campaign.tables import Pivot
    from earmark.leaderboard.board import Board, Row

_MOST_FAILURES = 10


def board_columns(board: Board, chosen: Sequence[str] | None, sort: str = "ser") -> list[str]:
    """The columns asked for, or else the usual ones and every plugin's metric."""
    known = list(board.rows[0].values)
    if unknown := [name for name in chosen or () if name not in known and name.lower() not in known]:
        raise InputError(f"There is no column {unknown[0]!r}. Choose from: {', '.join(known)}")
    added = [name for name in known if name not in METRICS and name not in TIMINGS]
    names = chosen or ["ser", "fala", "nist", *added, "xrt", "peak_mb", sort]
    return list(dict.fromkeys(name if name in known else name.lower() for name in names))


def board_sheet(board: Board, columns: Sequence[str]) -> Sheet:
    headers = ["#", "System"]
    for name in columns:
        headers += [heading(name), "95 %"] if name == board.metric else [heading(name)]
    rows = [[str(row.rank or UNDEFINED), _system(row), *_cells(row, board, columns)] for row in board.rows]
    share = next((row.run.total.scored_share for row in board.rows if row.rank), None)
    return Sheet(
        f"{board.title}: {scoring_text(board.evidence.scoring, share)}", headers, rows, (1,), list(board_notes(board))
    )


def board_rows(board: Board, columns: Sequence[str] | None) -> list[dict[str, object]]:
    """Flat rows for CSV: the chosen columns, or all of them."""
    rows = []
    for row in board.to_json():
        low, high = row["interval"] or (None, None)
        facts = {key: row[key] for key in ("corpus", "split", "collar_s", "rank", "system", "kind", "status")}
        facts |= {"layers": ",".join(row["scored_layers"] or ()), "parameters": json.dumps(row["parameters"])}
        figures = {name: row[name] for name in columns or board.rows[0].values}
        rows.append(
            facts | figures | {f"{board.metric}_low": low, f"{board.metric}_high": high, "pareto": row["pareto"]}
        )
    return rows


def remarks(run: Run) -> list[str]:
    """What sets a run apart from one that was trained and timed here on all three layers."""
    kind = [run.kind] if run.kind in ("pretrained", "command", "submitted") else []
    return (
        kind + [f"{'+'.join(run.covers)} only"] * (set(run.covers) < set(LAYERS)) + ["failed"] * (run.error is not None)
    )


def board_notes(board: Board) -> Iterator[str]:
    if any(row.margin is not None for row in board.rows):
        drawn = f"{board.units} {'blocks of time' if board.evidence.unit == 'blocks' else 'recordings'}"
        yield f"Errors in per cent. Bootstrap over {drawn}; a shared rank is a tie."
    elif any(row.rank for row in board.rows):
        yield "Errors in per cent. There is too little audio to tell systems apart."
    if any(row.pareto for row in board.rows):
        yield "* No other system beats it in both error and speed."
    if any(row.other_cpu for row in board.rows):
        yield "~ Timed on another kind of CPU than the rest."
    if any(row.run.kind == "command" for row in board.rows):
        yield "A command's xRT includes its start-up and decoding."
    for run in [row.run for row in board.rows if row.run.error is not None][:_MOST_FAILURES]:
        cause = (run.error or "").strip().rpartition("\n")[2][:300]
        yield f"{failure(run)}: {cause} (earmark show {run.id})"


def failure(run: Run) -> str:
    return f"{run.label} failed {f'on {run.failed_on}' if run.failed_on else 'in training'}"


def _system(row: Row) -> str:
    notes = remarks(row.run)
    return row.run.label + (f" ({', '.join(notes)})" if notes else "") + "\N{NO-BREAK SPACE}*" * row.pareto


def _cells(row: Row, board: Board, columns: Sequence[str]) -> Iterator[str]:
    for name in columns:
        yield "~" * (row.other_cpu and name in TIMINGS and name != "peak_mb") + figure(name, row.values[name])
        if name == board.metric:
            yield "" if row.margin is None else f"±{figure(name, row.margin)}"


def pivot_sheet(pivot: Pivot) -> Sheet:
    """A dimension that has one value all along is left out of the column headings."""
    varying = [at for at in range(len(pivot.column_names)) if len({column[at] for column in pivot.columns}) > 1]

    def header(column: Sequence[Any]) -> str:
        return "\n".join(_part(pivot.column_names[at], column[at], named=True) for at in varying or [-1])

    def cell(row: Sequence[Any], column: Sequence[Any], value: float | None) -> str:
        return figure(dict(zip(pivot.row_names + pivot.column_names, [*row, *column], strict=True))["metric"], value)

    rows = [
        [
            *map(_part, pivot.row_names, row),
            *(cell(row, column, value) for column, value in zip(pivot.columns, values, strict=True)),
        ]
        for row, values in zip(pivot.rows, pivot.cells, strict=True)
    ]
    headers = [*(name.removeprefix("model.") for name in pivot.row_names), *map(header, pivot.columns)]
    return Sheet(f"{pivot.title} ({pivot.corpus}, {pivot.split})", headers, rows, range(len(pivot.row_names)))


def _part(name: str, value: object, *, named: bool = False) -> str:
    if name == "metric":
        return heading(str(value))
    return UNDEFINED if value is None else f"{name}\n{value}" if named and not isinstance(value, str) else str(value)
