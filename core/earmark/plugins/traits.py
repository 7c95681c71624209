"""The optional attributes of a segmenter or a model, each read in one place."""

from importlib.util import find_spec

from earmark.decision import Decision
from earmark_scorer import LAYERS


def layers_of(segmenter: object, usual: tuple[str, ...] = LAYERS) -> tuple[str, ...]:
    """The layers that it says it covers, or else the usual ones."""
    layers = getattr(segmenter, "layers", None)
    if isinstance(layers, tuple | list) and layers and all(isinstance(layer, str) for layer in layers):
        return tuple(layers)
    return usual


def decision_of(segmenter: object) -> Decision | None:
    """How it wants its scores turned into a timeline, if it leaves that to the host."""
    decision = getattr(segmenter, "decision", None)
    return decision if isinstance(decision, Decision) else None


def summary_of(model: object) -> object:
    return getattr(model, "summary", None)


def is_opt_in(segmenter: object) -> bool:
    return bool(getattr(segmenter, "opt_in", False))


def find_missing(plugin: object) -> str | None:
    """What it lacks here: a module in its `requires`, or whatever its `missing()` says."""
    for module, command in getattr(plugin, "requires", {}).items():
        if find_spec(module) is None:
            return f"needs {module}; install it with: {command}"
    missing = getattr(plugin, "missing", None)
    return missing() if callable(missing) else None
