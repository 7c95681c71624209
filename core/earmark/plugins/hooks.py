"""The four hooks. Each returns `{name: object}` and only names things: heavy imports wait for their use."""

from collections.abc import Mapping

import pluggy

hookspec = pluggy.HookspecMarker("earmark")
hookimpl = pluggy.HookimplMarker("earmark")


@hookspec
def earmark_segmenters() -> Mapping[str, object] | None:
    """Frozen dataclasses with `segment(audio)` or `scores(audio)`, with `fit(examples)`, or with both."""


@hookspec
def earmark_features() -> Mapping[str, object] | None:
    """Frozen dataclasses that are called with an `Audio` and return `Frames`."""


@hookspec
def earmark_metrics() -> Mapping[str, object] | None:
    """Functions from a `Tally` to a number, or objects that follow `Metric`."""


@hookspec
def earmark_formats() -> Mapping[str, object] | None:
    """Label formats, with `suffixes`, `read(path)` and `write(path, timelines)`."""
