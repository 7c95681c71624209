"""`score` and `convert`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import earmark
from earmark.cli.options import (
    By,
    Collar,
    Columns,
    Force,
    FormatName,
    Json,
    Label,
    Layers,
    Mappings,
    PluginFiles,
    ScoreFiles,
    Split,
    Uem,
    Where,
    read_where,
)
from earmark.views.terminal import print_json, progress_bar, tell_written
from earmark_scorer.vocabulary import parse_mapping


def score(
    reference: Annotated[Path, Argument(metavar="REF", help="A label file, a folder of them, or a corpus.")],
    system: Annotated[Path, Argument(metavar="HYP", help="The system's labels, in any format.")],
    uem: Uem = None,
    collar: Collar = None,
    layers: Layers = None,
    map: Mappings = None,
    columns: Columns = None,
    label: Label = None,
    scores: ScoreFiles = None,
    split: Split = None,
    tags: Annotated[Path | None, Option(metavar="FILE", help="A table of the recordings' tags.")] = None,
    by: By = None,
    where: Where = None,
    metric: Annotated[
        list[str] | None, Option(metavar="NAME", help="One more, such as 'event_f1(tolerance_s=1)'. Repeatable.")
    ] = None,
    recordings: Annotated[bool, Option("--recordings", help="List every recording, however many there are.")] = False,
    plugin: PluginFiles = None,
    csv: Annotated[bool, Option("--csv", help="Print a row for each recording, then the pooled row.")] = False,
    json: Json = False,
) -> None:
    """Score label files against references."""
    from earmark.views.score import score_rows, score_sheets
    from earmark.views.sheets import as_csv, print_sheets
    from earmark_scorer.metrics.names import find_measure

    catalog = earmark.load_plugins(plugin)
    with progress_bar() as progress:
        result = earmark.score(
            reference,
            system,
            uem=uem,
            collar_s=collar,
            layers=layers,
            mapping=parse_mapping(map or ()),
            columns=columns,
            label=label,
            scores=scores,
            split=split,
            tags=tags,
            where=read_where(where),
            catalog=catalog,
            progress=progress,
        )
    metrics = catalog.metrics | {name: find_measure(name, catalog.metrics, result.layers) for name in metric or ()}
    if json:
        print_json(result.to_json(metrics, by=by))
    elif csv:
        print(as_csv(score_rows(result, metrics, by=by)), end="")
    else:
        print_sheets(list(score_sheets(result, metrics, by=by, every=recordings)))


def convert(
    source: Annotated[Path, Argument(metavar="IN", help="A label file, or a folder of them.")],
    target: Annotated[str, Argument(metavar="OUT", help="A file, whose suffix names the format, or a folder.")],
    format: FormatName = None,
    map: Mappings = None,
    columns: Columns = None,
    label: Label = None,
    force: Force = False,
    plugin: PluginFiles = None,
    json: Json = False,
) -> None:
    """Write labels in another format."""
    mapping, catalog = parse_mapping(map or ()), earmark.load_plugins(plugin)
    files = earmark.convert(
        source, target, format=format, mapping=mapping, columns=columns, label=label, overwrite=force, catalog=catalog
    )
    tell_written(files, json)
