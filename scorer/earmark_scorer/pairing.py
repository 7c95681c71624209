"""Which system output goes with which reference, and what is doubtful about the match."""

import shlex
from collections.abc import Collection, Iterable, Mapping, Sequence

from .cases import Case, Given, Truth
from .errors import InputError, some, warn
from .frames import Frames
from .ids import match_ids, name_channels
from .labels import Labels, Uem
from .regions import Region, without
from .tallies import Scoring
from .timeline import Timeline
from .vocabulary import LAYERS, meaning


def align_channels(*sides: Labels | Uem) -> list[dict[str, str]]:
    """For each side, the new id of each of its own. See `name_channels`."""
    return name_channels([{id_: side.channels.get(id_, (id_, "")) for id_ in side.ids} for side in sides])


def make_truths(labels: Labels, uem: Uem | None) -> list[Truth]:
    """The recordings to score: those of the UEM if there is one, and otherwise those of the reference."""
    if uem is None:
        return [make_truth(id_, labels, None) for id_ in sorted(labels.ids)]
    if not set(uem.ids) & set(labels.ids):
        raise InputError(
            f"{uem.source}: no recording id in common: the UEM has {some(uem.ids) or 'none'}, "
            f"and the reference {some(labels.ids)}"
        )
    if unlisted := [id_ for id_ in labels.ids if id_ not in uem.regions]:
        warn(f"{uem.source} does not list {some(unlisted)}; not scored")
    return [make_truth(id_, labels, uem.regions[id_]) for id_ in sorted(uem.ids)]


def make_truth(id_: str, labels: Labels, region: Region | None) -> Truth:
    reference = labels.whole_timeline(id_)
    holes = labels.unscored.get(id_, ())
    if region is None and holes:
        region = [(0.0, reference.end)]
    if region is not None:
        region = [(float(start), float(end)) for start, end in without(region, holes)]
    return Truth(id_, reference, region)


def make_cases(
    truths: Sequence[Truth],
    output: Labels,
    scoring: Scoring,
    *,
    scores: Mapping[str, Frames] | None = None,
    elsewhere: Collection[str] = (),
) -> list[Case]:
    """A case for each truth. One with no output is all missed, and never skipped.

    `elsewhere` are recordings that are known and not scored, so output for them is no surprise.
    """
    ids = [truth.id for truth in truths]
    output = Labels({}) if output.is_blank else output.with_ids(match_ids(output.ids, {*ids, *elsewhere}))
    _check_overlap(ids, output.ids, "system output", elsewhere, named=output.named)
    if missing := [truth.id for truth in truths if len(truth.reference) and truth.id not in output.timelines]:
        warn(f"The system output has nothing for {some(missing)}; counted as missed")
    frames = _pair_scores(ids, scores, elsewhere) if scores else {}
    cases = [Case(truth, Given(output.whole_timeline(truth.id), frames.get(truth.id)), scoring) for truth in truths]
    _warn_of_units(cases)
    _warn_of_labels([case.truth.reference for case in cases], [case.output.timeline for case in cases], scoring)
    return cases


def _pair_scores(ids: Sequence[str], scores: Mapping[str, Frames], elsewhere: Collection[str]) -> dict[str, Frames]:
    found = {id_: scores[name] for name, id_ in match_ids(scores, {*ids, *elsewhere}).items()}
    _check_overlap(ids, found, "table of scores", elsewhere, named=False)
    if missing := [id_ for id_ in ids if id_ not in found]:
        warn(f"There are no scores for {some(missing)}; counted as the lowest")
    sample = next(iter(found.values()))
    return dict.fromkeys(missing, Frames(sample.values[:0], sample.hop_s, sample.names)) | found


def _check_overlap(
    ids: Collection[str], given: Collection[str], what: str, elsewhere: Collection[str], *, named: bool
) -> None:
    if given and not set(given) & set(ids):
        hint = "" if named else ". A file with no id in it takes its name as the id"
        raise InputError(
            f"no recording id in common: the reference has {some(ids)}, and the {what} {some(given)}{hint}"
        )
    known = {*ids, *elsewhere}
    if extra := [id_ for id_ in given if id_ not in known]:
        warn(f"Only the {what} has {some(extra)}; left out")


def _warn_of_units(cases: Iterable[Case]) -> None:
    for case in cases:
        end_s, given_s = max(case.truth.span[1], case.truth.reference.end), case.output.timeline.end
        if end_s >= 1 and given_s > 100 * end_s:
            warn(f"The system output for {case.truth.id!r} runs to {given_s:.0f} s, of {end_s:.0f}; is it in seconds?")
            return


def labels_in(timelines: Iterable[Timeline], layers: tuple[str, ...] | None) -> set[str]:
    written = {name for timeline in timelines for name in timeline.names}
    return {label for name in written for label in meaning(name, layers)}


def _warn_of_labels(references: Iterable[Timeline], outputs: Iterable[Timeline], scoring: Scoring) -> None:
    """A label that is no alias and is on one side only can never be right, and is often a typo."""
    due, given = labels_in(references, scoring.layers), labels_in(outputs, scoring.layers)
    named = scoring.layers or ()
    for side, lone in (("reference", due - given), ("system output", given - due)):
        if names := sorted(lone.difference(LAYERS, named)):
            option = shlex.quote(f"--map={names[0]}=none")
            warn(
                f"Only the {side} has the label {some(names)}. If it marks no sound, add {option}; "
                f"if it is another name for a layer, put that layer ({', '.join(named or LAYERS)}) in place of none"
            )
    if unused := [layer for layer in named if layer not in due | given]:
        warn(f"Neither side has the layer {some(unused)}")
    elif named and given and not given & set(named):
        warn(f"The system output has {some(sorted(given))}, and none of the scored layers: {', '.join(named)}")
