"""A score as tables: by recording like the 2014 paper's Table 4, and by class like the 2010 paper's Table 1."""

from collections.abc import Iterator, Mapping
from typing import Any

from earmark.views.names import figure, heading, scoring_text
from earmark.views.sheets import Sheet, rate
from earmark_scorer import METRICS, Metric, Score
from earmark_scorer.summary import set_rank

_BY_RECORDING = ("miss", "false_alarm", "confusion", "ser", "fala", "nist")
_MOST_CONFUSION_COLUMNS = 9
_MOST_CONFUSION_ROWS = 20


def score_sheets(score: Score, metrics: Mapping[str, Metric]) -> Iterator[Sheet]:
    figures = score.to_json(metrics)
    names = [*_BY_RECORDING, *(name for name in metrics if name not in METRICS)]
    rows = [
        [id_, rate(own["scored_seconds"]), *(figure(name, own[name]) for name in names)]
        for id_, own in [*figures["recordings"].items(), ("Overall", figures)]
    ]
    times = [figures[f"{name}_seconds"] for name in _BY_RECORDING[:3]]
    rows.append(["in seconds", "", *map(rate, [*times, sum(times)]), *[""] * (len(names) - 4)])
    notes = [f"FA is false alarm, and Class is confusion. Reference time: {rate(figures['reference_seconds'])} s."]
    title = f"Errors in per cent ({scoring_text(score.scoring, figures['scored_share'])})"
    yield Sheet(title, ["Recording", "Scored s", *map(heading, names)], rows, notes=notes)
    if figures["layers"]:
        yield _by_label("Layers", figures["layers"], ("precision", "recall", "f1"))
    if figures["classes"]:
        totals = ", ".join(f"{heading(name)} {rate(figures[name])}" for name in ("fala", "nist", "weighted"))
        yield _by_label("The 2010 classes", figures["classes"], ("error",), f"{totals}.")
    if figures["confusion_table"]:
        yield _confusion(figures["confusion_table"])


def score_rows(score: Score, metrics: Mapping[str, Metric]) -> list[dict[str, object]]:
    """A row for each recording, then the pooled one, whose id is empty."""
    figures = score.to_json(metrics)
    pooled = {key: figures[key] for key in next(iter(figures["recordings"].values()))}
    return [{"recording": id_, **own} for id_, own in [*figures["recordings"].items(), ("", pooled)]]


def _by_label(title: str, labels: Mapping[str, Mapping[str, Any]], rates: tuple[str, ...], *notes: str) -> Sheet:
    keys = ("reference_seconds", "miss_seconds", "false_alarm_seconds", *rates)
    headers = ["Label", "Reference s", "Miss s", "FA s", *(f"{name.capitalize()} %" for name in rates)]
    return Sheet(
        title, headers, [[label, *(rate(own[key]) for key in keys)] for label, own in labels.items()], notes=notes
    )


def _confusion(table: Mapping[str, Mapping[str, float]]) -> Sheet:
    columns = sorted(
        {name for row in table.values() for name in row}, key=lambda name: set_rank(set(name.split("+")) - {"none"})
    )
    if len(columns) <= _MOST_CONFUSION_COLUMNS:
        digits = 0 if sum(sum(row.values()) for row in table.values()) >= 600 else 1
        rows = [
            [name, *(rate(row[key], digits) if key in row else "" for key in columns)] for name, row in table.items()
        ]
        return Sheet("Confusion, in seconds: reference down, system across", ["", *columns], rows)
    wrong = sorted(
        ((seconds, due, given) for due, row in table.items() for given, seconds in row.items() if due != given),
        reverse=True,
    )
    rows = [[due, given, rate(seconds)] for seconds, due, given in wrong[:_MOST_CONFUSION_ROWS]]
    return Sheet("The largest confusions", ["Reference", "System", "Seconds"], rows, text=(0, 1))
