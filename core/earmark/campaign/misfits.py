"""Why some systems cannot be run, or cannot be scored fairly, on a corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from earmark.campaign.file import Selection
from earmark.campaign.folds import Ground
from earmark.models.system import Built
from earmark_scorer.errors import some, warn


def find_misfits(ground: Ground, systems: Sequence[Built], select: Selection | None) -> list[str]:
    corpus = ground.corpus
    learners = dict.fromkeys(one.system.name for one in systems if one.kind == "trained")
    needed = {ground.split: "to label"}
    if learners and not ground.folds:
        needed["train"] = f"for training {', '.join(learners)}"
    if select:
        needed[select.split] = "to select settings on"
    lacking = [split for split in needed if not any(one.path for one in corpus.splits.get(split, ()))]
    if lacking:
        return [f"{corpus.name}: has no {split} recording with audio {needed[split]}" for split in lacking]
    grounds = [ground, replace(ground, split=select.split)] if select else [ground]
    problems = [problem for own in grounds for problem in _find_heard(own, systems)]
    if learners:
        problems += [problem for own in grounds for problem in own.find_leaks()]
    if select and {one.digest for one in grounds[0].recordings} & {one.digest for one in grounds[1].recordings}:
        problems.append(f"{corpus.name}: {select.split} shares audio with {ground.split}, so it cannot choose settings")
    return problems


def _find_heard(ground: Ground, systems: Sequence[Built]) -> Iterator[str]:
    for name, facts in {one.system.name: one.facts for one in systems if one.facts}.items():
        if facts.heard is None:
            warn(f"{name} does not say what it was trained on, so make sure that {ground.corpus.name} is new to it")
            continue
        heard = set(facts.heard)
        if ids := [one.id for one in ground.recordings if heard & {one.digest, one.sound}]:
            yield f"{name} was trained on {some(ids)}, so it cannot be scored on {ground.corpus.name} ({ground.split})"
