"""Scoring and converting label files, in every format that a plugin offers."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import earmark_scorer
from earmark.files import AnyPath
from earmark.plugins.catalog import Catalog, load_plugins
from earmark_scorer import Score, Timeline

__all__ = ["Timeline", "convert", "score"]


def score(
    reference: AnyPath,
    system: AnyPath,
    *,
    uem: AnyPath | None = None,
    collar_s: float = 1.0,
    layers: Sequence[str] | None = None,
    mapping: Mapping[str, str] | None = None,
    catalog: Catalog | None = None,
) -> Score:
    """Score a label file or a folder of them against another."""
    formats = (catalog or load_plugins()).formats
    return earmark_scorer.score(
        reference, system, uem=uem, collar_s=collar_s, layers=layers, mapping=mapping, formats=formats
    )


def convert(
    source: AnyPath,
    target: AnyPath,
    *,
    format: str | None = None,
    mapping: Mapping[str, str] | None = None,
    overwrite: bool = False,
    catalog: Catalog | None = None,
) -> list[Path]:
    """Write a label file or folder in another format, and return the files written."""
    formats = (catalog or load_plugins()).formats
    return earmark_scorer.convert(source, target, format=format, mapping=mapping, overwrite=overwrite, formats=formats)
