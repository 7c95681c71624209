"""Earmark: find the best speech, music and noise segmenter for your audio, then run it.

Names load on first use, so that a command pays only for what it touches.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from earmark.audio.audio import Audio as Audio
    from earmark.audio.audio import Examples as Examples
    from earmark.audio.decode import SAMPLE_RATE as SAMPLE_RATE
    from earmark.audio.frames import Frames as Frames
    from earmark.audio.frames import labels_at as labels_at
    from earmark.audio.frames import to_timeline as to_timeline
    from earmark.cache.meter import extracting as extracting
    from earmark.cache.steps import cached as cached
    from earmark.cache.steps import cached_each as cached_each
    from earmark.corpus.sources import read_sources as read_sources
    from earmark.machine import threads as threads
    from earmark.plugins.hooks import hookimpl as hookimpl
    from earmark.plugins.parameters import FeatureName as FeatureName
    from earmark_scorer import LAYERS as LAYERS
    from earmark_scorer import EarmarkError as EarmarkError
    from earmark_scorer import EarmarkWarning as EarmarkWarning
    from earmark_scorer import InputError as InputError
    from earmark_scorer import Tally as Tally
    from earmark_scorer import Timeline as Timeline

__version__ = "0.1.0"

_EXPORTS = {
    "earmark.audio.audio": "Audio Examples",
    "earmark.audio.decode": "SAMPLE_RATE",
    "earmark.audio.frames": "Frames labels_at to_timeline",
    "earmark.cache.meter": "extracting",
    "earmark.cache.steps": "cached cached_each",
    "earmark.corpus.sources": "read_sources",
    "earmark.machine": "threads",
    "earmark.plugins.hooks": "hookimpl",
    "earmark.plugins.parameters": "FeatureName",
    "earmark_scorer": "LAYERS EarmarkError EarmarkWarning InputError Tally Timeline",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'earmark' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return __all__
