"""What rooms and transmission do to a waveform. Effects that can be done on spectra are in the mixer."""

import io

import numpy as np
import scipy.signal
import soundfile
import soxr
from numpy.typing import NDArray

from earmark import SAMPLE_RATE

Samples = NDArray[np.float32]


def change_speed(samples: Samples, speed: float) -> Samples:
    """Play faster or slower, so that pitch and tempo change together."""
    return np.asarray(soxr.resample(samples, round(SAMPLE_RATE * speed), SAMPLE_RATE, "MQ"), np.float32)


def play_in_room(samples: Samples, rng: np.random.Generator, *, decay_s: float, direct_db: float) -> Samples:
    """Play in a random room that decays by 60 dB in `decay_s`, the direct sound `direct_db` above the rest."""
    times = np.arange(int(decay_s * SAMPLE_RATE)) / SAMPLE_RATE
    dense = rng.standard_normal(len(times))
    dull = scipy.signal.lfilter([0.45], [1, -0.8], dense)
    response = dull * 1e-3 ** (times / decay_s) + dense * 1e-3 ** (times / (decay_s * rng.uniform(0.3, 0.9)))
    response[: rng.integers(30, 300)] = 0
    response[rng.integers(30, 700, 6)] += rng.normal(0, 8, 6)  # Early reflections.
    response *= 10 ** (-direct_db / 20) / np.linalg.norm(response)
    response[0] = 1
    return convolve(samples, response.astype(np.float32))


def convolve(samples: Samples, response: Samples) -> Samples:
    """Play in the room that has this impulse response."""
    return np.asarray(scipy.signal.oaconvolve(samples, response)[: len(samples)], np.float32)


def transmit(samples: Samples, rng: np.random.Generator) -> Samples:
    """Send through one of: low-rate MP3, a GSM phone, a µ-law line, an overdriven amplifier."""
    samples = samples * np.float32(0.9 / (np.abs(samples).max() + 1e-9))
    file = io.BytesIO()
    match rng.choice(["mp3", "gsm", "ulaw", "overdrive"], p=[0.25, 0.25, 0.15, 0.35]):
        case "mp3":
            level = rng.uniform(0.8, 0.97)
            soundfile.write(file, samples, SAMPLE_RATE, format="MP3", compression_level=level, bitrate_mode="CONSTANT")
        case "gsm":
            soundfile.write(file, change_speed(samples, 2), SAMPLE_RATE // 2, "GSM610", format="WAV")
        case "ulaw":
            soundfile.write(file, change_speed(samples, 2), SAMPLE_RATE // 2, "ULAW", format="WAV")
        case _:
            return np.asarray(np.tanh(samples * rng.uniform(2, 10)), np.float32)
    file.seek(0)
    received, rate = soundfile.read(file, dtype="float32")
    return change_speed(received, rate / SAMPLE_RATE)
