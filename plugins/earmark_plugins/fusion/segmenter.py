"""Other segmenters' scores, averaged or combined by a model that it learns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

import earmark
from earmark import Audio, Decision, Examples, Frames, InputError, Member, SegmenterNames, Vocabulary
from earmark_plugins.fusion.weights import USUAL_WEIGHTS, check_weights, weigh_layers
from earmark_plugins.limits import require_within

Floats = NDArray[np.float64]

_DECISION = Decision(threshold=0.5, smooth_s=1.0, probabilities=True)
_USUAL_MEMBERS = ("neural", "firered", "yamnet")
_USUAL_DECISION = Decision(threshold=0.5, smooth_s=2.0, classes={"mu": {"threshold": 0.35}}, probabilities=True)
"""For the mean of those members, two of which score music under speech low."""
_HOP_S = 0.08
_SUREST = 0.99


@dataclass(frozen=True)
class Fusion:
    """Combines the scores of other segmenters, which are given by name, as in `neural,hmm(gaussians=16)`.

    The `mean` of a class is over the members that have it, with their `weights`. With `learn`, logistic regression
    weighs them. It is then shown a trained member's scores only on audio that the member has not heard, by `folds`.
    """

    members: SegmenterNames = _USUAL_MEMBERS
    method: Literal["mean", "learn"] = "mean"
    weights: tuple[str, ...] = USUAL_WEIGHTS
    folds: int = 3
    opt_in: ClassVar[bool] = True

    def __post_init__(self) -> None:
        require_within(self, folds=(2, 20))
        if not self.members:
            raise InputError("members must name at least one segmenter")
        check_weights(self.weights, self.members)

    @property
    def decision(self) -> Decision:
        return _choose_decision(self.members) if self.method == "mean" else _DECISION

    @property
    def needs_training(self) -> bool:
        return self.method == "learn" or any(Member(name).needs_training for name in self.members)

    def scores(self, audio: Audio) -> Frames:
        return MeanFusion(tuple(map(Member, self.members)), self.weights).scores(audio)

    def fit(self, examples: Examples) -> MeanFusion | LearntFusion:
        members = tuple(Member(name).fit(examples) for name in self.members)
        if self.method == "mean":
            return MeanFusion(members, self.weights)
        return _learn(members, [self._score_unheard(Member(name), examples) for name in self.members], examples)

    def _score_unheard(self, member: Member, examples: Examples) -> list[Frames]:
        """The member's scores on each example, from a model that was not trained on that one."""
        if not member.needs_training:
            return [member.scores(audio) for audio, _ in examples]
        if (folds := min(self.folds, len(examples))) < 2:
            raise InputError(f"To learn how far to trust {member.name}, fusion needs two training recordings or more")
        scores: dict[int, Frames] = {}
        for fold in range(folds):
            others = (example for place, example in enumerate(examples) if place % folds != fold)
            trained = member.fit(Examples(others, examples.vocabulary))
            scores |= {place: trained.scores(examples[place][0]) for place in range(fold, len(examples), folds)}
        return [scores[place] for place in range(len(examples))]


@dataclass(frozen=True)
class MeanFusion:
    members: tuple[Member, ...]
    weights: tuple[str, ...]

    @property
    def decision(self) -> Decision:
        return _choose_decision([member.name for member in self.members])

    def scores(self, audio: Audio) -> Frames:
        given = [member.scores(audio) for member in self.members]
        names = tuple(dict.fromkeys(name for frames in given for name in frames.names))
        times = _list_times(audio)
        sums, weights = np.zeros((len(times), len(names))), np.zeros(len(names))
        for member, frames in zip(self.members, given, strict=True):
            if not _are_probabilities(frames):
                raise InputError(f"The scores of {member.name} do not lie from 0 to 1; set method=learn to use them")
            columns = [names.index(name) for name in frames.names]
            own = weigh_layers(self.weights, member.name, frames.names)
            sums[:, columns] += own * _resample(frames, times)
            weights[columns] += own
        means = np.divide(sums, weights, out=sums, where=weights > 0)
        return Frames(means.astype(np.float32), _HOP_S, names)


@dataclass(frozen=True, eq=False)
class LearntFusion:
    """`inputs` holds each member's classes, and `logits` whether its scores are probabilities."""

    members: tuple[Member, ...]
    inputs: tuple[tuple[str, ...], ...]
    logits: tuple[bool, ...]
    layers: tuple[str, ...]
    weights: Floats
    biases: Floats
    decision: ClassVar[Decision] = _DECISION

    def scores(self, audio: Audio) -> Frames:
        given = [member.scores(audio) for member in self.members]
        values = _gather_inputs(given, self.inputs, self.logits, _list_times(audio)) @ self.weights.T + self.biases
        return Frames((0.5 + 0.5 * np.tanh(values / 2)).astype(np.float32), _HOP_S, self.layers)


def _choose_decision(members: Sequence[str]) -> Decision:
    return _USUAL_DECISION if sorted(members) == sorted(_USUAL_MEMBERS) else _DECISION


def _learn(members: tuple[Member, ...], scores: Sequence[Sequence[Frames]], examples: Examples) -> LearntFusion:
    """Each class is learnt from the members' scores for that class, or from all if none has it."""
    from sklearn.linear_model import LogisticRegression

    layers = examples.vocabulary.classes
    inputs = tuple(own[0].names for own in scores)
    logits = tuple(all(map(_are_probabilities, own)) for own in scores)
    rows, labels = [], []
    for (audio, reference), given in zip(examples, zip(*scores, strict=True), strict=True):
        rows.append(_gather_inputs(given, inputs, logits, _list_times(audio)))
        labels.append(earmark.labels_at(reference, _list_times(audio), layers))
    values, truth = np.concatenate(rows), np.concatenate(labels)
    scales = values.std(axis=0) + 1e-9
    meanings = [Vocabulary(layers).meaning(name) for names in inputs for name in names]
    weights, biases = np.zeros((len(layers), len(meanings))), np.zeros(len(layers))
    for row, (layer, on) in enumerate(zip(layers, truth.T, strict=True)):
        if on.all() or not on.any():
            biases[row] = 10 if on.any() else -10
            continue
        columns = [place for place, meant in enumerate(meanings) if layer in meant] or list(range(len(meanings)))
        model = LogisticRegression(C=100 / len(on)).fit(values[:, columns] / scales[columns], on)
        weights[row, columns], biases[row] = model.coef_[0] / scales[columns], model.intercept_[0]
    return LearntFusion(members, inputs, logits, layers, weights, biases)


def _gather_inputs(
    given: Sequence[Frames], inputs: Sequence[Sequence[str]], logits: Sequence[bool], times: Floats
) -> Floats:
    parts = []
    for frames, names, is_probability in zip(given, inputs, logits, strict=True):
        values = _resample(frames, times)[:, [frames.names.index(name) for name in names]]
        if is_probability:
            values = values.clip(1 - _SUREST, _SUREST)
            values = np.log(values / (1 - values))
        parts.append(values)
    return np.hstack(parts)


def _are_probabilities(frames: Frames) -> bool:
    return bool(((frames.values >= 0) & (frames.values <= 1)).all())


def _list_times(audio: Audio) -> Floats:
    return (np.arange(np.ceil(audio.duration / _HOP_S)) + 0.5) * _HOP_S


def _resample(frames: Frames, times: Floats) -> Floats:
    if not len(frames):
        return np.zeros((len(times), len(frames.names)))
    return np.column_stack([np.interp(times, frames.times, np.nan_to_num(column)) for column in frames.values.T])
