"""Segmenters that a plugin uses by name, as a fusion does."""

from dataclasses import dataclass, field

from earmark.cache.keys import UNKEYED
from earmark.meter import uncharged
from earmark.plugins.expressions import parse_call
from earmark.plugins.parameters import configure
from earmark.running.audio import Audio, Examples
from earmark.running.contracts import Model, Scores, Segmenter, Segments, kind_of
from earmark.running.predict import ComputeScores, Ready, fit_model
from earmark.running.steps import cached, current_session
from earmark_scorer import Frames, InputError


@dataclass(frozen=True)
class Member:
    """Another segmenter: a name such as `neural` or `hmm(gaussians=16)`. Its work is shared, and charged, as a step.

    The other fields are filled in by `fit`, and are saved with the model that holds the member.

    >>> Member("hmm").needs_training, Member("neural").scores(Audio.from_array([0.0] * 16000)).names
    (True, ('sp', 'mu', 'no'))
    """

    name: str
    model: Model | None = field(default=None, metadata=UNKEYED)
    key: str = ""
    layers: tuple[str, ...] = ()

    @property
    def needs_training(self) -> bool:
        return self.model is None and kind_of(self._build()) == "trained"

    def fit(self, examples: Examples) -> "Member":
        """The member trained on these examples, or as it is if it needs no training."""
        if not self.needs_training:
            return self
        ready = fit_model(self._build(), examples)
        return Member(self.name, ready.model, ready.key, ready.layers)

    def scores(self, audio: Audio) -> Frames:
        segmenter = self._build()
        if self.model is not None:
            ready = Ready(segmenter, self.model, self.key, self.layers)
        elif self.needs_training or not isinstance(segmenter, Segments | Scores):
            raise InputError(f"{self.name} needs training")
        else:
            ready = Ready.as_it_is(segmenter)
        if not isinstance(ready.model, Scores):
            raise InputError(f"{self.name} gives no scores, so another segmenter cannot use it")
        return cached(ComputeScores(ready), audio)

    def _build(self) -> Segmenter:
        with uncharged():
            name, settings = parse_call(self.name)
            segmenter: Segmenter = configure(name, current_session().resolve("segmenter", self.name), settings)
        return segmenter
