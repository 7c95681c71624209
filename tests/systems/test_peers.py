"""Other makers' models, against the figures of their own code."""

import shutil

import numpy as np
import pytest
from pytest import approx

from earmark import CHECKS, list_plugins, load_campaign, load_plugins, run_campaign, submit
from earmark.running.steps import Session, using
from earmark_plugins.framing import Framing
from earmark_plugins.peers.firered import compute_filter_bank
from support import ROOT, SHARED, cli, demo_sound

PEERS = ("silero-vad", "firered", "yamnet")


@pytest.fixture
def weights(monkeypatch):
    monkeypatch.setenv("EARMARK_MODELS", str(SHARED / "models"))


def test_missing_weights_are_named_with_their_source(corpus, monkeypatch):
    monkeypatch.setenv("EARMARK_MODELS", "nowhere")
    [problem] = {row["problem"] for row in list_plugins() if row["name"] == "firered"}
    assert "fireredvad_aed.onnx and cmvn.ark" in problem and "github.com/FireRedTeam" in problem
    assert problem in cli("run", corpus, "-s", "fusion", status=2).stderr
    assert not {entry[0].system.name for entry in load_campaign(corpus).entries} & {*PEERS, "fusion"}


@pytest.mark.slow
def test_the_filter_bank_is_kaldis():
    import kaldi_native_fbank as kaldi

    samples, options = demo_sound("speech", "uh-en", 2), kaldi.FbankOptions()
    options.frame_opts.dither, options.mel_opts.num_bins = 0, 80
    theirs = kaldi.OnlineFbank(options)
    theirs.accept_waveform(16000, (samples * 2**15).tolist())
    expected = np.array([theirs.get_frame(at) for at in range(theirs.num_frames_ready)])
    assert compute_filter_bank(Framing(400, 160, 0).view_frames(samples)) == approx(expected, abs=0.02)


@pytest.mark.shared
@pytest.mark.parametrize("name", [*PEERS, "fusion"])
def test_each_passes_the_checks(weights, name):
    catalog = load_plugins()
    for kind in ("segmenter", "feature") if name in PEERS else ("segmenter",):
        for check in CHECKS[kind]:
            with using(Session(catalog)):
                check(catalog.get(kind, name).value)


@pytest.mark.shared
@pytest.mark.filterwarnings("ignore::earmark.EarmarkWarning")
def test_each_is_within_a_point_of_its_makers_output(weights):
    shutil.copytree(SHARED / "audio" / "newsmix" / "test", "newsmix")
    like = {"yamnet.threshold": 0.2, "yamnet.threshold.sp": 0.5}
    for run in run_campaign(load_campaign("newsmix", systems=PEERS, settings=like)):
        output = SHARED / "audio" / "newsmix-outputs" / f"{run.system.removesuffix('-vad')}.rttm"
        assert run.figures["ser"] == approx(submit("theirs", output, "newsmix").figures["ser"], abs=1)


@pytest.mark.shared
def test_the_fusion_campaign_runs_with_and_without_training_data(weights, corpus):
    for place in (corpus, shutil.copytree(corpus / "test", "flat")):
        runs = run_campaign(load_campaign(ROOT / "campaigns" / "fusion.toml", place))
        assert "fusion" in {run.system for run in runs} and not any(run.error for run in runs)
