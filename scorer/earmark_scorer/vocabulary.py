"""What labels mean: the three layers, their aliases, and the classes of the 2010 evaluation."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from .errors import InputError, quoted

LAYERS = ("sp", "mu", "no")
CLASSES = ("mu", "sm", "sp", "sn")
NO_LAYER = "none"

_ALIASES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("sp", "speech", "male", "female"), ("sp",)),
    **dict.fromkeys(("mu", "music", "singing"), ("mu",)),
    **dict.fromkeys(("no", "noise"), ("no",)),
    "sm": ("sp", "mu"),
    "sn": ("sp", "no"),
    **dict.fromkeys(("ot", "other", "silence", "noenergy", NO_LAYER, ""), ()),
}


def rank(label: str) -> tuple[int, str]:
    """Sorts the layers as in `LAYERS`, then other labels alphabetically."""
    return LAYERS.index(label) if label in LAYERS else len(LAYERS), label


def in_order(labels: Iterable[str]) -> list[str]:
    return sorted(labels, key=rank)


@lru_cache(maxsize=4096)
def meaning(label: str) -> tuple[str, ...]:
    """The layers that a label stands for. A label that is no alias stands for itself."""
    parts = [part.strip() for part in label.lower().split("+")]
    if all(part in _ALIASES for part in parts) and (all(parts) or len(parts) == 1):
        return tuple(in_order({layer for part in parts for layer in _ALIASES[part]}))
    return (label.strip(),)


def is_alias(label: str) -> bool:
    return set(meaning(label)) <= set(LAYERS)


def mapped(label: str, mapping: Mapping[str, str]) -> str:
    """The label after a user's mapping, in which an exact match wins over one in another letter case."""
    if label in mapping:
        return mapping[label]
    folded = label.strip().lower()
    return next((to for source, to in mapping.items() if source.lower() == folded), label)


def parse_mapping(pairs: Iterable[str]) -> dict[str, str]:
    """`FROM=TO` texts as a mapping. An empty TO puts the label in no layer."""
    mapping: dict[str, str] = {}
    for pair in pairs:
        source, equals, to = (part.strip() for part in pair.rpartition("="))
        if not equals:
            raise InputError(f"--map takes FROM=TO, such as s=sp, not {quoted(pair)}")
        if mapping.setdefault(source, to) != to:
            raise InputError(f"--map gives {quoted(source)} two meanings; for two layers, write sp+mu")
    return mapping


@lru_cache(maxsize=4096)
def as_classes(labels: frozenset[str]) -> frozenset[str]:
    """The 2010 view of a label set: at most one of `CLASSES`, plus every label that is no layer."""
    own = labels.difference(LAYERS)
    if "sp" in labels:
        return own | {"sm" if "mu" in labels else "sn" if "no" in labels else "sp"}
    return own | (labels & {"mu"})
