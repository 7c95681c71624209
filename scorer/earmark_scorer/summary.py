"""A tally as JSON values. Rates are per cent, and None where they are undefined."""

from collections.abc import Iterable, Mapping
from typing import Any

from .metrics import METRICS, Metric, error_times, label_times
from .tallies import Tally
from .vocabulary import CLASSES, NO_LAYER, in_order, rank


def summary(tally: Tally, metrics: Mapping[str, Metric] = METRICS) -> dict[str, Any]:
    """Each metric, and the seconds behind SER."""
    seconds = {f"{name}_seconds": value for name, value in error_times(tally)._asdict().items()}
    rates = {name: metric(tally) for name, metric in metrics.items()}
    return {**rates, "scored_seconds": tally.scored_seconds, "scored_share": tally.scored_share, **seconds}


def breakdown(tally: Tally) -> dict[str, Any]:
    """The figures of each layer and 2010 class, and the seconds of each reference and system label set."""
    table: dict[str, dict[str, float]] = {}
    for reference, system, seconds in sorted(tally, key=lambda row: (set_rank(row[0]), set_rank(row[1]))):
        table.setdefault(set_name(reference), {})[set_name(system)] = seconds
    classes = _by_label(tally.classes)
    ordered = {name: classes[name] for name in (*CLASSES, *classes) if name in classes}
    return {"layers": _by_label(tally), "classes": ordered, "confusion_table": table}


def set_name(labels: Iterable[str]) -> str:
    """`sp+mu`, or `none` for the empty set."""
    return "+".join(in_order(labels)) or NO_LAYER


def set_rank(labels: Iterable[str]) -> tuple[object, ...]:
    """Sorts single layers first, then overlaps, then the empty set."""
    ranks = sorted(map(rank, labels))
    return not ranks, len(ranks), ranks


def _by_label(tally: Tally) -> dict[str, dict[str, float | None]]:
    return {
        label: {
            "reference_seconds": times.reference,
            "miss_seconds": times.miss,
            "false_alarm_seconds": times.false_alarm,
            **{name: getattr(times, name) for name in ("error", "precision", "recall", "f1")},
        }
        for label, times in label_times(tally).items()
    }
