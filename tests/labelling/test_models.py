"""Saved models: whole when they come back, and never a way to run code."""

import io
import json
import pickle
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from earmark import Examples, InputError, Vocabulary, load_corpus, load_plugins, score, segment, train
from earmark.models.file import Facts, load_model, save_model
from earmark_plugins.neural.model import TrainedNetwork, read_shipped_graph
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
        Examples(one.example(Vocabulary()) for one in data.splits["train"])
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
    save_model(Path("m"), model, Facts("holder", {}), catalog)
    assert repr(load_model(Path("m"), catalog)[1]) == repr(model)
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
    assert "Its model cannot be saved" in cli("check", "learner", "--plugin", "plugin.py").stdout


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


def test_train_keeps_another_programs_zip_and_a_newer_model(corpus, saved):
    with zipfile.ZipFile("theirs.zip", "w") as archive:
        archive.writestr("model.json", '{"format": "layers-model"}')
    for path in (Path("theirs.zip"), rewritten(saved, lambda index: index.update(format=99))):
        before = path.read_bytes()
        with pytest.raises(InputError, match="left as it is"):
            train("hmm", corpus, path)
        assert path.read_bytes() == before


def as_npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def test_a_model_that_holds_nan_is_refused(saved):
    with pytest.raises(InputError, match="holds NaN"):
        load_model(rewritten(saved, id, **{"0.npy": as_npy(np.float32([[np.nan]]))}), CATALOG)


def put_nan_in(graph):
    at = graph.index(b"\x4a", graph.index(b"out.bias\x4a"))  # Its raw data follows, after a length of one byte.
    return graph[: at + 2] + np.float32(np.nan).tobytes() + graph[at + 6 :]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda graph: graph[: len(graph) // 2], "is damaged"),
        (lambda graph: graph.replace(b"Conv", b"Cnov"), "is damaged"),
        (lambda graph: graph + b"\x6a\x0d\x0a\x08location\x12\x01w", "names external data"),
        (put_nan_in, "holds NaN"),
    ],
)
def test_a_spoilt_network_is_refused(spoil, cause):
    save_model(Path("m"), TrainedNetwork(read_shipped_graph()), Facts("neural", {}), CATALOG)
    graph = np.frombuffer(spoil(read_shipped_graph().tobytes()), np.uint8)
    with pytest.raises(InputError, match=rf"changed\.model: its network {cause}"):
        load_model(rewritten("m", id, **{"0.npy": as_npy(graph)}), CATALOG)


@pytest.mark.slow
def test_a_scikit_learn_pipeline_is_saved_without_pickle(corpus):
    write_plugin("""
        @dataclass(frozen=True)
        class Model:
            pipeline: object
            def scores(self, audio):
                frames = audio.features("stats")
                return Frames(np.column_stack([own[:, 1] for own in self.pipeline.predict_proba(frames.values)]), 0.5)
        @dataclass(frozen=True)
        class Forest:
            def fit(self, examples):
                from sklearn import ensemble, pipeline, preprocessing
                frames = [audio.features("stats") for audio, _ in examples]
                labels = [labels_at(reference, own.times) for own, (_, reference) in zip(frames, examples)]
                steps = pipeline.make_pipeline(preprocessing.StandardScaler(), ensemble.RandomForestClassifier(20))
                return Model(steps.fit(np.concatenate(frames), np.concatenate(labels)))
        @hookimpl
        def earmark_segmenters():
            return {"forest": Forest()}
    """)
    model = train("forest", corpus, "m", plugins=["plugin.py"])
    found = segment(corpus / "test" / "test12.wav", model=model, plugins=["plugin.py"])
    assert score(corpus / "test" / "test12.rttm", found).value("ser") < 20


@pytest.mark.slow
def test_a_tree_that_leads_nowhere_is_refused():
    import skops.io
    from sklearn.ensemble import GradientBoostingClassifier

    from earmark.models.estimators import load_estimator

    boosted = GradientBoostingClassifier(n_estimators=3).fit([[0], [1]], [0, 1])
    assert list(load_estimator(skops.io.dumps(boosted)).predict([[0], [1]])) == [0, 1]
    boosted.estimators_[2, 0].tree_.children_left[0] = 99
    with pytest.raises(InputError, match="damaged tree"):
        load_estimator(skops.io.dumps(boosted))
