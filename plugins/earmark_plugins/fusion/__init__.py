"""`fusion`: other segmenters, combined."""

from earmark import hookimpl


@hookimpl
def earmark_segmenters() -> dict[str, object]:
    from earmark_plugins.fusion.segmenter import Fusion

    return {"fusion": Fusion()}
