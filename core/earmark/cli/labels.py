"""`score` and `convert`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import earmark
from earmark.cli.options import Force, FormatName, Json, Layers, Mappings, PluginFiles, Uem, listed
from earmark.views.terminal import print_json, tell_written
from earmark_scorer.vocabulary import parse_mapping


def score(
    reference: Annotated[Path, Argument(metavar="REF", help="A label file, or a folder of them.")],
    system: Annotated[Path, Argument(metavar="HYP", help="The system's labels, in any format.")],
    uem: Uem = None,
    collar: Annotated[float, Option(metavar="S", help="Seconds left out on each side of a reference boundary.")] = 1.0,
    layers: Layers = None,
    map: Mappings = None,
    plugin: PluginFiles = None,
    csv: Annotated[bool, Option("--csv", help="Print a row for each recording, then the pooled row.")] = False,
    json: Json = False,
) -> None:
    """Score label files against references."""
    from earmark.views.score import score_rows, score_sheets
    from earmark.views.sheets import as_csv, print_sheets

    catalog = earmark.load_plugins(plugin)
    result = earmark.score(
        reference,
        system,
        uem=uem,
        collar_s=collar,
        layers=listed(layers),
        mapping=parse_mapping(map or ()),
        catalog=catalog,
    )
    if json:
        print_json(result.to_json(catalog.metrics))
    elif csv:
        print(as_csv(score_rows(result, catalog.metrics)), end="")
    else:
        print_sheets(score_sheets(result, catalog.metrics))


def convert(
    source: Annotated[Path, Argument(metavar="IN", help="A label file, or a folder of them.")],
    target: Annotated[str, Argument(metavar="OUT", help="A file, whose suffix names the format, or a folder.")],
    format: FormatName = None,
    map: Mappings = None,
    force: Force = False,
    plugin: PluginFiles = None,
    json: Json = False,
) -> None:
    """Write labels in another format."""
    mapping, catalog = parse_mapping(map or ()), earmark.load_plugins(plugin)
    tell_written(
        earmark.convert(source, target, format=format, mapping=mapping, overwrite=force, catalog=catalog), json
    )
