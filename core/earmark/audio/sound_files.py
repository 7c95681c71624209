"""Plain, whole sound files, which libsndfile reads with less to start up than FFmpeg has."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np
import soundfile

from earmark.audio import ogg
from earmark.audio.blocks import BLOCK_SAMPLES, SAMPLE_RATE, Block, Notes, describe_cut
from earmark_scorer import InputError

_MAGIC = (b"RIFF", b"FORM", b".snd", ogg.MAGIC)
_BYTES = {
    "PCM_U8": 1,
    "PCM_S8": 1,
    "ULAW": 1,
    "ALAW": 1,
    "PCM_16": 2,
    "PCM_24": 3,
    "PCM_32": 4,
    "FLOAT": 4,
    "DOUBLE": 8,
}
_SIZE_MISMATCH = re.compile(r"(?:data|SSND|Data Size)\s*: (\d+) \(should be (\d+)\)")
_UNKNOWN_SIZE = range(0x7FFF0000, 0x80000001), range(0xFFFF0000, 0x100000000)  # in headers written to a pipe
_LEAST_CUT_S = 0.05


def open_sound(file: IO[bytes], path: Path, start: bytes) -> soundfile.SoundFile | None:
    """The file as libsndfile reads it, or None where that is FFmpeg's job."""
    if path.suffix.lower() == ".pcm":
        return soundfile.SoundFile(file.fileno(), "r", SAMPLE_RATE, 1, "PCM_16", "LITTLE", "RAW", closefd=False)
    if not start.startswith(_MAGIC):
        return None
    try:
        sound = soundfile.SoundFile(file.fileno(), closefd=False)
    except soundfile.LibsndfileError:
        return None
    if sound.format == "OGG":  # It is half as fast as FFmpeg on Opus, so it keeps only what it spares from resampling.
        suits = sound.samplerate == SAMPLE_RATE and ogg.is_whole(path)
    else:
        suits = sound.subtype in _BYTES and sound.frames > 0
    if not suits:
        sound.close()
    return sound if suits else None


def read_sound(sound: soundfile.SoundFile, path: Path, notes: Notes) -> Iterator[Block]:
    whole = sound.subtype == "PCM_16"  # numpy turns these into floats four times as fast as libsndfile does.
    count = 0
    try:
        while len(block := sound.read(BLOCK_SAMPLES, dtype="int16" if whole else "float32", always_2d=True)):
            count += len(block)
            yield Block(sound.samplerate, block * np.float32(2**-15) if whole else block)
    except soundfile.LibsndfileError as error:
        raise InputError(f"{path}: the file is damaged ({error.error_string})") from None
    if abs(sound.frames - count) > _LEAST_CUT_S * sound.samplerate:
        raise InputError(f"{path}: the file is damaged inside, so its times cannot be known")
    notes.problems += _find_wrong_length(sound, path)


def _find_wrong_length(sound: soundfile.SoundFile, path: Path) -> Iterator[str]:
    """libsndfile reads what there is of a short file, and admits it only in its log."""
    if sound.subtype not in _BYTES:
        return
    bytes_per_s = _BYTES[sound.subtype] * sound.channels * sound.samplerate
    present_s = sound.frames / sound.samplerate
    if sizes := _SIZE_MISMATCH.search(sound.extra_info):
        declared, present = map(int, sizes.groups())
        missing_s = (declared - present) / bytes_per_s
        if missing_s > _LEAST_CUT_S and not any(declared in unknown for unknown in _UNKNOWN_SIZE):
            yield describe_cut(present_s, present_s + missing_s)
