"""The wheel, built from the sdist and installed in a clean environment outside the checkout."""

import json
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from examples import blocks, follow, shell
from support import DEMO_AUDIO, ROOT

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("install")]


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True, capture_output=True)
    venv.create(folder / "env", with_pip=True)
    shell("pip install --quiet *.whl", folder / "env" / "bin", folder)
    return folder / "env" / "bin"


def test_segment_works_without_pytorch(programs):
    shutil.copy(DEMO_AUDIO / "music" / "kalsan.opus", ".")
    assert "torch" not in shell("pip list", programs)
    [result] = json.loads(shell("earmark segment kalsan.opus --json", programs))
    assert max(result["segments"], key=lambda one: one["end"] - one["start"])["label"] == "mu"
    assert "install it with" in shell("earmark plugins", programs)


def test_the_tutorial_and_the_silero_example(programs):
    examples = blocks("plugins.md")
    [printed] = follow(examples[:1], programs)
    board = printed.rpartition("demo (test")[2]
    assert (
        all(name in board for name in ("my-idea smooth_s=8.0", "neural", "hs1", "bk-primary")) and "failed" not in board
    )

    shutil.copytree(ROOT / "docs" / "silero-plugin", Path("docs", "silero-plugin"))
    [script] = [text for language, text in examples if language == "console"]
    assert "silero-vad (sp only)" in shell(f"{script}earmark check silero-vad", programs)
    rows = json.loads(shell("earmark leaderboard --registry trial.db --json", programs))
    assert len(rows) == 2 and all(row["ser"] < 10 for row in rows)
