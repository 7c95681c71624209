"""A description of every plugin, and of each that cannot load."""

from typing import Any

from earmark.plugins.catalog import KINDS, Catalog, Origin, Plugin, load_plugins
from earmark.plugins.parameters import parameters_of
from earmark.plugins.traits import decision_of, layers_of
from earmark_scorer import InputError


def list_plugins(catalog: Catalog | None = None) -> list[dict[str, Any]]:
    """JSON rows. One whose kind is `problem` stands for a package or file that did not load whole.

    >>> [row["suffixes"] for row in list_plugins() if row["name"] == "elan"]
    [['.eaf']]
    """
    catalog = catalog or load_plugins(warn=False)
    rows = [_describe(plugin) for kind in KINDS for plugin in catalog.of_kind(kind).values()]
    return rows + [_row("problem", origin.name, origin, problem) for origin, problem in catalog.problems]


def _row(kind: str, name: str, origin: Origin, problem: str | None) -> dict[str, Any]:
    source = {"origin": origin.package, "version": origin.version, "available": problem is None, "problem": problem}
    return {"kind": kind, "name": name, **source, "about": "", "parameters": {}, "layers": None, "suffixes": []}


def _describe(plugin: Plugin) -> dict[str, Any]:
    value = plugin.value
    try:
        parameters = parameters_of(value) if plugin.kind in ("segmenter", "feature") else {}
    except InputError as error:
        return _row(plugin.kind, plugin.name, plugin.origin, str(error))
    if plugin.kind == "segmenter" and (decision := decision_of(value)):
        parameters = decision.to_settings() | parameters
    nested = [name for name in ("source", "parts") if plugin.kind == "feature" and name in parameters]
    return _row(plugin.kind, plugin.name, plugin.origin, plugin.unavailable) | {
        "about": (getattr(value, "description", None) or value.__doc__ or "").strip().partition("\n")[0],
        "parameters": parameters | {name: _formula(getattr(value, name)) for name in nested},
        "layers": layers_of(value) if plugin.kind == "segmenter" else None,
        "suffixes": list(getattr(value, "suffixes", ())),
    }


def _formula(feature: Any) -> str:
    """What a composed feature is made of, as in `deltas(mfcc+energy)`."""
    if isinstance(feature, tuple | list):
        return "+".join(map(_formula, feature))
    if hasattr(feature, "parts"):
        return _formula(feature.parts)
    return type(feature).__name__.lower() + (f"({_formula(feature.source)})" if hasattr(feature, "source") else "")
