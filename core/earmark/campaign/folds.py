"""What a system is trained on, and what it then labels: the splits, or the folds of one."""

import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from earmark.cache.fingerprints import hash_text
from earmark.cache.keys import key_of
from earmark.campaign.file import Folds
from earmark.corpus.corpus import Corpus, Recording
from earmark.corpus.identity import digest_split
from earmark_scorer import InputError, Vocabulary
from earmark_scorer.cases import group_by_tag


@dataclass(frozen=True, eq=False)
class TrainingData:
    """Recordings to learn from, described once for all the systems that do."""

    recordings: tuple[Recording, ...]
    vocabulary: Vocabulary

    @classmethod
    def of(cls, corpus: Corpus, recordings: Sequence[Recording]) -> "TrainingData":
        return cls(tuple(recordings), corpus.vocabulary_of(recordings))

    @cached_property
    def digest(self) -> str:
        return digest_split([(one, one.digest) for one in self.recordings], self.vocabulary.classes)

    @cached_property
    def key(self) -> str:
        return key_of(self.digest, self.vocabulary)

    @cached_property
    def pickled(self) -> bytes:
        return pickle.dumps((self.recordings, self.vocabulary))


@dataclass(frozen=True, eq=False)
class Part:
    """Recordings that one model labels, and what that model may learn from."""

    training: TrainingData
    recordings: tuple[Recording, ...]


@dataclass(frozen=True, eq=False)
class Ground:
    """One split of a corpus, as trials run on it."""

    corpus: Corpus
    split: str
    folds: Folds | None = None

    @cached_property
    def recordings(self) -> tuple[Recording, ...]:
        return self.corpus.split(self.split)

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return self.corpus.scoring.layers or self.corpus.vocabulary_of(self.recordings).classes

    @cached_property
    def whole(self) -> Part:
        return Part(TrainingData.of(self.corpus, self.corpus.splits["train"]), self.recordings)

    @cached_property
    def parts(self) -> list[Part]:
        """For a system that learns."""
        if self.folds is None:
            return [self.whole]
        vocabulary, parts = self.corpus.vocabulary_of(self.recordings), []
        for places in deal_folds(self.recordings, self.folds):
            others = tuple(one for place, one in enumerate(self.recordings) if place not in places)
            parts.append(Part(TrainingData(others, vocabulary), tuple(self.recordings[at] for at in sorted(places))))
        return parts

    @cached_property
    def training_digest(self) -> str:
        return hash_text(" ".join(part.training.digest for part in self.parts))

    def find_leaks(self) -> Iterator[str]:
        for part in self.parts:
            heard: dict[str | None, Recording] = {one.sound: one for one in part.training.recordings if one.sound}
            if twin := next((one for one in part.recordings if one.sound in heard), None):
                cure = "Remove the copy" if self.folds else "Choose another split, or cross-validate with --folds 5"
                yield (
                    f"{self.corpus.name}: {twin.id} would be scored in {self.split} after training on the same audio "
                    f"({heard[twin.sound].id}). {cure}"
                )


def deal_folds(recordings: Sequence[Recording], folds: Folds) -> list[set[int]]:
    """The places of each fold's recordings. The longest group goes first, each to the fold that has least audio."""
    if folds.by is None:
        groups = [[place] for place in range(len(recordings))]
    else:
        groups = list(group_by_tag(list(recordings), folds.by).values())
    if not 2 <= folds.count <= len(groups):
        what = "recordings" if folds.by is None else f"values of {folds.by}"
        raise InputError(f"There are {len(groups)} {what}, so there can be 2 to {len(groups)} folds, not {folds.count}")

    def length(places: Sequence[int]) -> float:
        return sum(recordings[place].duration or 0 for place in places)

    dealt: list[set[int]] = [set() for _ in range(folds.count)]
    seconds = [0.0] * folds.count
    for group in sorted(groups, key=length, reverse=True):
        emptiest = seconds.index(min(seconds))
        dealt[emptiest].update(group)
        seconds[emptiest] += length(group)
    return dealt
