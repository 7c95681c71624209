"""Scores audio segmentations, and reads and writes label files. Names load on first use."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .errors import EarmarkError, EarmarkWarning, InputError
    from .files import read_labels, write_labels
    from .formats import FORMATS, Format, Labels
    from .formats.nist import read_uem
    from .metrics import METRICS, Metric, error_times, label_times
    from .regions import Region, without
    from .sweep import Stretch, stretches, tally
    from .tallies import Scoring, Tally
    from .timeline import Timeline, normalised
    from .vocabulary import LAYERS, parse_mapping

_EXPORTS = {
    "errors": ("EarmarkError", "EarmarkWarning", "InputError"),
    "files": ("read_labels", "write_labels"),
    "formats": ("FORMATS", "Format", "Labels"),
    "formats.nist": ("read_uem",),
    "metrics": ("METRICS", "Metric", "error_times", "label_times"),
    "regions": ("Region", "without"),
    "sweep": ("Stretch", "stretches", "tally"),
    "tallies": ("Scoring", "Tally"),
    "timeline": ("Timeline", "normalised"),
    "vocabulary": ("LAYERS", "parse_mapping"),
}

__all__ = [
    "FORMATS",
    "LAYERS",
    "METRICS",
    "EarmarkError",
    "EarmarkWarning",
    "Format",
    "InputError",
    "Labels",
    "Metric",
    "Region",
    "Scoring",
    "Stretch",
    "Tally",
    "Timeline",
    "error_times",
    "label_times",
    "normalised",
    "parse_mapping",
    "read_labels",
    "read_uem",
    "stretches",
    "tally",
    "without",
    "write_labels",
]


def __dir__() -> list[str]:
    return list(__all__)


if not TYPE_CHECKING:  # a type checker that saw this would accept any name

    def __getattr__(name):
        for module, names in _EXPORTS.items():
            if name in names:
                value = globals()[name] = getattr(import_module(f".{module}", __name__), name)
                return value
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
