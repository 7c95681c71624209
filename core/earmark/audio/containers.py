"""MP3, AAC and video containers, decoded by FFmpeg through PyAV."""

import warnings
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from earmark_scorer import EarmarkWarning, InputError

_STATES_ITS_LENGTH = {"mov", "matroska", "asf", "flv", "mxf", "flac"}
_SLACK_S = 0.5
_GAP_S = 0.1, 60.0  # a shorter step in the timestamps is jitter, and a longer one is a new clock


def container_blocks(path: Path, size: int) -> Iterator[tuple[int, NDArray[np.float32]]]:
    """`(rate, samples × channels)` blocks of the first audio stream, on the container's clock."""
    # The whitelist stops a playlist in disguise from making FFmpeg open the network.
    options = {"protocol_whitelist": "file"}
    try:
        with av.open(f"file:{path}", options=options) as container:
            if not container.streams.audio:
                raise InputError(f"{path}: the file has no audio stream")
            yield from _blocks(_frames(container, path), (container.start_time or 0) / av.time_base, size)
    except av.FFmpegError as error:
        raise InputError(f"{path}: not audio, or damaged or cut short ({error.strerror})") from None


def _blocks(frames: Iterator[av.AudioFrame], clock_s: float, size: int) -> Iterator[tuple[int, NDArray[np.float32]]]:
    for (rate, channels, _), run in groupby(frames, lambda f: (f.rate, f.layout.nb_channels, f.format.name)):
        to_float = av.AudioResampler(format="flt")  # packed, because PyAV mishandles over 7 planes
        held: list[NDArray[np.float32]] = []
        count = 0
        for frame in run:
            if frame.time is not None:
                if _GAP_S[0] < frame.time - clock_s < _GAP_S[1]:
                    held.append(np.zeros((round((frame.time - clock_s) * rate), channels), np.float32))
                    count += len(held[-1])
                clock_s = frame.time
            clock_s += frame.samples / rate
            for packed in to_float.resample(frame):
                values = np.asarray(packed.to_ndarray(), np.float32)
                held.append(values.reshape(-1, channels))
                count += packed.samples
            if count >= size:
                yield rate, np.concatenate(held)
                held, count = [], 0
        if held:
            yield rate, np.concatenate(held)


def _frames(container: InputContainer, path: Path) -> Iterator[av.AudioFrame]:
    stream = container.streams.audio[0]
    ticks: dict[int, int] = {}
    good = bad = 0
    last_is_bad = False
    for packet in container.demux():
        if packet.pts is not None:
            ticks[packet.stream_index] = packet.pts + (packet.duration or 0)
        if packet.stream is not stream:
            continue
        try:
            yield from stream.decode(packet)
            good, last_is_bad = good + 1, last_is_bad and not packet.size
        except av.FFmpegError:
            bad, last_is_bad = bad + 1, True
    end_s = max((tick * float(container.streams[i].time_base or 0) for i, tick in ticks.items()), default=0.0)
    if end_s < _declared_s(container) - _SLACK_S or (last_is_bad and container.format.name == "aac"):
        raise InputError(f"{path}: the file is cut short after {end_s:.1f} s")
    if bad > good / 10:
        raise InputError(f"{path}: not audio, or damaged: {bad} of {bad + good} packets cannot be decoded")
    if bad:
        warnings.warn(f"{path}: skipped {bad} damaged packet(s)", EarmarkWarning, stacklevel=2)


def _declared_s(container: InputContainer) -> float:
    """The length in the header, or 0 where FFmpeg only guesses it from the bit rate."""
    name = container.format.name.split(",")[0]
    # An MP3 file's encoder delay comes from the same header as its length.
    stated = name in _STATES_ITS_LENGTH or (name == "mp3" and bool(container.streams.audio[0].start_time))
    return (container.duration or 0) / av.time_base if stated else 0.0
