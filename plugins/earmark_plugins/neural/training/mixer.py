"""Labelled programmes, mixed afresh for each training step by adding mel power spectra, which needs no FFT."""

import functools
import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor

from earmark import LAYERS, SAMPLE_RATE
from earmark_plugins.neural.spectra import BANDS, FRAMES_PER_STEP, band_edges_hz, filters, transformed
from earmark_plugins.neural.training.bank import SINGING, Bank

EXAMPLE_STEPS = 128
_FRAMES = EXAMPLE_STEPS * FRAMES_PER_STEP
_HZ = band_edges_hz()[1:-1]
_OCTAVES = np.log2(_HZ / 1000)
# Levels leave out rumble, which would make a layer count as loud though it can hardly be heard.
_HEARD = torch.tensor(1 / (1 + (90 / _HZ) ** 4), dtype=torch.float32)
_COMBINATIONS = {
    ("sp",): 0.21,
    ("mu",): 0.2,
    ("no",): 0.07,
    ("sp", "mu"): 0.17,
    ("sp", "no"): 0.16,
    ("mu", "no"): 0.07,
    ("sp", "mu", "no"): 0.1,
    (): 0.02,
}


def programme(banks: Mapping[str, Bank], rng: Generator) -> tuple[Tensor, Tensor]:
    """Spectra (frames × bands) and their labels (steps × layers), in one to three sections."""
    cuts = rng.choice(np.arange(8, EXAMPLE_STEPS - 7, 4), rng.choice(3, p=[0.35, 0.45, 0.2]), replace=False)
    sections = list(itertools.pairwise([0, *sorted(cuts), EXAMPLE_STEPS]))
    levels_db: list[dict[str, float]] = []
    while not any(levels_db):
        levels_db = [_levels_db(rng) for _ in sections]
    channel = _equaliser(rng, 2.5) * _band_limit(rng, telephone=0.04, low_pass=0.25)
    mixture, labels = torch.zeros(_FRAMES, BANDS), torch.zeros(EXAMPLE_STEPS, len(LAYERS))
    for column, layer in enumerate(LAYERS):
        runs: list[list[int]] = []  # Sections through which one recording plays on.
        for index in (index for index, levels in enumerate(levels_db) if layer in levels):
            if runs and runs[-1][-1] == index - 1 and rng.random() < 0.6:
                runs[-1].append(index)
            else:
                runs.append([index])
        for run in runs:
            first, stop = sections[run[0]][0], sections[run[-1]][1]
            frames = slice(first * FRAMES_PER_STEP, stop * FRAMES_PER_STEP)
            sound = _SOUNDS[layer](banks, frames.stop - frames.start, rng).mul_(channel)
            lengths = [(sections[index][1] - sections[index][0]) * FRAMES_PER_STEP for index in run]
            gains = _faded(np.repeat([levels_db[index][layer] for index in run], lengths), rng)
            _add(mixture[frames], sound.mul_(gains[:, None] / _power(sound)), rng)
            labels[first:stop, column] = 1
    floor = _floor(banks, rng)
    mixture += floor.mul_(channel) if rng.random() < 0.7 else floor
    return _processed(mixture, rng), labels


def recoloured(spectra: Tensor, rng: Generator) -> Tensor:
    """A finished programme as another station might have sent it."""
    return _processed(spectra * _equaliser(rng, 2.0), rng)


def _levels_db(rng: Generator) -> dict[str, float]:
    """The layers of one section, with their levels against ordinary speech."""
    layers = list(_COMBINATIONS)[rng.choice(len(_COMBINATIONS), p=list(_COMBINATIONS.values()))]
    if "sp" in layers:
        music = rng.uniform(-5, 4) if rng.random() < 0.1 else rng.uniform(-23, -5)
        noise = rng.uniform(-3, 4) if rng.random() < 0.08 else rng.uniform(-22, -3)
    else:
        music = rng.uniform(-9, 4)
        noise = music + rng.uniform(-15, 2) if "mu" in layers else rng.uniform(-15, 2)
    shift = rng.normal(0, 1.5)
    return {layer: level + shift for layer, level in zip(LAYERS, (0, music, noise), strict=True) if layer in layers}


