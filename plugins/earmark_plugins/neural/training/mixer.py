"""Labelled examples, mixed afresh for each training step by adding power spectra, which needs no FFT.

An example is one or more programmes, joined by hard cuts. A programme has one channel and one floor, and one or more
sections, through which a layer can play on.
"""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor

from earmark import LAYERS, SAMPLE_RATE
from earmark_plugins.neural.spectra import FRAMES_PER_STEP
from earmark_plugins.neural.training.bank import SINGING, Bank
from earmark_plugins.neural.training.channel import (
    OCTAVES,
    add,
    compress,
    draw_band_limit,
    draw_equaliser,
    draw_excerpt,
    gain,
    power,
    process,
    to_tensor,
)
from earmark_plugins.neural.training.columns import COLUMNS, HZ, compute_columns, white_noise

Banks = Mapping[str, Bank]
Levels = dict[str, float]
"""The layers of one section, with their levels in dB against ordinary speech."""

EXAMPLE_STEPS = 120
_COMBINATIONS = {
    ("sp",): 0.2,
    ("mu",): 0.22,
    ("no",): 0.13,
    ("sp", "mu"): 0.15,
    ("sp", "no"): 0.14,
    ("mu", "no"): 0.06,
    ("sp", "mu", "no"): 0.08,
    (): 0.02,
}


def mix_example(banks: Banks, rng: Generator) -> tuple[Tensor, Tensor]:
    """Spectra (frames × columns), in which ordinary speech has unit power, and their labels (steps × layers)."""
    spectra, labels = _mix_on_steps(banks, rng)
    return _soften_cuts(spectra, labels, rng), labels


