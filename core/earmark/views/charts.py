"""A board's charts, each as the text of an SVG file."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, pairwise
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from earmark.leaderboard.board import Board
from earmark.leaderboard.rows import Row
from earmark.views.drawing import LINE, SERIES, WIDTH, Axis, Canvas, Plot, Point, shorten
from earmark.views.names import CLASS_NAMES, figure, heading, name_layer
from earmark_scorer import Curve
from earmark_scorer.vocabulary import has_2010_classes

MOST_DRAWN, _MOST_LAYERS = 20, 8
_BADGE, _CURVE_POINTS = 8, 250
_BARS_LEFT, _BARS_RIGHT = 150, WIDTH - 78
_DET_TICKS = (0.02, 0.1, 0.5, 2, 5, 10, 20, 40, 70)


class Chart(NamedTuple):
    """`kind` is speed, layer, class, det or precision-recall, and `subject` the layer or class."""

    kind: str
    subject: str
    svg: str


def choose_drawn(board: Board) -> list[Row]:
    return [row for row in board.rows if row.rank][:MOST_DRAWN]


def draw_charts(board: Board) -> Iterator[Chart]:
    if not (rows := choose_drawn(board)):
        return
    if timed := [row for row in rows if row.value("xrt")]:
        yield Chart("speed", "", _draw_speed(timed, board.metric))
    seconds = {layer: own["reference_seconds"] or 0 for layer, own in rows[0].layers.items()}
    longest = sorted(filter(seconds.get, seconds), key=lambda layer: -seconds[layer])[:_MOST_LAYERS]
    layers = [layer for layer in seconds if layer in longest]
    for layer in layers:
        yield Chart("layer", layer, _draw_errors(name_layer(layer), {row.label: row.layers[layer] for row in rows}))
    if has_2010_classes(rows[0].layer_names):
        tables = {row.label: row.scores[0].classes() for row in rows}
        for name in (name for name, own in tables[rows[0].label].items() if own["reference_seconds"]):
            yield Chart(
                "class",
                name,
                _draw_errors(CLASS_NAMES.get(name, name), {label: own[name] for label, own in tables.items()}),
            )
    with_scores = [row for row in rows if row.value("auc") is not None][: len(SERIES)]
    for layer in layers:
        found = {row.label: row.scores[0].curves.get(layer) for row in with_scores}
        curves = {label: own for label, own in found.items() if own and own.on.any() and own.off.any()}
        if any(len(own.thresholds) > 1 for own in curves.values()):
            yield Chart("det", layer, _draw_det(layer, curves))
            yield Chart("precision-recall", layer, _draw_precision(layer, curves))


def _draw_speed(rows: Sequence[Row], metric: str) -> str:
    times, values = ([row.value(name) or 0 for row in rows] for name in ("xrt", metric))
    margins = [row.margin or 0 for row in rows]
    across = Axis.logarithmic("CPU seconds for a second of audio (log scale)", min(times) / 2, max(times) * 2)
    up = Axis.linear(heading(metric), min(0, *values), max(np.add(values, margins)))
    plot = Plot(f"{heading(metric)} against speed", across, up)
    points = list(map(plot.place, times, values))
    front = sorted(point for point, row in zip(points, rows, strict=True) if row.pareto)
    corners = [(after[0], before[1]) for before, after in pairwise(front)]
    plot.draw_line(
        [*(point for pair in zip(front, corners, strict=False) for point in pair), *front[-1:]], SERIES[0], 2
    )
    for time_s, value, margin in zip(times, values, margins, strict=True):
        plot.draw_line([plot.place(time_s, value - margin), plot.place(time_s, value + margin)], "soft", 0.6)
    taken = list(points)
    for number, (row, point) in enumerate(zip(rows, points, strict=True), 1):
        colour = SERIES[0] if row.pareto else "soft"
        taken.append(badge := _find_room(point, taken, plot))
        plot.draw_line([point, badge], colour)
        plot.draw_dot(point, 3, colour, row.label)
        y = plot.LEGEND_TOP + LINE * (number - 1)
        for at in (badge, (_BADGE, y - 4)):
            plot.draw_dot(at, _BADGE, colour, row.label)
            plot.write((at[0], at[1] + 3.5), str(number), "paper", "middle").set("font-size", "10")
        plot.write((22, y), shorten(row.label, 40), "ink")
        plot.write(
            (WIDTH, y), f"{figure(metric, row.value(metric))} at {figure('xrt', row.value('xrt'))}", anchor="end"
        )
    return plot.finish(plot.LEGEND_TOP + LINE * len(rows))


def _find_room(point: Point, taken: Sequence[Point], plot: Plot) -> Point:
    """The nearest place for a point's number that covers no other point or number."""
    for radius in count(2 * _BADGE + 2, _BADGE):
        for angle in np.radians([-30, 30, -150, 150, 0, 180, -60, 60, -120, 120]).tolist():
            place = point[0] + radius * math.cos(angle), point[1] + radius * math.sin(angle)
            if plot.holds(place) and all(math.dist(place, other) > 2 * _BADGE + 1 for other in taken):
                return place
    raise AssertionError


