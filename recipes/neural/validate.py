"""Score a network on collections that it never saw: `python recipes/neural/validate.py FOLDER [WEIGHTS.onnx]`.

FOLDER is the `validate` folder of debian.py. Its programmes are mixed from waveforms, unlike those of training.
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

import earmark
from earmark import LAYERS, SAMPLE_RATE, Audio, Timeline
from earmark_plugins.neural.model import TrainedNetwork, read_shipped_graph

INSERTS = [("sp", "mu"), ("mu", "sp"), ("sp", "no"), ("mu", "no")]
TRIALS, AROUND_S = 200, 8


def label(model: TrainedNetwork, audio: Audio) -> Timeline:
    return model.decision.apply(model.scores(audio), audio.duration)


def score_programmes(model: TrainedNetwork, sources: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        corpus = earmark.mix_corpus(sources, Path(folder, "mix"), earmark.Mix(train=0, test=8, minutes=10))
        outputs = {one.id: label(model, one.audio()) for one in earmark.load_corpus(corpus).splits["test"]}
        for layers in ("sp,mu,no", "sp,mu", *LAYERS):
            found = earmark.score(corpus, outputs, layers=layers)
            print(layers, *(f"{name} {found.value(name):.1f}" for name in ("ser", "precision", "recall")))


def find_inserts(model: TrainedNetwork, sources: Path) -> None:
    """One second of one layer, cut into another. It is found if it gets its label, which its surroundings do not."""
    rng, clips = np.random.default_rng(0), defaultdict(list)
    for source in earmark.read_sources(sources):
        clips[source.kind].append(source.path)

    def draw(kind: str, seconds: int) -> np.ndarray:
        """An excerpt that is no pause."""
        while True:
            samples = Audio(rng.choice(clips[kind]), keep=[(0, 60)]).samples()
            excerpt = samples.take(rng.integers(len(samples)) + np.arange(seconds * SAMPLE_RATE), mode="wrap")
            if excerpt.std() > samples.std() / 2:
                return excerpt * (0.05 / excerpt.std())

    for layer, other in INSERTS:
        hits = 0
        for _ in range(TRIALS // len(INSERTS)):
            before, after = np.split(draw(other, 2 * AROUND_S), 2)
            found = label(model, Audio.from_array(np.concatenate([before, draw(layer, 1), after])))
            hits += any(
                name == layer and AROUND_S - 2 < start < AROUND_S + 0.5 < end < AROUND_S + 3
                for start, end, name in found
            )
        print(f"1 s of {layer} within {other}: found in {hits} of {TRIALS // len(INSERTS)}")


def main(sources: Path, weights: Path | None = None) -> None:
    model = TrainedNetwork(np.fromfile(weights, np.uint8) if weights else read_shipped_graph())
    score_programmes(model, sources)
    find_inserts(model, sources)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
