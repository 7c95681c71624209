"""A segmenter or a saved model, made ready to label new audio. It leaves the cache alone."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from earmark.audio.ahead import ReadAhead
from earmark.audio.blocks import SAMPLE_RATE, Source, Tracks
from earmark.audio.finding import readable_name
from earmark.audio.sources import BlockSource, FileSource
from earmark.cache.keys import key_of
from earmark.decision import Decision, Record
from earmark.files import AnyPath, size_of
from earmark.meter import Bill, metering
from earmark.models.system import System, apply_settings
from earmark.plugins.catalog import load_plugins
from earmark.running.audio import Audio, open_recording
from earmark.running.contracts import Scores
from earmark.running.predict import can_stream, cut_out, predict, predict_live
from earmark.running.steps import Session, using
from earmark_scorer import Frames, InputError, Timeline, normalised
from earmark_scorer.errors import warn

_LEAST_AHEAD_BYTES = 1 << 20


class Labelled(NamedTuple):
    """`chosen` says which stream was heard where there was a choice, and `problems` what is wrong with the audio."""

    timeline: Timeline
    scores: Frames | None
    decision: Decision
    duration: float
    chosen: str | None
    problems: str | None
    bill: Bill


@dataclass(frozen=True)
class Choice:
    """Plain data that says what labels the audio, so that a worker can set it up too."""

    system: str | None = None
    model: AnyPath | None = None
    settings: Mapping[str, Any] | None = None
    plugins: tuple[AnyPath, ...] = ()


class Labeller:
    """One that `records` notes which files its results depend on."""

    def __init__(self, choice: Choice, *, records: bool = False) -> None:
        if choice.model is not None and choice.system is not None:
            raise InputError("Give a system or a model, and not both")
        self.catalog = load_plugins(choice.plugins)
        self.session = Session(self.catalog, records=records)
        if choice.model is not None:
            system = System(str(choice.model), model=Path(choice.model))
        else:
            system = System(choice.system or self.catalog.marked("segmenter", "default").name)
        [system] = apply_settings([system], choice.settings or {}, self.catalog)
        self.name, self._built = system.name, system.build(self.catalog)
        if self._built.kind == "trained":
            raise InputError(
                f"{self.name} needs training: run `earmark train {self.name} CORPUS --out FILE`, then give --model FILE"
            )
        self._ready = self._built.as_ready()

    @cached_property
    def key(self) -> str:
        """Changes with the parameters and the model. Its code and files are on each result's bill."""
        return key_of(self._built.key, self._built.decision)

    @property
    def layers(self) -> tuple[str, ...]:
        return self._ready.layers

    def require_scores(self) -> None:
        if not isinstance(self._ready.model, Scores):
            raise InputError(f"{self.name} gives no scores over time")

    def label(self, audio: Audio, *, with_scores: bool = False) -> Labelled:
        settings = self._built.decision
        with using(self.session), metering("segment") as bill:
            prediction = predict(self._ready, audio, own=not settings, scores=with_scores)
        return Labelled(
            normalised(prediction.decide(settings), layers=self.layers),
            prediction.scores if with_scores else None,
            prediction.decision.change(settings),
            prediction.duration,
            audio.notes.chosen,
            "; ".join(audio.notes.problems) or None,
            bill,
        )

    def label_live(self, audio: Audio) -> Iterator[Record]:
        """Each record as soon as it is final. A system that cannot stream labels all the audio once it has ended."""
        if can_stream(self._ready, self._built.decision):
            return predict_live(self._ready, audio, self._built.decision)
        warn(f"{self.name} cannot label live audio, so the input is held in memory until it ends")
        timeline = self.label(Audio.from_array(audio.samples(), id=audio.id)).timeline
        return (part for record in timeline for part in cut_out(record, audio.notes.gaps))


def open_file(path: Path, tracks: Tracks, id_: str | None = None) -> Audio:
    """A long file is decoded in another thread, beside the model."""
    source: Source = FileSource(path, tracks)
    if size_of(path) >= _LEAST_AHEAD_BYTES:
        source = ReadAhead(source)
    return open_recording(source, readable_name(path.stem) if id_ is None else id_)


def segment(
    audio: AnyPath | ArrayLike | Audio,
    rate: int = SAMPLE_RATE,
    *,
    system: str | None = None,
    model: AnyPath | None = None,
    settings: Mapping[str, Any] | None = None,
    plugins: Iterable[AnyPath] = (),
    stream: int | str | None = None,
    channel: int | str | None = None,
) -> Timeline:
    """Label an audio file, or an array of samples at `rate`, with the default system, another one or a saved model.

    >>> segment([0.0] * 48000, rate=48000)
    Timeline([])
    """
    labeller = Labeller(Choice(system, model, settings, tuple(plugins)))
    return labeller.label(_as_audio(audio, rate, Tracks.parse(stream, channel))).timeline


def layer_scores(
    audio: AnyPath | ArrayLike | Audio,
    rate: int = SAMPLE_RATE,
    *,
    system: str | None = None,
    model: AnyPath | None = None,
    settings: Mapping[str, Any] | None = None,
    plugins: Iterable[AnyPath] = (),
    stream: int | str | None = None,
    channel: int | str | None = None,
) -> Frames:
    """Each layer's score over time, before smoothing. `to_timeline` applies a threshold of your own.

    >>> scores = layer_scores("toy/test/test12.wav")
    >>> scores.names, scores.values.shape
    (('sp', 'mu', 'no'), (300, 3))
    """
    labeller = Labeller(Choice(system, model, settings, tuple(plugins)))
    labeller.require_scores()
    scores = labeller.label(_as_audio(audio, rate, Tracks.parse(stream, channel)), with_scores=True).scores
    if scores is None:
        raise InputError(f"{labeller.name} gave no usable scores")
    return scores


def segment_stream(
    blocks: Iterable[ArrayLike],
    rate: int = SAMPLE_RATE,
    *,
    system: str | None = None,
    model: AnyPath | None = None,
    settings: Mapping[str, Any] | None = None,
    plugins: Iterable[AnyPath] = (),
) -> Iterator[Record]:
    """Label blocks of samples, or of samples × channels, as they come. Yields each (start, end, label) when final.

    >>> import soundfile
    >>> live = segment_stream(soundfile.blocks("toy/test/test12.wav", 16000), rate=16000)
    >>> sorted(live) == list(segment("toy/test/test12.wav"))
    True
    """
    labeller = Labeller(Choice(system, model, settings, tuple(plugins)))
    return labeller.label_live(Audio(BlockSource(blocks, rate), id="stream"))


def _as_audio(audio: AnyPath | ArrayLike | Audio, rate: int, tracks: Tracks) -> Audio:
    if isinstance(audio, str | os.PathLike):
        return open_file(Path(audio), tracks)
    if tracks:
        raise InputError("stream and channel choose within a file; give the samples that you want instead")
    return audio if isinstance(audio, Audio) else Audio.from_array(audio, rate)
