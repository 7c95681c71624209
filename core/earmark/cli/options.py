"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

REGISTRY = Path("registry.db")

Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
PluginFiles = Annotated[
    list[Path] | None, Option("--plugin", metavar="FILE.py", help="Load plugins from this file too. Repeatable.")
]
RegistryFile = Annotated[Path, Option("--registry", metavar="FILE", help="The SQLite registry.")]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Set a parameter; NAME.KEY=VALUE picks one system. Repeatable."),
]
Jobs = Annotated[
    int | None,
    Option("--jobs", "-j", min=1, max=1024, metavar="N", help="Worker processes. Default: one for each core."),
]
Collar = Annotated[
    float | None,
    Option(
        "--collar",
        metavar="S",
        help="Seconds left out on each side of a reference boundary. Default: the corpus's, or 1.",
    ),
]
Layers = Annotated[str | None, Option("--layers", metavar="sp,mu", help="Score only these layers.")]
Mappings = Annotated[
    list[str] | None, Option("--map", metavar="FROM=TO", help="Read one label as another. Repeatable.")
]
Uem = Annotated[Path | None, Option("--uem", metavar="FILE", help="The regions to score.")]
CorpusName = Annotated[str | None, Option("--corpus", metavar="NAME", help="Look only at runs on this corpus.")]
FormatName = Annotated[
    str | None,
    Option("--format", metavar="NAME", help="rttm, audacity, textgrid, elan, csv, flat, or any in `earmark plugins`."),
]
Force = Annotated[bool, Option("--force", help="Replace files that are already there.")]
Fresh = Annotated[bool, Option("--fresh", help="Do all the work again, whatever was done before.")]
Split = Annotated[str | None, Option("--split", metavar="NAME", help="Only this split of the corpus.")]
By = Annotated[str | None, Option("--by", metavar="TAG", help="Give the figures for each value of this tag too.")]
Where = Annotated[
    list[str] | None, Option("--where", metavar="TAG=VALUE", help="Only the recordings with this tag. Repeatable.")
]
Columns = Annotated[
    str | None, Option("--columns", metavar="start,end,label", help="What each column of a table holds.")
]
Label = Annotated[str | None, Option("--label", metavar="NAME", help="The label of every record in a table.")]
ScoreFiles = Annotated[
    Path | None, Option("--scores", metavar="PATH", help="The system's scores over time: a table, or a folder of them.")
]


def split_names(text: str | None) -> list[str] | None:
    from earmark.plugins.parameters import split_list

    return None if text is None else split_list(text)


def read_where(conditions: list[str] | None) -> dict[str, list[str]] | None:
    if not conditions:
        return None
    from earmark_scorer.cases import parse_where

    return parse_where(conditions)