def _speech(banks: Mapping[str, Bank], frames: int, rng: Generator) -> Tensor:
    pause = rng.choice([2, 8, 25], p=[0.35, 0.4, 0.25])
    sound = banks["sp"].stretch(frames, rng, pause_frames=pause, change=rng.choice([0.1, 0.9]))
    if rng.random() < 0.1:  # Someone else cuts in.
        length = int(rng.integers(10, min(frames, 150)))
        start = int(rng.integers(frames - length))
        sound[start : start + length] += banks["sp"].stretch(length, rng, pause_frames=5, change=0) * rng.random()
    sound *= _equaliser(rng, 3.0) * _band_limit(rng, telephone=0.08, low_pass=0.08)
    return _compressed(sound, rng) if rng.random() < 0.25 else sound


def _music(banks: Mapping[str, Bank], frames: int, rng: Generator) -> Tensor:
    sound = banks["mu"].stretch(frames, rng, pause_frames=0, change=0.1).mul_(_equaliser(rng, 4.0))
    if SINGING in banks and rng.random() < 0.36:
        voice = banks[SINGING].stretch(frames, rng, pause_frames=rng.choice([5, 20]), change=0.4)
        voice *= _equaliser(rng, 3.0)
        if rng.random() < 0.12:
            return voice
        _add(sound, voice.mul_(_gain(rng.uniform(-5, 11)) * _power(sound) / _power(voice)), rng)
    elif rng.random() < 0.1:
        sound += banks["mu"].stretch(frames, rng, pause_frames=0, change=0) * _gain(rng.uniform(-12, 0))
    return sound


def _noise(banks: Mapping[str, Bank], frames: int, rng: Generator) -> Tensor:
    sound = banks["no"].stretch(frames, rng, pause_frames=rng.choice([0, 0, 6]), change=rng.choice([0, 0, 0.8]))
    if rng.random() < 0.25:
        sound += banks["no"].stretch(frames, rng, pause_frames=0, change=0) * _gain(rng.uniform(-15, 0))
    return sound.mul_(_equaliser(rng, 4.0))


_SOUNDS = {"sp": _speech, "mu": _music, "no": _noise}


def _floor(banks: Mapping[str, Bank], rng: Generator) -> Tensor:
    """What any recording has and nobody would label: hiss, faint room sound, rumble, mains hum."""
    hiss = _excerpt(_tables()[0], _FRAMES, rng)
    colour = _equaliser(rng, 3.0) * _tensor(_gain(-rng.uniform(0, 6) * _OCTAVES))
    colour *= _gain(rng.uniform(-70, -29)) / _power(hiss[:32] * colour)
    if rng.random() < 0.2:
        colour += _tensor(_gain(rng.uniform(-35, -15)) / (1 + (_HZ / rng.uniform(40, 80)) ** 6))
    floor = hiss * colour
    if rng.random() < 0.25:
        room = _noise(banks, _FRAMES, rng)
        floor += room.mul_(_gain(rng.uniform(-50, -33)) / _power(room))
    if rng.random() < 0.2:
        harmonics = np.arange(1, 25)[:, None]
        strengths = rng.lognormal(0, 1.2, harmonics.shape) / harmonics ** rng.uniform(0.5, 2.5)
        phases = 2 * np.pi * rng.choice([50, 60]) * rng.uniform(0.97, 1.03) * np.arange(1024) / SAMPLE_RATE
        wave = (strengths * np.sin(harmonics * phases)).sum(axis=0).astype(np.float32)
        hum = _tensor(np.abs(transformed(wave)) ** 2 @ filters())
        _add(floor, (hum * (_gain(rng.uniform(-45, -24)) / hum.sum())).expand_as(floor), rng)
    return floor


