"""Formats with one label at a time: a table like inaSpeechSegmenter's, WebVTT cues and FFmpeg's chapters."""

import html
import re
from collections.abc import Mapping
from pathlib import Path

from ..sweep import stretches
from ..tallies import Scoring
from ..timeline import Timeline
from ..vocabulary import KINDS, PLAIN_NAMES, in_order, meaning
from .records import only_timeline
from .tables import read_csv, to_cell, write_rows
from .text import escape, write_lines
from .times import format_time

_SILENCE = "silence"

read_flat = read_csv


def flatten(timeline: Timeline) -> Timeline:
    """Records that follow one another from 0, named `speech`, `speech+music`, `silence` and so on."""
    kinds = [name for name in timeline.names if name.lower() in KINDS]
    layers = [*kinds, *(label for name in timeline.names if name not in kinds for label in meaning(name))]
    found = stretches(timeline, Timeline(), Scoring(0, layers or None))
    names = ("+".join(PLAIN_NAMES.get(label, label) for label in in_order(one.reference)) for one in found)
    return Timeline((one.start, one.end, name or _SILENCE) for one, name in zip(found, names, strict=True))


def write_flat(path: Path, timelines: Mapping[str, Timeline]) -> None:
    records = flatten(only_timeline(timelines))
    rows = [(to_cell(label), format_time(start), format_time(end)) for start, end, label in records]
    write_rows(path, iter([("labels", "start", "stop"), *rows]), "\t")


def write_webvtt(path: Path, timelines: Mapping[str, Timeline]) -> None:
    lines = ["WEBVTT"]
    for start, end, label in flatten(only_timeline(timelines)):
        if label != _SILENCE:
            lines += ["", f"{_clock(start)} --> {_clock(end)}", html.escape(escape(label), quote=False)]
    write_lines(path, lines)


def _clock(time_s: float) -> str:
    seconds, milliseconds = divmod(round(time_s * 1000), 1000)
    minutes, seconds = divmod(seconds, 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}.{milliseconds:03}"


def write_chapters(path: Path, timelines: Mapping[str, Timeline]) -> None:
    lines = [";FFMETADATA1"]
    for start, end, label in flatten(only_timeline(timelines)):
        title = re.sub(r"[=;#\\]", r"\\\g<0>", escape(label))
        lines += ["[CHAPTER]", "TIMEBASE=1/1000", f"START={round(start * 1000)}", f"END={round(end * 1000)}"]
        lines.append(f"title={title}")
    write_lines(path, lines)
