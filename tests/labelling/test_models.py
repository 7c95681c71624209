"""Saved models: whole when they come back, and never a way to run code."""

import io
import json
import pickle
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from earmark import InputError, load_corpus, load_plugins, segment, train
from earmark.models.file import load_model, save_model
from support import cli, write, write_plugin

CATALOG = load_plugins()


def rewritten(path, change, **members):
    with zipfile.ZipFile(path) as archive:
        content = {name: archive.read(name) for name in archive.namelist()}
    index = json.loads(content["model.json"])
    change(index)
    with zipfile.ZipFile("changed.model", "w") as archive:
        for name, data in (content | {"model.json": json.dumps(index)} | members).items():
            archive.writestr(name, data)
    return Path("changed.model")


@pytest.fixture(scope="module")
def saved(corpus, tmp_path_factory):
    return train("bk-primary", corpus, tmp_path_factory.mktemp("models") / "bk.model", settings={"gaussians": 4})


@pytest.mark.parametrize("name", ["bk-contrastive", "hs1"])
def test_a_saved_model_labels_as_the_fitted_one(corpus, name):
    data = load_corpus(corpus)
    model = replace(CATALOG.get("segmenter", name).value, gaussians=4).fit(
        [one.example() for one in data.splits["train"]]
    )
    cli("train", name, corpus, "--set", "gaussians=4", "--out", "m")
    audio = data.splits["test"][0].audio()
    assert len(model.segment(audio)) > 2 and segment(audio.path, model="m") == model.segment(audio)


def test_any_dataclass_of_arrays_and_json_comes_back():
    write_plugin("""
        @dataclass(frozen=True)
        class Holder:
            value: object = None
            def segment(self, audio): ...
        @hookimpl
        def earmark_segmenters():
            return {"holder": Holder()}
    """)
    catalog = load_plugins(["plugin.py"])
    holder = type(catalog.get("segmenter", "holder").value)
    model = holder({"array": [np.array(["a"]), np.float32(2)], 3: (holder(np.inf), None, {"dict": True})})
    save_model(Path("m"), model, "holder", {}, catalog)
    assert repr(load_model(Path("m"), catalog)) == repr(("holder", model))
    assert b"earmark_file" not in Path("m").read_bytes()
    with pytest.raises(InputError, match=r"is a model of 'holder'\. Install that plugin"):
        load_model(Path("m"), CATALOG)


def test_a_model_of_other_objects_runs_in_campaigns_and_is_not_saved(corpus):
    write_plugin("""
        @dataclass(frozen=True)
        class Model:
            rule: object
            def segment(self, audio):
                return self.rule(audio)
        @dataclass(frozen=True)
        class Learner:
            def fit(self, examples):
                return Model(lambda audio: Timeline())
        @hookimpl
        def earmark_segmenters():
            return {"learner": Learner()}
    """)
    cli("run", corpus, "-s", "learner", "--plugin", "plugin.py")
    assert (
        "model.rule is a function"
        in cli("train", "learner", corpus, "-o", "m", "--plugin", "plugin.py", status=2).stderr
    )
    assert not Path("m").exists()


class Payload:
    def __reduce__(self):
        return Path.touch, (Path("hacked"),)


def test_a_hostile_file_runs_nothing(saved):
    pickled = io.BytesIO()
    np.save(pickled, np.array([Payload()]), allow_pickle=True)
    Path("pickle.model").write_bytes(pickle.dumps(Payload()))
    files = [
        lambda: Path("pickle.model"),
        lambda: rewritten(saved, id, **{"0.npy": pickled.getvalue()}),
        lambda: rewritten(
            saved, lambda index: index.update(model={"dataclass": ["Command", {"command": {"list": ["touch"]}}]})
        ),
        lambda: rewritten(saved, lambda index: index.update(model={"dataclass": ["Popen", {"args": "touch hacked"}]})),
        lambda: rewritten(saved, lambda index: index["model"]["dataclass"][1].update(cumulative={"array": 0})),
    ]
    for file in files:
        with pytest.raises(InputError, match=r"\.model: "):
            load_model(file(), CATALOG)
    assert not Path("hacked").exists()


def test_a_newer_format_is_refused(saved):
    with pytest.raises(InputError, match="newer Earmark"):
        load_model(rewritten(saved, lambda index: index.update(format=99)), CATALOG)


def test_train_keeps_a_file_that_is_no_model(corpus):
    with pytest.raises(InputError, match="no Earmark model"):
        train("hmm", corpus, write("notes.txt", "mine"))
