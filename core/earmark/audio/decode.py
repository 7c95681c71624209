"""One decoder for every audio file: a stream of 16 kHz mono float32 blocks."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from earmark_scorer import InputError

Samples = NDArray[np.float32]

SAMPLE_RATE = 16000
SUFFIXES = frozenset(
    ".3gp .aac .ac3 .aif .aifc .aiff .amr .au .avi .bwf .caf .flac .flv .m2ts .m4a .m4b .m4v .mka .mkv .mov .mp2 "
    ".mp3 .mp4 .mpeg .mpg .mxf .oga .ogg .ogv .opus .pcm .rf64 .sph .ts .w64 .wav .webm .wma .wmv".split()
)
BLOCK_SAMPLES = 1 << 17
_RATES = range(1000, 768_001)
# The rest go to FFmpeg. That includes MP3, whose length libsndfile may only estimate and then stop at.
_LIBSNDFILE = frozenset(".aif .aiff .au .bwf .caf .flac .oga .ogg .opus .rf64 .sph .w64 .wav".split())
_SIZE_MISMATCH = re.compile(r"(?:data|SSND|Data Size)\s*: (\d+) \(should be (\d+)\)")
_UNKNOWN_SIZE = range(0x7FFF0000, 0x80000001), range(0xFFFF0000, 0x100000000)  # headers written to a pipe
_NO_LENGTH = 1 << 62
_OGG_SERIAL = slice(14, 18)  # where a page's header names its stream


def is_audio(path: Path) -> bool:
    """Whether a file in a folder counts as audio. Hidden files, such as macOS's `._` copies, do not."""
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".") and not path.is_dir()


def decode(path: Path) -> Iterator[Samples]:
    """Stream a file. One that is missing, empty, cut short, not audio or not finite raises InputError."""
    if not path.is_file():
        raise InputError(f"{path}: no such audio file")
    if re.search("[\ud800-\udfff]", str(path)):
        raise InputError(f"{path}: the name is in an old encoding, which label files cannot hold; rename it")
    if path.stat().st_size == 0:
        raise InputError(f"{path}: the file is empty")
    empty = True
    for block in conformed(_native_blocks(path), str(path)):
        empty = False
        yield block
    if empty:
        raise InputError(f"{path}: the file holds no samples")


def conformed(blocks: Iterable[tuple[int, Samples]], name: str) -> Iterator[Samples]:
    """Turn `(rate, samples × channels)` blocks into mono at 16 kHz. The rate may change midway."""
    for rate, run in groupby(blocks, key=lambda pair: pair[0]):
        if rate not in _RATES:
            raise InputError(f"{name}: a sample rate of {rate} Hz is outside {_RATES[0]} to {_RATES[-1]} Hz")
        mono = (_mono(block, name) for _, block in run)
        yield from filter(len, mono if rate == SAMPLE_RATE else _resampled(mono, rate))


def _mono(block: Samples, name: str) -> Samples:
    if not np.isfinite(block).all():
        raise InputError(f"{name}: the audio holds NaN or infinite samples")
    channels = block.shape[1]
    return block[:, 0] if channels == 1 else block @ np.full(channels, 1 / channels, np.float32)


def _resampled(blocks: Iterable[Samples], rate: int) -> Iterator[Samples]:
    import soxr

    stream = soxr.ResampleStream(rate, SAMPLE_RATE, 1, dtype="float32")
    for block in blocks:
        yield stream.resample_chunk(np.ascontiguousarray(block))
    yield stream.resample_chunk(np.zeros(0, np.float32), last=True)


def _native_blocks(path: Path) -> Iterator[tuple[int, Samples]]:
    if (sound := _open_sound(path)) is not None:
        with sound:
            if _is_cut_short(sound):
                raise InputError(f"{path}: the file is cut short")
            if _suits_libsndfile(sound, path):
                yield from _sound_blocks(sound, path)
                return
    from earmark.audio.containers import container_blocks

    yield from container_blocks(path, BLOCK_SAMPLES)


def _suits_libsndfile(sound: soundfile.SoundFile, path: Path) -> bool:
    """It fails on FLAC of no stated length, and stops after the first stream of a chained Ogg, as radio dumps are.

    It is also half as fast as FFmpeg on Opus, so it keeps only the Ogg that it spares from resampling.
    """
    if sound.format != "OGG":
        return bool(sound.frames < _NO_LENGTH)
    with path.open("rb") as file:
        first = file.read(18)
        file.seek(max(0, path.stat().st_size - (1 << 16)))  # no page is longer
        last = b"OggS" + file.read().rpartition(b"OggS")[2]
    return sound.samplerate == SAMPLE_RATE and first[_OGG_SERIAL] == last[_OGG_SERIAL]


def _sound_blocks(sound: soundfile.SoundFile, path: Path) -> Iterator[tuple[int, Samples]]:
    whole = sound.subtype == "PCM_16"  # numpy turns these into floats four times as fast as libsndfile does
    try:
        while len(block := sound.read(BLOCK_SAMPLES, dtype="int16" if whole else "float32", always_2d=True)):
            yield sound.samplerate, block * np.float32(2**-15) if whole else block
    except soundfile.LibsndfileError as error:
        raise InputError(f"{path}: the file is damaged or cut short ({error.error_string})") from None


def _open_sound(path: Path) -> soundfile.SoundFile | None:
    """The file as libsndfile reads it, or None where that is FFmpeg's job."""
    suffix = path.suffix.lower()
    if suffix == ".pcm":
        if path.stat().st_size % 2:
            raise InputError(f"{path}: the file is cut short: 16-bit PCM has an even number of bytes")
        return soundfile.SoundFile(path, "r", SAMPLE_RATE, 1, "PCM_16", "LITTLE", "RAW")
    try:
        return soundfile.SoundFile(path) if suffix in _LIBSNDFILE else None
    except soundfile.LibsndfileError:
        return None


def _is_cut_short(sound: soundfile.SoundFile) -> bool:
    """libsndfile reads what there is of a short file, and admits it only in its log."""
    log = sound.extra_info
    if sizes := _SIZE_MISMATCH.search(log):
        declared, present = map(int, sizes.groups())
        return declared > present + 1 and not any(declared in unknown for unknown in _UNKNOWN_SIZE)
    return "end-of-stream" in log.lower()
