"""Nothing is computed twice, and xRT is the cost of a cold run all the same."""

import shutil
from pathlib import Path

import pytest
from pytest import approx

from earmark import cache_usage, load_campaign, load_corpus, preview_campaign, run_campaign
from earmark.cache.store import Store
from support import cli, cli_json, write, write_plugin

pytestmark = pytest.mark.usefixtures("cold_cache")

PLUGIN = """
    import multiprocessing
    import earmark.meter

    now = [0.0]
    if multiprocessing.parent_process():  # Only the workers get the planted clock.
        earmark.meter.read_clock = lambda: now[0]

    def work(name, seconds):
        with open("log", "a") as file:
            print(name, file=file)
        now[0] += seconds

    @dataclass(frozen=True)
    class Costly:
        def __call__(self, audio):
            work("features" if audio.duration > 10 else "warm-up", 0.2)
            return Frames(np.zeros(round(audio.duration)), 1.0)

    @dataclass(frozen=True)
    class Training:
        def __call__(self, examples):
            work("training", 0.1)
            return len(examples)

    @dataclass(frozen=True)
    class Model:
        end_s: float
        def segment(self, audio):
            audio.features("costly"), audio.features("costly")
            work("segment" if audio.duration > 10 else "warm-up", 0.1)
            return Timeline([(0, self.end_s, "sp")])

    @dataclass(frozen=True)
    class Counted:
        end_s: float = 5
        def fit(self, examples):
            cached(Training(), examples)
            return Model(self.end_s)

    @hookimpl
    def earmark_segmenters():
        return {"counted": Counted()}

    @hookimpl
    def earmark_features():
        return {"costly": Costly()}
"""


@pytest.fixture
def grid():
    write_plugin(PLUGIN)
    return write("c.toml", 'plugins = ["plugin.py"]\n[[systems]]\nname = "counted"\ngrid = { end_s = [10, 20] }\n')


def work_done():
    names = Path("log").read_text().split() if Path("log").exists() else []
    Path("log").unlink(missing_ok=True)
    return [names.count(name) for name in ("training", "features", "segment")]


def test_shared_steps_run_once_and_are_charged_to_all(corpus, grid):
    assert [(row["training"], row["cached"]) for row in cli_json("run", grid, corpus, "--dry-run")] == [
        ("to do", 0)
    ] * 2
    assert not Path("registry.db").exists()
    rows = cli_json("run", grid, corpus, "--jobs", 2)
    assert work_done() == [1, 2, 4]
    for row in rows:
        assert [row[name] for name in ("features_s", "segmentation_s", "train_s")] == approx([0.4, 0.2, 0.1])
        assert row["xrt"] == approx(row["cpu_s"] / 96)

    assert [(row["training"], row["cached"]) for row in cli_json("run", grid, corpus, "--dry-run")] == [
        ("cached", 2)
    ] * 2
    assert cli_json("run", grid, shutil.copytree(corpus, "moved/toy"), "--jobs", 1) == rows
    assert work_done() == [0, 0, 0]


def test_an_edit_reruns_what_it_touches(corpus, grid):
    shutil.copytree(corpus, "toy")
    run_campaign(load_campaign(grid, "toy"))
    work_done()
    write("toy/train/train10.rttm", "SPEAKER train10 1 0 5 <NA> <NA> sp <NA>\n")
    run_campaign(load_campaign(grid, "toy"))
    assert work_done() == [1, 0, 4]
    write_plugin(PLUGIN.replace('"sp"', '"mu"'))
    run_campaign(load_campaign(grid, "toy"))
    assert work_done() == [1, 2, 4]


def test_damaged_entries_are_recomputed(corpus, grid, cold_cache):
    before = run_campaign(load_campaign(grid, corpus))
    for number, entry in enumerate(cold_cache.rglob("*.entry")):
        data = entry.read_bytes()
        entry.write_bytes(data[:-9] if number % 2 else data[:-9] + bytes([data[-9] ^ 1]) + data[-8:])
    work_done()
    assert [run.tallies for run in run_campaign(load_campaign(grid, corpus))] == [run.tallies for run in before]
    assert work_done() == [1, 2, 4]


def test_a_cache_that_cannot_be_written_costs_only_time(corpus, grid, monkeypatch):
    monkeypatch.setenv("EARMARK_CACHE", str(write("a-file", "").absolute() / "cache"))
    done = cli("run", grid, corpus)
    assert "Cannot write to the cache" in done.stderr and "counted end_s=20" in done.stdout


def test_decoding_parameters_and_hierarchies_share_the_training(corpus, cold_cache):
    def new_entries(system, **settings):
        before = set(cold_cache.rglob("*.entry"))
        run_campaign(load_campaign(corpus, systems=[system], settings={"gaussians": 4, **settings}), jobs=1)
        return len(
            [entry for entry in set(cold_cache.rglob("*.entry")) - before if b"Inputs" not in entry.read_bytes()]
        )

    load_corpus(corpus), new_entries("bk-primary"), new_entries("hmm")
    own = 6  # the model, the record of its training, and the scores and the labels of two recordings
    assert new_entries("bk-primary", similarity="isds", m=0.15) == own
    assert new_entries("hs2", speech_features="mfcc15-chroma-entropy-mean-std", speech_gaussians=4) == own
    assert preview_campaign(load_campaign(corpus, systems=["hmm"], settings={"gaussians": 4}))[0]["cached"] == 2


def test_the_limit_drops_the_oldest_and_clear_drops_all(monkeypatch):
    monkeypatch.setenv("EARMARK_CACHE_GB", "0.00001")
    store = Store()
    for number in range(30):
        store.put(f"{number:02}", bytes(1000))
    assert 0 < cache_usage().bytes <= 10_000
    assert store.get("00") is None and store.get("29") == bytes(1000)
    assert cli_json("cache", "--clear")["entries"] == 0


def test_workers_threads_never_pass_the_cores(corpus):
    from earmark.machine import cores

    write_plugin("""
        @dataclass(frozen=True)
        class Threads:
            seed: int = 0
            def fit(self, examples):
                from threadpoolctl import threadpool_info
                with open("log", "a") as file:
                    print(max(threads(), *(pool["num_threads"] for pool in threadpool_info())), file=file)
                raise ValueError
        @hookimpl
        def earmark_segmenters():
            return {"a": Threads(1), "b": Threads(2)}
    """)
    run_campaign(load_campaign(corpus, systems=["a", "b"], plugins=["plugin.py"]), jobs=2)
    assert sum(map(int, Path("log").read_text().split())) <= max(2, cores())
