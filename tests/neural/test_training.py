"""Pretraining and fine-tuning, which need the extra `train`."""

import numpy as np
import pytest

from earmark import InputError, read_sources, score, segment_files, train
from support import DEMO_AUDIO, make_corpus

torch = pytest.importorskip("torch")
pytest.importorskip("onnx")


def test_pytorch_and_onnxruntime_agree_on_the_shipped_weights():
    from earmark_plugins.neural.model import _session, shipped_graph
    from earmark_plugins.neural.training.network import from_graph

    spectra = np.random.default_rng(0).lognormal(0, 2, (1, 400, 128)).astype(np.float32)
    theirs = _session(shipped_graph().tobytes(), 1).run(None, {"spectra": spectra})[0]
    assert np.allclose(from_graph(shipped_graph())(torch.tensor(spectra)).detach(), theirs, atol=1e-3)


def test_an_interrupted_run_ends_with_the_same_weights(tmp_path, monkeypatch):
    from earmark_plugins.neural.training import run

    chosen = {"uh-en", "zeropage", "flare-wind-loop"}
    recordings = [(one.path, one.kind, one.group) for one in read_sources(DEMO_AUDIO) if one.group in chosen]
    monkeypatch.setattr(run, "_SAVE_STEPS", 2)
    monkeypatch.setattr(run, "_BATCH", 2)
    expected = run.pretrain(recordings, tmp_path / "a", steps=4, seed=1, bfloat16=False).read_bytes()

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(run, "_report", interrupt)
        run.pretrain(recordings, tmp_path / "b", steps=4, seed=1, bfloat16=False)
    assert (tmp_path / "b" / "weights.onnx").read_bytes() != expected
    assert run.pretrain(recordings, tmp_path / "b", steps=4, seed=1, bfloat16=False).read_bytes() == expected
    with pytest.raises(InputError, match="other seed"):
        run.pretrain(recordings, tmp_path / "b", steps=4, seed=2, bfloat16=False)


def test_fine_tuning_learns_a_users_own_idea_of_speech():
    corpus = make_corpus("toy", train=6)
    model = train("neural", corpus, "tuned.model", settings={"passes": 20})
    errors = []
    for out, options in (("before", {}), ("after", {"model": model})):
        segment_files(corpus / "test", out=out, **options)
        errors.append(score(corpus / "test", out).to_json()["ser"])
    assert errors[1] < errors[0] / 2
