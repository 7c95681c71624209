"""A score as tables: the summary first, then by layer, by class, by tag and by recording."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from earmark.views.names import figure, heading, scoring_text
from earmark.views.sheets import Sheet, rate
from earmark_scorer import MEASURES, Score
from earmark_scorer.scores import Metrics
from earmark_scorer.vocabulary import NO_LAYER, has_2010_classes, set_rank

Figures = Mapping[str, Any]

_ERRORS = ("miss", "false_alarm", "confusion", "ser")
_ON_TIME = ("accuracy", "precision", "recall", "f1")
_ON_EVENTS = ("segment_f1", "event_f1", "boundary_f1", "auc", "eer")
_MOST_RECORDINGS, _WORST_RECORDINGS = 20, 5
_MOST_CONFUSION_COLUMNS, _MOST_CONFUSION_ROWS = 9, 20
_MOST_LAYERS_IN_EACH_ROW = 20


def score_sheets(score: Score, metrics: Metrics, *, by: str | None = None, every: bool = False) -> Iterator[Sheet]:
    """Many recordings are listed only if `every` one is wanted."""
    figures, has_classes = score.summary(metrics), has_2010_classes(score.layers)
    added = [name for name in metrics if name not in MEASURES]
    names = [*_ERRORS, *(("fala", "nist") if has_classes else ("f1",)), *added]
    times = [figures[f"{name}_seconds"] for name in _ERRORS[:3]]
    seconds = ["in seconds", "", *map(rate, [*times, sum(times)]), *[""] * (len(names) - len(_ERRORS))]
    note = f"FA is false alarm, and Class is confusion. Reference time: {rate(figures['reference_seconds'])} s."
    title = f"Errors in per cent ({scoring_text(score.scoring, figures['scored_share'])})"
    yield Sheet(title, ["", "Scored s", *map(heading, names)], [_row("Overall", figures, names), seconds], notes=[note])
    if figures["layers"]:
        yield from _layer_sheets(figures)
    if has_classes:
        totals = ", ".join(f"{heading(name)} {rate(figures[name])}" for name in ("fala", "nist", "weighted"))
        rows = [[name, *_list_seconds(own), rate(own["error"])] for name, own in score.classes().items()]
        yield Sheet(
            "The 2010 classes", ["Class", "Reference s", "Miss s", "FA s", "Error %"], rows, notes=[f"{totals}."]
        )
    if table := score.confusion_table():
        yield _confusion_sheet(table)
    if by is not None:
        shown = ["ser", *_ON_TIME, *added]
        groups = {
            value: part.summary({name: metrics[name] for name in shown}) for value, part in score.groups(by).items()
        }
        rows = [_row(value, own, shown) for value, own in groups.items()]
        yield Sheet(f"By {by}", [by, "Scored s", *map(heading, shown)], rows)
    if len(score.cases) > 1:
        yield _recording_sheet(score, {name: metrics[name] for name in names}, every)


def _row(name: str, figures: Figures, names: Sequence[str]) -> list[str]:
    return [name, rate(figures["scored_seconds"]), *(figure(metric, figures[metric]) for metric in names)]


def _list_seconds(figures: Figures) -> list[str]:
    return [rate(figures[f"{name}_seconds"]) for name in ("reference", "miss", "false_alarm")]


def _layer_sheets(figures: Figures) -> Iterator[Sheet]:
    layers = figures["layers"]
    rows = [[name, *_list_seconds(own), *(rate(own.get(key)) for key in _ON_TIME)] for name, own in layers.items()]
    overall = [["Overall", "", "", "", *(rate(figures[key]) for key in _ON_TIME)]] if len(layers) > 1 else []
    yield Sheet("Layers", ["Layer", "Reference s", "Miss s", "FA s", *map(heading, _ON_TIME)], [*rows, *overall])
    names = [name for name in _ON_EVENTS if figures[name] is not None]
    parts = [*layers.items(), *([("Overall", figures)] if overall else [])]
    rows = [[name, *(rate(own.get(key)) for key in names)] for name, own in parts]
    yield Sheet("Segments, events and boundaries", ["Layer", *map(heading, names)], rows)


def _recording_sheet(score: Score, metrics: Metrics, every: bool) -> Sheet:
    title, notes = "By recording", []
    if len(score.cases) > _MOST_RECORDINGS and not every:
        worst = sorted(score.cases, key=lambda case: -case.tally.errors.wrong)[:_WORST_RECORDINGS]
        title, notes = "The recordings with the most error", [f"--recordings or --csv lists all {len(score.cases)}."]
        score = Score(score.scoring, worst, score)
    rows = [_row(id_, own, list(metrics)) for id_, own in score.recordings(metrics).items()]
    return Sheet(title, ["Recording", "Scored s", *map(heading, metrics)], rows, notes=notes)


def _confusion_sheet(table: Mapping[str, Mapping[str, float]]) -> Sheet:
    names = {name for row in table.values() for name in row}
    if len(names) <= _MOST_CONFUSION_COLUMNS and len(table) <= _MOST_CONFUSION_ROWS:
        columns = sorted(names, key=lambda name: set_rank(set(name.split("+")) - {NO_LAYER}))
        digits = 0 if sum(sum(row.values()) for row in table.values()) >= 600 else 1
        rows = [
            [name, *(rate(row[key], digits) if key in row else "" for key in columns)] for name, row in table.items()
        ]
        return Sheet("Confusion, in seconds: reference down, system across", ["", *columns], rows)
    wrong = [(seconds, due, given) for due, row in table.items() for given, seconds in row.items() if due != given]
    rows = [[due, given, rate(seconds)] for seconds, due, given in sorted(wrong, reverse=True)[:_MOST_CONFUSION_ROWS]]
    return Sheet("The largest confusions", ["Reference", "System", "Seconds"], rows, text=(0, 1))


def score_rows(score: Score, metrics: Metrics, *, by: str | None = None) -> list[dict[str, object]]:
    """A row for each recording, then one for each group, then the pooled one. Those last have no id."""

    def flatten(part: Score) -> dict[str, object]:
        figures = part.summary(metrics)
        layers = figures.pop("layers")
        return figures | {
            f"{name}_{layer}": own[name] for layer, own in layers.items() for name in metrics if name in own
        }

    if len(score.layers) <= _MOST_LAYERS_IN_EACH_ROW:
        each: Mapping[str, Mapping[str, object]] = {
            case.truth.id: flatten(Score(score.scoring, [case], score)) for case in score.cases
        }
    else:
        each = score.recordings(metrics)
    groups = score.groups(by) if by else {}
    tags = {case.truth.id: {str(by): value} for value, part in groups.items() for case in part.cases}
    rows: list[dict[str, object]] = [{"recording": id_, **tags.get(id_, {}), **own} for id_, own in each.items()]
    rows += [{"recording": "", str(by): value, **flatten(part)} for value, part in groups.items()]
    return [*rows, {"recording": "", **flatten(score)}]
