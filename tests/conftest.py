import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    os.environ["EARMARK_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ |= {"COLUMNS": "80", "PYTHONUTF8": "1"}


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    """So that no test can touch the published registry."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cold_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EARMARK_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    from support import make_corpus

    return make_corpus(tmp_path_factory.mktemp("corpora") / "toy")
