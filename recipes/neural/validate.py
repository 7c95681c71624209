"""Score a network on collections that it never saw: `python recipes/neural/validate.py FOLDER [WEIGHTS.onnx]`.

FOLDER is the `validate` folder of debian.py. Mixtures are made from waveforms, unlike those of training.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from clips import RATE

from earmark import Audio, Tally, Timeline, read_sources
from earmark_plugins.neural import Neural
from earmark_plugins.neural.model import NeuralModel, shipped_graph
from earmark_scorer import LAYERS, METRICS, Scoring, tally

COMBINATIONS = ["sp"] * 3 + ["sp mu", "sp no"] * 3 + ["mu", "mu", "no", "mu no", "sp mu no", "sp mu no"]
UNDER_DB = {"sp": (0, 0), "mu": (6, 20), "no": (3, 20)}

Groups = dict[str, dict[str, np.ndarray]]


def levelled(samples: np.ndarray) -> np.ndarray:
    return samples * (0.05 / samples.std())


def groups_in(folder: Path) -> Groups:
    """For each layer and group, its clips end to end."""
    clips = defaultdict(lambda: defaultdict(list))
    for source in read_sources(folder):
        clips[source.kind][source.group].append(levelled(Audio(source.path).samples()))
    return {kind: {name: np.concatenate(parts) for name, parts in named.items()} for kind, named in clips.items()}


def mixtures(groups: Groups, count: int = 16) -> Iterator[tuple[Audio, Timeline]]:
    rng = np.random.default_rng(0)
    for _ in range(count):
        sections, records, now = [], [], 0
        for combination in rng.permutation(COMBINATIONS):
            seconds, layers = int(rng.integers(8, 40)), combination.split()
            sections.append(np.zeros(seconds * RATE, np.float32))
            for layer in layers:
                choices = list(groups[layer].values())
                shares = np.sqrt([len(choice) for choice in choices])
                sound = choices[rng.choice(len(choices), p=shares / shares.sum())]
                sound = sound.take(rng.integers(len(sound)) + np.arange(seconds * RATE), mode="wrap")
                under_db = 0 if layer == layers[0] else rng.uniform(*UNDER_DB[layer] if "sp" in layers else (3, 12))
                sections[-1] += levelled(sound) * 10 ** (-under_db / 20)
                records.append((now, now + seconds, layer))
            now += seconds
        yield Audio.from_array(np.concatenate(sections)), Timeline(records)


def main(folder: Path, weights: Path | None = None) -> None:
    graph = np.fromfile(weights, np.uint8) if weights else shipped_graph()
    model, groups = NeuralModel(graph, Neural().threshold, Neural().smooth_s), groups_in(folder)
    pairs = [(reference, model.segment(audio)) for audio, reference in mixtures(groups)]
    for layers in (LAYERS, ("sp", "mu"), ("sp",), ("mu",), ("no",)):
        total = sum((tally(*pair, Scoring(layers=layers)) for pair in pairs), Tally())
        rates = ", ".join(f"{name} {METRICS[name](total):.1f}" for name in ("ser", "miss", "false_alarm"))
        print(f"Mixtures, {' '.join(layers)}: {rates}")
    print(f"Unmixed audio: seconds, then per cent of them labelled {', '.join(LAYERS)}")
    for kind, named in groups.items():
        rows = {}
        for name, samples in named.items():
            found = model.segment(Audio.from_array(samples))
            labelled = [sum(end - start for start, end, label in found if label == layer) for layer in LAYERS]
            rows[name] = np.array([len(samples) / RATE, *labelled])
        for name, row in [*rows.items(), ("ALL", sum(rows.values()))]:
            print(f"{kind} {name:24}{row[0]:6.0f}", *(f"{100 * part / row[0]:5.1f}" for part in row[1:]))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
