"""`leaderboard`, `compare`, `show`, `report` and `charts`: the commands that read the registry."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import earmark
from earmark.cli.options import (
    REGISTRY,
    By,
    Collar,
    CorpusName,
    Json,
    Layers,
    PluginFiles,
    RegistryFile,
    Split,
    Where,
    read_where,
    split_names,
)
from earmark.views.terminal import print_json, tell, tell_written

if TYPE_CHECKING:
    from earmark.plugins.catalog import Catalog
    from earmark.registry.run import Run

RunName = Annotated[str, Argument(help="A system's name, a row's label, or a run's number.")]
Corpora = Annotated[list[str] | None, Option("--corpus", metavar="NAME", help="Only this corpus. Repeatable.")]
Systems = Annotated[
    list[str] | None, Option("--system", "-s", metavar="NAME", help="Only these systems, as in 'bk-*'. Repeatable.")
]
Sort = Annotated[str, Option(metavar="METRIC", help="Any metric or timing, such as f1, f1_mu or xrt.")]
Pool = Annotated[bool, Option("--pool", help="Rank the corpora as one.")]
Resample = Annotated[str | None, Option(metavar="TAG", help="Let the bootstrap draw whole groups by this tag.")]
Most = Annotated[int, Option(min=1, metavar="N", help="How many stretches to list.")]


class Layout(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"
    markdown = "markdown"
    latex = "latex"


def leaderboard(
    corpus: Corpora = None,
    split: Split = None,
    system: Systems = None,
    sort: Sort = "ser",
    descending: Annotated[bool, Option("--descending", help="Highest first.")] = False,
    columns: Annotated[str | None, Option(metavar="ser,miss", help="The metrics and timings to show.")] = None,
    collar: Collar = None,
    layers: Layers = None,
    by: By = None,
    where: Where = None,
    resample: Resample = None,
    pool: Pool = False,
    format: Annotated[Layout, Option(case_sensitive=False, help="How to print it.")] = Layout.table,
    plugin: PluginFiles = None,
    registry: RegistryFile = REGISTRY,
    json: Json = False,
) -> None:
    """Rank the stored runs of each corpus."""
    from earmark.views.board import board_sheet, choose_columns, with_wholes
    from earmark.views.sheets import as_csv, as_latex, as_markdown, print_sheets

    boards = earmark.leaderboards(
        registry,
        corpora=corpus,
        split=split,
        systems=system,
        sort=sort,
        descending=descending,
        collar_s=collar,
        layers=layers,
        by=by,
        where=read_where(where),
        resample=resample,
        pool=pool,
        catalog=earmark.load_plugins(plugin),
    )
    shown = {id(board): choose_columns(board, split_names(columns), sort) for board in with_wholes(boards)}
    sheets = (board_sheet(board, shown[id(board)], notes=board.whole is None) for board in with_wholes(boards))
    if json or format == Layout.json:
        print_json([row for board in boards for row in board.to_json(shown[id(board)])])
    elif format == Layout.csv:
        tables = (board.to_table(shown[id(board)] if columns else None) for board in with_wholes(boards))
        print(as_csv([row for table in tables for row in table]), end="")
    elif format == Layout.table:
        print_sheets(sheets)
    else:
        print("\n".join(map(as_markdown if format == Layout.markdown else as_latex, sheets)), end="")
    if not boards:
        tell(f"{registry} holds no run yet. Try `earmark demo`, or `earmark run CORPUS` on your own audio.")


def print_boards_of(runs: Sequence[Run], registry: Path, catalog: Catalog, json: bool) -> None:
    """The boards that these runs are on, with their other rows."""
    from earmark.views.board import board_sheet, choose_columns
    from earmark.views.sheets import print_sheets

    every = earmark.leaderboards(registry, corpora={run.split_digest for run in runs}, catalog=catalog)
    keys = {run.board for run in runs}
    boards = [board for board in every if board.rows[0].run.board in keys]
    if json:
        print_json([row for board in boards for row in board.to_json()])
    else:
        print_sheets(board_sheet(board, choose_columns(board)) for board in boards)


def compare(
    a: RunName,
    b: RunName,
    corpus: CorpusName = None,
    split: Split = None,
    metric: Annotated[str, Option(metavar="NAME", help="The metric to compare.")] = "ser",
    collar: Collar = None,
    layers: Layers = None,
    by: By = None,
    where: Where = None,
    resample: Resample = None,
    most: Most = 10,
    plugin: PluginFiles = None,
    registry: RegistryFile = REGISTRY,
    json: Json = False,
) -> None:
    """Say whether two runs really differ, and where."""
    from earmark.views.runs import comparison_sheets
    from earmark.views.sheets import print_sheets

    comparison = earmark.compare_runs(
        a,
        b,
        registry,
        corpus=corpus,
        split=split,
        metric=metric,
        collar_s=collar,
        layers=layers,
        by=by,
        where=read_where(where),
        resample=resample,
        most=most,
        catalog=earmark.load_plugins(plugin),
    )
    if json:
        print_json(comparison.to_json())
    else:
        print_sheets(comparison_sheets(comparison))


def show(
    run: RunName,
    corpus: CorpusName = None,
    split: Split = None,
    recording: Annotated[str | None, Option(metavar="ID", help="Draw this one, and list only its errors.")] = None,
    collar: Collar = None,
    layers: Layers = None,
    by: By = None,
    where: Where = None,
    most: Most = 10,
    plugin: PluginFiles = None,
    registry: RegistryFile = REGISTRY,
    json: Json = False,
) -> None:
    """Show a run's parameters, its errors and a timeline."""
    from earmark.views.runs import run_sheets
    from earmark.views.sheets import print_sheets

    details = earmark.run_details(
        run,
        registry,
        corpus=corpus,
        split=split,
        recording=recording,
        collar_s=collar,
        layers=layers,
        where=read_where(where),
        most=most,
    )
    metrics = earmark.load_plugins(plugin).metrics
    if json:
        print_json(details.to_json(metrics, by=by))
    else:
        print_sheets(list(run_sheets(details, metrics, by)))


