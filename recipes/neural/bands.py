"""Random pieces for the line-ups that game soundtracks lack, played by FluidSynth from General MIDI banks."""

import subprocess
import tempfile
from pathlib import Path

import mido
import numpy as np
import soundfile
from clips import RATE

BANKS = ("/usr/share/sounds/sf2/FluidR3_GM.sf2", "/usr/share/sounds/sf3/MuseScore_General_Lite.sf3")
PIECE_S, GAP_S, DRUMS = 14, 1, 9
SOLO = [21, 22, 26, 40, 41, 42, 56, 57, 59, 60, 64, 65, 66, 67, 68, 69, 70, 71, 73, 74, 75, 77, 104, 105, 110, 111]
KEYS = [0, 0, 0, 1, 2, 4, 6, 11, 12, 19, 24, 24, 25, 46, 107]
# For each style, its parts: how one plays, and the programs that may play it.
STYLES = {
    "keyboard": [("tune", KEYS), ("broken", None)],
    "guitar": [("strum", [24, 25, 25, 26, 27, 105])],
    "solo": [("tune", SOLO)],
    "sonata": [("tune", SOLO), ("broken", KEYS)],
    "quartet": [("tune", [40]), ("tune", [40, 41, 71]), ("held", [41, 48]), ("bass", [42])],
    "orchestra": [("tune", [48, 56, 60, 68, 73]), ("held", [48, 49, 52, 61]), ("bass", [43, 45, 47, 58])],
    "choir": [("held", [52, 53, 54]), ("tune", [52, 53, 54, 85])],
    "jazz": [("tune", [0, 11, 26, 56, 57, 59, 65, 66, 71]), ("comp", [0, 4, 16, 26]), ("bass", [32]), ("kit", [0])],
    "pop": [("strum", [4, 25, 27, 29, 30]), ("held", [17, 48, 50, 89]), ("bass", range(33, 40)), ("kit", [0, 8, 16])],
    "dance": [("comp", range(80, 96)), ("bass", [38, 39]), ("kit", [24, 25])],
    "beat": [("bass", range(32, 40)), ("kit", [0, 8, 16, 24, 25])],
    "bed": [("held", [48, 49, 50, 88, 89, 92, 95]), ("broken", [0, 4, 8, 12, 28, 45, 81])],
}  # fmt: skip


def notes(manner, rng, chords, scale):
    """(beat, length in beats, MIDI note) for one part, given the scale degree of each four-beat bar's chord."""

    def pitch(degree):
        return int(scale[degree % 7] + 12 * (degree // 7))

    step, degree = rng.choice([0.25, 0.5, 0.5, 1]), int(rng.integers(-2, 10))
    hits = np.flatnonzero(rng.random(8) < rng.uniform(0.3, 0.9)) / 2
    kit = [(36, [0, 2, *rng.choice(8, 2) / 2]), (rng.choice([37, 38, 39, 40]), [1, 3])]
    kit += [(rng.choice([42, 42, 51, 54, 70]), np.arange(0, 4, step)), (rng.integers(60, 70), hits[::2])]
    for bar, root in enumerate(chords):
        chord = [pitch(root + third - 7) for third in (0, 4, 7, 9, 11 if manner != "comp" else 13)]
        if manner == "tune":
            beat = 0.0
            while beat < 4:
                length = min(step * rng.choice([1, 1, 1, 2, 2, 4]), 4 - beat)
                degree = int(np.clip(degree + rng.choice([-3, -2, -1, -1, 0, 1, 1, 2, 3]), -4, 13))
                if rng.random() < 0.93:
                    yield 4 * bar + beat, length * rng.uniform(0.7, 1.05), pitch(degree)
                beat += length
        elif manner == "held":
            yield from ((4 * bar, 3.98, note) for note in chord)
        elif manner == "broken":
            yield from ((4 * bar + b, 2 * step, chord[i % 5]) for i, b in enumerate(np.arange(0, 4, step)))
        elif manner == "bass":
            yield from ((4 * bar + b, 0.9, pitch(root - 14 + rng.choice([0, 0, 2, 4]))) for b in range(4))
        elif manner == "kit":
            yield from ((4 * bar + beat, 0.1, int(note)) for note, beats in kit for beat in beats)
        else:
            length, spread = (0.48, 0.02) if manner == "strum" else (0.35, 0)
            yield from ((4 * bar + b + spread * i, length, n) for b in [0, *hits] for i, n in enumerate(chord))


def piece(style, rng):
    """(seconds, message) for one piece."""
    beat_s, swing = 60 / rng.uniform(55, 170), 0.16 * (style == "jazz")
    scale = rng.integers(54, 66) + np.array([[0, 2, 4, 5, 7, 9, 11], [0, 2, 3, 5, 7, 8, 10]][rng.integers(2)])
    chords, rubato = rng.choice([0, 0, 1, 3, 4, 5], 12), rng.uniform(0, 0.3) * (len(STYLES[style]) < 3)
    program = 0
    for index, (manner, programs) in enumerate(STYLES[style]):
        channel = DRUMS if manner == "kit" else index
        program = program if programs is None else int(rng.choice(programs))
        yield 0, mido.Message("program_change", channel=channel, program=program)
        for control, top in ((1, 50), (91, 127)):  # Vibrato and reverberation.
            yield 0, mido.Message("control_change", channel=channel, control=control, value=int(rng.integers(top)))
        force = rng.uniform(55, 105)
        for beat, length, note in notes(manner, rng, chords, scale):
            start = (beat + swing * (beat % 1 == 0.5) + rubato * np.sin(beat * 0.8)) * beat_s + rng.uniform(0.01, 0.03)
            if start < PIECE_S - 0.1:
                velocity = int(np.clip(force + 12 * np.sin(beat / 3) + rng.normal(0, 8), 20, 127))
                yield start, mido.Message("note_on", channel=channel, note=note, velocity=velocity)
                yield min(start + length * beat_s, PIECE_S), mido.Message("note_off", channel=channel, note=note)


def played(styles, bank, rng):
    """One clip for each of `styles`. They are rendered as one file, because a bank is slow to load."""
    events = [(i * (PIECE_S + GAP_S) + t, m) for i, style in enumerate(styles) for t, m in piece(style, rng)]
    track, now = mido.MidiTrack(), 0
    for seconds, message in sorted(events, key=lambda event: event[0]):
        ticks = round(seconds * 960)  # MIDI's defaults: 480 ticks a beat, two beats a second.
        track.append(message.copy(time=ticks - now))
        now = ticks
    with tempfile.TemporaryDirectory() as folder:
        score, sound = Path(folder, "score.mid"), Path(folder, "sound.wav")
        mido.MidiFile(tracks=[track]).save(score)
        command = ["fluidsynth", "-niq", "-C0", "-r", str(RATE), "-O", "float", "-F", sound, bank, score]
        subprocess.run(command, check=True, capture_output=True)
        samples = soundfile.read(sound, dtype="float32")[0].mean(axis=1)
    return [samples[i * (PIECE_S + GAP_S) * RATE :][: PIECE_S * RATE] for i in range(len(styles))]
