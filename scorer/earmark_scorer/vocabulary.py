"""What labels mean: a corpus's classes, their aliases, and the classes of the 2010 evaluation."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from .errors import InputError, quote

LAYERS = ("sp", "mu", "no")
CLASSES = ("mu", "sm", "sp", "sn")
NO_LAYER = "none"
PLAIN_NAMES = {"sp": "speech", "mu": "music", "no": "noise"}

_SPELLINGS = {**{layer: layer for layer in LAYERS}, **{name: layer for layer, name in PLAIN_NAMES.items()}}
KINDS = {"male": "sp", "female": "sp", "singing": "mu"}
"""Aliases that say more than their layer does."""
_ALIASES: dict[str, tuple[str, ...]] = {
    **{name: (layer,) for name, layer in (_SPELLINGS | KINDS).items()},
    "sm": ("sp", "mu"),
    "sn": ("sp", "no"),
    **dict.fromkeys(("ot", "other", "silence", "silent", "noenergy", NO_LAYER, ""), ()),
}
_NEGATION = re.compile(r"no[nt]?[-_ ]?(speech|music|noise)")


@dataclass(frozen=True)
class Vocabulary:
    """The classes that a corpus labels, and its own `aliases` for them, which are applied before the usual ones.

    >>> Vocabulary().meaning("Female")
    ('sp',)
    >>> Vocabulary(("female", "male", "music"), {"mujer": "female"}).meaning("mujer")
    ('female',)
    """

    classes: tuple[str, ...] = LAYERS
    aliases: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def found_in(cls, labels: Iterable[str]) -> "Vocabulary":
        """The default vocabulary if these labels are all in it, and otherwise the classes that they stand for."""
        used = {name for label in set(labels) for name in meaning(label)}
        return cls() if is_default(used) else cls(tuple(in_order(used)))

    def meaning(self, label: str) -> tuple[str, ...]:
        """The classes that a label stands for: none for silence, and itself if it is no alias."""
        return meaning(map_label(label, self.aliases), self.classes)


def rank(label: str) -> tuple[int, str]:
    """Sorts the layers as in `LAYERS`, then other labels alphabetically."""
    if label in LAYERS:
        return LAYERS.index(label), label
    return len(LAYERS), label


def in_order(labels: Iterable[str]) -> list[str]:
    return sorted(labels, key=rank)


def is_default(classes: Iterable[str] | None) -> bool:
    """Whether these are speech, music and noise, or some of them."""
    return set(classes or ()) <= set(LAYERS)


def has_2010_classes(labels: Collection[str]) -> bool:
    """Whether the 2010 view says anything that the layers do not."""
    return is_default(labels) and "sp" in labels and "mu" in labels


def name_classes(names: str | Iterable[str]) -> tuple[str, ...]:
    """The classes that a user lists. Each means itself; a list of only speech, music and noise is the default one."""
    listed = [name.strip() for name in (names.split(",") if isinstance(names, str) else names)]
    listed = [name for name in listed if name]
    if not listed:
        raise InputError("name at least one layer to score, such as sp,mu")
    parts = [part.strip().lower() for name in listed for part in name.split("+")]
    if all(part in _SPELLINGS for part in parts):
        return tuple(in_order({_SPELLINGS[part] for part in parts}))
    return tuple(in_order(set(listed)))


@lru_cache(maxsize=8192)
def meaning(label: str, classes: tuple[str, ...] | None = None) -> tuple[str, ...]:
    """The classes that a label stands for. Aliases that are joined by + stand for the classes of each."""
    label = label.strip()
    if (whole := _look_up(label, classes or LAYERS)) is not None:
        return whole
    parts = [_look_up(part.strip(), classes or LAYERS) if part.strip() else None for part in label.split("+")]
    if None in parts:
        return (label,)
    return tuple(in_order({name for part in parts for name in part or ()}))


def _look_up(word: str, classes: tuple[str, ...]) -> tuple[str, ...] | None:
    if word in classes:
        return (word,)
    folded = word.lower()
    named = {name.lower(): name for name in classes}
    if folded in named:
        return (named[folded],)
    if folded in _ALIASES:
        return tuple(named.get(layer) or named.get(PLAIN_NAMES[layer], layer) for layer in _ALIASES[folded])
    if is_negation(folded):
        return ()
    return None


def is_negation(label: str) -> bool:
    """Whether a label says what is absent, as `non-speech` does."""
    return _NEGATION.fullmatch(label.strip().lower()) is not None


def is_alias(label: str) -> bool:
    return is_default(meaning(label))


def map_label(label: str, mapping: Mapping[str, str]) -> str:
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
            raise InputError(f"--map takes FROM=TO, such as s=sp, not {quote(pair)}")
        if mapping.setdefault(source, to) != to:
            raise InputError(f"--map gives {quote(source)} two meanings; for two layers, write sp+mu")
    return mapping


@lru_cache(maxsize=4096)
def as_classes(labels: frozenset[str]) -> frozenset[str]:
    """The 2010 view of a label set: at most one of `CLASSES`, plus every label that is no layer."""
    own = labels.difference(LAYERS)
    if "sp" not in labels:
        return own | (labels & {"mu"})
    if "mu" in labels:
        return own | {"sm"}
    if "no" in labels:
        return own | {"sn"}
    return own | {"sp"}


def set_name(labels: Iterable[str]) -> str:
    """`sp+mu`, or `none` for the empty set."""
    return "+".join(in_order(labels)) or NO_LAYER


def set_rank(labels: Iterable[str]) -> tuple[object, ...]:
    """Sorts single layers first, then overlaps, then the empty set."""
    ranks = sorted(map(rank, labels))
    return not ranks, len(ranks), ranks
