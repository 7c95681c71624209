"""Gathers the audio listed in debian.tsv: `python recipes/neural/debian.py DATA`. It needs Debian 12.

It writes DATA/train, and DATA/validate, which holds whole collections that the model never trains on.
In the table, `pattern` selects paths inside the package and its archives.
"""

import csv
import re
import sys
import zlib
from collections import defaultdict
from pathlib import Path, PurePosixPath

from clips import RATE, cut_long_silences, write_clip
from packages import decode, read_audio_files

LONGEST_S = {"train": 120, "validate": 45}
MOST_FILES = {"train": 2000, "validate": 100}
SHORTEST_S = 0.4


def gather(package: str, rows: list[dict[str, str]], data: Path) -> None:
    taken = [0] * len(rows)
    for name, content in read_audio_files(package, data / "debs"):
        path = PurePosixPath(name)
        digest = zlib.crc32(name.encode())
        for index, row in enumerate(rows):
            if not re.search(row["pattern"], name) or taken[index] == MOST_FILES[row["use"]]:
                continue
            samples = cut_long_silences(decode(content, path.suffix, LONGEST_S[row["use"]]))
            if len(samples) >= SHORTEST_S * RATE:
                group = row["group"].format(stem=path.stem, folder=path.parent.name, third=digest % 3)
                write_clip(data / row["use"], row["kind"], group.lower(), f"{path.stem}-{digest:08x}", samples)
                taken[index] += 1
    print(package, *taken, flush=True)


def main(data: Path) -> None:
    (data / "debs").mkdir(parents=True, exist_ok=True)
    packages = defaultdict(list)
    with Path(__file__).with_name("debian.tsv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE):
            packages[row["package"]].append(row)
    for package, rows in packages.items():
        gather(package, rows, data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
