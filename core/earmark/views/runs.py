"""One run, and two runs side by side, as tables."""

import json
from collections.abc import Iterator

import numpy as np

from earmark.leaderboard.comparison import Comparison, Contrast, Pair
from earmark.leaderboard.details import Details
from earmark.registry.run import Run
from earmark.views.board import describe_run, describe_units
from earmark.views.names import figure, heading, scoring_text
from earmark.views.score import score_sheets
from earmark.views.sheets import UNDEFINED, Sheet, clock, rate, small
from earmark.views.terminal import can_draw, find_width
from earmark_scorer import labels_at
from earmark_scorer.cases import Case
from earmark_scorer.scores import Metrics
from earmark_scorer.vocabulary import has_2010_classes, in_order

_SHADES, _PLAIN_SHADES = "·░▒▓█", ".:+*#"
_SAMPLES_A_CELL = 8
_MOST_DRAWN_LAYERS, _MOST_ROWS = 12, 20


def run_sheets(details: Details, metrics: Metrics, by: str | None) -> Iterator[Sheet]:
    run = details.run
    yield Sheet(f"Run {run.id}: {run.label}", ["", ""], [list(fact) for fact in _facts(run) if fact[1]], (0, 1))
    if details.score is None or details.drawn is None:
        return
    yield from score_sheets(details.score, metrics, by=by)
    conditions = [[name, *map(rate, own.values())] for name, own in details.conditions.items()]
    yield Sheet("Errors by condition", ["Reference", "Seconds", "Wrong %", "Part of SER"], conditions[:_MOST_ROWS])
    if details.mistakes:
        rows = [
            [m.recording, clock(m.start), clock(m.end), rate(m.end - m.start), m.reference, m.system]
            for m in details.mistakes
        ]
        yield Sheet(
            "The longest errors", ["Recording", "Start", "End", "Seconds", "Reference", "System"], rows, (0, 4, 5)
        )
    yield from _draw_strips(details.drawn)


def _facts(run: Run) -> Iterator[tuple[str, str]]:
    yield "Corpus", f"{run.corpus} ({run.split}, {run.split_digest[:6]})"
    yield "Kind", ", ".join(describe_run(run))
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


def _draw_strips(case: Case) -> Iterator[Sheet]:
    """Each layer along one recording, the reference above the system."""
    reference, output = case.scored_sides()
    layers = list(case.scoring.layers or in_order({*reference.names, *output.names}))[:_MOST_DRAWN_LAYERS]
    start, end = min((start for start, _ in case.region), default=0), max((end for _, end in case.region), default=0)
    if not layers or end <= start:
        return
    cells = max(20, find_width() - min(10, max(map(len, layers))) - len("  sys  "))
    times = start + (np.arange(cells * _SAMPLES_A_CELL) + 0.5) * (end - start) / (cells * _SAMPLES_A_CELL)
    rows, shades = [], _SHADES if can_draw() else _PLAIN_SHADES
    for layer in layers:
        for side, timeline in (("ref", reference), ("sys", output)):
            shares = labels_at(timeline, times, [layer]).reshape(cells, -1).mean(axis=1)
            strip = "".join(shades[shade] for shade in np.ceil(shares * (len(shades) - 1)).astype(int))
            rows.append([layer if side == "ref" else "", side, strip])
    yield Sheet(
        f"Timeline of {case.truth.id}", ["", "", clock(start) + clock(end).rjust(cells - len(clock(start)))], rows
    )


def comparison_sheets(comparison: Comparison) -> Iterator[Sheet]:
    run, metric = comparison.runs[0], comparison.metric
    sides = zip("AB", comparison.rows, comparison.values, strict=True)
    rows = [[side, row.label, figure(metric, value)] for side, row, value in sides]
    title = f"{run.corpus} ({run.split}): {scoring_text(comparison.scoring)}"
    yield Sheet(title, ["", "System", heading(metric)], rows, (0, 1), list(_give_verdict(comparison)))
    if comparison.by:
        rows = [[name, *_pair(own.values), *_describe_gap(own)] for name, own in comparison.groups.items()]
        yield Sheet(f"{heading(metric)} by {comparison.by}", [comparison.by, "A", "B", "A - B", "95 %", "Real"], rows)
    recordings, notes = comparison.recordings, []
    if len(recordings) > _MOST_ROWS:
        widest = sorted(recordings, key=lambda id_: -abs((recordings[id_][0] or 0) - (recordings[id_][1] or 0)))
        notes = [f"These differ most. --json gives all {len(recordings)}."]
        recordings = {id_: recordings[id_] for id_ in widest[:_MOST_ROWS]}
    yield _pair_sheet(f"{heading(metric)} by recording", "Recording", recordings, notes)
    yield _pair_sheet("Miss and false alarm by layer, per cent", "Layer", comparison.layers, [])
    if has_2010_classes(comparison.rows[0].layer_names):
        yield _pair_sheet("Miss and false alarm by 2010 class, per cent", "Class", comparison.classes, [])
    if comparison.disagreements:
        rows = [[d.recording, clock(d.start), clock(d.end), d.reference, d.a, d.b] for d in comparison.disagreements]
        headers = ["Recording", "Start", "End", "Reference", "A", "B"]
        yield Sheet("Where they disagree longest", headers, rows, (0, 3, 4, 5))


def _pair_sheet(title: str, name: str, pairs: dict[str, Pair], notes: list[str]) -> Sheet:
    return Sheet(title, [name, "A", "B", "A - B"], [[key, *_pair(pair)] for key, pair in pairs.items()], notes=notes)


def _describe_gap(contrast: Contrast) -> list[str]:
    margin = contrast.difference.margin
    return [UNDEFINED, UNDEFINED] if margin is None else [f"±{rate(margin)}", "yes" if contrast.real else "no"]


def _give_verdict(comparison: Comparison) -> Iterator[str]:
    gap, margin, p = comparison.difference
    if gap is None or margin is None or p is None:
        yield "There is too little scored audio to tell whether the difference is real."
        return
    chance = "p < 0.0001" if p < 1e-4 else f"p = {p:.2g}"
    yield f"A - B = {gap:+.2f}, 95 % interval {gap - margin:+.2f} to {gap + margin:+.2f}, {chance}."
    lower, higher = comparison.rows if gap < 0 else reversed(comparison.rows)
    if not comparison.real:
        finding = "The two cannot be told apart"
    elif lower.find_measure(comparison.metric).higher_is_better:
        finding = f"{higher.label} is really higher"
    else:
        finding = f"{lower.label} is really lower"
    yield f"{finding} (paired bootstrap over {describe_units(lower.evidence.units)})."


def _pair(pair: Pair) -> list[str]:
    one, other = pair
    return [rate(one), rate(other), UNDEFINED if one is None or other is None else f"{one - other:+.1f}"]
