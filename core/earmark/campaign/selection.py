"""Choosing settings on one split, to be scored on another."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from earmark.campaign.file import Selection
from earmark.campaign.trial import Trial
from earmark.models.system import Built
from earmark.registry.run import Run
from earmark_scorer import Score
from earmark_scorer.errors import warn
from earmark_scorer.metrics.names import find_measure

_CANDIDATES = 19
_USUAL_THRESHOLD = 0.5

Loss = Callable[[Sequence[Score]], float]


def choose_systems(trials: Sequence[Trial], runs: Mapping[Trial, Run], select: Selection) -> list[Built]:
    """The best point of one entry, with each of its seeds. Points are compared by their means over the seeds."""
    rows = defaultdict(list)
    for trial in trials:
        rows[runs[trial].row].append(trial)
    sound = [row for row in rows.values() if all(runs[trial].score for trial in row)]
    if not sound:
        return []
    loss = _make_loss(trials[0], select)
    tuned = [_choose_thresholds(row, loss) if select.thresholds else {} for row in sound]
    losses = [
        loss([trial.score(trial.built.decision | chosen) for trial in row])
        for row, chosen in zip(sound, tuned, strict=True)
    ]
    if np.isinf(losses).all():
        warn(f"{select.metric} is undefined on {select.split}, so {trials[0].built.system.name} has no winner")
        return []
    best = int(np.argmin(losses))
    systems = (trial.built.system for trial in sound[best])
    catalog = trials[0].built.catalog
    return [replace(one, settings={**one.settings, **tuned[best]}).build(catalog) for one in systems]


def _make_loss(trial: Trial, select: Selection) -> Loss:
    measure = find_measure(select.metric, trial.built.catalog.metrics, trial.ground.classes)
    highest = measure.higher_is_better if select.highest is None else select.highest

    def loss(scores: Sequence[Score]) -> float:
        values = [value for value in map(measure.pool, scores) if value is not None]
        if len(values) < len(scores):
            return float("inf")
        return -fmean(values) if highest else fmean(values)

    return loss


def _choose_thresholds(row: Sequence[Trial], loss: Loss) -> dict[str, float]:
    """One class at a time, with the others as they stand. Of equally good thresholds, the middle one is taken."""
    predictions = [prediction for trial in row for prediction in trial.predictions.values()]
    scores = [prediction.scores for prediction in predictions if prediction.scores is not None]
    if len(scores) < len(predictions):
        warn(f"{row[0].label} gives no scores, so it keeps its own decision")
        return {}
    scoring, chosen = row[0].ground.corpus.scoring, dict[str, float]()
    for column, name in enumerate(scores[0].names):
        if not any(map(scoring.scores, scoring.vocabulary.meaning(name))):
            continue
        key = f"threshold.{name}"
        candidates = _list_candidates(np.concatenate([one.values[:, column] for one in scores]))
        losses = np.array(
            [loss([trial.score(trial.built.decision | chosen | {key: value}) for trial in row]) for value in candidates]
        )
        best = np.flatnonzero(losses <= losses.min() + 1e-9)
        chosen[key] = candidates[best[len(best) // 2]]
    return chosen


def _list_candidates(values: np.ndarray) -> list[float]:
    """Even steps over the range of the scores, and steps that each pass as many frames."""
    values = values[np.isfinite(values)]
    if not len(values):
        return [_USUAL_THRESHOLD]
    shares = np.arange(1, _CANDIDATES + 1) / (_CANDIDATES + 1)
    low, high = float(values.min()), float(values.max())
    are_probabilities = low >= 0 and high <= 1
    even = shares if are_probabilities else low + shares * (high - low)
    rounded = {float(f"{value:.3g}") for value in (*even, *np.quantile(values, shares))}
    return sorted(value for value in rounded if not are_probabilities or 0 < value < 1)
