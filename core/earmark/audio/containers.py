"""Whatever FFmpeg can play, decoded through PyAV as far as it goes."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any, cast

import av
from av.container import InputContainer

from earmark.audio import ogg
from earmark.audio.blocks import Block, Notes, as_block, describe_cut, fill_gap
from earmark.audio.clock import Clock
from earmark.audio.streams import Packet, choose_streams, follow_stream, merge_tracks
from earmark_scorer import InputError

# FFmpeg is handed an open file and is allowed no protocol, so no playlist can make it open a file or the network.
_OPTIONS = {"protocol_whitelist": "none"}
_BUFFER_BYTES = 1 << 16
_SURE_PROBE_SCORE = 25
_SLACK_S = 0.5
_MOST_FAILED_READS = 100
_MOST_PLANES = 7  # PyAV mishandles frames with more.


@contextmanager
def _open(file: Any) -> Iterator[InputContainer]:
    with av.open(file, "r", container_options=_OPTIONS, buffer_size=_BUFFER_BYTES) as container:
        yield container


@dataclass
class Decoder:
    """One reading of a file or a pipe. `block_s` is the length of the blocks that it gives."""

    name: str
    streams: tuple[str, ...]
    notes: Notes
    block_s: float
    _clock: Clock = field(default_factory=Clock)
    _bad_packets: int = 0
    _cut_s: float = 0.0
    _unread: str | None = None

    def read(self, file: Any, start: bytes) -> Iterator[Block]:
        """`start` is the file's first bytes, which it gives again."""
        links = ogg.split_chain(file.read, file.read(len(start))) if start.startswith(ogg.MAGIC) else [file]
        for link in links:
            try:
                with _open(link) as container:
                    yield from self._gather(self._clock.place(self._decode(container)))
            except av.FFmpegError as error:
                if not self._clock.now_s:
                    raise InputError(f"{self.name}: not audio, or damaged or cut short ({error.strerror})") from None
                self._unread = f"a part after {self._clock.now_s:.1f} s cannot be read ({error.strerror})"
        if self._bad_packets and not self._clock.now_s:
            raise InputError(f"{self.name}: not audio, or damaged: none of its packets can be decoded")
        self.notes.problems += self._list_problems()

    def _list_problems(self) -> Iterator[str]:
        clock = self._clock
        if self._cut_s:
            yield describe_cut(clock.now_s, clock.now_s + self._cut_s)
        if clock.missing_s:
            yield f"{clock.missing_s:.1f} s of sound is missing in gaps"
        if self._bad_packets:
            yield f"{self._bad_packets} damaged packet(s) were left out"
        if clock.restarts:
            yield f"its timestamps start anew {clock.restarts} time(s), first at {clock.first_restart_s:.1f} s"
        if self._unread:
            yield self._unread

    def _decode(self, container: InputContainer) -> Iterator[av.AudioFrame]:
        streams = choose_streams(container, self.streams, self.name, self.notes)
        self._clock.start_at((container.start_time or 0) / av.time_base)
        packets = self._demux(container, streams[0])
        if len(streams) > 1:
            places: dict[av.AudioStream | None, int] = {stream: place for place, stream in enumerate(streams)}
            own = (packet for packet in packets if packet.stream in places)
            frames = ((places[packet.stream], frame) for packet in own for frame in self._decode_packet(packet))
            yield from merge_tracks(frames, streams)
            return
        if container.format.name == "mpegts" and not self.streams:
            packets = follow_stream(packets, streams[0], self.notes)
        elif len(container.streams.audio) > 1:
            packets = (packet for packet in packets if packet.stream is streams[0])
        for packet in packets:
            yield from self._decode_packet(packet)

    def _decode_packet(self, packet: Packet) -> list[av.AudioFrame]:
        try:
            return packet.decode()
        except (av.FFmpegError, ValueError):
            self._bad_packets += 1
            return []

    def _demux(self, container: InputContainer, main: av.AudioStream) -> Iterator[Packet]:
        """The audio packets. It notes how far short of its stated length the file ends."""
        end_s = _find_stated_end(container, main)
        known = len(container.streams.audio)
        last: dict[int, Any] = {}
        for failures in range(1, _MOST_FAILED_READS + 1):
            try:
                for packet in container.demux():
                    if packet.size:
                        last[packet.stream_index] = packet
                    if isinstance(packet.stream, av.AudioStream):
                        yield cast(Packet, packet)
                break
            except av.FFmpegError as error:
                self._bad_packets += 1
                if failures == _MOST_FAILED_READS:
                    self._unread = f"the rest cannot be read ({error.strerror})"
        ends = (float((one.pts + (one.duration or 0)) * one.time_base) for one in last.values() if one.pts is not None)
        if (short_s := end_s - max(ends, default=end_s)) > _SLACK_S:
            self._cut_s = short_s
        if len(container.streams.audio) > known and not any(index >= known for index in last):
            self._unread = "an audio stream that starts midway is not heard"

    def _gather(self, placed: Iterable[av.AudioFrame | float]) -> Iterator[Block]:
        """Small frames as large blocks, which FFmpeg's own queue joins."""
        queue = av.AudioFifo()
        gap_s = 0.0
        for frame in placed:
            if isinstance(frame, float):
                gap_s += frame
                continue
            if gap_s:
                yield from _drain(queue)
                yield from fill_gap(frame.rate, frame.layout.nb_channels, round(gap_s * frame.rate))
                gap_s = 0.0
            frame.pts = None
            try:
                queue.write(frame)
            except ValueError:  # The rate, the layout or the format has changed.
                yield from _drain(queue)
                queue = av.AudioFifo()
                queue.write(frame)
            if queue.samples >= self.block_s * frame.rate:
                yield from _drain(queue)
        yield from _drain(queue)


