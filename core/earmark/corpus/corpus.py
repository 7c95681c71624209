"""Recordings with references, in named splits."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from earmark.audio.blocks import Tracks
from earmark.audio.sources import FileSource
from earmark.corpus.identity import digest_split
from earmark.running.audio import Audio, Examples, open_recording
from earmark_scorer import InputError, Region, Scoring, Timeline, Vocabulary, normalised
from earmark_scorer.cases import Truth
from earmark_scorer.formats.layout import Layout
from earmark_scorer.ids import Channel
from earmark_scorer.regions import intersect
from earmark_scorer.timeline import clip
from earmark_scorer.vocabulary import is_default

SOURCE_TAG = "source_digest"
"""The tag of a clip that holds the digest of the file that it was cut from."""


@dataclass(frozen=True, slots=True)
class Recording(Truth):
    """A reference, and the audio if it is at hand.

    `digest` is of the file and `sound` of its samples. `label_file` is where the reference was read.
    """

    duration: float | None = None
    digest: str | None = None
    sound: str | None = None
    path: Path | None = None
    tracks: Tracks = field(default_factory=Tracks)
    label_file: Path | None = None

    def audio(self, keep: Region | None = None) -> Audio:
        assert self.path is not None, "a corpus without audio is refused before any work"
        duration = None if keep else self.duration
        source = FileSource(self.path, self.tracks)
        return open_recording(source, self.id, keep=keep, duration=duration, digest=self.digest)

    def without_labels(self) -> "Recording":
        """What a worker may know of a recording that it labels."""
        return replace(self, reference=Timeline(), region=None, tags={}, label_file=None)

    def example(self, vocabulary: Vocabulary) -> tuple[Audio, Timeline]:
        """What a segmenter learns from: the region alone, since unlabelled time would pass for silence."""
        reference = normalised(self.reference, layers=vocabulary.classes)
        whole = [(0.0, self.duration or 0.0)]
        kept = intersect(whole, self.region or whole)
        if list(kept) == whole or not kept:
            return self.audio(), reference
        reference, edges = clip(reference, kept), np.ravel(kept)
        joined = np.repeat(np.cumsum([0, *(end - start for start, end in kept)]), 2)[1:-1]
        starts, ends = (np.interp(times, edges, joined) for times in (reference.starts, reference.ends))
        return self.audio(kept), Timeline.from_arrays(starts, ends, reference.labels)


def make_examples(recordings: Iterable[Recording], vocabulary: Vocabulary) -> Examples:
    return Examples((recording.example(vocabulary) for recording in recordings), vocabulary)


@dataclass(frozen=True)
class Spelling:
    """How a corpus writes its labels, which holds for outputs on it too."""

    aliases: Mapping[str, str] = field(default_factory=dict)
    layout: Layout = field(default_factory=Layout)
    suffixes: frozenset[str] = frozenset()
    channels: Mapping[str, Channel] = field(default_factory=dict)
    ids: frozenset[str] = frozenset()
    """Those of all its references, also any that are in no split."""


@dataclass(frozen=True)
class Corpus:
    """Splits of any names. `train`, `dev` and `test` are always there, though they may be empty."""

    name: str
    splits: Mapping[str, tuple[Recording, ...]]
    scoring: Scoring
    spelling: Spelling = field(default_factory=Spelling)
    _digests: dict[str, str] = field(default_factory=dict, init=False, repr=False, compare=False)

    @cached_property
    def digest(self) -> str:
        """A hash of the audio, references and regions of all splits: the same wherever the corpus lies."""
        content = {
            split: sorted((one.id, one.digest, sorted(normalised(one.reference)), one.region) for one in recordings)
            for split, recordings in self.splits.items()
            if recordings
        }
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()

    def split_digest(self, split: str) -> str:
        if split not in self._digests:
            self._digests[split] = digest_split([(one, one.digest) for one in self.splits[split]], self.scoring.layers)
        return self._digests[split]

    def split(self, name: str) -> tuple[Recording, ...]:
        if not self.splits.get(name):
            known = ", ".join(own for own, recordings in self.splits.items() if recordings)
            raise InputError(f"{self.name}: has no {name} recording. Its splits: {known}")
        return self.splits[name]

    def vocabulary_of(self, training: Sequence[Recording]) -> Vocabulary:
        """The classes to learn: the scored ones, or all that the references have."""
        if self.scoring.layers is None:
            classes = Vocabulary.found_in(name for one in training for name in one.reference.names).classes
        elif is_default(self.scoring.layers):
            classes = Vocabulary().classes
        else:
            classes = self.scoring.layers
        return Vocabulary(classes, self.spelling.aliases)

    @cached_property
    def output_aliases(self) -> dict[str, str]:
        """The map as it applies to a segmenter, whose name for a class of the references already means that class."""
        written = {name for split in self.splits.values() for one in split for name in one.reference.names}
        classes = {label.lower() for name in written for label in self.scoring.vocabulary.meaning(name)}
        return {name: to for name, to in self.spelling.aliases.items() if name.lower() not in classes}
