"""A result is reused only if it would be the same, and no plugin or command stands beside the corpus."""

import os
import random
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from earmark import load_campaign, preview_campaign, run_campaign, segment_files
from earmark_scorer import read_labels
from support import ROOT, cli_json, make_corpus, noise, rttm, write, write_audio, write_plugin

pytestmark = [pytest.mark.usefixtures("cold_cache"), pytest.mark.filterwarnings("ignore::earmark.EarmarkWarning")]

PLUGIN = """
    from pathlib import Path
    import helper
    HERE = Path(__file__).parent

    @dataclass(frozen=True)
    class Model:
        learnt_s: float
        folder: str
        def segment(self, audio):
            parts = [helper.SECONDS, np.load(HERE / "models" / "w.npy")[0], len(os.listdir(self.folder)), %d]
            parts += [audio.features("constant").values[0, 0], abs(audio.samples()).argmax() / 1e5, self.learnt_s]
            return Timeline([(0, min(sum(parts) / 100, audio.duration), "sp")])

    @dataclass(frozen=True)
    class Learner:
        folder: str = "extra"
        def fit(self, examples):
            return Model(examples[0][1].end, self.folder)
        def segment(self, audio):
            return Model(0, self.folder).segment(audio)
        needs_training = property(lambda self: "TRAIN" in os.environ)

    @hookimpl
    def earmark_segmenters():
        return {"p": Learner()}
"""
FEATURE = """
    @dataclass(frozen=True)
    class Constant:
        def __call__(self, audio):
            return Frames(np.full(5, %d), 1.0)
    @hookimpl
    def earmark_features():
        return {"constant": Constant()}
"""
EDITS = {
    "code": lambda value: write_plugin(PLUGIN % value, "mine/plugin.py"),
    "helper": lambda value: write("mine/helper.py", f"SECONDS = {value}"),
    "data file": lambda value: np.save(write("mine/models/w.npy", ""), [value]),
    "parameter's folder": lambda value: write(f"extra/{value}", ""),
    "feature": lambda value: write_plugin(FEATURE % value, "theirs/feature.py"),
    "audio": lambda value: write_audio("c/test/a.wav", noise(5, value)),
    "training labels": lambda value: write("c/train/b.rttm", rttm("b", (0, value / 10, "sp"))),
    "test labels": lambda value: write("c/test/a.rttm", rttm("a", (0, 2 + value / 10, "sp"))),
}
PLUGINS = ["mine/plugin.py", "theirs/feature.py"]


@pytest.fixture
def project():
    write_audio("c/train/b.wav", noise(5, 99)), write("c/corpus.toml", "collar = 0")
    for edit in EDITS.values():
        edit(10)


def run(**options):
    [found] = run_campaign(load_campaign("c", systems=["p"], plugins=PLUGINS), jobs=1, **options)
    assert found.error is None
    return found.figures["ser"]


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_after_any_edit_the_cached_result_is_the_cold_one(project, seed, monkeypatch):
    monkeypatch.setenv("TRAIN", "1")
    results = [run()]
    for value, name in enumerate(random.Random(seed).sample(list(EDITS), len(EDITS)), 11):
        EDITS[name](value)
        results.append(run())
        with monkeypatch.context() as patch:
            patch.setenv("EARMARK_CACHE", f"cold{value}")
            assert run() == results[-1] != results[-2], name
    assert preview_campaign(load_campaign("c", systems=["p"], plugins=PLUGINS))[0]["cached"] == 1


def test_after_any_edit_an_archive_is_labelled_anew(project):
    def label(**options):
        [result] = segment_files("c/test/a.wav", out="out", system="p", plugins=PLUGINS, **options)
        return result.status, read_labels("out").timelines["a"].end

    _, end_s = label()
    for value, name in enumerate(list(EDITS)[:6], 11):
        assert label() == ("up to date", end_s)
        EDITS[name](value)
        before_s, (status, end_s) = end_s, label()
        assert status == "labelled" and end_s != before_s, name
    assert label(fresh=True) == ("labelled", end_s)


