"""Which of a container's audio streams to hear."""

from collections.abc import Iterable, Iterator, Sequence

import av
from av.container import InputContainer
from av.filter import Graph

from earmark.audio.blocks import Notes
from earmark_scorer import InputError

_TRACK_FORMATS = ("mxf", "mov", "gxf")
_PATIENCE_S = 3.0
_OTHER_CODES = {
    "de": "deu ger",
    "fr": "fra fre",
    "nl": "nld dut",
    "es": "spa",
    "pt": "por",
    "sv": "swe",
    "pl": "pol",
    "ja": "jpn",
    "zh": "zho chi",
    "cs": "ces cze",
    "el": "ell gre",
    "eu": "eus baq",
    "gl": "glg",
    "tr": "tur",
}
"""Languages whose three-letter code does not start with their two-letter one, or that have two."""

Packet = av.Packet[av.AudioStream]


def choose_streams(container: InputContainer, wanted: Sequence[str], name: str, notes: Notes) -> list[av.AudioStream]:
    """Those that were asked for; else all the mono tracks of a studio format; else the one that FFmpeg would play."""
    streams = list(container.streams.audio)
    if not streams:
        raise InputError(f"{name}: the file has no audio stream")
    if wanted:
        chosen = list(dict.fromkeys(_find_stream(streams, one, name) for one in wanted))
    elif container.format.name.startswith(_TRACK_FORMATS) and all(map(_is_mono_track, streams)):
        chosen = streams
    else:
        chosen = [_find_main(container, streams)]
    if len(streams) > 1:
        names = ", ".join(_describe(stream, streams) for stream in chosen)
        notes.chosen = f"audio stream{'s' if len(chosen) > 1 else ''} {names} of {len(streams)}"
    return chosen


def _is_mono_track(stream: av.AudioStream) -> bool:
    return (
        stream.codec_context is not None
        and stream.codec_context.channels == 1
        and stream.codec_context.name.startswith("pcm")
    )


def _find_main(container: InputContainer, streams: list[av.AudioStream]) -> av.AudioStream:
    """FFmpeg passes over a stream that is flagged as audio description, but not one that only its language marks."""
    best = container.streams.best("audio")
    plain = [stream for stream in streams if _language(stream) not in ("nar", "qad")] or streams
    return next((stream for stream in plain if stream is best), plain[0])


def _language(stream: av.AudioStream) -> str:
    language = (stream.language or "").lower()
    return "" if language == "und" else language


def _describe(stream: av.AudioStream, streams: list[av.AudioStream]) -> str:
    number = streams.index(stream) + 1
    return f"{number} ({_language(stream)})" if _language(stream) else str(number)


def _find_stream(streams: list[av.AudioStream], wanted: str, name: str) -> av.AudioStream:
    if wanted.isdecimal():
        found = streams[int(wanted) - 1 : int(wanted)] if int(wanted) else []
    else:
        codes = next((own.split() for short, own in _OTHER_CODES.items() if wanted in (short, *own.split())), [])
        found = [one for one in streams if len(wanted) > 1 and _language(one).startswith((*(codes or [wanted]),))]
        found = found or [one for one in streams if _language(one) == wanted]
        found.sort(key=lambda one: bool(one.disposition & av.stream.Disposition.visual_impaired))
    if not found:
        choices = ", ".join(_describe(stream, streams) for stream in streams)
        raise InputError(f"{name}: has no audio stream {wanted!r}. Its audio streams are {choices}")
    return found[0]


def follow_stream(packets: Iterable[Packet], main: av.AudioStream, notes: Notes) -> Iterator[Packet]:
    """The main stream's packets, and those of any that takes its place, as when a broadcaster changes the PID.

    A stream that ever runs beside the main one is an alternative to it, and never takes its place.
    """
    current: av.AudioStream | None = main
    beside: set[av.AudioStream | None] = set()
    waiting: dict[av.AudioStream | None, list[Packet]] = {}
    for packet in packets:
        if packet.stream is main or packet.stream is current:
            if packet.size:
                beside.update(waiting)
                waiting.clear()
                current = packet.stream
            yield packet
        elif packet.stream not in beside and packet.size:
            own = waiting.setdefault(packet.stream, [])
            own.append(packet)
            if len(own) * (packet.duration or 0) * packet.time_base > _PATIENCE_S:
                current = packet.stream
                notes.chosen = "one audio stream after another"
                yield from waiting.pop(current)
    if waiting and len(own := max(waiting.values(), key=len)) * (own[0].duration or 0) * own[0].time_base > 1:
        yield from own


def merge_tracks(frames: Iterable[tuple[int, av.AudioFrame]], streams: list[av.AudioStream]) -> Iterator[av.AudioFrame]:
    """Several streams as the channels of one. Each frame comes with the place of its stream."""
    graph = Graph()
    merge = graph.add("amerge", inputs=str(len(streams)))
    for place, stream in enumerate(streams):
        graph.add_abuffer(template=stream).link_to(merge, 0, place)
    merge.link_to(graph.add("abuffersink"))
    graph.configure()
    for place, frame in frames:
        graph.push(frame, at=place)
        while True:
            try:
                merged = graph.pull()
            except (av.BlockingIOError, av.EOFError):
                break
            assert isinstance(merged, av.AudioFrame)
            yield merged
