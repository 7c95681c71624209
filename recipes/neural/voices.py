"""Turn read speech into singing and into livelier speech, with the WORLD vocoder.

Both classes pass through the vocoder, so that its sound tells the network nothing.
"""

from dataclasses import dataclass

import numpy as np
import pyworld
from clips import RATE
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from earmark_plugins.neural.training.acoustics import play_in_room

FRAMES_PER_S = 125
SCALES = ([0, 2, 4, 5, 7, 9, 11], [0, 2, 3, 5, 7, 8, 10], [0, 3, 5, 7, 10], [0, 2, 4, 7, 9])


def wander(rng, length, smooth_s):
    """Smooth noise of unit variance, one value a frame."""
    values = gaussian_filter1d(rng.standard_normal(length), smooth_s * FRAMES_PER_S)
    return values / values.std()


@dataclass
class Voice:
    pitch: np.ndarray  # Semitones above 1 Hz, bridged where there is no voicing.
    voiced: np.ndarray
    envelope: np.ndarray
    breath: np.ndarray
    vowels: np.ndarray  # The frame at the heart of each syllable.

    @classmethod
    def of(cls, samples):
        """The analysis, or None if there are too few syllables."""
        samples = samples.astype(float)
        f0, times = pyworld.dio(samples, RATE, frame_period=1000 / FRAMES_PER_S, speed=4)
        envelope = pyworld.cheaptrick(samples, f0, times, RATE)
        loudness = gaussian_filter1d(10 * np.log10(envelope[:, 20:160].sum(axis=1)), 2)
        vowels = find_peaks(loudness, distance=14, prominence=2.5, height=loudness.max() - 22)[0]
        vowels = vowels[f0[vowels] > 0]
        if len(vowels) < 6:
            return None
        known = np.flatnonzero(f0)
        pitch = np.interp(np.arange(len(f0)), known, 12 * np.log2(f0[known]))
        return cls(pitch, f0 > 0, envelope, pyworld.d4c(samples, f0, times, RATE), vowels)

    def at(self, values, positions):
        before = np.minimum(positions.astype(int), len(values) - 2)
        part = (positions - before)[:, None]
        return values[before] * (1 - part) + values[before + 1] * part

    def render(self, positions, pitch, *, formants=1.0, evenness=0.0, colour=1.0, breathiness=1.0):
        """Sound that visits the analysed frames at `positions`, on a new `pitch`."""
        bins = np.minimum(np.arange(self.envelope.shape[1]) / formants, self.envelope.shape[1] - 1).astype(int)
        envelope = self.at(self.envelope, positions)[:, bins]
        power = gaussian_filter1d(envelope.sum(axis=1), 3)
        envelope *= ((power + 0.01 * power.mean()) ** -evenness)[:, None] * colour
        f0 = 2 ** (pitch / 12) * self.voiced[positions.round().astype(int)]
        breath = self.at(self.breath, positions) ** (1 / breathiness)
        samples = pyworld.synthesize(f0, np.ascontiguousarray(envelope), breath, RATE, 1000 / FRAMES_PER_S)
        return (samples / samples.std()).astype(np.float32)

    def stretched(self, extra_s, tempo=1.0):
        """Positions that hold each vowel for its `extra_s` longer."""
        extra = np.zeros(len(self.pitch))
        extra[self.vowels] = extra_s * FRAMES_PER_S
        clock = np.cumsum(1 / tempo + gaussian_filter1d(extra, 1.8))
        return np.interp(np.arange(int(clock[-1])), clock, np.arange(len(clock)))


def spoken(voice, rng):
    """Another speaker's manner: pitch, range, tempo, and now and then a drawn-out vowel."""
    count = len(voice.vowels)
    hesitations = (rng.random(count) < rng.uniform(0, 0.1)) * rng.uniform(0.1, 0.5, count)
    positions = voice.stretched(hesitations, rng.uniform(0.8, 1.4))
    middle, shift = np.median(voice.pitch[voice.voiced]), rng.uniform(-5, 8)
    pitch = np.interp(positions, np.arange(len(voice.pitch)), voice.pitch) - middle
    pitch = np.clip(pitch * rng.uniform(0.6, 1.8), -10, 12) + rng.uniform(0.3, 2) * wander(rng, len(pitch), 0.13)
    formants = 2 ** ((shift * 0.2 + rng.normal(0, 0.8)) / 12)
    pitch = np.clip(pitch + middle + shift, 71, 110)
    return voice.render(positions, pitch, formants=formants, evenness=rng.uniform(0, 0.4))


def shouted(voice, rng):
    """Anger or a speech to a crowd: high and level in pitch, bright, with long vowels, in a hall."""
    count = len(voice.vowels)
    positions = voice.stretched((rng.random(count) < 0.25) * rng.uniform(0.03, 0.3, count), rng.uniform(0.8, 1.3))
    middle = np.median(voice.pitch[voice.voiced])
    pitch = np.interp(positions, np.arange(len(voice.pitch)), voice.pitch) - middle
    pitch = np.clip(pitch * rng.uniform(0.4, 1.3), -8, 8) + rng.uniform(0.3, 1.5) * wander(rng, len(pitch), 0.1)
    pitch += rng.uniform(0, 0.3) * wander(rng, len(pitch), 0.01)
    hz = np.linspace(0, RATE / 2, voice.envelope.shape[1])
    effort = (1 + (np.minimum(hz, 2500) / 500) ** 2) ** rng.uniform(0.2, 1)
    pitch = np.clip(pitch + middle + rng.uniform(4, 13), 80, 110)
    samples = voice.render(positions, pitch, formants=rng.uniform(1, 1.12), evenness=rng.uniform(0, 0.5), colour=effort)
    return play_in_room(samples, rng, decay_s=rng.uniform(0.2, 1.5), direct_db=rng.uniform(0, 25))


