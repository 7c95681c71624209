"""What `earmark new` writes must work as it stands."""

import subprocess
import sys

import pytest

from earmark import InputError, new_plugin, score, segment_files, train
from support import cli, cli_json


@pytest.mark.parametrize("kind", ["segmenter", "feature", "metric"])
def test_a_new_package_passes_its_own_test(kind):
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd=new_plugin("my-idea", kind=kind), capture_output=True
    )
    assert done.returncode == 0, done.stdout.decode()


def test_a_new_segmenter_trains_saves_and_labels(corpus):
    cli("new", "idea", "--loose")
    train("idea", corpus, "idea.model", plugins=["idea.py"], settings={"smooth_s": 1})
    segment_files(corpus / "test", out="out", model="idea.model", plugins=["idea.py"])
    assert score(corpus / "test", "out").to_json()["ser"] < 10


def test_a_new_feature_serves_the_classical_systems(corpus):
    cli("new", "zero-crossings", "--feature", "--loose")
    options = ["--plugin", "zero_crossings.py", "--set", "features=zero-crossings+mfcc", "--set", "gaussians=4"]
    rows = cli_json("run", corpus, "-s", "hmm", "-s", "bk-contrastive", *options)
    assert [row["ser"] < 50 for row in rows] == [True, True]


@pytest.mark.parametrize("name", ["hmm", "../x", "1st", "class", "random"])
def test_unfit_names_are_refused(name):
    with pytest.raises(InputError):
        new_plugin(name)
