"""Noises that have a pitch and are no music: calls, birds, sirens, alarms, drones and squeaks."""

import numpy as np
from clips import RATE
from scenes import LENGTH, TIMES, between, coloured, drift, hiss, traffic, unit

from earmark_plugins.neural.training.acoustics import play_in_room


def harmonics(hz, slope):
    """A tone that follows `hz`, with harmonic k at k to the power of −`slope`."""
    phase = (2 * np.pi * np.cumsum(hz) / RATE % (2 * np.pi)).astype(np.float32)
    count = int(min(30, max(1, 7800 / np.median(hz))))
    return sum(np.sin(k * phase) * (k * hz < 7900) / k**slope for k in range(1, count + 1))


def somewhere(samples, rng, background):
    samples = play_in_room(unit(samples), rng, decay_s=rng.uniform(0.15, 1.3), direct_db=rng.uniform(-3, 20))
    return unit(samples) + between(rng, 0.01, background) * hiss(rng, rng.uniform(1, 6))


def syllables(rng, length_s, gap_s, bend):
    """The loudness and the log pitch of one gesture, repeated with variations."""
    loudness, pitch, at = np.zeros(LENGTH), np.zeros(LENGTH), 0
    shape, attack = rng.normal(0, bend, rng.integers(2, 7)), rng.uniform(0.2, 1)
    while (size := min(int(length_s * rng.lognormal(0, 0.3) * RATE), LENGTH - at)) > 50:
        place, knots = np.linspace(0, 1, size), shape + rng.normal(0, bend / 2, len(shape))
        pitch[at:] = knots[-1]
        pitch[at : at + size] = np.interp(place, np.linspace(0, 1, len(knots)), knots)
        loudness[at : at + size] = np.abs(np.sin(np.pi * place**attack)) ** rng.uniform(0.3, 1.2) * rng.lognormal(
            0, 0.3
        )
        at += size + int(gap_s * rng.lognormal(0, 0.7) * RATE)
    return loudness, pitch


def call(rng):
    """Lowing, bleating, howling, barking or cawing: rough, and gliding where a note would hold."""
    loudness, pitch = syllables(rng, between(rng, 0.12, 2), between(rng, 0.06, 0.8), rng.uniform(0.06, 0.3))
    hz = between(rng, 70, 1400) * np.exp(pitch + between(rng, 0.004, 0.06) * drift(rng, between(rng, 25, 250)))
    rough = 1 + rng.choice([0, 0.4, 0.9]) * np.sin(
        2 * np.pi * np.cumsum(between(rng, 7, 90) * (1 + 0.2 * drift(rng, 4))) / RATE
    )
    voice = unit(harmonics(hz, rng.uniform(0, 1.5))) * rough + between(rng, 0.02, 0.9) * hiss(rng, 2)
    return somewhere(coloured(coloured(voice, rng, 0), rng, rng.uniform(-2, 4)) * loudness, rng, 0.3)


def birds(rng):
    total = 0
    for _ in range(rng.integers(1, 5)):
        loudness, pitch = syllables(rng, between(rng, 0.03, 0.5), between(rng, 0.03, 0.5), rng.uniform(0.05, 0.3))
        trill = rng.choice([0, 0.03, 0.1]) * np.sin(2 * np.pi * between(rng, 12, 90) * TIMES)
        phrases = np.clip(4 * drift(rng, 0.9) + 3, 0.02, 1)
        total += harmonics(between(rng, 1200, 5500) * np.exp(pitch + trill), rng.uniform(1, 5)) * loudness * phrases
    return somewhere(total, rng, 1)


def siren(rng):
    """A wail, a yelp or two tones, going past."""
    total = 0
    for _ in range(rng.choice([1, 1, 2])):
        kind = rng.integers(3)
        cycle = (TIMES / between(rng, *[(2, 9), (0.12, 0.6), (0.6, 2)][kind]) + rng.random()) % 1
        rise = (cycle < 0.5) * 0.45 if kind == 2 else np.sin(np.pi * cycle ** rng.uniform(0.5, 1.5))
        place = (TIMES - rng.uniform(-3, 15)) / rng.uniform(1, 6)
        hz = rng.uniform(380, 850) * (1 + rng.uniform(0.5, 1.1) * rise) * (1 - 0.05 * np.tanh(place))
        total += harmonics(hz, rng.uniform(0.7, 3)) / np.sqrt(1 + place**2)
    return somewhere(coloured(total, rng, 0), rng, 0.3) + between(rng, 0.03, 3) * unit(traffic(rng, None))


def alarm(rng):
    """One pitch, or one clash of two, in a fixed pattern: a beeper, a telephone or a horn."""
    hz, slope = between(rng, 350, 4000), rng.uniform(0.5, 4)
    tone = sum(
        harmonics(np.full(LENGTH, hz * ratio), slope) for ratio in [1, rng.uniform(1.02, 1.3)][: rng.integers(1, 3)]
    )
    quick, slow = (TIMES / between(rng, *periods) % 1 < rng.uniform(0.4, 0.8) for periods in ((0.04, 0.4), (0.6, 3)))
    return somewhere(tone * slow * (quick | (rng.random() < 0.3)), rng, 0.7)


def drone(rng):
    """A fan, a fridge or a mains buzz, which never change, or an insect or a drill, which never hold still."""
    total = 0
    for _ in range(rng.integers(1, 3)):
        wander = rng.choice([0.0003, 0.003, 0.03, 0.1]) * drift(rng, between(rng, 0.5, 8))
        total += harmonics(between(rng, 45, 650) * np.exp(wander), rng.uniform(0.3, 2)) * rng.random()
    total = coloured(coloured(total, rng, 0), rng, 0) * np.exp(rng.choice([0.02, 0.4]) * drift(rng, 1.5))
    return somewhere(total + between(rng, 0.05, 1) * hiss(rng, 4), rng, 0.5)


def squeaks(rng):
    """Brakes, hinges and shoes."""
    loudness, pitch = syllables(rng, between(rng, 0.1, 1.5), between(rng, 0.1, 0.8), between(rng, 0.01, 0.3))
    hz = between(rng, 30, 3500) * np.exp(pitch + between(rng, 0.003, 0.1) * drift(rng, 20))
    return somewhere(
        coloured(harmonics(hz, rng.uniform(0, 1)), rng, 0) * loudness * np.exp(0.5 * drift(rng, 15)), rng, 1
    )


def horns(rng):
    """Blasts of one or two reeds, from cars in a street."""
    total = 0
    for _ in range(rng.integers(1, 4)):
        loudness, _ = syllables(rng, between(rng, 0.15, 2), between(rng, 0.15, 2), 0.01)
        hz = between(rng, 180, 520) * np.exp(0.004 * drift(rng, 3))
        reeds = [harmonics(hz * ratio, rng.uniform(0, 0.8)) for ratio in (1, rng.uniform(1.12, 1.3))]
        horn = coloured(sum(reeds[: rng.integers(1, 3)]), rng, rng.uniform(-2, 4))
        total += horn * np.minimum(4 * loudness, 1) * rng.random()
    return somewhere(total, rng, 0.3) + between(rng, 0.15, 2) * unit(traffic(rng, None))


PITCHED = {call: 130, birds: 40, siren: 100, alarm: 35, drone: 100, squeaks: 40, horns: 80}