def _soften_cuts(spectra: Tensor, labels: Tensor, rng: Generator) -> Tensor:
    """A real cut falls anywhere in a step, and the frames beside it hear both sides. Without that, none is found."""
    for step in (labels[1:] != labels[:-1]).any(dim=1).nonzero().ravel().tolist():
        cut = (step + 1) * FRAMES_PER_STEP
        pair = spectra[cut - 1 : cut + 1]
        pair.lerp_(pair.flip(0), to_tensor(rng.uniform(0.01, 0.5, (2, 1))))
    return spectra.roll(int(rng.integers(FRAMES_PER_STEP)) - FRAMES_PER_STEP // 2, dims=0)


def _mix_on_steps(banks: Banks, rng: Generator) -> tuple[Tensor, Tensor]:
    draw = rng.random()
    if draw < 0.48:
        return _mix_programme(banks, _cut(EXAMPLE_STEPS, rng.choice(3, p=[0.3, 0.45, 0.25]), rng), rng)
    if draw < 0.68:
        return _mix_with_insert(banks, rng)
    programmes = [_mix_programme(banks, [steps], rng) for steps in _cut(EXAMPLE_STEPS, int(rng.integers(1, 4)), rng)]
    return torch.cat([spectra for spectra, _ in programmes]), torch.cat([labels for _, labels in programmes])


def set_level(spectra: Tensor, labels: Tensor, rng: Generator) -> tuple[Tensor, Tensor]:
    """Bring an example to some recording's level. What cannot be heard, or has dropped out, has no label."""
    draw = rng.random()
    if draw < 0.01:
        return spectra * gain(rng.uniform(-125, -88)), torch.zeros_like(labels)
    if draw < 0.03:
        return _draw_steady_sound(rng)
    if draw < 0.08:
        length = int(rng.choice([rng.integers(7, 20), rng.integers(20, EXAMPLE_STEPS)]))
        first = int(rng.integers(EXAMPLE_STEPS - length + 1))
        spectra[first * FRAMES_PER_STEP : (first + length) * FRAMES_PER_STEP] *= rng.choice([0, 1e-9])
        labels[first : first + length] = 0
    level_db = rng.uniform(-66, -35) if rng.random() < 0.2 else rng.uniform(-35, -9)
    return spectra * gain(level_db), labels


def _draw_steady_sound(rng: Generator) -> tuple[Tensor, Tensor]:
    """Hiss with nothing to compare it to. Only its level tells noise from a recording's floor."""
    is_noise = rng.random() < 0.6
    level_db = rng.uniform(-49, -12) if is_noise else rng.uniform(-80, -56)
    hiss = _draw_hiss(EXAMPLE_STEPS * FRAMES_PER_STEP, rng)
    labels = torch.zeros(EXAMPLE_STEPS, len(LAYERS))
    labels[:, LAYERS.index("no")] = is_noise
    return hiss * (gain(level_db) / power(hiss)), labels


def _draw_hiss(frames: int, rng: Generator) -> Tensor:
    tilt_db = rng.choice([0, rng.uniform(0, 6)]) * OCTAVES
    return draw_excerpt(white_noise()[0], frames, rng) * (draw_equaliser(rng, 2.0) * to_tensor(gain(-tilt_db)))


def _cut(steps: int, cuts: int, rng: Generator) -> list[int]:
    """The lengths that so many cuts at random leave."""
    places = rng.choice(np.arange(8, steps - 7, 7), cuts, replace=False) + rng.integers(-3, 4)
    return [int(length) for length in np.diff([0, *sorted(places), steps])]


def _mix_with_insert(banks: Banks, rng: Generator) -> tuple[Tensor, Tensor]:
    """A jingle or a few words, of a second or so, between other sound."""
    layer = "sp" if rng.random() < 0.55 else "mu"
    length = int(rng.integers(5, 14))
    before = int(rng.integers(8, EXAMPLE_STEPS - length - 8))
    sides = [_draw_levels(rng, without=layer), _draw_levels(rng, without=layer)]
    if rng.random() < 0.6:
        sides[1] = sides[0]
    levels = [sides[0], {layer: rng.uniform(-4, 4)}, sides[1]]
    return _mix_sections(banks, [before, length, EXAMPLE_STEPS - before - length], levels, rng)


def _mix_programme(banks: Banks, lengths: Sequence[int], rng: Generator) -> tuple[Tensor, Tensor]:
    return _mix_sections(banks, lengths, [_draw_levels(rng) for _ in lengths], rng)


def _mix_sections(
    banks: Banks, lengths: Sequence[int], levels: Sequence[Levels], rng: Generator
) -> tuple[Tensor, Tensor]:
    edges = [0, *itertools.accumulate(lengths)]
    channel = draw_equaliser(rng, 2.5) * draw_band_limit(rng, telephone=0.04, low_pass=0.25)
    mixture = _draw_floor(banks, edges[-1] * FRAMES_PER_STEP, rng)
    if rng.random() < 0.7:
        mixture *= channel
    labels = torch.zeros(edges[-1], len(LAYERS))
    for column, layer in enumerate(LAYERS):
        for run in _draw_runs([layer in section for section in levels], rng):
            first, stop = edges[run[0]], edges[run[-1] + 1]
            sound = _SOUNDS[layer](banks, (stop - first) * FRAMES_PER_STEP, rng).mul_(channel)
            frames = [lengths[index] * FRAMES_PER_STEP for index in run]
            gains = _fade(np.repeat([levels[index][layer] for index in run], frames), rng)
            sound *= gains[:, None] / power(sound)
            add(mixture[first * FRAMES_PER_STEP : stop * FRAMES_PER_STEP], sound, rng)
            labels[first:stop, column] = 1
    return process(mixture, rng), labels


def _draw_runs(present: Sequence[bool], rng: Generator) -> list[list[int]]:
    """The groups of sections through which one recording plays on."""
    runs: list[list[int]] = []
    for index in np.flatnonzero(present).tolist():
        if runs and runs[-1][-1] == index - 1 and rng.random() < 0.6:
            runs[-1].append(index)
        else:
            runs.append([index])
    return runs


def _draw_levels(rng: Generator, *, without: str | None = None) -> Levels:
    layers = list(_COMBINATIONS)[rng.choice(len(_COMBINATIONS), p=list(_COMBINATIONS.values()))]
    if without in layers:
        return _draw_levels(rng, without=without)
    if "sp" in layers:
        music = rng.uniform(-6, -1) if rng.random() < 0.08 else rng.uniform(-23, -5)
        noise = rng.uniform(-3, 4) if rng.random() < 0.08 else rng.uniform(-22, -3)
    else:
        music = rng.uniform(-9, 4)
        noise = music + rng.uniform(-16, -1) if "mu" in layers else rng.uniform(-14, 3)
    shift = rng.normal(0, 1.5)
    return {layer: level + shift for layer, level in zip(LAYERS, (0, music, noise), strict=True) if layer in layers}


def _draw_speech(banks: Banks, frames: int, rng: Generator) -> Tensor:
    pause = rng.choice([2, 8, 25], p=[0.35, 0.4, 0.25]) if frames > 120 else 0
    sound = banks["sp"].draw(frames, rng, pause_frames=pause, change=rng.choice([0.1, 0.9]))
    if rng.random() < 0.1:  # Someone else cuts in.
        length = int(rng.integers(10, min(frames, 150)))
        start = int(rng.integers(frames - length))
        sound[start : start + length] += banks["sp"].draw(length, rng, pause_frames=5, change=0) * rng.random()
    sound *= draw_equaliser(rng, 3.0) * draw_band_limit(rng, telephone=0.08, low_pass=0.08)
    return compress(sound, rng) if rng.random() < 0.25 else sound


def _draw_music(banks: Banks, frames: int, rng: Generator) -> Tensor:
    sound = banks["mu"].draw(frames, rng, pause_frames=0, change=0.1).mul_(draw_equaliser(rng, 4.0))
    if SINGING in banks and rng.random() < 0.42:
        voice = banks[SINGING].draw(frames, rng, pause_frames=rng.choice([5, 20]), change=0.4)
        voice *= draw_equaliser(rng, 3.0)
        if rng.random() < 0.12:
            return voice
        if rng.random() < 0.4:
            voice = compress(voice, rng)
        add(sound, voice.mul_(gain(rng.uniform(-5, 10)) * power(sound) / power(voice)), rng)
    elif rng.random() < 0.12:  # Words that lie inside the music, as in rap, belong to it.
        voice = compress(banks["sp"].draw(frames, rng, pause_frames=3, change=0.1) * draw_equaliser(rng, 3.0), rng)
        add(sound, voice.mul_(gain(rng.uniform(-9, -2)) * power(sound) / power(voice)), rng)
    elif rng.random() < 0.1:
        sound += banks["mu"].draw(frames, rng, pause_frames=0, change=0) * gain(rng.uniform(-12, 0))
    return sound


def _draw_noise(banks: Banks, frames: int, rng: Generator) -> Tensor:
    if rng.random() < 0.03:
        return _draw_hiss(frames, rng)
    sound = banks["no"].draw(frames, rng, pause_frames=rng.choice([0, 0, 6]), change=rng.choice([0, 0, 0.8]))
    while rng.random() < 0.35:  # A street has several things going on.
        sound += banks["no"].draw(frames, rng, pause_frames=0, change=0) * gain(rng.uniform(-12, 2))
    if rng.random() < 0.15:  # Effects are often looped, and a beat is not all that repeats.
        sound = sound[torch.arange(frames) % int(rng.integers(100, 400))]
    return sound.mul_(draw_equaliser(rng, 4.0))


_SOUNDS = {"sp": _draw_speech, "mu": _draw_music, "no": _draw_noise}


def _draw_floor(banks: Banks, frames: int, rng: Generator) -> Tensor:
    """What any recording has and nobody would label: hiss, faint room sound, rumble, mains hum."""
    if rng.random() < 0.04:  # A gate, or synthetic speech, leaves digital silence in its pauses.
        return torch.zeros(frames, COLUMNS)
    hiss = draw_excerpt(white_noise()[0], frames, rng)
    colour = draw_equaliser(rng, 3.0) * to_tensor(gain(-rng.uniform(0, 6) * OCTAVES))
    colour *= gain(rng.uniform(-70, -30)) / power(hiss[:32] * colour)
    if rng.random() < 0.2:
        colour += to_tensor(gain(rng.uniform(-35, -15)) / (1 + (HZ / rng.uniform(40, 80)) ** 6))
    floor = hiss * colour
    if rng.random() < 0.2:
        room = banks["no"].draw(frames, rng, pause_frames=0, change=0)
        floor += room.mul_(gain(rng.uniform(-50, -34)) / power(room))
    if rng.random() < 0.2:
        add(floor, (_draw_hum(rng) * gain(rng.uniform(-45, -24))).expand_as(floor), rng)
    return floor


def _draw_hum(rng: Generator) -> Tensor:
    harmonics = np.arange(1, 25)[:, None]
    strengths = rng.lognormal(0, 1.2, harmonics.shape) / harmonics ** rng.uniform(0.5, 2.5)
    phases = 2 * np.pi * rng.choice([50, 60]) * rng.uniform(0.97, 1.03) * np.arange(1600) / SAMPLE_RATE
    wave = (strengths * np.sin(harmonics * phases)).sum(axis=0).astype(np.float32)
    return to_tensor(compute_columns(wave / wave.std())[2])


def _fade(levels_db: NDArray[np.float64], rng: Generator) -> Tensor:
    """Power gains that follow these levels, after a fade in and before a fade out."""
    frame = np.arange(len(levels_db))
    fade_frames = min(rng.choice([1, 1, 5, 15, 30]), len(frame) // 8)
    fade = np.minimum(np.minimum(frame + 1, len(frame) - frame) / fade_frames, 1)
    return to_tensor(gain(levels_db) * fade**2)
