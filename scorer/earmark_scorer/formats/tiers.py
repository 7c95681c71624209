"""Tiers, as Praat and ELAN have them: rows of intervals that cannot overlap, each with a name."""

from collections import defaultdict
from collections.abc import Sequence

from ..timeline import Timeline
from ..vocabulary import LAYERS, in_order, is_alias, is_default, is_negation, meaning
from .text import escape

Interval = tuple[float, float, str]
_PAUSES = ("silence", "silent", "sil", "<sil>", "noenergy")


def label_tiers(tiers: Sequence[str], texts: Sequence[str]) -> list[str]:
    """The label of each annotation, from its tier's name and its text.

    The text is the label, except in a tier that is named for a layer and holds words. There every word means that
    layer, even "no" or "music". An annotation with no text takes its tier's name.
    """
    written = defaultdict(set)
    for tier, text in zip(tiers, texts, strict=True):
        written[tier].add(text)
    spoken = {tier for tier, own in written.items() if is_alias(tier) and meaning(tier) and _holds_words(tier, own)}
    labels = []
    for tier, text in zip(tiers, texts, strict=True):
        if not text:
            labels.append("" if tier == "default" else tier)
        elif tier not in spoken:
            labels.append(text)
        elif text.lower() in _PAUSES or is_negation(text):
            labels.append("silence")
        else:
            labels.append(tier)
    return labels


def _holds_words(tier: str, texts: set[str]) -> bool:
    """`no` is short for noise only beside other short names, or in the tier for noise."""
    folded = {text.lower() for text in texts}
    says_no = "no" in folded and meaning(tier) != ("no",) and not folded & {"sp", "mu"}
    return says_no or not all(map(is_alias, texts))


def make_tiers(timeline: Timeline) -> dict[str, list[Interval]]:
    """A tier for each label, and another wherever it overlaps itself. An interval of no length cannot be held.

    A timeline of speech, music and noise gets all three tiers, so that a person can fill in what is missing.
    """
    labels = [name for name in timeline.names if name.strip()]
    lanes: dict[str, list[list[Interval]]] = {
        label: [[]] for label in (LAYERS if is_default(labels) else in_order(labels))
    }
    for start, end, label in sorted(timeline):
        if end > start and label in lanes:
            lane = next((lane for lane in lanes[label] if not lane or lane[-1][1] <= start), None)
            if lane is None:
                lanes[label].append(lane := [])
            lane.append((start, end, escape(label)))
    tiers: dict[str, list[Interval]] = {}
    for label, own in lanes.items():
        for lane in own:
            name = escape(label)
            while name in tiers:
                name += "'"
            tiers[name] = lane
    return tiers
