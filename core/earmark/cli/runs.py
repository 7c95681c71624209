"""`submit`, `export` and `remove`: moving runs into and out of the registry."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import earmark
from earmark.cli.boards import RunName, print_boards_of
from earmark.cli.options import (
    REGISTRY,
    Collar,
    Columns,
    CorpusName,
    Force,
    FormatName,
    Json,
    Label,
    Layers,
    Mappings,
    PluginFiles,
    RegistryFile,
    ScoreFiles,
    Split,
    Uem,
)
from earmark.views.terminal import plain, print_json, progress_bar, tell_written
from earmark_scorer.vocabulary import parse_mapping


def submit(
    name: Annotated[str, Argument(help="What to call the system.")],
    corpus: Annotated[Path, Option("--corpus", metavar="CORPUS", help="A corpus, or its references.")],
    output: Annotated[Path | None, Argument(metavar="[HYP]", help="Its label file, or a folder of them.")] = None,
    scores: ScoreFiles = None,
    split: Annotated[str, Option(metavar="NAME", help="The split that it labelled.")] = "test",
    uem: Uem = None,
    map: Mappings = None,
    columns: Columns = None,
    label: Label = None,
    covers: Annotated[str | None, Option(metavar="sp,mu", help="The layers that the system tries to label.")] = None,
    collar: Collar = None,
    layers: Layers = None,
    plugin: PluginFiles = None,
    registry: RegistryFile = REGISTRY,
    json: Json = False,
) -> None:
    """Put another tool's output on the leaderboard."""
    catalog = earmark.load_plugins(plugin)
    with progress_bar() as progress:
        run = earmark.submit(
            name,
            output,
            corpus,
            registry,
            scores=scores,
            split=split,
            uem=uem,
            columns=columns,
            label=label,
            mapping=parse_mapping(map or ()),
            covers=covers,
            collar_s=collar,
            layers=layers,
            catalog=catalog,
            progress=progress,
        )
    print_boards_of([run], registry, catalog, json)


def export(
    run: RunName,
    target: Annotated[str, Argument(metavar="OUT", help="A file, whose suffix names the format, or a folder.")],
    format: FormatName = None,
    corpus: CorpusName = None,
    split: Split = None,
    force: Force = False,
    plugin: PluginFiles = None,
    registry: RegistryFile = REGISTRY,
    json: Json = False,
) -> None:
    """Write a run's timelines as label files."""
    catalog = earmark.load_plugins(plugin)
    tell_written(
        earmark.export_run(
            run, target, registry, corpus=corpus, split=split, format=format, overwrite=force, catalog=catalog
        ),
        json,
    )


def remove(
    runs: Annotated[list[str], Argument(metavar="RUN...", help="A number removes one run; a name, its whole row.")],
    corpus: CorpusName = None,
    split: Split = None,
    registry: RegistryFile = REGISTRY,
    json: Json = False,
) -> None:
    """Delete runs from the registry."""
    removed = earmark.remove_runs(*runs, registry=registry, corpus=corpus, split=split)
    if json:
        print_json([run.to_json() for run in removed])
    else:
        print("\n".join(plain(f"Removed run {run.id}: {run.label} on {run.corpus}") for run in removed))
