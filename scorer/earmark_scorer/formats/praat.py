"""Praat TextGrids, in the long, the short and the chronological text form. Point tiers are passed over.

Like Praat, the reader takes only the free-standing numbers, the quoted texts and the flags, in their order.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from ..errors import InputError, RecordError, at_line, quote
from ..labels import Labels
from ..timeline import Timeline
from .layout import Layout
from .records import only_timeline
from .text import read_text, unescape, write_lines
from .tiers import Interval, label_tiers, make_tiers
from .times import format_time

_WORDS = re.compile(r'"(?:[^"]|"")*"?|!.*|\S+')
_CHRONOLOGICAL = "Praat chronological TextGrid text file"

Annotation = tuple[str, float, float, str]


class _Values:
    def __init__(self, path: Path) -> None:
        self._path, self._text = path, read_text(path)
        self._words = [word for word in _WORDS.finditer(self._text) if word[0][0] in '"<+-0123456789']
        self._taken = 0

    @property
    def ended(self) -> bool:
        return self._taken == len(self._words)

    def text(self) -> str:
        return self._take(r'"(?:[^"]|"")*"', "a text in quotes")[1:-1].replace('""', '"')

    def number(self) -> float:
        return float(self._take(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", "a number"))

    def count(self) -> int:
        return int(self._take(r"\d{1,9}", "a whole number"))

    def flag(self) -> str:
        return self._take("<exists>|<absent>", "<exists>")

    def refuse(self, cause: str) -> InputError:
        place = self._words[self._taken - 1].start() if self._taken else 0
        return at_line(self._path, self._text.count("\n", 0, place) + 1, f"this is no sound TextGrid: {cause}")

    def _take(self, pattern: str, wanted: str) -> str:
        if self.ended:
            raise self.refuse(f"it ends where {wanted} should follow")
        word = self._words[self._taken][0]
        self._taken += 1
        if not re.fullmatch(pattern, word, re.ASCII):
            raise self.refuse(f"{quote(word)} stands where {wanted} should")
        return word


def read_textgrid(path: Path, layout: Layout) -> Labels:
    values = _Values(path)
    chronological = values.text() == _CHRONOLOGICAL
    if not chronological and (kind := values.text()) != "TextGrid":
        raise values.refuse(f"it holds a {quote(kind)}")
    values.number()
    end_s = values.number()
    found = list(_read_in_time_order(values) if chronological else _read_by_tier(values))
    found = [(tier, start, end, unescape(text.strip())) for tier, start, end, text in found if text.strip() and end > 0]
    labels = label_tiers([one[0] for one in found], [one[3] for one in found])
    try:
        timeline = Timeline(
            sorted((start, end, label) for (_, start, end, _), label in zip(found, labels, strict=True))
        )
        Timeline([(0, max(end_s, 0), "")])
    except RecordError as error:
        raise InputError(f"{path}: {error.cause}") from None
    return Labels({path.stem: timeline}, named=False, ends={path.stem: end_s})


def _read_tier_head(values: _Values) -> tuple[bool, str]:
    """Whether the tier has intervals, and its name."""
    kind = values.text()
    if kind not in ("IntervalTier", "TextTier"):
        raise values.refuse(f"{quote(kind)} is no kind of tier")
    name = values.text()
    values.number()
    values.number()
    return kind == "IntervalTier", name


def _read_item(values: _Values, has_intervals: bool, tier: str) -> Iterator[Annotation]:
    start = values.number()
    if not has_intervals:
        values.text()
        return
    end = values.number()
    if end < start:
        raise values.refuse(f"the end, {end:g} s, is before the start, {start:g} s")
    yield tier, start, end, values.text()


def _read_by_tier(values: _Values) -> Iterator[Annotation]:
    for _ in range(values.count() if values.flag() == "<exists>" else 0):
        head = _read_tier_head(values)
        for _ in range(values.count()):
            yield from _read_item(values, *head)


def _read_in_time_order(values: _Values) -> Iterator[Annotation]:
    heads = [_read_tier_head(values) for _ in range(values.count())]
    while not values.ended:
        number = values.count()
        if not 1 <= number <= len(heads):
            raise values.refuse(f"there is no tier {number}")
        yield from _read_item(values, *heads[number - 1])


def write_textgrid(path: Path, timelines: Mapping[str, Timeline]) -> None:
    timeline = only_timeline(timelines)
    tiers, end_s = make_tiers(timeline), max(timeline.end, 0.001)
    extent = ["xmin = 0", f"xmax = {format_time(end_s)}"]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *extent]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, (name, lane) in enumerate(tiers.items(), 1):
        intervals = _fill_gaps(lane, end_s)
        head = ['class = "IntervalTier"', f"name = {_quote(name)}", *extent, f"intervals: size = {len(intervals)}"]
        lines += [f"    item [{number}]:", *(" " * 8 + line for line in head)]
        for place, (start, end, text) in enumerate(intervals, 1):
            body = [f"xmin = {format_time(start)}", f"xmax = {format_time(end)}", f"text = {_quote(text)}"]
            lines += [f"        intervals [{place}]:", *(" " * 12 + line for line in body)]
    write_lines(path, lines)


def _fill_gaps(lane: list[Interval], end_s: float) -> list[Interval]:
    filled, now = [], 0.0
    for start, end, text in lane:
        filled += [(now, start, ""), (start, end, text)]
        now = end
    filled.append((now, end_s, ""))
    return [(start, end, text) for start, end, text in filled if end > start]


def _quote(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
