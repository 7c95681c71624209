"""Recordings with references, in named splits."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from earmark.audio.audio import Audio
from earmark_scorer import Region, Scoring, Timeline, without


@dataclass(frozen=True)
class Recording:
    """A reference, the region to score, and the audio if it is at hand. With no region, all labelled time counts."""

    id: str
    reference: Timeline
    region: Region | None = None
    duration: float | None = None
    digest: str | None = None
    path: Path | None = None

    @property
    def span(self) -> tuple[float, float]:
        """The first and the last second that count."""
        return (self.region[0][0], self.region[-1][1]) if self.region else (0.0, self.reference.end)

    def audio(self, keep: Region | None = None) -> Audio:
        assert self.path is not None, "a corpus without audio is refused before any work"
        return Audio(self.path, id=self.id, keep=keep, duration=None if keep else self.duration, digest=self.digest)

    def example(self) -> tuple[Audio, Timeline]:
        """What a segmenter learns from: the region alone, since unlabelled time would pass for silence."""
        whole = [(0.0, self.duration or 0.0)]
        kept = without(whole, without(whole, self.region or whole))
        if list(kept) == whole or not kept:
            return self.audio(), self.reference
        edges = np.ravel(kept)
        joined = np.repeat(np.cumsum([0, *(end - start for start, end in kept)]), 2)[1:-1]
        starts, ends = (np.interp(times, edges, joined) for times in (self.reference.starts, self.reference.ends))
        inside = ends > starts
        return self.audio(kept), Timeline.from_arrays(starts[inside], ends[inside], self.reference.labels[inside])


@dataclass(frozen=True)
class Corpus:
    """Splits `train`, `dev` and `test`, of which only `test` must have recordings."""

    name: str
    splits: Mapping[str, tuple[Recording, ...]]
    scoring: Scoring

    @cached_property
    def digest(self) -> str:
        """A hash of the audio, references and regions: the same wherever the corpus lies."""
        content = {
            split: sorted((one.id, one.digest, sorted(one.reference), one.region) for one in recordings)
            for split, recordings in self.splits.items()
            if recordings
        }
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
