"""One run in full: what it was, and where it went wrong."""

import heapq
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from earmark.corpus.corpus import Recording
from earmark.files import AnyPath
from earmark.leaderboard.evidence import Evidence
from earmark.leaderboard.naming import find_runs
from earmark.registry.registry import Registry
from earmark.registry.run import TIMINGS, Run, rescored
from earmark_scorer import METRICS, InputError, Metric, Score, Tally, Timeline, error_times
from earmark_scorer.errors import some
from earmark_scorer.summary import set_name, set_rank


@dataclass(frozen=True)
class Mistake:
    recording: str
    start: float
    end: float
    reference: str
    system: str


@dataclass(frozen=True)
class Details:
    """`recording` and `output` are the ones to draw; a failed run has neither."""

    run: Run
    mistakes: list[Mistake]
    recording: Recording | None = None
    output: Timeline | None = None

    @property
    def score(self) -> Score:
        return Score(self.run.scoring, self.run.tallies)

    @property
    def conditions(self) -> dict[str, dict[str, float | None]]:
        """For each set of reference labels: its seconds, the per cent of them labelled wrongly, and its part of SER."""
        total, found = self.run.total, {}
        reference_s = error_times(total).reference
        for labels in sorted({reference for reference, _, _ in total}, key=set_rank):
            own = Tally({pair: seconds for pair, seconds in total.seconds.items() if pair[0] == labels})
            found[set_name(labels)] = {
                "seconds": own.scored_seconds,
                "wrong": 100 * (1 - own.seconds.get((labels, labels), 0) / own.scored_seconds),
                "ser_part": 100 * sum(error_times(own)[1:]) / reference_s if reference_s else None,
            }
        return found

    def to_json(self, metrics: Mapping[str, Metric] = METRICS) -> dict[str, Any]:
        facts = {
            **self.run.to_json(),
            **{name: getattr(self.run, name) for name in TIMINGS},
            "provenance": self.run.provenance,
        }
        if self.run.error is not None:
            return facts
        return (
            facts
            | self.score.to_json(metrics)
            | {"conditions": self.conditions, "longest_errors": list(map(vars, self.mistakes))}
        )


def run_details(
    name: str,
    registry: AnyPath = "registry.db",
    *,
    corpus: str | None = None,
    recording: str | None = None,
    collar_s: float | None = None,
    layers: Sequence[str] | None = None,
    most: int = 10,
) -> Details:
    """A run and its longest errors. The recording to draw is by default the one with the longest of them."""
    store = Registry(registry)
    [stored] = find_runs(store.runs(), name, corpus=corpus)
    if stored.error is not None:
        return Details(stored, [])
    evidence = Evidence(store, [stored], rescored(stored.scoring, collar_s, layers))
    [run], recordings = evidence.runs, {one.id: one for one in evidence.recordings}
    if recording is not None and recording not in recordings:
        raise InputError(f"{run.corpus} has no recording {recording!r}. It has {some(recordings, 12)}")
    every = (
        Mistake(one.id, start, end, set_name(reference), set_name(system))
        for one in recordings.values()
        if recording in (None, one.id)
        for start, end, reference, system in evidence.stretches(run, one)
        if reference != system
    )
    mistakes = heapq.nlargest(most, every, key=lambda mistake: mistake.end - mistake.start)
    drawn = recording or (mistakes[0].recording if mistakes else next(iter(recordings)))
    return Details(run, mistakes, recordings[drawn], evidence.timelines[run.id][drawn])
