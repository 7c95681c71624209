"""Clean installs outside the checkout: the wheel, built from the sdist, and the last commit through git."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from examples import blocks, follow, shell
from support import DEMO_AUDIO, ROOT

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("install")]
UV = [sys.executable, "-m", "uv", "--quiet"]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True, capture_output=True)
    return next(folder.glob("*.whl"))


def install(folder, *requirements, python=sys.executable):
    subprocess.run([*UV, "venv", "--seed", "--python", python, folder], check=True)
    subprocess.run([*UV, "pip", "install", "--compile-bytecode", "--python", folder, *requirements], check=True)
    return Path(folder, "bin").absolute()


def check_segment(programs):
    shutil.copy(DEMO_AUDIO / "music" / "kalsan.opus", ".")
    [result] = json.loads(shell("earmark segment kalsan.opus --json", programs))
    assert max(result["segments"], key=lambda one: one["end"] - one["start"])["label"] == "mu"
    assert "torch" not in shell("pip list", programs) and "install it with" in shell("earmark plugins", programs)


def test_the_wheel_on_the_newest_python(wheel):
    programs = install("env", wheel, python=os.environ.get("NEWEST_PYTHON", sys.executable))
    check_segment(programs)
    follow(blocks("docs/first-segmenter.md"), programs)
    shutil.copytree(ROOT / "docs" / "silero-plugin", Path("docs", "silero-plugin"))
    [script] = [text for language, text in blocks("docs/plugins.md") if language == "console"]
    shell(f"{script}earmark check my-silero", programs)
    rows = json.loads(shell("earmark leaderboard --registry trial.db --json", programs))
    assert len(rows) == 2 and all(row["ser"] < 10 for row in rows)


def test_the_lowest_versions_that_are_allowed():
    programs = install("env", "--resolution", "lowest-direct", "--requirements", ROOT / "pyproject.toml")
    subprocess.run([*UV, "pip", "install", "--python", "env", "--no-deps", f"git+{ROOT.as_uri()}"], check=True)
    check_segment(programs)
    assert [row["status"] for row in json.loads(shell("earmark demo --json", programs))] == ["ok"] * 6
    for mistake in ("scor", "score", "run --jobs 0 x", "corpus", "leaderboard --format x", "segment --nope"):
        done = subprocess.run([programs / "earmark", *mistake.split()], capture_output=True, text=True)
        assert done.returncode == 2 and "Usage: earmark" in done.stderr and "Traceback" not in done.stderr
