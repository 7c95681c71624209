"""Hands the scorer's metrics and label formats to the host."""

import earmark
from earmark import hookimpl


@hookimpl
def earmark_metrics() -> dict[str, object]:
    return dict(earmark.MEASURES)


@hookimpl
def earmark_formats() -> dict[str, object]:
    return dict(earmark.FORMATS)
