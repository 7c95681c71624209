"""A segmenter or a saved model, made ready to label new audio. It leaves the cache alone."""

import functools
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from earmark.audio.audio import Audio
from earmark.audio.decode import SAMPLE_RATE
from earmark.audio.frames import Frames
from earmark.cache.keys import key_of
from earmark.cache.steps import Session, using
from earmark.campaign.system import System, with_settings
from earmark.files import AnyPath
from earmark.models.file import load_model
from earmark.plugins.catalog import load_plugins
from earmark.plugins.output import checked_output
from earmark.plugins.parameters import configured
from earmark_scorer import InputError, Timeline

DEFAULT_SYSTEM = "neural"


class Labelled(NamedTuple):
    timeline: Timeline
    scores: Frames | None


@dataclass(frozen=True)
class Choice:
    """Plain data that says what labels the audio, so that a worker can set it up too."""

    system: str | None = None
    model: AnyPath | None = None
    settings: Mapping[str, Any] | None = None
    plugins: tuple[AnyPath, ...] = ()


class Labeller:
    def __init__(self, choice: Choice) -> None:
        self.catalog = load_plugins(choice.plugins)
        self._session = Session(self.catalog)
        if choice.model is not None and choice.system is not None:
            raise InputError("Give a system or a model, and not both")
        if choice.model is not None:
            self.name, model = load_model(Path(choice.model), self.catalog)
            self._model = configured(f"The model of {self.name}", model, choice.settings or {})
        else:
            self.name = choice.system or DEFAULT_SYSTEM
            [system] = with_settings([System(self.name)], choice.settings or {}, self.catalog)
            self._model = system.build(self.catalog)
        if not hasattr(self._model, "segment"):
            raise InputError(
                f"{self.name} needs training: run `earmark train {self.name} CORPUS --out FILE`, then give --model FILE"
            )

    @functools.cached_property
    def key(self) -> str:
        """Changes with the parameters, the weights and the code."""
        return key_of(self._model)

    def require_scores(self) -> None:
        if not hasattr(self._model, "scores"):
            raise InputError(f"{self.name} gives no scores over time; {DEFAULT_SYSTEM} does")

    def label(self, audio: Audio, *, with_scores: bool = False) -> Labelled:
        with using(self._session):
            scores = self._model.scores(audio) if with_scores else None
            if scores is not None and hasattr(self._model, "timeline"):
                output = self._model.timeline(scores, audio.duration)
            else:
                output = self._model.segment(audio)
        return Labelled(checked_output(output, audio.duration), scores)


def segment(
    audio: AnyPath | ArrayLike | Audio,
    rate: int = SAMPLE_RATE,
    *,
    system: str | None = None,
    model: AnyPath | None = None,
    settings: Mapping[str, Any] | None = None,
    plugins: Iterable[AnyPath] = (),
) -> Timeline:
    """Label an audio file, or an array of samples at `rate`, with `neural`, another system or a saved model."""
    return Labeller(Choice(system, model, settings, tuple(plugins))).label(_as_audio(audio, rate)).timeline


def layer_scores(
    audio: AnyPath | ArrayLike | Audio,
    rate: int = SAMPLE_RATE,
    *,
    system: str | None = None,
    model: AnyPath | None = None,
    plugins: Iterable[AnyPath] = (),
) -> Frames:
    """Each layer's score over time, before smoothing. `to_timeline` applies a threshold of your own."""
    labeller = Labeller(Choice(system, model, None, tuple(plugins)))
    labeller.require_scores()
    scores = labeller.label(_as_audio(audio, rate), with_scores=True).scores
    assert scores is not None
    return scores


def _as_audio(audio: AnyPath | ArrayLike | Audio, rate: int) -> Audio:
    if isinstance(audio, Audio):
        return audio
    return Audio(audio) if isinstance(audio, str | os.PathLike) else Audio.from_array(audio, rate)
