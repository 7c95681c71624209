from dataclasses import replace

import pytest

from earmark import Timeline, load_corpus
from earmark.registry.registry import Registry
from earmark.registry.run import Run

NASTY = "=[b]<script>alert(1)</script>|_&%\x1b[2J"


@pytest.fixture
def registry(corpus):
    """Five planted systems: perfect and slow, its slower twin, deaf to music and quick, silent, and failed."""
    data, store = load_corpus(corpus), Registry()
    base = Run(data.name, data.digest, "test", data.scoring, "", "untrained", audio_s=96, segmentation_s=0, cpu="one")
    for name, dropped, seconds in (("perfect", "", 9), ("twin", "", 12), ("deaf", "mu", 1), (NASTY, "sp mu no", 5)):
        outputs = {one.id: Timeline(r for r in one.reference if r[2] not in dropped) for one in data.splits["test"]}
        store.add(replace(base, system=name, features_s=seconds, cpu="two" if name == "twin" else "one"), data, outputs)
    store.add(replace(base, system="crashed", error="It broke", failed_on="test12"), data, {})
    return store


@pytest.fixture
def nasty():
    return NASTY
