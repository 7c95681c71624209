"""The papers' features, and the parts to compose others from."""

from earmark import hookimpl


@hookimpl
def earmark_features() -> dict[str, object]:
    from earmark_plugins.features.sets import FEATURES

    return FEATURES