def _draw_errors(name: str, systems: Mapping[str, Mapping[str, float | None]]) -> str:
    canvas = Canvas(f"{name[:1].upper()}{name[1:]}: missed and added time, in per cent of its time")
    parts = {
        label: [
            100 * (own[key] or 0) / (own["reference_seconds"] or 1) for key in ("miss_seconds", "false_alarm_seconds")
        ]
        for label, own in systems.items()
    }
    scale = (_BARS_RIGHT - _BARS_LEFT) / max(1, *map(sum, parts.values()))
    for x, colour, word in ((WIDTH - 44, SERIES[0], "missed"), (WIDTH, SERIES[1], "added")):
        canvas.write((x, 14 + LINE), word, colour, "end")
    for number, (label, (missed, added)) in enumerate(parts.items(), 2):
        y = 14 + LINE * number
        canvas.write((0, y), shorten(label, 24), "ink")
        canvas.draw_box((_BARS_LEFT, y - 10), missed * scale, 11, SERIES[0])
        canvas.draw_box((_BARS_LEFT + missed * scale, y - 10), added * scale, 11, SERIES[1])
        canvas.write((WIDTH - 44, y), f"{missed:.1f}", anchor="end")
        canvas.write((WIDTH, y), f"{added:.1f}", anchor="end")
    return canvas.finish(14 + LINE * (len(parts) + 2))


def _draw_det(layer: str, curves: Mapping[str, Curve]) -> str:
    def make_axis(name: str) -> Axis:
        return Axis(name, _DET_TICKS[0], _DET_TICKS[-1], _DET_TICKS, lambda value: NormalDist().inv_cdf(value / 100))

    title = f"Detection error trade-off for {name_layer(layer)}"
    plot = Plot(title, make_axis("False alarms, % of the time without it"), make_axis("Missed, % of its time"))
    return _draw_curves(plot, {label: (own.false_alarm_rate, 100 - own.recall) for label, own in curves.items()})


def _draw_precision(layer: str, curves: Mapping[str, Curve]) -> str:
    axes = Axis.linear("Recall, %", 0, 100), Axis.linear("Precision, %", 0, 100)
    plot = Plot(f"Precision and recall for {name_layer(layer)}", *axes)
    return _draw_curves(plot, {label: (own.recall, own.precision) for label, own in curves.items()})


def _draw_curves(plot: Plot, curves: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> str:
    for number, (label, (across, up)) in enumerate(curves.items()):
        # Even steps along the curve, on a scale that stretches both its ends.
        stretched = np.arcsin(np.sqrt(np.clip([across, up], 0, 100) / 100))
        along = np.append(0, np.abs(np.diff(stretched)).sum(axis=0).cumsum())
        kept = np.unique(np.searchsorted(along, np.linspace(0, along[-1], _CURVE_POINTS)).clip(0, len(along) - 1))
        points = zip(across[kept].tolist(), up[kept].tolist(), strict=True)
        plot.draw_line([plot.place(*point) for point in points if plot.covers(*point)], SERIES[number], 1.6)
        y = plot.LEGEND_TOP + LINE * number
        plot.draw_box((0, y - 6), 16, 4, SERIES[number])
        plot.write((22, y), shorten(label, 56), "ink")
    return plot.finish(plot.LEGEND_TOP + LINE * len(curves))
