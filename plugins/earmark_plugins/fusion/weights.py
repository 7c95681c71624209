"""How much each member counts in a mean, written as `MEMBER:WEIGHT` or, for one class, `MEMBER.CLASS:WEIGHT`."""

import re
from collections.abc import Sequence

from earmark import InputError

USUAL_WEIGHTS = ("neural:2", "yamnet.mu:2", "yamnet.no:0")
"""YAMNet names the sound in the foreground, so its score for noise under speech or music is close to 0."""
_ENTRY = re.compile(r"(?P<member>[\w-]+(?:\(.*\))?)(?:\.(?P<layer>.+?))?\s*:\s*(?P<weight>\d+\.?\d*|\.\d+)")


def check_weights(weights: Sequence[str], members: Sequence[str]) -> None:
    for text in weights:
        entry = _parse(text)
        if text not in USUAL_WEIGHTS and not any(_is_about(entry, member) for member in members):
            raise InputError(f"weights names {entry['member']}, which is not among the members: {', '.join(members)}")


def weigh_layers(weights: Sequence[str], member: str, layers: Sequence[str]) -> list[float]:
    """For each of the member's classes, the weight of that class, or else the member's, or else 1."""
    own = {entry["layer"]: float(entry["weight"]) for entry in map(_parse, weights) if _is_about(entry, member)}
    if unknown := [layer for layer in own if layer is not None and layer not in layers]:
        raise InputError(f"weights names the class {unknown[0]} of {member}, which has only {', '.join(layers)}")
    return [own.get(layer, own.get(None, 1.0)) for layer in layers]


def _parse(text: str) -> re.Match[str]:
    if entry := _ENTRY.fullmatch(text.strip()):
        return entry
    raise InputError(f"Cannot read the weight {text!r}. Write it like neural:2, or for one class like yamnet.no:0")


def _is_about(entry: re.Match[str], member: str) -> bool:
    return entry["member"] in (member, member.partition("(")[0])
