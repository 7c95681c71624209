"""The one path by which a segmenter is trained and run: for `run`, `segment`, `check` and `train` alike."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from earmark.cache.keys import UNKEYED, Mentions, key_of
from earmark.decision import DECISION_NAMES, Decision, Record, decide_live
from earmark.meter import current_bill, metering, uncharged
from earmark.plugins.parameters import parameter_names
from earmark.plugins.traits import decision_of, layers_of
from earmark.running.audio import Audio, Examples
from earmark.running.command import Command
from earmark.running.contracts import Decodes, Fits, Model, Scores, Segmenter, Segments, Streams
from earmark.running.steps import cached, current_session
from earmark_scorer import LAYERS, EarmarkError, Frames, InputError, Region, Timeline, without
from earmark_scorer.errors import warn
from earmark_scorer.formats.score_tables import name_columns

_OVERHANG_S = 1.0  # Tools that round their last frame up are common, and the excess is never scored.
_MOST_RECORDS_PER_S = 1000

Settings = Mapping[str, float]


@dataclass(frozen=True)
class Ready:
    """A model that can label audio. `key` stands for the model in the cache, and `layers` name its scores."""

    segmenter: Any
    model: Model = field(metadata=UNKEYED)
    key: str
    layers: tuple[str, ...]

    @classmethod
    def as_it_is(cls, model: Model, layers: tuple[str, ...] = LAYERS) -> "Ready":
        return cls(model, model, "", layers_of(model, layers))

    @cached_property
    def mentions(self) -> Mentions:
        mentions = Mentions({type(self.model).__module__})
        if not isinstance(self.segmenter, Command):  # What a command depends on is declared.
            key_of(self.segmenter, mentions=mentions)
        return mentions

    @property
    def decision(self) -> Decision | None:
        """The one that it declares. None if it has a decoding of its own, or leaves all to the defaults."""
        if decision := decision_of(self.model):
            return decision
        return None if isinstance(self.model, Segments | Decodes) else decision_of(self.segmenter)

    def start_decision(self) -> Decision:
        """What a user's settings are laid over: its own decision, or its fields that have a decision's names."""
        fields = [name for name in parameter_names(self.model) if name in DECISION_NAMES]
        return self.decision or Decision().change({name: getattr(self.model, name) for name in fields})


@dataclass(frozen=True)
class Fit:
    segmenter: Fits

    def __call__(self, examples: Examples) -> Model:
        model = self.segmenter.fit(examples)
        if not isinstance(model, Segments | Scores):
            raise EarmarkError(
                f"fit() must return a model that has segment(audio) or scores(audio), not {type(model).__name__}"
            )
        return model


def fit_model(segmenter: Segmenter, examples: Examples) -> Ready:
    assert isinstance(segmenter, Fits)
    with metering("fitting") as bill:
        model = cached(Fit(segmenter), examples)
    with uncharged():
        current_bill().include(bill)
        has_store = current_session().store is not None
        key = key_of(examples, examples.vocabulary, sorted(bill.inputs), bill.named) if has_store else str(id(model))
    return Ready(segmenter, model, key, layers_of(model, layers_of(segmenter, examples.vocabulary.classes)))


@dataclass(frozen=True, slots=True)
class Prediction:
    """What a model gave for one recording. `timeline` is by its own decoding, where that was wanted.

    Nothing was recorded in the `gaps`, so they have no label.
    """

    timeline: Timeline | None
    scores: Frames | None
    decision: Decision
    duration: float
    gaps: Region = ()

    def decide(self, settings: Settings) -> Timeline:
        """The timeline: the model's own, unless it has none or the user has set the decision."""
        timeline = self.timeline
        if settings or timeline is None:
            if self.scores is None:
                raise InputError(f"It gives no scores, so {', '.join(settings)} cannot be set")
            timeline = self.decision.change(settings).apply(self.scores, self.duration)
        if not self.gaps:
            return timeline
        return Timeline(part for record in timeline for part in cut_out(record, self.gaps))


@dataclass(frozen=True)
class ComputeScores:
    ready: Ready

    def __call__(self, audio: Audio) -> Frames:
        assert isinstance(self.ready.model, Scores)
        scores = self.ready.model.scores(audio)
        with uncharged():
            return _check_scores(scores, self.ready.layers, audio.duration)


def predict(ready: Ready, audio: Audio, *, own: bool = True, scores: bool = True, share: bool = False) -> Prediction:
    """Run a model on a recording.

    `own` asks for its own timeline, and `scores` for its scores even where the timeline does not need them. Those
    are then left off the bill. With `share` they are cached, for other systems that use them.
    """
    model, step = ready.model, ComputeScores(ready)

    def compute_scores() -> Frames:
        return cached(step, audio) if share else step(audio)

    frames = timeline = None
    own = own and ready.decision is None
    if not isinstance(model, Scores):
        timeline = _check_timeline(model.segment(audio), audio.duration)
    elif own and isinstance(model, Segments) and not isinstance(model, Decodes):
        timeline = _check_timeline(model.segment(audio), audio.duration)
        if scores:
            with metering("scores") as extra:
                try:
                    frames = compute_scores()
                except InputError as error:
                    warn(f"Its scores are not kept. {error}")
            current_bill().rely_on(extra)
    else:
        frames = compute_scores()
        if own and isinstance(model, Decodes):
            timeline = _check_timeline(model.timeline(frames, audio.duration), audio.duration)
    with uncharged():
        if current_session().records:
            current_session().record(current_bill(), ready.mentions)
        return Prediction(timeline, frames, ready.start_decision(), audio.duration, tuple(audio.notes.gaps))


def can_stream(ready: Ready, settings: Settings) -> bool:
    decodes = ready.decision is None and not settings and isinstance(ready.model, Segments | Decodes)
    return isinstance(ready.model, Streams) and not decodes


def predict_live(ready: Ready, audio: Audio, settings: Settings) -> Iterator[Record]:
    """The records that `predict` would give, each as soon as it is final."""
    assert isinstance(ready.model, Streams)
    pieces = (name_columns(piece, ready.layers) for piece in ready.model.stream_scores(audio.live_blocks()))
    for record in decide_live(ready.start_decision().change(settings), pieces, lambda: audio.duration):
        yield from cut_out(record, [gap for gap in audio.notes.gaps if gap[1] > record[0]])


def cut_out(record: Record, gaps: Region) -> list[Record]:
    start, end, label = record
    return [(first, last, label) for first, last in without([(start, end)], gaps)]


def _check_scores(scores: object, layers: tuple[str, ...], duration: float) -> Frames:
    if not isinstance(scores, Frames):
        raise InputError(f"scores() must return Frames(values, hop_s, names), not {type(scores).__name__}")
    if abs(len(scores) * scores.hop_s - duration) > max(_OVERHANG_S, 2 * scores.hop_s):
        raise InputError(f"scores() gave {len(scores)} frames of {scores.hop_s:g} s for {duration:g} s of audio")
    return name_columns(scores, layers)


def _check_timeline(output: object, duration: float) -> Timeline:
    if not isinstance(output, Timeline):
        raise InputError(f"segment() must return Timeline([(start, end, label), ...]), not {type(output).__name__}")
    if output.end > duration + _OVERHANG_S:
        raise InputError(
            f"segment() returned a record that ends at {output.end:g} s, but the audio lasts {duration:g} s. "
            "Give times in seconds, and end at audio.duration"
        )
    if len(output) > _MOST_RECORDS_PER_S * max(duration, 1):
        raise InputError(f"segment() returned {len(output)} records for {duration:g} s. Join them with to_timeline()")
    return output
