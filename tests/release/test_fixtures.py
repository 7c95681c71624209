"""What each release saved must open whole, and give what it gave then. Never rewrite these files."""

import json
import shutil
from pathlib import Path

import pytest
from pytest import approx

from earmark import leaderboards, run_details, segment, submit
from support import ROOT, cli_json, write

RELEASES = sorted((Path(__file__).parent / "fixtures").iterdir())


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_a_released_registry_opens_and_takes_new_runs(release):
    shutil.copy(release / "registry.db", ".")
    expected = json.loads((release / "expected.json").read_text())["runs"]
    for _ in range(2):
        for id_, facts in expected.items():
            found = run_details(id_).to_json()
            assert json.loads(json.dumps({key: found[key] for key in facts})) == facts
        submit("new", write("h/x.txt", "0\t9\tsp\n"), write("x.txt", "0\t10\tsp\n"))
    assert [len(board.rows) for board in leaderboards(collar_s=0)] == [len(expected), 1]


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_released_models_label_as_they_did(release):
    for name, records in json.loads((release / "expected.json").read_text())["models"].items():
        found = list(segment(release / "clip.flac", model=release / name))
        assert [label for _, _, label in found] == [label for _, _, label in records]
        assert [time for one in found for time in one[:2]] == approx(
            [time for one in records for time in one[:2]], abs=0.51
        )


def test_the_published_leaderboard_holds_every_system():
    rows = cli_json("leaderboard", "--registry", shutil.copy(ROOT / "registry.db", "."))
    untrained = {"neural", "silero-vad", "firered", "yamnet"}
    trained = {"bk-primary", "bk-contrastive", "hmm", "hs1", "hs2", "hmm-pomegranate"}
    outside = {"ina", "tvsm", "efficientat"}
    due = {"demo": trained, "newsmix": trained | outside | {"fusion"}, "radio": outside | {"fusion"}}
    for corpus, systems in due.items():
        assert {row["system"] for row in rows if row["corpus"] == corpus and row["rank"]} == systems | untrained
