"""The timelines and scores that the page draws, packed small: times are steps in hundredths of a second."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from earmark.leaderboard.rows import Row
from earmark_scorer import Timeline, stretches
from earmark_scorer.cases import Case
from earmark_scorer.metrics.curves import class_scores
from earmark_scorer.regions import Region, merge

_MOST_SCORES, _FINEST_HOP_S = 1_500_000, 0.16
_LEVELS = np.frombuffer(b"0123456789", np.uint8)


def pack_recordings(rows: Sequence[Row], lengths: Mapping[str, float | None], links: Mapping[str, str]) -> list[Any]:
    """For each recording, its scored spans, and the lanes of the reference and of each row."""
    if not rows:
        return []
    scores = [row.scores[0] for row in rows]
    layers = list(dict.fromkeys(layer for score in scores for layer in score.layers))
    seconds = [
        lengths.get(cases[0].truth.id) or max(end for case in cases for _, end in (*case.region, (0, 1)))
        for cases in zip(*(score.cases for score in scores), strict=True)
    ]
    columns = len(layers) * sum(score.cases[0].output.scores is not None for score in scores)
    hop_s = max(_FINEST_HOP_S, sum(seconds) * columns / _MOST_SCORES)
    ranges = [_find_range(score.cases) for score in scores]
    recordings = []
    for place, length_s in enumerate(seconds):
        cases = [score.cases[place] for score in scores]
        sides = [case.scored_sides() for case in cases]
        used = {name for pair in sides for timeline in pair for name in timeline.names}
        own = [layer for layer in layers if layer in used or len(layers) <= 8]
        truth = cases[0].truth
        scored = stretches(truth.reference, Timeline(), cases[0].scoring, region=truth.region or [(0, length_s)])
        recordings.append(
            {
                "id": truth.id,
                "seconds": length_s,
                "audio": links.get(truth.id),
                "layers": own,
                "scored": _pack_spans([(one.start, one.end) for one in scored]),
                "reference": _pack_lanes(sides[0][0], own),
                "systems": [
                    {"lanes": _pack_lanes(output, own), "scores": _pack_scores(case, own, length_s, hop_s, bounds)}
                    for case, (_, output), bounds in zip(cases, sides, ranges, strict=True)
                ],
            }
        )
    return recordings


def _pack_spans(spans: Region) -> list[int]:
    edges = np.rint(100 * np.array(merge(spans), np.float64).ravel()).astype(np.int64)
    return list(np.diff(edges, prepend=0).tolist())


def _pack_lanes(timeline: Timeline, layers: Sequence[str]) -> list[list[int]]:
    spans, labels = np.column_stack([timeline.starts, timeline.ends]), timeline.labels
    return [_pack_spans(list(map(tuple, spans[labels == layer].tolist()))) for layer in layers]


def _find_range(cases: Sequence[Case]) -> tuple[float, float]:
    """From 0 to 1, widened to hold all of a system's scores."""
    low, high = 0.0, 1.0
    for frames in filter(None, (case.output.scores for case in cases)):
        finite = np.isfinite(frames.values)
        low, high = frames.values.min(initial=low, where=finite), frames.values.max(initial=high, where=finite)
    return float(low), float(high)


def _pack_scores(
    case: Case, layers: Sequence[str], length_s: float, hop_s: float, bounds: tuple[float, float]
) -> list[str] | None:
    """For each layer, a digit for each of the equal steps that the recording is cut into."""
    if not (frames := case.output.scores):
        return None
    count = max(1, min(math.ceil(length_s / hop_s), len(frames)))
    firsts = (np.arange(count) * (length_s / count / frames.hop_s)).astype(np.intp).clip(0, len(frames) - 1)
    sizes = np.maximum(np.diff(firsts, append=len(frames)), 1)
    texts = []
    for layer in layers:
        shares = (class_scores(frames, layer, case.scoring.layers).clip(*bounds) - bounds[0]) / (bounds[1] - bounds[0])
        levels = np.rint(np.add.reduceat(shares, firsts) / sizes * (len(_LEVELS) - 1)).astype(np.intp)
        texts.append(_LEVELS[levels].tobytes().decode())
    return texts
