"""A system: the plain data from which any process can build a segmenter."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from earmark.cache.fingerprints import file_digest
from earmark.cache.keys import UNKEYED, key_of
from earmark.decision import DECISION_NAMES, Decision, is_decision_key
from earmark.models.file import Facts, load_model
from earmark.plugins.catalog import Catalog
from earmark.plugins.expressions import feature_step, parse_call
from earmark.plugins.parameters import configure, names_of_kind, parameter_names, parameters_of
from earmark.plugins.traits import decision_of
from earmark.running.command import Command
from earmark.running.contracts import Fits, Kind, Model, Scores, kind_of
from earmark.running.predict import Ready
from earmark.running.steps import Session, using
from earmark_scorer import InputError

_DEEPEST_MEMBER = 5


@dataclass(frozen=True)
class System:
    """A plugin's name, or a name for an outside `command` or a `model` file, and what the user has set."""

    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    command: Command | None = None
    model: Path | None = None

    def build(self, catalog: Catalog, *, final: bool = True) -> "Built":
        """Raises InputError for a wrong name, parameter or model file.

        The features and members that it names are checked too, unless `--set` may still replace them.
        """
        facts = None
        if self.model is not None:
            facts, base = _load_model(self.model, file_digest(str(self.model)), catalog)
        else:
            base = self.command or catalog.get("segmenter", self.name).value
        fields = parameter_names(base)
        decision = {
            key: _as_number(self.name, key, value) for key, value in self.settings.items() if _decides(key, fields)
        }
        segmenter = configure(
            self.name, base, {key: self.settings[key] for key in self.settings if key not in decision}
        )
        if final:
            _check_names(segmenter, catalog)
        built = Built(self, segmenter, decision, facts, catalog)
        built.check_decision()
        return built


@dataclass(frozen=True)
class SavedModel:
    """Stands for a model file in keys: its content, and what the user has set on it."""

    digest: str
    settings: Mapping[str, Any]
    model: Any = field(metadata=UNKEYED)


@dataclass(frozen=True)
class Built:
    """A segmenter with its parameters set. `own_decision` is what the user has set of the host's step."""

    system: System
    segmenter: Any
    own_decision: Mapping[str, float]
    facts: Facts | None
    catalog: Catalog = field(repr=False)

    @cached_property
    def kind(self) -> Kind:
        if self.system.command:
            return "command"
        if self.facts:
            return "saved"
        with using(Session(self.catalog)):
            return kind_of(self.segmenter)

    @property
    def decision(self) -> dict[str, float]:
        """What was set when the model was trained, and over that what is set now."""
        saved = self.facts.decision if self.facts else {}
        kept = {key: value for key, value in saved.items() if key.partition(".")[0] not in self.own_decision}
        return kept | dict(self.own_decision)

    @cached_property
    def keyed(self) -> object:
        """What the cache knows it by. The decision is no part of that."""
        if self.system.model is None:
            return self.segmenter
        return SavedModel(file_digest(str(self.system.model)), self.settings_without_decision, self.segmenter)

    @property
    def settings_without_decision(self) -> dict[str, Any]:
        return {key: value for key, value in self.system.settings.items() if key not in self.own_decision}

    @cached_property
    def key(self) -> str:
        return key_of(self.keyed)

    @cached_property
    def parameters(self) -> dict[str, Any]:
        """All of them, as JSON values."""
        declared = decision_of(self.segmenter)
        decision = declared.change(self.decision).to_settings() if declared else {}
        if self.facts is None:
            return decision | parameters_of(self.segmenter) | self.decision
        changes = {key: getattr(self.segmenter, key) for key in self.settings_without_decision}
        return {"segmenter": self.facts.segmenter, **self.facts.parameters, **changes, **self.decision}

    @property
    def changed(self) -> tuple[str, ...]:
        """The names of the parameters that the user set."""
        return tuple(name for name in self.parameters if name in self.system.settings)

    def as_ready(self) -> Ready:
        """For one that is not trained first."""
        if self.facts is None:
            return Ready.as_it_is(self.segmenter)
        return replace(Ready.as_it_is(self.segmenter, self.facts.layers), segmenter=self.keyed)

    def check_decision(self) -> None:
        if self.own_decision and not isinstance(self.segmenter, Scores | Fits):
            raise InputError(f"{self.system.name} gives no scores, so {', '.join(self.own_decision)} cannot be set")
        try:
            (decision_of(self.segmenter) or Decision()).change(self.decision)
        except InputError as error:
            raise InputError(f"{self.system.name}: {error}") from None


