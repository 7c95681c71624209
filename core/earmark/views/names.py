"""What metrics, timings, layers and scorings are called, and how their values are written."""

from earmark.views.sheets import rate, small
from earmark_scorer import Scoring
from earmark_scorer.vocabulary import PLAIN_NAMES

_NAMES = {
    "ser": ("SER", "Segmentation error rate: time missed, added or mislabelled, in per cent of the labelled time."),
    "miss": ("Miss", "Time with fewer labels than the reference has, in per cent of the labelled time."),
    "false_alarm": ("FA", "False alarm: time with more labels than the reference has, in per cent."),
    "confusion": ("Class", "Time with one label in place of another, in per cent of the labelled time."),
    "weighted": ("Weighted", "Like NIST, but a wrong class counts twice."),
    "fala": ("FALA", "The mean error of four classes: music, speech over music, clean speech and speech over noise."),
    "fala_mu": ("mu", "The error of the class music."),
    "fala_sm": ("sm", "The error of the class speech over music."),
    "fala_sp": ("sp", "The error of the class clean speech."),
    "fala_sn": ("sn", "The error of the class speech over noise."),
    "nist": ("NIST", "The per cent of time in the wrong one of FALA's four classes."),
    "accuracy": ("Accuracy", "The per cent of time in which a layer is rightly on or rightly off."),
    "precision": ("Precision", "The per cent of the system's labelled time that is right."),
    "recall": ("Recall", "The per cent of the reference's labelled time that the system found."),
    "f1": ("F1", "The harmonic mean of precision and recall."),
    "segment_f1": ("Segment F1", "F1 on stretches of 1 s."),
    "event_f1": ("Event F1", "F1 on whole segments, whose starts and ends must both be close."),
    "boundary_f1": ("Boundary F1", "F1 on starts and ends, each of which must be within 0.5 s."),
    "auc": ("AUC", "The area under the ROC curve of the system's scores."),
    "eer": ("EER", "Equal error rate: the error at the threshold where misses and false alarms are as common."),
    "xrt": ("xRT", "Speed: the CPU seconds that one second of audio takes. Lower is faster."),
    "xrt_features": ("xRT feat.", "The part of xRT that goes to features."),
    "xrt_segmentation": ("xRT seg.", "The part of xRT that goes to the rest."),
    "peak_mb": ("MB", "The most memory that it used, in megabytes."),
    "cpu_s": ("CPU s", "The CPU seconds that labelling took."),
    "features_s": ("Feat. s", "The CPU seconds that features took."),
    "segmentation_s": ("Seg. s", "The CPU seconds that the rest took."),
    "train_s": ("Train s", "The CPU seconds that training took."),
    "wall_s": ("Wall s", "The seconds that labelling took by the clock."),
}
CLASS_NAMES = {"mu": "music alone", "sm": "speech over music", "sp": "clean speech", "sn": "speech over noise"}


def heading(name: str) -> str:
    return _NAMES[name][0] if name in _NAMES else name


def explain(name: str) -> str:
    return _NAMES[name][1] if name in _NAMES else f"The metric {name}."


def name_layer(layer: str) -> str:
    return PLAIN_NAMES.get(layer, layer)


def figure(name: str, value: float | None) -> str:
    if name.startswith("xrt") or (name in _NAMES and name.endswith("_s")):
        return small(value)
    if name == "peak_mb":
        return rate(value, 0)
    is_built_in = any(name == known or name.startswith((f"{known}_", f"{known}(")) for known in _NAMES)
    if not is_built_in and value and abs(value) < 10:  # A plugin's metric has no known scale.
        return rate(value, 3)
    return rate(value)


def scoring_text(scoring: Scoring, scored_share: float | None = None) -> str:
    layers = f", layers {','.join(scoring.layers)}" if scoring.layers else ""
    share = "" if scored_share is None else f", {scored_share:.1f} % of the time scored"
    return f"collar ±{scoring.collar_s:g} s{layers}{share}"