def _processed(mixture: Tensor, rng: Generator) -> Tensor:
    if rng.random() < 0.3:
        mixture = _compressed(mixture, rng)
    if rng.random() < 0.2:  # Codecs and denoisers drop the weakest parts.
        faint = mixture.mean(dim=1, keepdim=True) if rng.random() < 0.5 else mixture.mean()
        mixture = mixture * mixture / (mixture + (faint * _gain(rng.uniform(-45, -22)) + 1e-20))
    if rng.random() < 0.2:  # So that no decision rests on a few bands.
        low = int(rng.integers(BANDS))
        mixture[:, low : low + int(rng.integers(2, 12))] *= _gain(rng.uniform(-25, -5))
    return mixture


def _compressed(sound: Tensor, rng: Generator) -> Tensor:
    """Through a compressor of one band or four, with a random ratio and release."""
    bands = sound.view(len(sound), int(rng.choice([1, 4])), -1)
    power = bands.sum(dim=2).numpy()
    release = np.exp(-np.arange(40) / rng.uniform(1, 12))
    envelope = np.stack([np.convolve(band, release)[: len(band)] for band in power.T], axis=1)
    envelope /= envelope.mean(axis=0) + 1e-20
    gain = (envelope + _gain(rng.uniform(-20, -3))) ** -rng.uniform(0.3, 0.85)
    return (bands * _tensor(gain)[:, :, None]).flatten(1)


def _faded(levels_db: NDArray[np.float64], rng: Generator) -> Tensor:
    """Power gains that follow these levels, after a fade in and before a fade out."""
    frame = np.arange(len(levels_db))
    fade = np.minimum(np.minimum(frame + 1, len(frame) - frame) / rng.choice([1, 5, 15, 30]), 1)
    return _tensor(_gain(levels_db) * fade**2)


def _equaliser(rng: Generator, spread_db: float) -> Tensor:
    knots = rng.normal(0, spread_db, rng.integers(3, 12))
    curve_db = np.interp(np.linspace(0, len(knots) - 1, BANDS), np.arange(len(knots)), knots)
    return _tensor(_gain(rng.uniform(0, 1.5) * (curve_db + rng.normal(0, spread_db / 3) * _OCTAVES)))


def _band_limit(rng: Generator, *, telephone: float, low_pass: float) -> Tensor:
    draw = rng.random()
    if draw < telephone:
        low_hz, high_hz = rng.uniform(150, 400), rng.uniform(3200, 3900)
    else:
        low_hz = rng.uniform(40, 200) if rng.random() < 0.2 else 1.0
        high_hz = rng.uniform(3400, 7600) if draw < telephone + low_pass else 1e5
    return _tensor(1 / (1 + (low_hz / _HZ) ** 6) / (1 + (_HZ / high_hz) ** rng.uniform(15, 120)) + 1e-9)


def _add(mixture: Tensor, sound: Tensor, rng: Generator) -> None:
    """|a + b|² = |a|² + |b|² + 2|a||b|·cos φ. Without the last term a mixture would be smoother than a real one."""
    cosines = _excerpt(_tables()[1], len(sound), rng)
    mixture.addcmul_((mixture * sound).sqrt_(), cosines, value=2).add_(sound).clamp_(min=0)


@functools.cache
def _tables() -> tuple[Tensor, Tensor]:
    """The spectra of white noise, and the cosine between two such noises in each band."""
    one, other = map(transformed, np.random.default_rng(0).standard_normal((2, 120 * SAMPLE_RATE), np.float32))
    powers = [np.abs(spectra) ** 2 @ filters() for spectra in (one, other)]
    cosines = (one * other.conj()).real @ filters() / np.sqrt(powers[0] * powers[1])
    return _tensor(powers[0] / powers[0].mean()), _tensor(cosines)


def _excerpt(table: Tensor, frames: int, rng: Generator) -> Tensor:
    return table[rng.integers(len(table) - frames) :][:frames]


def _power(sound: Tensor) -> float:
    return float(sound.mean(dim=0) @ _HEARD) + 1e-12


def _gain(decibels: Any) -> Any:
    return 10 ** (decibels / 10)


def _tensor(values: NDArray[np.floating[Any]]) -> Tensor:
    return torch.from_numpy(values.astype(np.float32))
