"""One run, and two runs side by side, as tables."""

import json
from collections.abc import Iterator, Mapping

import numpy as np

from earmark.audio.frames import labels_at
from earmark.leaderboard.comparison import Comparison, Pair
from earmark.leaderboard.details import Details
from earmark.registry.run import Run
from earmark.views.board import remarks
from earmark.views.names import figure, heading, scoring_text
from earmark.views.score import score_sheets
from earmark.views.sheets import UNDEFINED, Sheet, clock, rate, small
from earmark.views.terminal import console
from earmark_scorer import Metric
from earmark_scorer.vocabulary import in_order

_SHADES, _PLAIN_SHADES = "·░▒▓█", ".:+*#"
_SAMPLES_A_CELL = 8
_MOST_DRAWN_LAYERS = 12


def run_sheets(details: Details, metrics: Mapping[str, Metric]) -> Iterator[Sheet]:
    run = details.run
    yield Sheet(f"Run {run.id}: {run.label}", ["", ""], [list(fact) for fact in _facts(run) if fact[1]], (0, 1))
    if run.error is not None:
        return
    yield from score_sheets(details.score, metrics)
    conditions = [[name, *map(rate, own.values())] for name, own in details.conditions.items()]
    yield Sheet("Errors by condition", ["Reference", "Seconds", "Wrong %", "Part of SER"], conditions)
    if details.mistakes:
        rows = [
            [m.recording, clock(m.start), clock(m.end), rate(m.end - m.start), m.reference, m.system]
            for m in details.mistakes
        ]
        yield Sheet(
            "The longest errors", ["Recording", "Start", "End", "Seconds", "Reference", "System"], rows, (0, 4, 5)
        )
    yield from _strips(details)


def _facts(run: Run) -> Iterator[tuple[str, str]]:
    yield "Corpus", f"{run.corpus} ({run.split}, {run.corpus_digest[:6]})"
    yield "Kind", ", ".join(remarks(run))
    yield "Parameters", ", ".join(f"{name}={_text(value)}" for name, value in run.parameters.items())
    if run.xrt is not None:
        parts = f"features {small(run.xrt_features)}, segmentation {small(run.xrt_segmentation)}"
        yield "xRT", f"{small(run.xrt)} ({parts}) on {run.cpu}"
        training = "" if run.train_s is None else f"{small(run.train_s)} CPU s to train, "
        yield "Cost", f"{training}{small(run.wall_s)} s of wall time to label, {rate(run.peak_mb, 0)} MB at peak"
    yield "Stored", run.created
    for name, value in run.provenance.items():
        yield name.replace("_", " ").capitalize().replace(" mb", " MB"), "" if value is None else _text(value)
    if run.error is not None:
        yield "Failed on", run.failed_on or "training"
        yield "Error", run.error


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _strips(details: Details) -> Iterator[Sheet]:
    """Each layer along one recording, the reference above the system."""
    recording, output = details.recording, details.output
    if recording is None or output is None:
        return
    layers = list(details.run.scoring.layers or in_order({*recording.reference.names, *output.names}))[
        :_MOST_DRAWN_LAYERS
    ]
    start, end = recording.span[0], recording.span[1] if recording.region else max(recording.span[1], output.end)
    if not layers or end <= start:
        return
    cells = max(20, console().width - min(10, max(map(len, layers))) - len("  sys  "))
    times = start + (np.arange(cells * _SAMPLES_A_CELL) + 0.5) * (end - start) / (cells * _SAMPLES_A_CELL)
    rows, shades = [], _PLAIN_SHADES if console().options.ascii_only else _SHADES
    for layer in layers:
        for side, timeline in (("ref", recording.reference), ("sys", output)):
            shares = labels_at(timeline, times, [layer]).reshape(cells, -1).mean(axis=1)
            strip = "".join(shades[shade] for shade in np.ceil(shares * (len(shades) - 1)).astype(int))
            rows.append([layer if side == "ref" else "", side, strip])
    yield Sheet(
        f"Timeline of {recording.id}", ["", "", clock(start) + clock(end).rjust(cells - len(clock(start)))], rows
    )


def comparison_sheets(comparison: Comparison) -> Iterator[Sheet]:
    (one, other), metric = comparison.runs, comparison.metric
    rows = [
        [side, run.label, figure(metric, value)]
        for side, run, value in zip("AB", comparison.runs, comparison.values, strict=True)
    ]
    title = f"{one.corpus} ({one.split}): {scoring_text(one.scoring)}"
    yield Sheet(title, ["", "System", heading(metric)], rows, (0, 1), list(_verdict(comparison, one, other)))
    for title, name, pairs in (
        (f"{heading(metric)} by recording", "Recording", comparison.recordings),
        ("Miss and false alarm by layer, per cent", "Layer", comparison.layers),
        ("Miss and false alarm by 2010 class, per cent", "Class", comparison.classes),
    ):
        yield Sheet(title, [name, "A", "B", "A - B"], [[key, *_pair(pair)] for key, pair in pairs.items()])
    if comparison.disagreements:
        rows = [[d.recording, clock(d.start), clock(d.end), d.reference, d.a, d.b] for d in comparison.disagreements]
        yield Sheet(
            "Where they disagree longest", ["Recording", "Start", "End", "Reference", "A", "B"], rows, (0, 3, 4, 5)
        )


def _verdict(comparison: Comparison, one: Run, other: Run) -> Iterator[str]:
    gap, margin, p = comparison.difference
    if gap is None or margin is None or p is None:
        yield "There is too little scored audio to tell whether the difference is real."
        return
    chance = "p < 0.0001" if p < 1e-4 else f"p = {p:.2g}"
    yield f"A - B = {gap:+.2f}, 95 % interval {gap - margin:+.2f} to {gap + margin:+.2f}, {chance}."
    lower = one if gap < 0 else other
    finding = f"{lower.label} is really lower" if comparison.real else "The two cannot be told apart"
    yield f"{finding} (paired bootstrap over {comparison.units} {comparison.unit})."


def _pair(pair: Pair) -> list[str]:
    one, other = pair
    return [rate(one), rate(other), UNDEFINED if one is None or other is None else f"{one - other:+.1f}"]
