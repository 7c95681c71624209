"""One run in full: what it was, and where it went wrong."""

import heapq
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from earmark.files import AnyPath
from earmark.leaderboard.evidence import Evidence, View
from earmark.leaderboard.naming import find_rows
from earmark.registry.registry import Registry
from earmark.registry.run import TIMINGS, Run
from earmark_scorer import MEASURES, InputError, Score, Tally
from earmark_scorer.cases import Case, Where
from earmark_scorer.errors import some, warn
from earmark_scorer.scores import Metrics
from earmark_scorer.tallies import per_cent
from earmark_scorer.vocabulary import set_name, set_rank


@dataclass(frozen=True)
class Mistake:
    recording: str
    start: float
    end: float
    reference: str
    system: str


@dataclass(frozen=True)
class Details:
    """`drawn` is the recording to draw. A failed run has neither that nor a score."""

    run: Run
    mistakes: list[Mistake]
    score: Score | None = None
    drawn: Case | None = None

    @property
    def conditions(self) -> dict[str, dict[str, float | None]]:
        """For each set of reference labels: its seconds, the per cent of them labelled wrongly, and its part of SER."""
        total = self.score.total if self.score else Tally()
        groups: dict[frozenset[str], dict[Any, float]] = {}
        for pair, seconds in total.seconds.items():
            groups.setdefault(pair[0], {})[pair] = seconds
        found = {}
        for labels in sorted(groups, key=set_rank):
            own = Tally(groups[labels])
            found[set_name(labels)] = {
                "seconds": own.scored_seconds,
                "wrong": per_cent(own.scored_seconds - own.seconds.get((labels, labels), 0), own.scored_seconds),
                "ser_part": per_cent(own.errors.wrong, total.errors.reference),
            }
        return found

    def to_json(self, metrics: Metrics = MEASURES, *, by: str | None = None) -> dict[str, Any]:
        facts = self.run.to_json() | {name: getattr(self.run, name) for name in TIMINGS}
        facts["provenance"] = self.run.provenance
        if self.score is None:
            return facts
        errors = {"conditions": self.conditions, "longest_errors": list(map(vars, self.mistakes))}
        return facts | self.score.to_json(metrics, by=by) | errors


def run_details(
    name: str,
    registry: AnyPath = "registry.db",
    *,
    corpus: str | None = None,
    split: str | None = None,
    recording: str | None = None,
    collar_s: float | None = None,
    layers: str | Sequence[str] | None = None,
    where: Where | None = None,
    most: int = 10,
) -> Details:
    """A run and its longest errors. The recording to draw is by default the one with the longest of them.

    >>> from earmark import submit
    >>> _ = submit("deaf", "toy/test", "toy", "one.db", mapping={"mu": "none"})
    >>> run_details("deaf", "one.db").conditions["mu"]["wrong"]
    100.0
    """
    store = Registry(registry)
    run = find_run(store, name, corpus, split)
    if run.error is not None:
        return Details(run, [])
    score = Evidence(store, [run], View(collar_s, layers, where)).score([run])
    cases = {case.truth.id: case for case in score.cases}
    if recording is not None and recording not in cases:
        raise InputError(f"{run.corpus} has no recording {recording!r}. It has {some(cases, 12)}")
    mistakes = find_longest_mistakes([cases[recording]] if recording else cases.values(), most)
    drawn = recording or (mistakes[0].recording if mistakes else next(iter(cases)))
    return Details(run, mistakes, score, cases[drawn])


def find_run(store: Registry, name: str, corpus: str | None, split: str | None) -> Run:
    [[run, *others]] = find_rows(store.runs(), name, corpus=corpus, split=split)
    if run.damaged:
        raise store.damage(run)
    if others:
        numbers = ", ".join(str(one.id) for one in others)
        warn(f"{name} has {len(others) + 1} seeds. This is run {run.id}; the others are {numbers}")
    return run


def find_longest_mistakes(cases: Iterable[Case], most: int) -> list[Mistake]:
    wrong = ((case.truth.id, one) for case in cases for one in case.stretches() if one.reference != one.system)
    longest = heapq.nlargest(most, wrong, key=lambda found: found[1].end - found[1].start)
    return [Mistake(id_, one.start, one.end, set_name(one.reference), set_name(one.system)) for id_, one in longest]
