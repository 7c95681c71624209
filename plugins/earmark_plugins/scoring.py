"""Hands the scorer's metrics and label formats to the host."""

from earmark import hookimpl
from earmark_scorer import FORMATS, METRICS, Format, Metric


@hookimpl
def earmark_metrics() -> dict[str, Metric]:
    return dict(METRICS)


@hookimpl
def earmark_formats() -> dict[str, Format]:
    return dict(FORMATS)
