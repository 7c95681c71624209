import pytest

from earmark import Timeline, load_corpus
from earmark.registry.registry import Registry
from support import plant_run

NASTY = "=[b]<script>alert(1)</script>|_&%\x1b[2J"


@pytest.fixture
def registry(corpus):
    """Five planted systems: perfect and slow, its slower twin, deaf to music and quick, silent, and failed."""
    data, store = load_corpus(corpus), Registry()
    for name, dropped, seconds in (("perfect", "", 9), ("twin", "", 12), ("deaf", "mu", 1), (NASTY, "sp mu no", 5)):
        outputs = {one.id: Timeline(r for r in one.reference if r[2] not in dropped) for one in data.splits["test"]}
        plant_run(data, name, outputs, features_s=seconds, cpu="two" if name == "twin" else "one")
    plant_run(data, "crashed", None, error="It broke", failed_on="test12")
    return store


@pytest.fixture
def nasty():
    return NASTY
