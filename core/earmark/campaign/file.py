"""The campaign file: its shape, and the systems that its grids stand for."""

import itertools
import math
import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from earmark.campaign.system import System
from earmark.plugins.catalog import Catalog
from earmark.plugins.command import Command
from earmark.toml_files import Strict
from earmark_scorer import LAYERS, InputError, Scoring

MOST_SYSTEMS = 10_000


@dataclass(frozen=True)
class SystemEntry(Strict):
    """A plugin with `set` and each point of each `grid`, or an outside `command`."""

    name: str
    set: dict[str, Any] = field(default_factory=dict)
    grid: dict[str, Any] | list[dict[str, Any]] = field(default_factory=dict)
    command: list[str] | None = None
    format: str | None = None
    layers: list[str] | None = None
    map: dict[str, str] | None = None

    def systems(self, folder: Path, catalog: Catalog) -> list[System]:
        if self.command is not None:
            return [System(self.name, command=self._command(self.command, folder, catalog))]
        if self.format or self.layers or self.map:
            raise InputError("format, layers and map go with a command; a plugin's parameters go under set")
        grids = [
            {key: values if isinstance(values, list) else [values] for key, values in grid.items()}
            for grid in (self.grid if isinstance(self.grid, list) else [self.grid]) or [{}]
        ]
        if empty := [key for grid in grids for key, values in grid.items() if not values]:
            raise InputError(f"the grid gives no value for {', '.join(empty)}")
        if (size := sum(math.prod(map(len, grid.values())) for grid in grids)) > MOST_SYSTEMS:
            raise InputError(f"the grid has {size:,} points, over the limit of {MOST_SYSTEMS:,}")
        return [
            System(self.name, self.set | dict(zip(grid, point, strict=True)))
            for grid in grids
            for point in itertools.product(*grid.values())
        ]

    def _command(self, arguments: list[str], folder: Path, catalog: Catalog) -> Command:
        if self.set or self.grid:
            raise InputError("a command takes no set or grid; put its options in the argument list")
        if self.name in catalog.of_kind("segmenter"):
            raise InputError(f"a plugin is already called {self.name}; give the command another name")
        if missing := [slot for slot in ("{audio}", "{output}") if not any(slot in part for part in arguments)]:
            raise InputError(f"the command needs {' and '.join(missing)} among its arguments")
        program = shutil.which(folder / arguments[0] if Path(arguments[0]).name != arguments[0] else arguments[0])
        if program is None:
            raise InputError(f"cannot find the program {arguments[0]!r}, or it may not be run")
        format = catalog.get("format", self.format or "rttm").name
        named = (folder / text for part in arguments[1:] for text in {part, part.partition("=")[2]})
        files = (Path(program), *sorted(filter(os.path.isfile, named)))
        layers = Scoring(layers=tuple(self.layers or LAYERS)).layers or LAYERS
        return Command(tuple(arguments), format, layers, self.map or {}, folder, files)


@dataclass(frozen=True)
class ScoringEntry(Strict):
    collar: float | None = None
    layers: list[str] | None = None


@dataclass(frozen=True)
class Selection(Strict):
    """Run each entry's grid on `dev`, and only its best point by this metric on `test`."""

    metric: str = "ser"
    highest: bool = False


@dataclass(frozen=True)
class TableEntry(Strict):
    """A pivot of the runs of `systems` whose parameters match `where`."""

    title: str
    rows: list[str]
    columns: list[str] = field(default_factory=list)
    metrics: list[str] = field(default_factory=lambda: ["ser"])
    systems: list[str] | None = None
    where: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class CampaignFile(Strict):
    corpora: list[str] = field(default_factory=list)
    plugins: list[str] = field(default_factory=list)
    scoring: ScoringEntry = ScoringEntry()
    select: Selection | None = None
    systems: list[SystemEntry] = field(default_factory=list)
    tables: list[TableEntry] = field(default_factory=list)
