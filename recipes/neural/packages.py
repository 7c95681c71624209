"""Reads the audio inside a Debian package, including what lies in its zip files and in games' own archives."""

import io
import re
import struct
import subprocess
import tarfile
import zipfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path, PurePosixPath

import av
import numpy as np
from clips import RATE

SUFFIXES = (".ogg", ".opus", ".wav", ".flac", ".mp3", ".g722", ".gsm", ".raw", ".ALS")
HEADERLESS = {
    ".raw": {"format": "s16le", "options": {"sample_rate": "8000"}},
    ".ALS": {"format": "u8", "options": {"sample_rate": "11025"}},
    ".g722": {"format": "g722"},
    ".gsm": {"format": "gsm"},
}

Files = Iterator[tuple[str, bytes]]


def unpack_zip(name: str, data: bytes) -> Files:
    if zipfile.is_zipfile(io.BytesIO(data)):
        archive = zipfile.ZipFile(io.BytesIO(data))
        for member in sorted(archive.namelist()):
            if member.endswith(SUFFIXES):
                yield f"/{member}", archive.read(member)


def unpack_qt_resources(name: str, data: bytes) -> Files:
    """Qt stores Ogg files uncompressed, so each runs from its first page to the next one's."""
    starts = [page.start() for page in re.finditer(b"OggS\0\2", data)]
    for number, (start, end) in enumerate(pairwise([*starts, len(data)])):
        yield f"{name}/{number}.ogg", data[start:end]


def unpack_queen(name: str, data: bytes) -> Files:
    """ScummVM's table of (name, bundle, offset, size). A line of speech is an MP3, named after its room."""
    [count] = struct.unpack_from(">H", data, 13)
    for entry, _, offset, size in struct.iter_unpack(">12sBII", data[15 : 15 + 21 * count]):
        line = entry.rstrip(b"\0").decode()
        if line.endswith(".SB") and "SSS" not in line:
            yield f"{name}/{line[0]}/{line}.mp3", data[offset : offset + size]


ARCHIVES = {".zip": unpack_zip, ".pk3": unpack_zip, ".wz": unpack_zip, ".rcc": unpack_qt_resources, ".1c": unpack_queen}


def read_audio_files(package: str, debs: Path) -> Files:
    if not any(debs.glob(f"{package}_*.deb")):
        subprocess.run(["apt-get", "download", package], cwd=debs, check=True)
    command = ["dpkg-deb", "--fsys-tarfile", next(debs.glob(f"{package}_*.deb"))]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE) as unpacking,
        tarfile.open(fileobj=unpacking.stdout, mode="r|", bufsize=1 << 16) as tar,
    ):
        for member in filter(tarfile.TarInfo.isfile, tar):
            suffix = PurePosixPath(member.name).suffix
            if suffix in ARCHIVES:
                yield from ARCHIVES[suffix](member.name, tar.extractfile(member).read())
            elif suffix in SUFFIXES:
                yield member.name, tar.extractfile(member).read()


def decode(data: bytes, suffix: str, longest_s: int) -> np.ndarray:
    """The start of a file, as far as it can be decoded."""
    resampler = av.AudioResampler("flt", "mono", RATE, frame_size=RATE // 10)
    blocks = [np.zeros(0, np.float32)]
    try:
        with av.open(io.BytesIO(data), **HEADERLESS.get(suffix, {})) as container:
            for frame in container.decode(audio=0):
                blocks += [block.to_ndarray()[0] for block in resampler.resample(frame)]
                if len(blocks) > 10 * longest_s:
                    break
    except (av.FFmpegError, ValueError):
        pass
    blocks += [block.to_ndarray()[0] for block in resampler.resample(None)]
    return np.concatenate(blocks)
