"""The field's metrics, against the field's own tools."""

import warnings

import numpy as np
import pytest
from pytest import approx

from earmark_scorer import Frames, InputError, Timeline, labels_at, score
from support import random_timeline, write

pytestmark = pytest.mark.filterwarnings("ignore")
LAYERS = ["sp", "mu", "no"]


def make_pair(seed, recordings=3):
    """An output that is near its reference, so that some events match and some do not."""
    rng = np.random.default_rng(seed)
    references = {f"r{at}": random_timeline(rng, count=12, overlapping=bool(seed % 2)) for at in range(recordings)}
    outputs = {}
    for id_, reference in references.items():
        moved = ((*sorted(abs(rng.normal([a, b], 0.25)).round(3)), label) for a, b, label in reference)
        outputs[id_] = Timeline([*(one for one in moved if rng.random() < 0.8), *random_timeline(rng, count=2)])
    return references, outputs


def as_events(id_, timeline):
    return [{"filename": id_, "onset": start, "offset": end, "event_label": label} for start, end, label in timeline]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(
    ("metric", "kind", "options"),
    [
        ("segment_f1", "SegmentBasedMetrics", {}),
        ("segment_f1(segment_s=0.25)", "SegmentBasedMetrics", {"time_resolution": 0.25}),
        ("event_f1", "EventBasedMetrics", {}),
        ("event_f1(tolerance_s=0.4)", "EventBasedMetrics", {"t_collar": 0.4}),
    ],
)
def test_sed_eval_agrees(seed, metric, kind, options):
    with warnings.catch_warnings(action="ignore"):
        import sed_eval

    references, outputs = make_pair(seed)
    theirs, ours = getattr(sed_eval.sound_event, kind)(LAYERS, **options), score(references, outputs)
    for id_, reference in references.items():
        theirs.evaluate(as_events(id_, reference), as_events(id_, outputs[id_]))
    assert ours.value(metric) == approx(100 * theirs.results_overall_metrics()["f_measure"]["f_measure"])
    of_music = metric.replace("f1", "f1_mu")
    assert ours.value(of_music) == approx(100 * theirs.class_wise_f_measure("mu")["f_measure"])


def test_boundaries_match_one_to_one():
    reference, output = Timeline([(10, 20, "sp")]), Timeline([(9.7, 9.9, "sp"), (10.2, 21, "sp")])
    assert score(reference, output).value("boundary_f1") == approx(100 * 2 * 1 / (2 + 4))
    assert score(reference, output).value("boundary_f1(tolerance_s=1)") == approx(100 * 2 * 2 / (2 + 4))


@pytest.mark.parametrize("seed", range(4))
def test_scikit_learn_agrees_on_time_and_on_curves(seed):
    from sklearn import metrics

    references, outputs = make_pair(seed, 2)
    outputs = {id_: Timeline((round(a, 2), round(b, 2), label) for a, b, label in own) for id_, own in outputs.items()}
    times, rng = np.arange(0.005, 60, 0.01), np.random.default_rng(seed)
    due, given = (np.concatenate([labels_at(own, times) for own in side.values()]) for side in (references, outputs))
    frames = {
        id_: Frames((labels_at(own, times[::20]) + rng.normal(0, 0.7, (300, 3))).round(1), 0.2, LAYERS)
        for id_, own in references.items()
    }
    values = np.concatenate([own.at(times) for own in frames.values()])
    found = score(
        references, outputs, scores=frames, uem=dict.fromkeys(references, ((0, 60),)), collar_s=0, layers=LAYERS
    )
    for name in ("accuracy", "precision", "recall", "f1"):
        assert found.value(name) == approx(100 * getattr(metrics, f"{name}_score")(due.ravel(), given.ravel()))
        assert found.value(f"{name}_mu") == approx(100 * getattr(metrics, f"{name}_score")(due[:, 1], given[:, 1]))
    assert found.value("auc") == approx(100 * metrics.roc_auc_score(due, values))
    false, true, _ = metrics.roc_curve(due[:, 0], values[:, 0], drop_intermediate=False)
    assert found.value("eer_sp") == approx(100 * np.interp(0, false - (1 - true), false))
    precision, recall, _ = metrics.precision_recall_curve(due[:, 0], values[:, 0])
    assert found.curves["sp"].precision == approx(100 * precision[-2::-1])
    assert found.curves["sp"].recall == approx(100 * recall[-2::-1])


def test_scores_are_read_from_a_table():
    table = write("a.csv", "Time;speech;notes\n0,5;0,9;fine\n1,5;0,8;odd\n2,5;0,1;fine\n3,5;0,85;fine\n")
    found = score({"a": Timeline([(0, 2, "sp"), (2, 4, "")])}, {"a": Timeline()}, scores=table, collar_s=0)
    assert found.value("auc") == 75


def test_tags_are_the_same_in_any_letter_case():
    sides = dict.fromkeys("abc", Timeline([(0, 9, "sp")]))
    found = score(sides, sides, tags=write("tags.csv", "ID,GENRE\na,Café\nb,CAFE\u0301\nc,news\n"))
    assert {value: len(part.cases) for value, part in found.groups("genre").items()} == {"Café": 2, "news": 1}
    assert list(found.where({"Genre": "NEWS"}).tallies) == ["c"]


def test_a_wrong_metric_lists_the_right_ones():
    with pytest.raises(InputError, match=r"Its parameters: .*tolerance_s"):
        score(Timeline([(0, 1, "sp")]), Timeline()).value("event_f1(collar=1)")


@pytest.mark.slow
def test_dataframes_and_annotations_go_in_and_come_out():
    import pandas as pd
    from pyannote.core import Annotation, Segment

    annotation = Annotation("a")
    annotation[Segment(0, 10)] = "speech"
    table = pd.DataFrame({"recording": ["a"], "start": [0], "end": [8], "label": ["sp"]})
    for reference in (annotation, {"a": annotation}, {"a": Timeline([(0, 10, "sp")]).to_dataframe()}):
        assert score(reference, table, collar_s=0).to_dataframe()[["recording", "ser"]].values.tolist() == [["a", 20]]
