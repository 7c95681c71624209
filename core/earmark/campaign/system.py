"""A system: the plain data from which any process can build a segmenter."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from earmark.plugins.catalog import Catalog
from earmark.plugins.command import Command
from earmark.plugins.expressions import feature_step
from earmark.plugins.parameters import configured, feature_names, parameter_names, parameters_of
from earmark.registry.run import Kind
from earmark_scorer import InputError


@dataclass(frozen=True)
class System:
    """A plugin's name, or a name for an outside command, and the parameters to set."""

    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    command: Command | None = None

    def base(self, catalog: Catalog) -> Any:
        return self.command or catalog.get("segmenter", self.name).value

    def build(self, catalog: Catalog) -> Any:
        """The segmenter, or an InputError for a wrong name, parameter or feature."""
        segmenter = configured(self.name, self.base(catalog), self.settings)
        for expression in feature_names(segmenter):
            feature_step(expression, catalog)
        return segmenter

    def changes(self, catalog: Catalog) -> dict[str, Any]:
        """The parameters that differ from the plugin's own."""
        own = parameters_of(self.base(catalog))
        return {name: value for name, value in parameters_of(self.build(catalog)).items() if value != own[name]}


def kind_of(segmenter: object) -> Kind:
    if isinstance(segmenter, Command):
        return "command"
    if hasattr(segmenter, "segment"):
        return "pretrained" if hasattr(segmenter, "fit") else "untrained"
    return "trained"


def with_settings(systems: Sequence[System], settings: Mapping[str, Any], catalog: Catalog) -> list[System]:
    """Apply `--set`: KEY goes to each system that has it, and NAME.KEY, which wins, to one."""
    known = {system.name: [] if system.command else parameter_names(system.base(catalog)) for system in systems}
    chosen: dict[str, dict[str, Any]] = {name: {} for name in known}
    for key in sorted(settings, key=lambda key: "." in key):
        owner, _, parameter = key.rpartition(".")
        if owner and owner not in known:
            raise InputError(f"--set {key}: {owner} is not among the systems, which are: {', '.join(known)}")
        candidates = [owner] if owner else list(known)
        takers = [name for name in candidates if parameter in known[name]]
        if not takers:
            lists = "".join(f"\n  {name}: {', '.join(known[name]) or 'none'}" for name in candidates)
            raise InputError(f"--set {key}: there is no parameter {parameter!r}. The parameters are:{lists}")
        for name in takers:
            chosen[name][parameter] = settings[key]
    return [replace(system, settings={**system.settings, **chosen[system.name]}) for system in systems]
