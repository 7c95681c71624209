"""The campaign file: its shape, and the systems that its grids stand for."""

import itertools
import math
import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from earmark.models.system import System, flatten_settings
from earmark.plugins.catalog import Catalog
from earmark.registry.run import SEED
from earmark.running.command import Command
from earmark.toml_files import Strict
from earmark_scorer import LAYERS, InputError
from earmark_scorer.formats.layout import Layout
from earmark_scorer.vocabulary import name_classes

MOST_SYSTEMS = 10_000


@dataclass(frozen=True)
class SystemEntry(Strict):
    """A plugin or a saved `model`, with `set`, each point of each `grid` and each seed; or an outside `command`."""

    name: str
    set: dict[str, Any] = field(default_factory=dict)
    grid: dict[str, Any] | list[dict[str, Any]] = field(default_factory=dict)
    seeds: list[int] | None = None
    model: str | None = None
    command: list[str] | None = None
    depends: list[str] | None = None
    format: str | None = None
    layers: list[str] | None = None
    map: dict[str, str] | None = None
    columns: str | list[str] | None = None
    label: str | None = None

    def systems(self, folder: Path, catalog: Catalog) -> list[System]:
        if (self.command is not None or self.model is not None) and self.name in catalog.of_kind("segmenter"):
            raise InputError(f"a plugin is already called {self.name}; give this system another name")
        if self.command is not None:
            return [System(self.name, command=self._make_command(self.command, folder, catalog))]
        if self.format or self.layers or self.map or self.columns or self.label or self.depends is not None:
            raise InputError(
                "format, layers and map go with a command, as do depends, columns and label; "
                "a plugin's parameters go under set"
            )
        model = None if self.model is None else folder / self.model
        return [System(self.name, flatten_settings(self.set) | point, model=model) for point in self._list_points()]

    def _list_points(self) -> list[dict[str, Any]]:
        grids = []
        for grid in (self.grid if isinstance(self.grid, list) else [self.grid]) or [{}]:
            axes = flatten_settings(grid) | ({} if self.seeds is None else {SEED: self.seeds})
            grids.append({key: values if isinstance(values, list) else [values] for key, values in axes.items()})
        if empty := [key for grid in grids for key, values in grid.items() if not values]:
            raise InputError(f"the grid gives no value for {', '.join(empty)}")
        if (size := sum(math.prod(map(len, grid.values())) for grid in grids)) > MOST_SYSTEMS:
            raise InputError(f"the grid has {size:,} points, over the limit of {MOST_SYSTEMS:,}")
        return [dict(zip(grid, point, strict=True)) for grid in grids for point in itertools.product(*grid.values())]

    def _make_command(self, arguments: list[str], folder: Path, catalog: Catalog) -> Command:
        if self.set or self.grid or self.seeds or self.model:
            raise InputError("a command takes no set or grid, seeds or model; put its options in the argument list")
        slots = {"{audio}": "{audio}", "{output}": "{output"}
        if missing := [name for name, start in slots.items() if not any(start in part for part in arguments)]:
            raise InputError(f"the command needs {' and '.join(missing)} among its arguments")
        program = shutil.which(folder / arguments[0] if Path(arguments[0]).name != arguments[0] else arguments[0])
        if program is None:
            raise InputError(f"cannot find the program {arguments[0]!r}, or it may not be run")
        depends = [folder / name for name in self.depends or ()]
        if absent := [str(path) for path in depends if not path.exists()]:
            raise InputError(f"depends names {', '.join(absent)}, which is not there")
        named = (folder / text for part in arguments[1:] for text in {part, part.partition("=")[2]})
        layout = Layout.of(self.columns, self.label)
        return Command(
            tuple(arguments),
            catalog.get("format", self.format or "rttm").name,
            name_classes(self.layers or LAYERS),
            self.map or {},
            layout.columns,
            layout.label,
            folder,
            (Path(program), *sorted(filter(os.path.isfile, named)), *depends),
            declared=self.depends is not None,
        )


@dataclass(frozen=True)
class ScoringEntry(Strict):
    collar: float | None = None
    layers: str | list[str] | None = None


@dataclass(frozen=True)
class Selection(Strict):
    """Run each entry's grid on `split`, and only its best point by this metric on the scored split.

    With `thresholds`, each class's threshold is chosen there too. `highest` overrides the metric's own direction.
    """

    metric: str = "ser"
    highest: bool | None = None
    thresholds: bool = False
    split: str = "dev"


@dataclass(frozen=True)
class Folds(Strict):
    """Cross-validation, with the recordings dealt into folds one by one, or whole groups of them `by` a tag."""

    count: int = 5
    by: str | None = None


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
    split: str | None = None
    scoring: ScoringEntry = ScoringEntry()
    select: Selection | None = None
    folds: Folds | None = None
    systems: list[SystemEntry] = field(default_factory=list)
    tables: list[TableEntry] = field(default_factory=list)
