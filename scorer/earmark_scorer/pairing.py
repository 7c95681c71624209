"""Which system output goes with which reference, and what is doubtful about the match."""

import warnings
from collections.abc import Collection, Iterable, Mapping

from .errors import EarmarkWarning, InputError, some
from .formats import Labels
from .timeline import Timeline
from .vocabulary import LAYERS


def warn(message: str) -> None:
    warnings.warn(message, EarmarkWarning, stacklevel=3)


def is_blank(labels: Labels) -> bool:
    """An empty file says nothing of which recordings it is about."""
    return not labels.named and not any(map(len, labels.timelines.values()))


def outputs_for(ids: Collection[str], system: Labels) -> dict[str, Timeline]:
    """The system's timeline for each id. A missing one is empty, so that it is all missed and never skipped."""
    given = {} if is_blank(system) else system.timelines
    if given and not given.keys() & ids:
        hint = "" if system.named else ". A file with no id in it takes its name as the id"
        raise InputError(
            f"no recording id in common: the reference has {some(ids)}, and the system output {some(given)}{hint}"
        )
    if extra := [id_ for id_ in given if id_ not in ids]:
        warn(f"Only the system output has {some(extra)}; left out")
    return {id_: given.get(id_, Timeline()) for id_ in ids}


def warn_of_missing(references: Mapping[str, Timeline], system: Labels) -> None:
    given = () if is_blank(system) else system.timelines
    if missing := [id_ for id_, reference in references.items() if len(reference) and id_ not in given]:
        warn(f"The system output has nothing for {some(missing)}; counted as missed")


def warn_of_lone_labels(references: Iterable[Timeline], outputs: Iterable[Timeline]) -> None:
    """A label that is no alias and is on one side only can never be right, and is often a typo."""
    due, given = ({name for timeline in side for name in timeline.names} for side in (references, outputs))
    for side, lone in (("reference", due - given), ("system output", given - due)):
        if names := sorted(lone.difference(LAYERS)):
            warn(f"Only the {side} has the label {some(names)}; to give it a meaning, use --map {names[0]}=sp")