def report(
    out: Annotated[Path, Option("--out", "-o", metavar="FILE", help="The page to write.")] = Path("report.html"),
    corpus: Corpora = None,
    split: Split = None,
    system: Systems = None,
    sort: Sort = "ser",
    collar: Collar = None,
    layers: Layers = None,
    where: Where = None,
    pool: Pool = False,
    audio: Annotated[
        Path | None,
        Option(metavar="DIR", help="Where the audio is. Default: where it was last read, or by the registry."),
    ] = None,
    plugin: PluginFiles = None,
    registry: RegistryFile = REGISTRY,
    json: Json = False,
) -> None:
    """Write one HTML page, with charts and with errors that play."""
    boards = earmark.leaderboards(
        registry,
        corpora=corpus,
        split=split,
        systems=system,
        sort=sort,
        collar_s=collar,
        layers=layers,
        where=read_where(where),
        pool=pool,
        catalog=earmark.load_plugins(plugin),
    )
    tell_written([earmark.write_report(boards, out, audio=audio)], json)


def charts(
    out: Annotated[Path, Option("--out", "-o", metavar="DIR", help="The folder to write them in.")] = Path("charts"),
    format: Annotated[str, Option(metavar="svg|pdf", help="PDF needs the extra `pdf`.")] = "svg",
    corpus: Corpora = None,
    split: Split = None,
    system: Systems = None,
    sort: Sort = "ser",
    collar: Collar = None,
    layers: Layers = None,
    where: Where = None,
    pool: Pool = False,
    plugin: PluginFiles = None,
    registry: RegistryFile = REGISTRY,
    json: Json = False,
) -> None:
    """Write each of the report's charts as a file, for a paper."""
    boards = earmark.leaderboards(
        registry,
        corpora=corpus,
        split=split,
        systems=system,
        sort=sort,
        collar_s=collar,
        layers=layers,
        where=read_where(where),
        pool=pool,
        catalog=earmark.load_plugins(plugin),
    )
    tell_written(earmark.write_charts(boards, out, format=format), json)