def test_an_upgraded_library_runs_again(corpus):
    def install(version):
        shutil.rmtree("site-packages", ignore_errors=True)
        write("site-packages/thing/__init__.py", f"SECONDS = {version}")
        write(f"site-packages/thing-{version}.dist-info/METADATA", f"Name: thing\nVersion: {version}\n")

    write_plugin("""
        @dataclass(frozen=True)
        class Uses:
            def segment(self, audio):
                import thing
                return Timeline([(0, thing.SECONDS, "sp")])
        @hookimpl
        def earmark_segmenters():
            return {"uses": Uses()}
    """, "mine/plugin.py")  # fmt: skip
    found, environment = [], os.environ | {"PYTHONPATH": str(Path("site-packages").absolute())}
    for version in (3, 40):
        install(version)
        found += cli_json("run", corpus, "--plugin", "mine/plugin.py", "-s", "uses", env=environment)
    assert found[0]["ser"] != found[1]["ser"]


def test_audio_that_is_replaced_while_it_is_labelled_is_labelled_again():
    write_audio("a.wav", noise(2)), write_audio("new.wav", noise(3))
    write_plugin("""
        @dataclass(frozen=True)
        class Racing:
            def segment(self, audio):
                found = Timeline([(0, audio.duration, "sp")])
                os.system("mv new.wav a.wav 2> /dev/null")
                return found
        @hookimpl
        def earmark_segmenters():
            return {"racing": Racing()}
    """, "mine/plugin.py")  # fmt: skip
    for _ in range(2):
        [result] = segment_files("a.wav", out="out", system="racing", plugins=["mine/plugin.py"])
    assert (result.status, result.duration) == ("labelled", 3)


def write_command(script, extra=""):
    write("tool/__main__.py", f"import json, os, shutil, sys\naudio, output = sys.argv[1:]\n{script}")
    command = [sys.executable, "-B", "-m", "tool", "{audio}", "{output}"]
    return write("c.toml", f'[[systems]]\nname = "tool"\ncommand = {command!r}\n{extra}')


@pytest.mark.parametrize("depends", ["", 'depends = ["tool", "config.json"]'])
def test_a_command_runs_again_unless_all_that_it_depends_on_is_the_same(corpus, depends):
    script = "open('log', 'a').write('.')\nseconds = json.load(open('config.json'))%s\n"
    script += "open(output, 'w').write(f'SPEAKER a 1 0 {seconds} <NA> <NA> sp')"
    found = []
    for seconds, more in ((3, ""), (3, ""), (20, ""), (20, " + 20")):
        write("config.json", str(seconds))
        found.append(
            run_campaign(load_campaign(write_command(script % more, depends), corpus), jobs=1)[0].figures["ser"]
        )
    assert found[0] == found[1] and len(set(found)) == 3
    assert len(Path("log").read_text()) == (6 if depends else 8)


def test_a_command_can_neither_read_nor_harm_the_reference():
    before = {path: path.read_bytes() for path in make_corpus("c", train=0, test=1).glob("*/*")}
    campaign = write_command(
        "beside = os.path.splitext(os.path.realpath(audio))[0] + '.rttm'\n"
        "if not os.path.exists(beside):\n"
        "    open(beside, 'w').write('SPEAKER a 1 0 48 <NA> <NA> sp')\n"
        "shutil.copy(beside, output)\n"
        "open(audio, 'r+b').write(b'spoilt')\n"
    )
    [found] = run_campaign(load_campaign(campaign, "c"))
    assert found.figures["ser"] > 50 and {path: path.read_bytes() for path in Path("c").glob("*/*")} == before


@pytest.mark.slow
def test_an_edit_to_one_built_in_system_leaves_the_others_cached(corpus):
    shutil.copytree(ROOT / "plugins", "copy", ignore=shutil.ignore_patterns("*.nb?"))
    environment = os.environ | {"PYTHONPATH": str(Path("copy").absolute())}
    command = ["run", corpus, "-s", "neural", "-s", "hmm", "--set", "gaussians=2", "--jobs", 1]
    cli_json(*command, env=environment)
    with Path("copy/earmark_plugins/neural/model.py").open("a") as file:
        file.write("\nEDITED = True\n")
    plan = cli_json(*command, "--dry-run", env=environment)
    assert {row["system"]: row["cached"] for row in plan} == {"neural": 0, "hmm": 2}
    assert {row["cached"] for row in cli_json(*command, "--dry-run", "--fresh", env=environment)} == {0}
