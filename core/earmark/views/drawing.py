"""A chart's canvas and axes, as SVG. Text goes in as text nodes, so it is never read as markup.

Each mark has its colours as attributes, for a file of its own, and a class through which the page restyles it.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from xml.etree import ElementTree

from earmark.views.terminal import plain

WIDTH, LINE = 420, 17
SERIES = tuple(f"series-{number}" for number in range(8))
_COLOURS = {
    "ink": "#1c2027",
    "soft": "#59616e",
    "grid": "#d9dde3",
    "paper": "#ffffff",
    **dict(zip(SERIES, "#1f6fc2 #c98400 #1c8a6b #8458c4 #c62f3a #0e8ca3 #8a6a3b #59616e".split(), strict=True)),
}
_LEFT, _RIGHT, _TOP, _BOTTOM = 46, WIDTH - 16, 30, 280

Point = tuple[float, float]


class Canvas:
    def __init__(self, title: str) -> None:
        self._root = ElementTree.Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "role": "img"})
        self._root.attrib |= {"font-family": "Helvetica, Arial, sans-serif", "font-size": "12"}
        self._root.set("aria-label", plain(title))
        self.write((0, 14), shorten(title, 62), "ink").set("font-weight", "bold")

    def write(self, at: Point, text: str, colour: str = "soft", anchor: str = "start") -> ElementTree.Element:
        mark = self._fill("text", colour, x=at[0], y=at[1])
        mark.set("text-anchor", anchor)
        mark.text = plain(text)
        return mark

    def draw_line(self, points: Iterable[Point], colour: str, width: float = 1) -> ElementTree.Element:
        attributes = {"points": " ".join(f"{x:.1f},{y:.1f}" for x, y in points), "stroke-width": str(width)}
        attributes |= {"fill": "none", "stroke": _COLOURS[colour], "class": f"stroke-{colour}"}
        return ElementTree.SubElement(self._root, "polyline", attributes)

    def draw_dot(self, at: Point, radius: float, colour: str, name: str | None = None) -> None:
        dot = self._fill("circle", colour, cx=at[0], cy=at[1], r=radius)
        if name is not None:
            ElementTree.SubElement(dot, "title").text = plain(name)

    def draw_box(self, at: Point, width: float, height: float, colour: str) -> None:
        self._fill("rect", colour, x=at[0], y=at[1], width=width, height=height)

    def finish(self, height: float) -> str:
        self._root.attrib |= {"viewBox": f"0 0 {WIDTH} {height:g}", "width": str(WIDTH), "height": f"{height:g}"}
        return ElementTree.tostring(self._root, "unicode")

    def _fill(self, tag: str, colour: str, **places: float) -> ElementTree.Element:
        attributes = {name: f"{value:.1f}" for name, value in places.items()}
        return ElementTree.SubElement(
            self._root, tag, attributes | {"fill": _COLOURS[colour], "class": f"fill-{colour}"}
        )


@dataclass(frozen=True)
class Axis:
    """`warp` makes it logarithmic, or gives it any other scale."""

    name: str
    low: float
    high: float
    ticks: Sequence[float]
    warp: Callable[[float], float] = float

    @classmethod
    def linear(cls, name: str, low: float, high: float) -> "Axis":
        """From one round value to another, around these."""
        rough = (high - low or 1) / 6
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(unit * digit for digit in (1, 2, 5, 10) if unit * digit >= rough)
        first = math.floor(low / step)
        ticks = [round(step * count, 9) for count in range(first, max(math.ceil(high / step), first + 1) + 1)]
        return cls(name, ticks[0], ticks[-1], ticks)

    @classmethod
    def logarithmic(cls, name: str, low: float, high: float) -> "Axis":
        digits = (1,) if high / low > 100 else (1, 3)
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        ticks = [float(f"{digit}e{power}") for power in powers for digit in digits]
        return cls(name, low, high, [tick for tick in ticks if low <= tick <= high], math.log10)

    def share(self, value: float) -> float:
        low, high = self.warp(self.low), self.warp(self.high)
        return (self.warp(min(max(value, self.low), self.high)) - low) / (high - low)


class Plot(Canvas):
    """A canvas with two axes, under which there is room for a legend from `LEGEND_TOP` down."""

    LEGEND_TOP = _BOTTOM + 54

    def __init__(self, title: str, across: Axis, up: Axis) -> None:
        super().__init__(title)
        self._across, self._up = across, up
        for tick in across.ticks:
            x, _ = self.place(tick, up.low)
            self.draw_line([(x, _TOP), (x, _BOTTOM)], "grid")
            self.write((x, _BOTTOM + 15), f"{tick:f}".rstrip("0").rstrip("."), anchor="middle")
        for tick in up.ticks:
            _, y = self.place(across.low, tick)
            self.draw_line([(_LEFT, y), (_RIGHT, y)], "grid")
            self.write((_LEFT - 5, y + 4), f"{tick:g}", anchor="end")
        self.write(((_LEFT + _RIGHT) / 2, _BOTTOM + 32), across.name, anchor="middle")
        self.write((0, 0), up.name, anchor="middle").set(
            "transform", f"translate(11 {(_TOP + _BOTTOM) / 2}) rotate(-90)"
        )

    def place(self, across: float, up: float) -> Point:
        return _LEFT + self._across.share(across) * (_RIGHT - _LEFT), _BOTTOM - self._up.share(up) * (_BOTTOM - _TOP)

    def covers(self, across: float, up: float) -> bool:
        return self._across.low <= across <= self._across.high and self._up.low <= up <= self._up.high

    def holds(self, point: Point) -> bool:
        return _LEFT <= point[0] <= _RIGHT and _TOP <= point[1] <= _BOTTOM - 8


def shorten(text: str, most: int) -> str:
    """Cut in the middle, since the rows of a grid differ at their ends."""
    return text if len(text) <= most else f"{text[: most // 3]}…{text[len(text) - (most - most // 3 - 1) :]}"