def sung(voice, rng):
    """The same words on a random tune, in the manner of pop, folk, a ballad, opera or a choir."""
    style = rng.choice(["pop", "folk", "ballad", "opera", "choir"], p=[0.35, 0.2, 0.2, 0.12, 0.13])
    quick = style in ("pop", "folk")
    beat_s = rng.uniform(0.17, 0.32) if quick else rng.uniform(0.28, 0.55)
    count = len(voice.vowels)
    lengths_s = beat_s * rng.choice([1, 2, 3, 4, 6], count, p=[0.58, 0.24, 0.07, 0.07, 0.04])
    spoken_s = np.diff(voice.vowels, append=voice.vowels[-1] + 25) / FRAMES_PER_S
    positions = voice.stretched(np.maximum(lengths_s - np.minimum(spoken_s, 0.3), 0.02))[: 16 * FRAMES_PER_S]
    frames = len(positions)

    syllable = np.searchsorted(voice.vowels - 7, positions)
    turns = np.diff(np.arange(frames) // int(beat_s * FRAMES_PER_S), prepend=0) * (rng.random(frames) < 0.15)
    note = syllable + np.cumsum(turns)
    degrees = np.cumsum(rng.choice([-3, -2, -1, 0, 1, 2, 3], note[-1] + 1, p=np.array([1, 2, 6, 5, 6, 2, 1]) / 23))
    degrees = np.abs((degrees + 4) % 16 - 8)[note]
    scale = np.array(SCALES[rng.integers(len(SCALES))])
    natural = np.interp(positions, np.arange(len(voice.pitch)), voice.pitch)
    inflection = np.clip(natural - gaussian_filter1d(natural, 20), -3, 3)
    key = np.median(natural) + (rng.uniform(-3, 8) if quick else rng.uniform(-2, 11))
    held_s = (np.arange(frames) - np.searchsorted(note, note)) / FRAMES_PER_S
    hz = np.arange(voice.envelope.shape[1]) * RATE / 2 / (voice.envelope.shape[1] - 1)
    effort = (1 + (hz / 600) ** 2) ** rng.uniform(0, 0.5)
    ring = 1 + rng.uniform(0, 12 if style == "opera" else 2) * np.exp(-(((hz - 2900) / 450) ** 2))

    def part(interval):
        octaves, steps = np.divmod(degrees + interval, len(scale))
        scoop = rng.uniform(0, 2.5) * rng.random(note[-1] + 1)[note] * np.exp(-held_s / 0.09)
        pitch = gaussian_filter1d(key + 12 * octaves + scale[steps] - scoop, rng.uniform(1.5, 6))
        depth = rng.uniform(0.6, 1.4) if style == "opera" else rng.uniform(0, 0.8) * rng.random()
        phase = np.cumsum(rng.uniform(4.8, 6.8) + 0.3 * wander(rng, frames, 0.3)) * 2 * np.pi / FRAMES_PER_S
        pitch += depth * np.sin(phase) * gaussian_filter1d(np.minimum(held_s / 0.3, 1), 4)
        pitch += rng.uniform(0.05, 0.4) * wander(rng, frames, 0.1) + 0.06 * wander(rng, frames, 0.01)
        pitch += inflection * rng.uniform(0, 0.7 if style == "folk" else 0.35)
        return voice.render(
            positions,
            np.clip(pitch, 74, 120),
            formants=rng.uniform(0.93, 1.1),
            evenness=rng.uniform(0.2, 0.7),
            colour=effort * ring,
            breathiness=rng.uniform(0.5, 1.6),
        )

    harmony = [0, -2, -4, -len(scale)] if style == "choir" else [[], [], [], [0], [2]][rng.integers(5)]
    samples = part(0) + sum(part(interval) * rng.uniform(0.4, 1) for interval in harmony)
    if style == "pop" and rng.random() < 0.3:
        samples = samples + rng.uniform(0.15, 0.4) * np.roll(samples, int(rng.uniform(0.08, 0.4) * RATE))
    if style in ("opera", "choir"):
        return play_in_room(samples, rng, decay_s=rng.uniform(1, 3), direct_db=rng.uniform(-6, 6))
    return play_in_room(samples, rng, decay_s=rng.uniform(0.3, 2), direct_db=rng.uniform(3, 25))


def transposed(voice, rng):
    """A real singer's phrase in another voice, most often a higher one, and at another tempo."""
    positions = voice.stretched(0, rng.uniform(0.7, 1.4))
    shift = rng.uniform(-3, 14)
    pitch = np.interp(positions, np.arange(len(voice.pitch)), voice.pitch) + shift
    formants = 2 ** ((shift * 0.25 + rng.normal(0, 0.7)) / 12)
    return voice.render(positions, np.clip(pitch, 74, 120), formants=formants, evenness=rng.uniform(0, 0.4))
