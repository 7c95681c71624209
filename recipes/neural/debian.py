"""Gather the audio listed in debian.tsv: `python recipes/neural/debian.py DATA`. Needs Debian 12 and ffmpeg.

Writes DATA/train and DATA/later, whose licences allow a model to be shipped, and DATA/validate, whole collections
that the model never trains on. In the table, `pattern` selects paths inside the package and its zip archives.
"""

import csv
import io
import re
import subprocess
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import numpy as np
import soundfile
import soxr
from clips import RATE, without_long_silences, write_clip

LONGEST_S = {"train": 180, "later": 180, "validate": 45}
MOST_FILES = {"train": 400, "later": 400, "validate": 100}
SUFFIXES = (".ogg", ".wav", ".flac", ".mp3", ".g722", ".gsm", ".raw")
FFMPEG_INPUT = {".raw": ["-f", "s16le", "-ar", "8000"]}


def audio_files(package: str, debs: Path) -> Iterator[tuple[str, bytes]]:
    if not any(debs.glob(f"{package}_*.deb")):
        subprocess.run(["apt-get", "download", package], cwd=debs, check=True)
    command = ["dpkg-deb", "--fsys-tarfile", next(debs.glob(f"{package}_*.deb"))]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE) as unpacking,
        tarfile.open(fileobj=unpacking.stdout, mode="r|", bufsize=1 << 16) as tar,
    ):
        for member in tar:
            if member.isfile() and member.name.endswith((".zip", ".pk3")):
                archive = zipfile.ZipFile(io.BytesIO(tar.extractfile(member).read()))
                names = sorted(name for name in archive.namelist() if name.endswith(SUFFIXES))
                yield from ((f"/{name}", archive.read(name)) for name in names)
            elif member.isfile() and member.name.endswith(SUFFIXES):
                yield member.name, tar.extractfile(member).read()


def decoded(data: bytes, suffix: str, longest_s: int) -> np.ndarray:
    if suffix in (".ogg", ".flac"):  # Most files; starting ffmpeg for each would take longer than decoding.
        with soundfile.SoundFile(io.BytesIO(data)) as file:
            samples = file.read(longest_s * file.samplerate, dtype="float32", always_2d=True)
            return soxr.resample(samples @ np.ones(file.channels, np.float32), file.samplerate, RATE)
    with tempfile.NamedTemporaryFile(suffix=suffix) as file:
        Path(file.name).write_bytes(data)
        command = ["ffmpeg", "-v", "error", *FFMPEG_INPUT.get(suffix, []), "-i", file.name]
        command += ["-t", str(longest_s), "-ac", "1", "-ar", str(RATE), "-f", "f32le", "-"]
        return np.frombuffer(subprocess.run(command, capture_output=True, check=True).stdout, np.float32)


def gather(package: str, rows: list[dict[str, str]], data: Path) -> None:
    taken = [0] * len(rows)
    for name, content in audio_files(package, data / "debs"):
        path, digest = PurePosixPath(name), zlib.crc32(name.encode())
        for index, row in enumerate(rows):
            if not re.search(row["pattern"], name) or taken[index] == MOST_FILES[row["use"]]:
                continue
            try:
                samples = without_long_silences(decoded(content, path.suffix, LONGEST_S[row["use"]]))
            except (soundfile.LibsndfileError, subprocess.CalledProcessError):
                print(f"{package}: cannot decode {name}", file=sys.stderr)
                continue
            if len(samples) >= 0.4 * RATE:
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
