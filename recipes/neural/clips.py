"""Writing folders of single-class audio: `ROOT/<kind>/<group>/<name>.wav`, 16 kHz mono."""

from pathlib import Path

import numpy as np
import soundfile

RATE = 16000


def cut_long_silences(samples: np.ndarray, *, below_db: float = 40.0, keep_s: float = 0.2) -> np.ndarray:
    """Drop what is far below the clip's level, except `keep_s` on each side of a sound."""
    size = RATE // 50
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    if not frames.any():
        return samples[:0]
    power = (frames**2).mean(axis=1)
    loud = power > power.mean() * 10 ** (-below_db / 10)
    reach = round(keep_s * 50)
    return frames[np.convolve(loud, np.ones(2 * reach + 1))[reach:-reach] > 0].ravel()


def write_clip(root: Path, kind: str, group: str, name: str, samples: np.ndarray) -> None:
    folder = root / kind / group
    folder.mkdir(parents=True, exist_ok=True)
    soundfile.write(folder / f"{name}.wav", samples * (0.9 / np.abs(samples).max()), RATE)
