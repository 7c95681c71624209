"""The binary key systems of Delgado and Serrano (Albayzin 2014)."""

from earmark import hookimpl


@hookimpl
def earmark_segmenters() -> dict[str, object]:
    from earmark_plugins.binary_key.segmenter import BinaryKey

    return {"bk-primary": BinaryKey(pooling="combinations"), "bk-contrastive": BinaryKey(pooling="layers")}
