"""Pretraining and fine-tuning, which need the extra `train`."""

import numpy as np
import pytest

from earmark import Audio, InputError, read_sources, score, segment_files, train
from support import DEMO_AUDIO, make_corpus

torch = pytest.importorskip("torch")
pytest.importorskip("onnx")


def test_pytorch_and_onnxruntime_agree_on_the_shipped_weights():
    from earmark_plugins.neural.model import _session, shipped_graph
    from earmark_plugins.neural.training.network import from_graph

    spectra = np.random.default_rng(0).lognormal(0, 2, (1, 400, 128)).astype(np.float32)
    theirs = _session(shipped_graph().tobytes(), 1).run(None, {"spectra": spectra})[0]
    assert np.allclose(from_graph(shipped_graph())(torch.tensor(spectra)).detach(), theirs, atol=1e-3)


def test_an_unfolded_network_answers_as_before_and_as_it_trains():
    from earmark_plugins.neural.model import shipped_graph
    from earmark_plugins.neural.spectra import spectra_of
    from earmark_plugins.neural.training.network import from_graph

    clips = [spectra_of(Audio(one.path).blocks())[:128] for one in read_sources(DEMO_AUDIO)[::4]]
    spectra = torch.tensor(np.stack([clip for clip in clips if len(clip) == 128]))
    folded = from_graph(shipped_graph())
    unfolded = folded.unfolded(spectra)
    with torch.no_grad():
        assert np.allclose(unfolded.folded()(spectra), folded(spectra), atol=1e-3)
        assert np.allclose(unfolded(spectra), folded(spectra), atol=0.1)


def test_an_interrupted_run_ends_with_the_same_weights(tmp_path, monkeypatch):
    from earmark_plugins.neural.training import run

    chosen = {"uh-en", "zeropage", "flare-wind-loop"}
    recordings = [(one.path, one.kind, one.group) for one in read_sources(DEMO_AUDIO) if one.group in chosen]
    monkeypatch.setattr(run, "_SAVE_STEPS", 2)
    monkeypatch.setattr(run, "_BATCH", 2)
    rounds = [run.Round(recordings, 3), run.Round(recordings, 3)]
    expected = run.pretrain(rounds, tmp_path / "a", seed=1, bfloat16=False).read_bytes()

    def interrupt(*_):
        raise KeyboardInterrupt

    for _ in range(3):  # within the first round, at its end, and within the second
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(run, "_report", interrupt)
            run.pretrain(rounds, tmp_path / "b", seed=1, bfloat16=False)
        assert max((tmp_path / "b").glob("*/weights.onnx")).read_bytes() != expected
    assert run.pretrain(rounds, tmp_path / "b", seed=1, bfloat16=False).read_bytes() == expected
    with pytest.raises(InputError, match="other seed"):
        run.pretrain(rounds, tmp_path / "b", seed=2, bfloat16=False)

    first = tmp_path / "a" / "round-1" / "weights.onnx"
    assert run.pretrain(rounds[1:], tmp_path / "c", seed=1, bfloat16=False, start=first).read_bytes() == expected
    with pytest.raises(InputError, match="does not hold the weights"):
        run.pretrain(rounds, tmp_path / "d", seed=1, bfloat16=False, start=recordings[0][0])


def test_fine_tuning_learns_a_users_own_idea_of_speech():
    corpus = make_corpus("toy", train=6)
    model = train("neural", corpus, "tuned.model", settings={"passes": 40})
    errors = []
    for out, options in (("before", {}), ("after", {"model": model})):
        segment_files(corpus / "test", out=out, **options)
        errors.append(score(corpus / "test", out).to_json()["ser"])
    assert errors[1] < errors[0] / 2
