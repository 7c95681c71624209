"""The field's metrics on AVASpeech-SMAD's 40 h, beside the field's tools. Both sides start from data in memory."""

import warnings

import numpy as np

import earmark
from earmark_scorer import read_labels
from harness import SHARED, Figure, cpu_seconds

FOLDER, LAYERS = SHARED / "annotations" / "avaspeech-smad", ["sp", "mu"]
HOP_S, LENGTH_S = 0.16, 900


def figures(work):
    with warnings.catch_warnings(action="ignore"):
        import sed_eval
        from sed_scores_eval import segment_based
        from sed_scores_eval.base_modules.scores import create_score_dataframe

    references, outputs = (read_labels(FOLDER / f"{name}.rttm").timelines for name in ("reference", "synth-audio-seg"))
    events = [[list_events(id_, side[id_]) for side in (references, outputs)] for id_ in references]

    def run_sed_eval(kind):
        metrics = kind(LAYERS)
        for pair in events:
            metrics.evaluate(*pair)
        return metrics.results_overall_metrics()

    for name, kind in (
        ("segment_f1", sed_eval.sound_event.SegmentBasedMetrics),
        ("event_f1", sed_eval.sound_event.EventBasedMetrics),
    ):
        ours = cpu_seconds(lambda name=name: earmark.score(references, outputs, layers=LAYERS).value(name))
        theirs = cpu_seconds(lambda kind=kind: run_sed_eval(kind), repeats=1)
        yield Figure(f"`{name}`, 40 h", ours, "s", "sed_eval", theirs, speedup=20)

    rng, edges = np.random.default_rng(0), np.arange(round(LENGTH_S / HOP_S) + 1) * HOP_S
    labels = {id_: earmark.labels_at(own, edges[:-1], LAYERS) for id_, own in outputs.items()}
    scores = {id_: earmark.Frames(0.4 * on + 0.6 * rng.random(on.shape), HOP_S, LAYERS) for id_, on in labels.items()}
    tables = {id_: create_score_dataframe(own.values, edges, LAYERS) for id_, own in scores.items()}
    truth, lengths = {id_: list(own) for id_, own in references.items()}, dict.fromkeys(references, LENGTH_S)
    ours = cpu_seconds(
        lambda: earmark.score(references, outputs, scores=scores, layers=LAYERS, collar_s=0).value("auc")
    )
    theirs = cpu_seconds(lambda: segment_based.auroc(tables, truth, lengths, segment_length=HOP_S), repeats=1)
    yield Figure("`auc` and the curves, 40 h", ours, "s", "sed_scores_eval", theirs, speedup=20)


def list_events(id_, timeline):
    return [{"filename": id_, "onset": start, "offset": end, "event_label": label} for start, end, label in timeline]
