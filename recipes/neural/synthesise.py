"""Make the synthetic training audio: `python recipes/neural/synthesise.py SOURCES DATA`.

SOURCES is a folder of single-class audio; its speech, less held-out.txt, lends the voices.
Writes DATA/synthetic, and adds to DATA/later.
"""

import sys
from pathlib import Path

import numpy as np
from bands import BANKS, STYLES, played
from clips import RATE, without_long_silences, write_clip
from pitched import PITCHED
from scenes import SCENES
from voices import Voice, spoken, sung

from earmark import Audio, read_sources

PIECES_A_STYLE = 10


def first_round(sources: Path, out: Path) -> None:
    rng = np.random.default_rng(0)
    held_out = Path(__file__).with_name("held-out.txt").read_text().split()
    speakers = {s.group: s.path for s in read_sources(sources) if s.kind == "sp" and s.group not in held_out}
    speech = [Audio(path).samples()[: 8 * RATE] for _, path in sorted(speakers.items())]
    for index, samples in enumerate(speech):
        if voice := Voice.of(samples):
            write_clip(out, "speech", f"vocoded-{index}", "1", spoken(voice, rng))
            write_clip(out, "singing", f"sung-{index}", "1", without_long_silences(sung(voice, rng), below_db=25))
    for scene, count in SCENES.items():
        for index in range(count):
            write_clip(out, "noise", f"{scene.__name__}-{index // 4}", str(index), scene(rng, speech))
    styles = list(STYLES) * PIECES_A_STYLE
    for bank in BANKS:
        for index, (style, samples) in enumerate(zip(styles, played(styles, bank, rng), strict=True)):
            write_clip(out, "music", f"midi-{style}", f"{Path(bank).stem}-{index}", samples)


def second_round(out: Path) -> None:
    rng = np.random.default_rng(1)
    for scene, count in PITCHED.items():
        for index in range(count):
            write_clip(out, "noise", f"{scene.__name__}-{index // 3}", str(index), scene(rng))


if __name__ == "__main__":
    first_round(Path(sys.argv[1]), Path(sys.argv[2], "synthetic"))
    second_round(Path(sys.argv[2], "later"))
