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
    int | None, Option("--jobs", "-j", min=1, metavar="N", help="Worker processes. Default: one for each core.")
]
