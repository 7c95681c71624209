"""Makes the synthetic training audio: `python recipes/neural/synthesise.py SOURCES MORE_SOURCES DATA`.

SOURCES is a folder of single-class audio. Its speech, less held-out.txt, lends the voices, with the speech of
DATA/train. MORE_SOURCES/singing holds real singing, which is given other voices. The result is DATA/synthetic.
"""

import sys
from pathlib import Path

import numpy as np
from bands import BANKS, STYLES, played
from clips import RATE, cut_long_silences, write_clip
from pitched import PITCHED
from scenes import SCENES
from voices import Voice, shouted, spoken, sung, transposed

from earmark import Audio, read_sources

PIECES_A_STYLE = 14
ACTED_LINES = 500


def read_voices(sources: Path, acted: Path, rng: np.random.Generator) -> list[np.ndarray]:
    """A few seconds of each speaker in `sources`, and of some lines of `acted`."""
    held_out = Path(__file__).with_name("held-out.txt").read_text().split()
    speakers = {one.group: one.path for one in read_sources(sources) if one.kind == "sp" and one.group not in held_out}
    lines = [one.path for one in read_sources(acted) if one.kind == "sp" and one.path.stat().st_size > 6 * RATE]
    paths = [*sorted(speakers.values()), *rng.choice(lines, ACTED_LINES, replace=False)]
    return [Audio(path).samples()[: 8 * RATE] for path in paths]


def write_voices(speech: list[np.ndarray], singing: Path, out: Path, rng: np.random.Generator) -> None:
    for index, samples in enumerate(speech):
        if voice := Voice.of(samples):
            manner = shouted if index % 2 else spoken
            write_clip(out, "speech", f"vocoded-{index // 16}", str(index), manner(voice, rng))
            write_clip(
                out, "singing", f"sung-{index // 4}", str(index), cut_long_silences(sung(voice, rng), below_db=25)
            )
    for index, path in enumerate(sorted(singing.rglob("*.opus"))):
        if voice := Voice.of(Audio(path).samples()):
            for version in range(2):
                write_clip(out, "singing", f"transposed-{index}", str(version), transposed(voice, rng))


def write_noises(speech: list[np.ndarray], out: Path, rng: np.random.Generator) -> None:
    for scene, count in SCENES.items():
        for index in range(count):
            write_clip(out, "noise", f"{scene.__name__}-{index // 4}", str(index), scene(rng, speech))
    for scene, count in PITCHED.items():
        for index in range(count):
            write_clip(out, "noise", f"{scene.__name__}-{index // 4}", str(index), scene(rng))


def write_music(out: Path, rng: np.random.Generator) -> None:
    styles = list(STYLES) * PIECES_A_STYLE
    for bank in BANKS:
        for index, (style, samples) in enumerate(zip(styles, played(styles, bank, rng), strict=True)):
            write_clip(out, "music", f"midi-{style}", f"{Path(bank).stem}-{index}", samples)


def main(sources: Path, more_sources: Path, data: Path) -> None:
    rng = np.random.default_rng(0)
    speech = read_voices(sources, data / "train", rng)
    write_voices(speech, more_sources / "singing", data / "synthetic", rng)
    write_noises(speech, data / "synthetic", rng)
    write_music(data / "synthetic", rng)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
