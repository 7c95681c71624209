"""`leaderboard`, `compare`, `show` and `report`: the commands that read the registry."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import earmark
from earmark.cli.options import REGISTRY, Collar, CorpusName, Json, Layers, PluginFiles, RegistryFile, listed
from earmark.views.terminal import print_json, tell, tell_written

if TYPE_CHECKING:
    from earmark.plugins.catalog import Catalog
    from earmark.registry.run import Run

RunName = Annotated[str, Argument(help="A system's name, a row's label, or a run's number.")]
Corpora = Annotated[list[str] | None, Option("--corpus", metavar="NAME", help="Only this corpus. Repeatable.")]
Systems = Annotated[
    list[str] | None, Option("--system", "-s", metavar="NAME", help="Only these systems, as in 'bk-*'. Repeatable.")
]
Most = Annotated[int, Option(min=1, metavar="N", help="How many stretches to list.")]


class Layout(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"
    markdown = "markdown"
    latex = "latex"


def leaderboard(
    corpus: Corpora = None,
    system: Systems = None,
    sort: Annotated[str, Option(metavar="METRIC", help="Any metric or timing, such as nist or xrt.")] = "ser",
    descending: Annotated[bool, Option("--descending", help="Highest first.")] = False,
    columns: Annotated[str | None, Option(metavar="ser,miss", help="The metrics and timings to show.")] = None,
    collar: Collar = None,
    layers: Layers = None,
    format: Annotated[Layout, Option(case_sensitive=False, help="How to print it.")] = Layout.table,
    plugin: PluginFiles = None,
    registry: RegistryFile = REGISTRY,
    json: Json = False,
) -> None:
    """Rank the stored runs of each corpus."""
    from earmark.views.board import board_columns, board_rows, board_sheet
    from earmark.views.sheets import as_csv, as_latex, as_markdown, print_sheets

    boards = earmark.leaderboards(
        registry,
        corpora=corpus,
        systems=system,
        sort=sort,
        descending=descending,
        collar_s=collar,
        layers=listed(layers),
        catalog=earmark.load_plugins(plugin),
    )
    names = board_columns(boards[0], listed(columns), sort) if boards else []
    sheets = (board_sheet(board, names) for board in boards)
    if json or format == Layout.json:
        print_json([row for board in boards for row in board.to_json()])
    elif format == Layout.csv:
        print(as_csv([row for board in boards for row in board_rows(board, names if columns else None)]), end="")
    elif format == Layout.table:
        print_sheets(sheets)
    else:
        print("\n".join(map(as_markdown if format == Layout.markdown else as_latex, sheets)), end="")
    if not boards:
        tell(f"{registry} holds no run yet. Try `earmark demo`, or `earmark run CORPUS` on your own audio.")


def print_boards_of(runs: Sequence[Run], registry: Path, catalog: Catalog, json: bool) -> None:
    """The boards that these runs are on, with their other rows."""
    from earmark.views.board import board_columns, board_sheet
    from earmark.views.sheets import print_sheets

    every = earmark.leaderboards(registry, corpora={run.corpus_digest for run in runs}, catalog=catalog)
    boards = [board for board in every if board.rows[0].run.row.board in {run.row.board for run in runs}]
    if json:
        print_json([row for board in boards for row in board.to_json()])
    else:
        print_sheets(board_sheet(board, board_columns(board, None)) for board in boards)


def compare(
    a: RunName,
    b: RunName,
    corpus: CorpusName = None,
    metric: Annotated[str, Option(metavar="NAME", help="The metric to compare.")] = "ser",
    collar: Collar = None,
    layers: Layers = None,
    most: Most = 10,
    plugin: PluginFiles = None,
    registry: RegistryFile = REGISTRY,
    json: Json = False,
) -> None:
    """Say whether two runs really differ, and where."""
    from earmark.views.runs import comparison_sheets
    from earmark.views.sheets import print_sheets

    catalog = earmark.load_plugins(plugin)
    comparison = earmark.compare_runs(
        a, b, registry, corpus=corpus, metric=metric, collar_s=collar, layers=listed(layers), most=most, catalog=catalog
    )
    if json:
        print_json(comparison.to_json())
    else:
        print_sheets(comparison_sheets(comparison))


def show(
    run: RunName,
    corpus: CorpusName = None,
    recording: Annotated[str | None, Option(metavar="ID", help="Draw this one, and list only its errors.")] = None,
    collar: Collar = None,
    layers: Layers = None,
    most: Most = 10,
    plugin: PluginFiles = None,
    registry: RegistryFile = REGISTRY,
    json: Json = False,
) -> None:
    """Show a run's parameters, its errors and a timeline."""
    from earmark.views.runs import run_sheets
    from earmark.views.sheets import print_sheets

    details = earmark.run_details(
        run, registry, corpus=corpus, recording=recording, collar_s=collar, layers=listed(layers), most=most
    )
    metrics = earmark.load_plugins(plugin).metrics
    if json:
        print_json(details.to_json(metrics))
    else:
        print_sheets(run_sheets(details, metrics))


def report(
    out: Annotated[Path, Option("--out", "-o", metavar="FILE", help="The page to write.")] = Path("report.html"),
    corpus: Corpora = None,
    system: Systems = None,
    collar: Collar = None,
    layers: Layers = None,
    audio: Annotated[
        Path | None, Option(metavar="DIR", help="Where the audio is. Default: where this machine last read it.")
    ] = None,
    plugin: PluginFiles = None,
    registry: RegistryFile = REGISTRY,
    json: Json = False,
) -> None:
    """Write one HTML page, with timelines that play."""
    catalog = earmark.load_plugins(plugin)
    boards = earmark.leaderboards(
        registry, corpora=corpus, systems=system, collar_s=collar, layers=listed(layers), catalog=catalog
    )
    tell_written([earmark.write_report(boards, out, audio=audio)], json)
