"""The demo, and the docs' examples, each run in a copy of the demo's folder."""

import csv
import shutil
import sys
from pathlib import Path

import pytest

from earmark import summarise
from earmark.checking.samples import programme
from earmark_scorer import read_labels
from examples import blocks, follow, is_like
from support import ROOT, SHARED, cli_json, correct_clips, write, write_audio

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
    assert all(row["ser"] < 40 and row["xrt"] > 0 for row in rows)
    assert cli_json("demo", folder) == rows and not Path("registry.db").exists()


PAGES = [
    "campaigns",
    "commands",
    "corpora",
    "first-campaign",
    "formats",
    "leaderboard",
    "metrics",
    "plugins",
    "segment",
    "systems",
]
EARLIER_PAGES = sorted(str(path.relative_to(ROOT)) for path in ROOT.glob("tests/release/fixtures/*/docs/*.md"))


@pytest.mark.slow
@pytest.mark.parametrize("page", [*(f"docs/{name}.md" for name in PAGES), *EARLIER_PAGES])
def test_a_pages_examples_print_what_it_says(demo, page):
    printed = follow(blocks(page), PROGRAMS, shutil.copytree(demo[0], "copy"))
    assert printed and all(printed)


@pytest.mark.slow
def test_the_archives_tutorial_with_the_references_as_the_person_who_corrects(demo):
    shutil.copytree(demo[0] / "demo", "earmark-demo/demo")
    examples = blocks("docs/labelling.md")
    picked = 2 + next(at for at, (_, text) in enumerate(examples) if "earmark pick" in text)
    follow(examples[1:picked], PROGRAMS)
    correct_clips("clips", read_labels("earmark-demo/demo/test").timelines)
    follow(examples[picked:], PROGRAMS)
    *_, total = csv.DictReader(Path("summary.csv").read_text("utf-8").splitlines())
    assert float(total["music_s"]) == pytest.approx(summarise("earmark-demo/demo/test").totals["music_s"], rel=0.05)


@pytest.mark.shared
def test_the_inagvad_walk_through():
    shutil.copytree(SHARED / "annotations" / "inagvad", "inagvad", copy_function=shutil.copyfile)
    Path("inagvad").chmod(0o755)
    assert len(follow(blocks("docs/inagvad.md"), PROGRAMS)) >= 2


def test_the_documented_entry_for_a_tool_in_another_environment(corpus):
    follow([block for block in blocks("docs/campaigns.md") if block[1].startswith("# ina.toml")], PROGRAMS)
    stand_in = f"""#!{sys.executable}
import pathlib, sys
audio, folder = (pathlib.Path(sys.argv[sys.argv.index(option) + 1]) for option in ("-i", "-o"))
(folder / f"{{audio.stem}}.csv").write_text("labels\\tstart\\tstop\\nmale\\t0.0\\t20.0\\nfemale\\t20.0\\t48.0\\n")
"""
    write("ina-env/bin/ina_speech_segmenter.py", stand_in).chmod(0o755)
    assert cli_json("run", "ina.toml", corpus)[0]["layers"]["sp"]["recall"] == 100


def test_printed_lines_are_told_apart():
    assert is_like("1  hmm *  31.4  ±12.0  0.00017  203", "2  hmm   30.9  ±11.5  0.00031  240")
    assert not is_like("hmm  31.4", "hmm  35.4") and not is_like("hmm  31.4", "hs1  31.4")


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
    follow([block for block in blocks("docs/corpora.md") if block[0] == "toml"], PROGRAMS)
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
