"""Stored runs on one split, scored again under any collar and layers, with no audio."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from earmark.corpus.corpus import Recording
from earmark.registry.registry import Registry
from earmark.registry.run import Run
from earmark_scorer import Scoring, Stretch, Tally, Timeline, stretches, tally
from earmark_scorer.resampling import block_edges
from earmark_scorer.sweep import block_tallies


@dataclass(frozen=True)
class Evidence:
    """The references and the outputs of runs that share a corpus and a split."""

    registry: Registry
    stored: Sequence[Run]
    scoring: Scoring

    @cached_property
    def recordings(self) -> list[Recording]:
        return self.registry.recordings(self.stored[0])

    @cached_property
    def timelines(self) -> Mapping[int, Mapping[str, Timeline]]:
        return self.registry.timelines([run.id for run in self.stored])

    @cached_property
    def runs(self) -> list[Run]:
        """The runs, with their tallies under `scoring`."""
        return [run if run.scoring == self.scoring else self._scored_again(run) for run in self.stored]

    @property
    def unit(self) -> str:
        """What the bootstrap draws."""
        return "blocks" if self._edges else "recordings"

    def units(self, run: Run) -> list[Tally]:
        if self._edges is None:
            return [run.tallies[one.id] for one in self.recordings]
        outputs, edges = self.timelines[run.id], self._edges
        return [
            block
            for one in self.recordings
            for block in block_tallies(one.reference, outputs[one.id], self.scoring, one.region, edges[one.id])
        ]

    def stretches(self, run: Run, recording: Recording) -> list[Stretch]:
        return stretches(
            recording.reference, self.timelines[run.id][recording.id], self.scoring, region=recording.region
        )

    @cached_property
    def _edges(self) -> dict[str, NDArray[np.float64]] | None:
        return block_edges({one.id: one.span for one in self.recordings})

    def _scored_again(self, run: Run) -> Run:
        outputs = self.timelines[run.id]
        scored = self.recordings if run.error is None else ()
        tallies = {one.id: tally(one.reference, outputs[one.id], self.scoring, region=one.region) for one in scored}
        return replace(run, scoring=self.scoring, tallies=tallies)
