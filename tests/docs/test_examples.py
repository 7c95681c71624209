"""The demo, and the docs' examples, each run in a copy of the demo's folder."""

import shutil
import sys
from pathlib import Path

import pytest

from earmark.checking.samples import programme
from examples import blocks, follow
from support import ROOT, cli_json, write, write_audio

PROGRAMS = Path(sys.executable).parent
pytestmark = pytest.mark.xdist_group("demo")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    return folder, cli_json("demo", folder)


def test_the_demo_ranks_six_systems(demo):
    folder, rows = demo
    assert {row["system"] for row in rows} == {"neural", "bk-primary", "bk-contrastive", "hmm", "hs1", "hs2"}
    assert (rows[0]["system"], rows[0]["kind"], rows[1]["rank"]) == ("neural", "pretrained", 2)
    assert all(row["ser"] < 35 and row["xrt"] > 0 for row in rows)
    assert cli_json("demo", folder) == rows and not Path("registry.db").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", ["campaigns.md", "commands.md", "corpora.md", "labelling.md", "metrics.md", "plugins.md", "systems.md"]
)
def test_a_pages_examples_run(demo, page):
    examples = [block for block in blocks(page) if "pip install" not in block[1]]  # see the release's tests
    printed = follow(examples, PROGRAMS, shutil.copytree(demo[0], "copy"))
    assert printed and all(printed)


def flat_classes(reference):
    for start in range(0, 48, 6):
        on = {label for first, _, label in reference if first == start}
        yield (
            start,
            start + 6,
            ("sm" if "mu" in on else "sn" if "no" in on else "sp") if "sp" in on else "mu" if "mu" in on else "ot",
        )


@pytest.mark.parametrize("year", [2010, 2014])
def test_the_documented_albayzin_layouts(year):
    follow([block for block in blocks("corpora.md") if block[0] == "toml"], PROGRAMS)
    lines = []
    for number in (1, 14, 17, 20):
        name, (audio, reference) = f"{'session' if year == 2010 else 'track'}{number:02}", programme(number, 6)
        records = flat_classes(reference) if year == 2010 else reference
        own = [f"SPEAKER {name} 1 {start} {end - start} <NA> <NA> {label} <NA>\n" for start, end, label in records]
        if year == 2010:
            write_audio(f"audio/{name}.pcm", audio.samples(), format="RAW", subtype="PCM_16")
            write(f"labels/{name}.rttm", "".join(own))
        else:
            write_audio(f"audio/{name}.wav", audio.samples())
            write("reference.rttm", "".join(lines := lines + own))
    campaign = ROOT / "campaigns" / ("2010-table3.toml" if year == 2010 else "2014-table4.toml")
    rows = cli_json("run", campaign, f"albayzin-{year}.corpus.toml")
    assert rows and all(row["corpus"] == f"albayzin-{year}" and row["nist"] < 20 for row in rows)
