"""Pretraining and fine-tuning, which need the extra `train`."""

import re
from dataclasses import replace

import numpy as np
import pytest

from earmark import InputError, Timeline, labels_at, read_sources, score, segment, segment_files, train
from earmark_plugins.neural.model import REACH_STEPS, read_shipped_graph
from earmark_plugins.runtime import open_session
from earmark_scorer import write_labels
from support import DEMO_AUDIO, RATE, SHARED, cli, demo_sound, make_corpus, write, write_audio

torch = pytest.importorskip("torch")
pytest.importorskip("onnx")
pytest.importorskip("ai_edge_litert")
pytestmark = pytest.mark.slow

from earmark_plugins.neural.training import run  # noqa: E402
from earmark_plugins.neural.training.network import Network, from_graph  # noqa: E402


def test_pytorch_and_onnxruntime_agree_on_the_shipped_weights():
    spectra = np.random.default_rng(0).lognormal(-8, 2, (1, 400, 128)).astype(np.float32)
    theirs = open_session(read_shipped_graph().tobytes()).run(None, {"spectra": spectra})[0]
    assert np.allclose(from_graph(read_shipped_graph())(torch.tensor(spectra)).detach(), theirs, atol=1e-3)


def test_no_output_depends_on_input_beyond_the_stated_reach():
    torch.manual_seed(0)
    spectra = torch.rand(1, 8 * 200, 128, dtype=torch.float64, requires_grad=True)
    Network().eval().double()(spectra)[0, 100].sum().backward()
    heard = np.flatnonzero(spectra.grad[0].abs().sum(dim=1)) // 8
    assert REACH_STEPS - 8 <= max(100 - heard[0], heard[-1] - 100) <= REACH_STEPS


def test_an_interrupted_run_ends_with_the_same_weights(tmp_path, monkeypatch):
    chosen = {"uh-en", "zeropage", "flare-wind-loop"}
    recordings = [(one.path, one.kind, one.group) for one in read_sources(DEMO_AUDIO) if one.group in chosen]
    monkeypatch.setattr(run, "_SAVE_STEPS", 2)
    monkeypatch.setattr(run, "_BATCH", 2)
    recipe = run.Recipe(recordings, [], None, steps=4, seed=1)
    expected = run.pretrain(recipe, tmp_path / "a", bfloat16=False).read_bytes()

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(run, "_report", interrupt)
        run.pretrain(recipe, tmp_path / "b", bfloat16=False)
    assert (tmp_path / "b" / "weights.onnx").read_bytes() != expected
    assert run.pretrain(recipe, tmp_path / "b", bfloat16=False).read_bytes() == expected
    with pytest.raises(InputError, match="other seed"):
        run.pretrain(replace(recipe, seed=2), tmp_path / "b", bfloat16=False)


@pytest.mark.shared
def test_the_teacher_hears_spectra_as_yamnet_hears_samples():
    from earmark_plugins.neural.training.bank import to_clip
    from earmark_plugins.neural.training.teacher import Teacher

    teacher = Teacher(SHARED / "models" / "yamnet" / "yamnet.tflite")
    speech, music = (to_clip(demo_sound(*name)) for name in (("speech", "uh-en"), ("music", "kalsan")))
    assert teacher.hear_speech_and_music(speech) == pytest.approx((1, 0), abs=0.25)
    assert teacher.hear_speech_and_music(music) == pytest.approx((0, 1), abs=0.25)


def test_fine_tuning_learns_a_users_own_idea_of_speech():
    corpus = make_corpus("toy", train=6)
    model = "tuned.model"
    printed = cli("train", "neural", corpus, "--out", model, "--set", "passes=40").stdout
    before, after = map(
        float, re.search(r"held-out audio: (\S+) % before fine-tuning, (\S+) % after", printed).groups()
    )
    assert after < before / 2
    errors = []
    for out, options in (("before", {}), ("after", {"model": model})):
        segment_files(corpus / "test", out=out, **options)
        errors.append(score(corpus / "test", out).to_json()["ser"])
    assert errors[1] < errors[0] / 2
    unlike = np.r_[demo_sound("speech", "asterisk-carlo"), demo_sound("music", "kalsan")]
    assert score(segment(unlike), segment(unlike, model=model)).value("ser") < 2


def test_fine_tuning_learns_classes_that_the_network_lacks():
    voices = {
        "male": demo_sound("speech", "asterisk-carlo", 60),
        "female": demo_sound("speech", "asterisk-allison", 60),
    }
    pieces = {name: sound[: 60 * RATE].reshape(6, -1) for name, sound in voices.items()}
    for number in range(5):
        order = ["male", "female"] if number % 2 else ["female", "male"]
        write_audio(f"c/train/{number}.wav", np.concatenate([pieces[name][number] for name in order]))
        write_labels(f"c/train/{number}.txt", {str(number): Timeline([(0, 10, order[0]), (10, 20, order[1])])})
    write("c/corpus.toml", 'layers = ["male", "female"]')
    found = segment(np.r_[pieces["female"][5], pieces["male"][5]], model=train("neural", "c", "voices.model"))
    assert labels_at(found, [5, 15], ["female", "male", "sp"]).tolist() == [[True, False, True], [False, True, True]]
