"""What equalisers, compressors and codecs do to power spectra, and how two such spectra add."""

from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor

from earmark_plugins.neural.spectra import BANDS
from earmark_plugins.neural.training.columns import HZ, white_noise

OCTAVES = np.log2(HZ / 1000)
_PLACE = np.interp(HZ, HZ[:BANDS], np.linspace(0, 1, BANDS))
# Levels leave out rumble, which would make a layer count as loud though it can hardly be heard.
_HEARD = torch.tensor(1 / (1 + (90 / HZ[:BANDS]) ** 4), dtype=torch.float32)


def gain(decibels: Any) -> Any:
    return 10 ** (decibels / 10)


def to_tensor(values: NDArray[Any]) -> Tensor:
    return torch.from_numpy(values.astype(np.float32))


def power(sound: Tensor) -> float:
    return float(sound.mean(dim=0)[:BANDS] @ _HEARD) + 1e-12


def draw_equaliser(rng: Generator, spread_db: float) -> Tensor:
    knots = rng.normal(0, spread_db, rng.integers(3, 12))
    curve_db = np.interp(_PLACE, np.linspace(0, 1, len(knots)), knots)
    tilt_db = rng.normal(0, spread_db / 3) * OCTAVES
    return to_tensor(gain(rng.uniform(0, 1.5) * (curve_db + tilt_db)))


def draw_band_limit(rng: Generator, *, telephone: float, low_pass: float) -> Tensor:
    draw = rng.random()
    if draw < telephone:
        low_hz, high_hz = rng.uniform(150, 400), rng.uniform(3200, 3900)
    else:
        low_hz = rng.uniform(40, 200) if rng.random() < 0.2 else 1.0
        high_hz = rng.uniform(3400, 7600) if draw < telephone + low_pass else 1e5
    return to_tensor(1 / (1 + (low_hz / HZ) ** 6) / (1 + (HZ / high_hz) ** rng.uniform(15, 120)) + 1e-9)


def draw_excerpt(table: Tensor, frames: int, rng: Generator) -> Tensor:
    return table[rng.integers(len(table) - frames) :][:frames]


def add(mixture: Tensor, sound: Tensor, rng: Generator) -> None:
    """|a + b|² = |a|² + |b|² + 2|a||b|·cos φ. Without the last term a mixture would be smoother than a real one."""
    cosines = draw_excerpt(white_noise()[1], len(sound), rng)
    mixture.addcmul_((mixture * sound).sqrt_(), cosines, value=2).add_(sound).clamp_(min=0)


def compress(sound: Tensor, rng: Generator) -> Tensor:
    """Send through a compressor of one band or four, with a random ratio and release."""
    count = int(rng.choice([1, 4]))
    members = to_tensor(np.minimum((_PLACE * count).astype(int), count - 1) == np.arange(count)[:, None])
    powers = (members[:, :BANDS] @ sound[:, :BANDS].T).numpy()
    release = np.exp(-np.arange(40) / rng.uniform(1, 12))
    envelope = np.stack([np.convolve(band, release)[: len(band)] for band in powers], axis=1)
    envelope /= envelope.mean(axis=0) + 1e-20
    gains = (envelope + gain(rng.uniform(-20, -3))) ** -rng.uniform(0.3, 0.85)
    return (to_tensor(gains) @ members).mul_(sound)


def process(mixture: Tensor, rng: Generator) -> Tensor:
    """Treat a finished mixture as a station might."""
    if rng.random() < 0.3:
        mixture = compress(mixture, rng)
    if rng.random() < 0.2:  # Codecs and denoisers drop the weakest parts.
        faint = mixture.mean(dim=1, keepdim=True) if rng.random() < 0.5 else mixture.mean()
        mixture = mixture * mixture / (mixture + (faint * gain(rng.uniform(-45, -22)) + 1e-20))
    if rng.random() < 0.15:  # So that no decision rests on a few bands.
        inside = abs(_PLACE - rng.random()) < rng.uniform(0.008, 0.045)
        mixture *= to_tensor(np.where(inside, gain(rng.uniform(-25, -5)), 1))
    return mixture