@lru_cache(maxsize=4)
def _load_model(path: Path, digest: str, catalog: Catalog) -> tuple[Facts, Model]:
    return load_model(path, catalog)


def _decides(key: str, fields: Sequence[str]) -> bool:
    """A plugin's own field of the same name wins over the host's step."""
    return is_decision_key(key) and key not in fields


def _as_number(name: str, key: str, value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise InputError(f"{name}.{key} cannot be {value!r}: it must be a number") from None


def _check_names(segmenter: object, catalog: Catalog, depth: int = 0) -> None:
    if depth > _DEEPEST_MEMBER:
        raise InputError("A segmenter cannot be its own member")
    for expression in names_of_kind(segmenter, "feature"):
        feature_step(expression, catalog)
    for expression in names_of_kind(segmenter, "segmenter"):
        name, settings = parse_call(expression)
        _check_names(configure(name, catalog.get("segmenter", name).value, settings), catalog, depth + 1)


def flatten_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """`threshold = {no = 0.3}`, as TOML reads `threshold.no = 0.3`, as the key `threshold.no`."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        if isinstance(value, Mapping) and key.rpartition(".")[2] in DECISION_NAMES:
            flat |= {f"{key}.{label}": own for label, own in value.items()}
        else:
            flat[key] = value
    return flat


def apply_settings(systems: Sequence[System], settings: Mapping[str, Any], catalog: Catalog) -> list[System]:
    """Apply `--set`: KEY goes to each system that has it, and NAME.KEY, which wins, to one.

    A key of the decision goes to the systems that declare one, or if none does, to all that can give scores.
    """
    if not settings:
        return list(systems)
    plugins = {system.name: system.build(catalog, final=False).segmenter for system in systems if not system.command}
    names = list(dict.fromkeys(system.name for system in systems))
    general: dict[str, dict[str, Any]] = {name: {} for name in names}
    special: dict[str, dict[str, Any]] = {name: {} for name in names}
    for key, value in flatten_settings(settings).items():
        owner = max((name for name in names if key.startswith(f"{name}.")), key=len, default=None)
        parameter = key.removeprefix(f"{owner}.") if owner else key
        if "." in parameter and not is_decision_key(parameter):
            stranger = parameter.partition(".")[0]
            raise InputError(f"--set {key}: {stranger} is not among the systems, which are: {', '.join(names)}")
        candidates = {name: plugin for name, plugin in plugins.items() if owner in (None, name)}
        if not (takers := _find_takers(parameter, candidates)):
            lists = "".join(
                f"\n  {name}: {', '.join(_settable(plugin)) or 'none'}" for name, plugin in candidates.items()
            )
            raise InputError(f"--set {key}: there is no parameter {parameter!r}. The parameters are:{lists}")
        for name in takers:
            (special if owner else general)[name][parameter] = value
    return [replace(one, settings={**one.settings, **general[one.name], **special[one.name]}) for one in systems]


def _find_takers(key: str, plugins: Mapping[str, object]) -> list[str]:
    takers = [name for name, plugin in plugins.items() if key in parameter_names(plugin)]
    if not is_decision_key(key):
        return takers
    declaring = [name for name, plugin in plugins.items() if name in takers or decision_of(plugin)]
    return declaring or [name for name, plugin in plugins.items() if isinstance(plugin, Scores | Fits)]


def _settable(plugin: object) -> list[str]:
    names = [*parameter_names(plugin), *(DECISION_NAMES if isinstance(plugin, Scores | Fits) else ())]
    return list(dict.fromkeys(names))