def _find_stated_end(container: InputContainer, main: av.AudioStream) -> float:
    """The timestamp at which the header says that it ends, or 0. Pictures are not read unless that depends on them."""
    stated = container.duration_estimation_method == "stream" and container.format.name != "ogg"
    by_stream = container.format.name.startswith("mov")
    if by_stream or not stated:
        for stream in container.streams.video:
            stream.discard = av.stream.Discard.all
    if by_stream and main.duration and main.time_base:
        return float(((main.start_time or 0) + main.duration) * main.time_base)
    return (container.duration or 0) / av.time_base if stated else 0.0


def _drain(queue: av.AudioFifo) -> Iterator[Block]:
    if not queue.samples or (frame := queue.read()) is None:
        return
    channels = frame.layout.nb_channels
    if channels > _MOST_PLANES or frame.format.bits > 32:
        [frame] = av.AudioResampler(format="flt").resample(frame)
    samples = frame.to_ndarray()
    yield as_block(samples.T if frame.format.is_planar else samples.reshape(-1, channels), frame.rate, "", turn=False)


def has_audio(path: Path) -> bool:
    """Whether FFmpeg is sure from the file's content that it holds sound."""
    try:
        with path.open("rb") as file, _open(file) as container:
            return bool(container.streams.audio) and container.probe_score >= _SURE_PROBE_SCORE
    except (av.FFmpegError, OSError):
        return False


def read_timecode(path: Path) -> float:
    """The seconds at which the file starts, by its timecode or a broadcast WAV's time reference."""
    try:
        with path.open("rb") as file, _open(file) as container:
            tags = {key: value for own in (*container.streams, container) for key, value in own.metadata.items()}
            tags = {key.lower(): value for key, value in tags.items()}
            if found := re.fullmatch(r"(\d+):(\d+):(\d+)[:;.](\d+)", tags.get("timecode", "")):
                hours, minutes, seconds, frames = map(int, found.groups())
                rate = next((one.average_rate for one in container.streams.video if one.average_rate), Fraction(25))
                return 3600 * hours + 60 * minutes + seconds + frames / round(float(rate))
            if tags.get("time_reference", "").isdecimal() and container.streams.audio:
                return int(tags["time_reference"]) / container.streams.audio[0].codec_context.rate
    except av.FFmpegError as error:
        raise InputError(f"{path}: not audio, or damaged or cut short ({error.strerror})") from None
    raise InputError(f"{path}: has no timecode; leave out --timecode to count from 0")
