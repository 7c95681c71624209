"""Noises that broadcast has and the sources lack: crowds, applause, traffic, machines, signals, clatter."""

import numpy as np
from clips import RATE
from scipy.signal import lfilter, oaconvolve

from earmark_plugins.neural.training.acoustics import change_speed, play_in_room

LENGTH = 12 * RATE
TIMES = np.arange(LENGTH) / RATE


def unit(samples):
    return (samples / (samples.std() + 1e-9)).astype(np.float32)


def between(rng, low, high):
    """A draw that is uniform in the logarithm."""
    return np.exp(rng.uniform(np.log(low), np.log(high)))


def drift(rng, per_s):
    knots = rng.standard_normal(int(TIMES[-1] * per_s) + 2)
    return np.interp(TIMES * per_s, np.arange(len(knots)), knots)


def coloured(samples, rng, slope_db):
    """Filtered by a random curve that falls by `slope_db` an octave."""
    octaves = np.log2(np.fft.rfftfreq(LENGTH, 1 / RATE) + 60)
    knots = np.linspace(octaves[0], octaves[-1], rng.integers(4, 20))
    gain_db = np.interp(octaves, knots, rng.normal(0, 4, len(knots))) - slope_db * octaves
    return unit(np.fft.irfft(np.fft.rfft(samples) * 10 ** (gain_db / 20)))


def hiss(rng, slope_db):
    return coloured(rng.standard_normal(LENGTH), rng, slope_db)


def engine(rng, hz):
    firing = np.diff(np.floor(np.cumsum(hz * (1 + 0.02 * drift(rng, 60))) / RATE), prepend=0)
    pulses = firing * (1 + rng.uniform(0.1, 0.6) * rng.standard_normal(LENGTH))
    return coloured(pulses - pulses.mean(), rng, rng.uniform(2, 7))


def babble(rng, speech):
    total = np.zeros(LENGTH, np.float32)
    for _ in range(rng.integers(7, 30)):
        talker = change_speed(speech[rng.integers(len(speech))], rng.uniform(0.9, 1.25))
        total += np.roll(np.resize(unit(talker), LENGTH), rng.integers(LENGTH)) * rng.uniform(0.5, 1)
    total = unit(play_in_room(total, rng, decay_s=rng.uniform(0.4, 2), direct_db=rng.uniform(-12, 0)))
    return total + rng.uniform(0, 0.5) * hiss(rng, 4) + rng.choice([0, 0.3]) * clatter(rng, speech)


def applause(rng, _):
    total = np.zeros(LENGTH)
    for _ in range(rng.integers(5, 50)):
        claps = np.zeros(LENGTH)
        starts = (np.cumsum(rng.normal(rng.uniform(0.18, 0.35), 0.02, 80)) * RATE).astype(int)
        claps[starts[starts < LENGTH]] = rng.lognormal(0, 0.6)
        claps = lfilter([1], [1, -rng.uniform(0.97, 0.99)], claps) * rng.standard_normal(LENGTH)
        total += lfilter([1, 0, -1], [1, -1.7 * np.cos(rng.uniform(0.25, 1)), 0.72], claps)
    return play_in_room(unit(total), rng, decay_s=rng.uniform(0.4, 2), direct_db=rng.uniform(-8, 6))


def traffic(rng, _):
    total = hiss(rng, rng.uniform(3, 7)) * rng.uniform(0.1, 0.5)
    for _ in range(rng.integers(1, 5)):
        place = (TIMES - rng.uniform(0, 12)) / rng.uniform(0.6, 3)
        hz = rng.uniform(25, 110) * (1 - 0.06 * np.tanh(place)) * np.exp(rng.uniform(0, 0.25) * drift(rng, 0.5))
        total += (hiss(rng, rng.uniform(1, 5)) + rng.uniform(0, 2) * engine(rng, hz)) / np.sqrt(1 + place**2)
    return total


def machine(rng, _):
    steadiness = np.exp(rng.choice([0.002, 0.02, 0.15]) * drift(rng, 0.7))
    whine = np.sin(2 * np.pi * np.cumsum(rng.uniform(200, 4000) * steadiness) / RATE) * rng.uniform(0, 0.5)
    throb = 1 + rng.choice([0, 0, 0.7]) * np.sin(2 * np.pi * rng.uniform(2, 25) * TIMES)
    motor = engine(rng, between(rng, 15, 245) * steadiness) * rng.uniform(0, 3)
    return (hiss(rng, rng.uniform(0, 6)) + motor) * throb + whine


def signal(rng, _):
    """A siren or a beeper, out of doors."""
    cycle = TIMES / between(rng, 0.3, 4.5) % 1
    sweeps = rng.random() < 0.6
    hz = (
        rng.uniform(500, 900) * (1 + 0.7 * np.sin(np.pi * cycle)) if sweeps else np.full(LENGTH, rng.uniform(400, 2500))
    )
    tone = np.tanh(rng.uniform(0.5, 3) * np.sin(2 * np.pi * np.cumsum(hz) / RATE)) * (sweeps | (cycle < 0.5))
    tone = play_in_room(unit(tone), rng, decay_s=rng.uniform(0.3, 1.5), direct_db=rng.uniform(-5, 10))
    return unit(tone) * rng.uniform(0.3, 2) + traffic(rng, None)


def clatter(rng, _):
    """Knocks and clinks at random times."""
    total, after = np.zeros(LENGTH + RATE), TIMES[: RATE // 3]
    for start in rng.integers(LENGTH, size=rng.integers(20, 90)):
        modes = np.sin(2 * np.pi * np.exp(rng.uniform(5.5, 8.9, (6, 1))) * after).sum(axis=0) * rng.random()
        knock = modes * np.exp(-after / rng.uniform(0.005, 0.05))
        knock += rng.standard_normal(len(after)) * np.exp(-after / rng.uniform(0.003, 0.04))
        total[start : start + len(after)] += knock * rng.lognormal(0, 0.8)
    total = play_in_room(unit(total[:LENGTH]), rng, decay_s=rng.uniform(0.2, 1), direct_db=rng.uniform(-3, 10))
    return unit(total) + rng.uniform(0.02, 0.4) * hiss(rng, 4)


def hammer(rng, _):
    """A pneumatic drill or a pile driver: bursts of even blows that ring."""
    blows = np.diff(np.floor(np.cumsum(between(rng, 3, 30) * (1 + 0.02 * drift(rng, 2))) / RATE), prepend=0)
    after = TIMES[: RATE // 4]
    modes = sum(np.sin(2 * np.pi * between(rng, 300, 6000) * after) * rng.random() for _ in range(8))
    blow = modes * np.exp(-after / between(rng, 0.004, 0.08)) * rng.random()
    blow += rng.standard_normal(len(after)) * np.exp(-after / between(rng, 0.003, 0.03))
    bursts = drift(rng, 0.7) > rng.uniform(-2, 0)
    total = oaconvolve(blows * bursts * rng.lognormal(0, 0.2, LENGTH), blow)[:LENGTH]
    total = play_in_room(unit(total), rng, decay_s=rng.uniform(0.2, 1.2), direct_db=rng.uniform(-3, 10))
    return unit(total) + rng.uniform(0.1, 1) * unit(machine(rng, None))


SCENES = {babble: 100, applause: 25, traffic: 100, machine: 100, signal: 25, clatter: 25, hammer: 30}
