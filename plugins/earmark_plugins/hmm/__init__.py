"""The HMM systems of Gallardo Antolín and San Segundo (Albayzin 2010)."""

from earmark import hookimpl


@hookimpl
def earmark_segmenters() -> dict[str, object]:
    from earmark_plugins.hmm.segmenters import Hierarchy, OneStep, PomegranateOneStep

    return {
        "hmm": OneStep(),
        "hs1": Hierarchy(music_stage=True),
        "hs2": Hierarchy(music_stage=False),
        "hmm-pomegranate": PomegranateOneStep(),
    }
