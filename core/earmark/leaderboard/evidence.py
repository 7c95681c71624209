"""Stored runs, scored again under any collar and layers and on any of their recordings, with no audio."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from earmark.registry.registry import Registry
from earmark.registry.run import Run
from earmark_scorer import Frames, Score, Scoring, Timeline
from earmark_scorer.cases import Case, Truth, Where, select_by_tags
from earmark_scorer.units import Units

CORPUS_TAG = "corpus"


@dataclass(frozen=True)
class View:
    """How to look at stored runs. `where` keeps the recordings with some tags, and `resample` draws whole groups.

    A `scoring` replaces the runs' own, where `collar_s` and `layers` only change it.
    """

    collar_s: float | None = None
    layers: str | Sequence[str] | None = None
    where: Where | None = None
    resample: str | None = None
    scoring: Scoring | None = None

    def scoring_of(self, run: Run) -> Scoring:
        if self.collar_s is None and not self.layers:
            return self.scoring or run.scoring
        return run.scoring.override(self.collar_s, self.layers)


@dataclass(eq=False)
class Evidence:
    """The recordings of a board: those of one split, or of several that are pooled. `samples` has a run on each."""

    registry: Registry
    samples: Sequence[Run]
    view: View
    _shared: dict[object, object] = field(default_factory=dict)

    @property
    def scoring(self) -> Scoring:
        return self.view.scoring_of(self.samples[0])

    def narrow(self, tag: str, value: str) -> "Evidence":
        """The same, on the recordings with one value of a tag."""
        where = {**(self.view.where or {}), tag: value}
        return Evidence(self.registry, self.samples, replace(self.view, where=where), self._shared)

    @cached_property
    def truths(self) -> list[Truth]:
        return [self._all_truths[place][1] for place in self._places]

    @cached_property
    def units(self) -> Units:
        return Units.of(self.truths, self.view.resample)

    def is_as_stored(self, runs: Sequence[Run]) -> bool:
        """Whether the figures that were stored with a run are the ones that this view asks for."""
        plain = len(runs) == 1 and not self.view.where and self.view.resample is None
        return plain and runs[0].figures is not None and self.view.scoring_of(runs[0]) == runs[0].scoring

    def score(self, runs: Sequence[Run]) -> Score:
        """One system's score, from its run on each split."""
        key = tuple(run.id for run in runs)
        if key not in self._shared:
            self._shared[key] = self._score_whole(runs)
        whole = self._shared[key]
        assert isinstance(whole, Score)
        if not self.view.where:
            return whole
        return Score(self.scoring, [whole.cases[place] for place in self._places], whole)

    def _score_whole(self, runs: Sequence[Run]) -> Score:
        for run in runs:
            if run.damaged:
                raise self.registry.damage(run)
        stored = [_Stored(self.registry, run) for run in runs]
        scorings = [self.view.scoring_of(run) for run in runs]
        tallies = [
            self.registry.tallies(run) if own == run.scoring else {} for run, own in zip(runs, scorings, strict=True)
        ]
        cases = (
            Case(truth, _StoredOutput(stored[part], name), scorings[part], tallies[part].get(name))
            for (part, name), truth in self._all_truths
        )
        return Score(self.scoring, cases)

    @cached_property
    def _all_truths(self) -> list[tuple[tuple[int, str], Truth]]:
        """Each recording with the place of its split and its id there. Pooled ones are also named by their corpus."""
        if "truths" not in self._shared:
            found = []
            for part, run in enumerate(self.samples):
                for truth in self.registry.truths(run.split_digest):
                    name = truth.id
                    if len(self.samples) > 1:
                        truth = replace(truth, id=f"{run.corpus}/{name}", tags={CORPUS_TAG: run.corpus, **truth.tags})
                    found.append(((part, name), truth))
            self._shared["truths"] = found
        truths = self._shared["truths"]
        assert isinstance(truths, list)
        return truths

    @cached_property
    def _places(self) -> Sequence[int]:
        if not self.view.where:
            return range(len(self._all_truths))
        return select_by_tags([truth for _, truth in self._all_truths], self.view.where)


@dataclass
class _Stored:
    registry: Registry
    run: Run

    @cached_property
    def timelines(self) -> dict[str, Timeline]:
        return self.registry.timelines(self.run)

    @cached_property
    def scores(self) -> dict[str, Frames | None]:
        return self.registry.scores(self.run)


@dataclass(frozen=True, slots=True)
class _StoredOutput:
    stored: _Stored
    name: str

    @property
    def timeline(self) -> Timeline:
        if self.name not in self.stored.timelines:
            raise self.stored.registry.damage(self.stored.run)
        return self.stored.timelines[self.name]

    @property
    def scores(self) -> Frames | None:
        return self.stored.scores.get(self.name)
