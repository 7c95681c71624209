"""The scorer's names that plugins take from `earmark`. Each loads on first use."""

from typing import TYPE_CHECKING

import earmark_scorer

if TYPE_CHECKING:
    from earmark_scorer import (
        FORMATS,
        LAYERS,
        MEASURES,
        EarmarkError,
        EarmarkWarning,
        Format,
        Frames,
        InputError,
        Metric,
        Tally,
        Timeline,
        Vocabulary,
        labels_at,
    )

__all__ = [
    "FORMATS",
    "LAYERS",
    "MEASURES",
    "EarmarkError",
    "EarmarkWarning",
    "Format",
    "Frames",
    "InputError",
    "Metric",
    "Tally",
    "Timeline",
    "Vocabulary",
    "labels_at",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(name)
    return getattr(earmark_scorer, name)
