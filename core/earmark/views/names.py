"""What metrics, timings and scorings are called in tables, and how their values are written."""

from earmark.views.sheets import rate, small
from earmark_scorer import Scoring

_HEADINGS = {
    "ser": "SER",
    "miss": "Miss",
    "false_alarm": "FA",
    "confusion": "Class",
    "weighted": "Weighted",
    "fala": "FALA",
    "fala_mu": "mu",
    "fala_sm": "sm",
    "fala_sp": "sp",
    "fala_sn": "sn",
    "nist": "NIST",
    "xrt": "xRT",
    "xrt_features": "xRT feat.",
    "xrt_segmentation": "xRT seg.",
    "peak_mb": "MB",
    "cpu_s": "CPU s",
    "features_s": "Feat. s",
    "segmentation_s": "Seg. s",
    "train_s": "Train s",
    "wall_s": "Wall s",
}


def heading(name: str) -> str:
    return _HEADINGS.get(name, name)


def figure(name: str, value: float | None) -> str:
    if name.startswith("xrt") or (name in _HEADINGS and name.endswith("_s")):
        return small(value)
    if name not in _HEADINGS:  # a plugin's metric, whose scale is unknown
        return rate(value, 3 if value and abs(value) < 10 else 1)
    return rate(value, 0 if name == "peak_mb" else 1)


def scoring_text(scoring: Scoring, scored_share: float | None = None) -> str:
    layers = f", layers {','.join(scoring.layers)}" if scoring.layers else ""
    share = "" if scored_share is None else f", {scored_share:.1f} % of the time scored"
    return f"collar ±{scoring.collar_s:g} s{layers}{share}"
