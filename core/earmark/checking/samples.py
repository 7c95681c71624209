"""Small synthetic recordings, on which the checks try a plugin."""

import numpy as np

from earmark.audio.blocks import SAMPLE_RATE
from earmark.running.audio import Audio
from earmark_scorer import LAYERS, Frames, Timeline, labels_at

_SCENES = ("sp", "sp+mu", "mu", "mu+no", "no", "sp+no", "sp+mu+no", "none")


def programme(seed: int, scene_s: float = 5.0) -> tuple[Audio, Timeline]:
    """Each combination of a pulsing buzz (sp), a chord (mu) and hiss (no), in a random order."""
    rng = np.random.default_rng(seed)
    scenes = enumerate(rng.permutation(_SCENES).tolist())
    reference = Timeline(
        (at * scene_s, (at + 1) * scene_s, layer) for at, name in scenes for layer in name.split("+") if name != "none"
    )
    times = np.arange(round(len(_SCENES) * scene_s * SAMPLE_RATE)) / SAMPLE_RATE
    buzz = ((120 * times + 8 * np.sin(3 * times)) % 1 - 0.5) * np.sin(4 * np.pi * times) ** 2
    chord = np.sin(2 * np.pi * np.outer(times, (262, 330, 392))).mean(axis=1)
    sounds = np.column_stack([0.5 * buzz, 0.1 * chord, rng.normal(0, 0.02, len(times))])
    mix = (sounds * labels_at(reference, times)).sum(axis=1) + rng.normal(0, 2e-4, len(times))
    return Audio.from_array(mix, id=f"sample{seed}"), reference


def trial_audio() -> Audio:
    """It is stereo at 48 kHz. Its length is no round number, so that a last frame which overhangs shows."""
    import soxr

    mono = soxr.resample(programme(0, scene_s=1.543)[0].samples(), SAMPLE_RATE, 48000)
    return Audio.from_array(np.column_stack([mono, mono]), 48000, id="sample")


def scores_for(timeline: Timeline) -> Frames:
    return Frames(labels_at(timeline, np.arange(timeline.end) + 0.5).astype(np.float32), 1.0, LAYERS)


def silence() -> Audio:
    return Audio.from_array(np.zeros(3 * SAMPLE_RATE), id="silence")


def short_clips() -> list[Audio]:
    rng = np.random.default_rng(0)
    return [Audio.from_array(rng.normal(0, 0.1, count), id=f"{count} samples") for count in (1, 160, 4000)]
