"""Small named checks. Each takes a plugin's object and raises if it fails, so pytest can call them too."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

import numpy as np

from earmark.cache.keys import key_of
from earmark.checking import samples
from earmark.models.file import encode_model
from earmark.plugins.guard import trim_traceback
from earmark.plugins.parameters import parameters_of
from earmark.running.audio import Audio, Examples
from earmark.running.contracts import Fits, Scores, Segments, kind_of
from earmark.running.predict import Ready, fit_model, predict
from earmark.running.steps import current_session
from earmark_scorer import EarmarkError, Frames, InputError, Scoring, Timeline
from earmark_scorer.cases import Case, Cases, Given, Truth
from earmark_scorer.errors import warn
from earmark_scorer.metrics.measure import as_measure
from earmark_scorer.pairing import labels_in
from earmark_scorer.vocabulary import meaning

Check = Callable[[Any], None]
_SLACK_S = 1e-3


class CheckFailed(EarmarkError):
    """The message says what happened, and how to fix it."""


def valid_output(plugin: Any) -> None:
    """The output is well formed, and within the audio's length."""
    with _advising("Make it run on ordinary audio"):
        _run(plugin, samples.trial_audio())


def survives_silence(plugin: Any) -> None:
    """Digital silence causes no crash and no NaN."""
    with _advising("Allow for audio that is all zeros, for example with a floor before a logarithm or a division"):
        _run(plugin, samples.silence())


def survives_short_audio(plugin: Any) -> None:
    """A clip shorter than one frame causes no crash."""
    with _advising("Allow for audio shorter than one window: pad it, or return an empty result"):
        _run(plugin, *samples.short_clips())


def repeatable(plugin: Any) -> None:
    """Two trainings and two runs give the same output."""
    with _advising("Make it run on ordinary audio, and more than once"):
        first, second = (_run(plugin, samples.trial_audio()) for _ in range(2))
    if key_of(first) != key_of(second):
        raise CheckFailed("Two runs on the same audio differ. Fix: take all randomness from a `seed` field")


def storable_parameters(plugin: Any) -> None:
    """The parameters are the fields of a frozen dataclass, and JSON can hold them."""
    if not getattr(getattr(plugin, "__dataclass_params__", None), "frozen", False):
        raise CheckFailed("Its parameters could change after they are stored. Fix: use @dataclass(frozen=True)")
    with _advising("Keep only settings in the fields, and build everything else in fit() or segment()"):
        parameters_of(plugin)
        key_of([getattr(plugin, field.name) for field in fields(plugin)])


def savable_model(plugin: Any) -> None:
    """`earmark train` can save the model. One that it cannot still runs in campaigns, so this only warns."""
    if kind_of(plugin) == "trained":
        with _advising("Make it run on ordinary audio"):
            model = _prepare(plugin).model
        try:
            encode_model(model, plugin, current_session().catalog)
        except InputError as error:
            warn(f"Its model {error}")


def gives_a_number(metric: Any) -> None:
    """Recordings with errors in them give a finite number, and the same one twice."""
    reference, output = samples.programme(1)[1], samples.programme(2)[1]
    with _advising("Return a float"):
        first, second = (_measure(metric, reference, output) for _ in range(2))
        if first is None or not math.isfinite(first) or first != second:
            raise ValueError(f"the metric gave {first}, and then {second}")


def survives_no_time(metric: Any) -> None:
    """A recording with no labels and no length gives None or a number."""
    with _advising("Return None where the metric is undefined"):
        if (value := _measure(metric, Timeline(), Timeline())) is not None and not math.isfinite(value):
            raise ValueError(f"the metric gave {value}")


_ON_AUDIO = (storable_parameters, valid_output, survives_silence, survives_short_audio, repeatable)
CHECKS: dict[str, tuple[Check, ...]] = {
    "segmenter": (*_ON_AUDIO, savable_model),
    "feature": _ON_AUDIO,
    "metric": (gives_a_number, survives_no_time),
}


@contextmanager
def _advising(advice: str) -> Iterator[None]:
    try:
        yield
    except CheckFailed:
        raise
    except Exception as error:
        cause = str(error) if isinstance(error, EarmarkError) else trim_traceback(error)
        raise CheckFailed(f"{cause}\nFix: {advice}") from error


def _measure(metric: Any, reference: Timeline, output: Timeline) -> float | None:
    case = Case(Truth("sample", reference), Given(output, samples.scores_for(output)), Scoring())
    return as_measure(metric).pool(Cases([case]))


def _prepare(segmenter: Any) -> Ready:
    if kind_of(segmenter) == "trained":
        return fit_model(segmenter, Examples(samples.programme(seed) for seed in (1, 2)))
    return Ready.as_it_is(segmenter)


def _run(plugin: Any, *clips: Audio) -> list[object]:
    if not isinstance(plugin, Segments | Scores | Fits):
        return [_check_frames(plugin(audio), audio) for audio in clips]
    ready, outputs = _prepare(plugin), list[object]()
    for audio in clips:
        prediction = predict(ready, audio)
        timeline = prediction.decide({})
        if timeline.end > audio.duration + _SLACK_S:
            raise CheckFailed(
                f"A record ends at {timeline.end:g} s, but the audio lasts {audio.duration:g} s. "
                "Fix: end at audio.duration"
            )
        declared = {name for layer in ready.layers for name in (layer, *meaning(layer))}
        if strange := sorted(labels_in([timeline], ready.layers) - declared):
            known = ", ".join(ready.layers)
            raise CheckFailed(f"It gave the labels {strange}. Fix: use {known}, or name the others in a `layers` field")
        outputs += [timeline, prediction.scores]
    return outputs


def _check_frames(frames: object, audio: Audio) -> Frames:
    if not isinstance(frames, Frames):
        raise CheckFailed(f"It returned a {type(frames).__name__}. Fix: return Frames(values, hop_s)")
    if not np.isfinite(frames.values).all():
        raise ValueError(f"it gave NaN or infinite values for {audio.id}")
    if abs(len(frames) * frames.hop_s - audio.duration) > max(1.0, 2 * frames.hop_s):
        raise CheckFailed(
            f"{len(frames)} frames of {frames.hop_s:g} s do not cover {audio.duration:g} s of audio. "
            "Fix: give values as frames × dimensions, and the true hop"
        )
    return frames
