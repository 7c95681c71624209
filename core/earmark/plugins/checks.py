"""Small named checks. Each takes a plugin's object and raises if it fails, so pytest can call them too."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

import numpy as np

from earmark.audio.audio import Audio
from earmark.audio.frames import Frames
from earmark.cache.keys import key_of
from earmark.plugins import samples
from earmark.plugins.guard import trimmed_traceback
from earmark.plugins.output import checked_output
from earmark.plugins.parameters import layers_of, parameters_of
from earmark_scorer import EarmarkError, Tally, Timeline, tally

Check = Callable[[Any], None]


class CheckFailed(EarmarkError):
    """The message says what happened, and how to fix it."""


def valid_output(plugin: Any) -> None:
    """The output is well formed, and within the audio's length."""
    with _fix("Make it run on ordinary audio"):
        _output(plugin, samples.trial_audio())


def survives_silence(plugin: Any) -> None:
    """Digital silence causes no crash and no NaN."""
    with _fix("Allow for audio that is all zeros, for example with a floor before a logarithm or a division"):
        _output(plugin, samples.silence())


def survives_short_audio(plugin: Any) -> None:
    """A clip shorter than one frame causes no crash."""
    with _fix("Allow for audio shorter than one window: pad it, or return an empty result"):
        for clip in samples.short_clips():
            _output(plugin, clip)


def repeatable(plugin: Any) -> None:
    """Two trainings and two runs give the same output."""
    with _fix("Make it run on ordinary audio, and more than once"):
        first, second = (_output(plugin, samples.trial_audio()) for _ in range(2))
    if key_of(first) != key_of(second):
        raise CheckFailed("Two runs on the same audio differ. Fix: take all randomness from a `seed` field")


def storable_parameters(plugin: Any) -> None:
    """The parameters are the fields of a frozen dataclass, and JSON can hold them."""
    if not getattr(getattr(plugin, "__dataclass_params__", None), "frozen", False):
        raise CheckFailed("Its parameters could change after they are stored. Fix: use @dataclass(frozen=True)")
    with _fix("Keep only settings in the fields, and build everything else in fit() or segment()"):
        parameters_of(plugin)
        key_of([getattr(plugin, field.name) for field in fields(plugin)])


def gives_a_number(metric: Any) -> None:
    """A tally with errors in it gives a finite number, and the same one twice."""
    counted = tally(samples.programme(1)[1], samples.programme(2)[1])
    with _fix("Return a float"):
        if not math.isfinite(value := metric(counted)) or value != metric(counted):
            raise ValueError(f"the metric gave {value}, and then {metric(counted)}")


def survives_no_time(metric: Any) -> None:
    """An empty tally gives None or a number."""
    with _fix("Return None where the metric is undefined"):
        if (value := metric(Tally())) is not None and not math.isfinite(value):
            raise ValueError(f"the metric gave {value}")


_ON_AUDIO = (storable_parameters, valid_output, survives_silence, survives_short_audio, repeatable)
CHECKS: dict[str, tuple[Check, ...]] = {
    "segmenter": _ON_AUDIO,
    "feature": _ON_AUDIO,
    "metric": (gives_a_number, survives_no_time),
}


@contextmanager
def _fix(advice: str) -> Iterator[None]:
    try:
        yield
    except CheckFailed:
        raise
    except Exception as error:
        cause = str(error) if isinstance(error, EarmarkError) else trimmed_traceback(error)
        raise CheckFailed(f"{cause}\nFix: {advice}") from error


def _output(plugin: Any, audio: Audio) -> Timeline | Frames:
    if not hasattr(plugin, "segment") and not hasattr(plugin, "fit"):
        return _checked_frames(plugin(audio), audio)
    model = plugin if hasattr(plugin, "segment") else plugin.fit([samples.programme(seed) for seed in (1, 2)])
    if not hasattr(model, "segment"):
        raise CheckFailed(f"fit() returned {type(model).__name__}. Fix: return a model that has segment(audio)")
    output = model.segment(audio)
    try:
        timeline = checked_output(output, audio.duration, overhang_s=1e-3)
    except EarmarkError as error:
        raise CheckFailed(str(error)) from None
    if strange := sorted(set(timeline.names) - set(layers_of(plugin))):
        known = ", ".join(layers_of(plugin))
        raise CheckFailed(f"It gave the labels {strange}. Fix: use {known}, or name the others in a `layers` field")
    return timeline


def _checked_frames(frames: object, audio: Audio) -> Frames:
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
