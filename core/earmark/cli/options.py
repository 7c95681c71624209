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
    Option("--format", metavar="NAME", help="rttm, audacity, textgrid, lab, htk, csv, tsv, json, or a plugin's."),
]
Force = Annotated[bool, Option("--force", help="Replace files that are already there.")]


def listed(text: str | None) -> list[str] | None:
    """An option that holds a list with commas between."""
    return None if text is None else [part.strip() for part in text.split(",")]
