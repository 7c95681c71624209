"""Fine-tuning on a user's own labels. Half of each batch rehearses other audio, so that nothing is forgotten."""

import math
import warnings
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

import earmark
from earmark import LAYERS, Audio, EarmarkWarning, Examples, Frames, InputError, Timeline, Vocabulary, labels_at
from earmark_plugins.neural import DECISION
from earmark_plugins.neural.model import TrainedNetwork
from earmark_plugins.neural.spectra import BANDS, FRAMES_PER_STEP, STEP_S, compute_spectra
from earmark_plugins.neural.training.bank import Bank, split_into_pieces, to_clip
from earmark_plugins.neural.training.channel import draw_equaliser, gain
from earmark_plugins.neural.training.mixer import EXAMPLE_STEPS, Banks, mix_example, set_level
from earmark_plugins.neural.training.network import WIDTH, Network, from_graph, to_graph

_OWN, _REHEARSED = 4, 4
_RATE, _NEW_CLASS_RATE = 1e-4, 5e-3
_LEAST_UPDATES, _LEAST_UPDATES_FOR_NEW = 40, 200
_HELD_OUT_SHARE, _LEAST_SCORED_S = 5, 20.0
"""One part in so many is held out, if there is this much audio."""
_REHEARSED_S = 30


@dataclass(frozen=True)
class Stretch:
    """A part of a recording: its spectra as steps × frames × bands, and its labels as steps × classes."""

    spectra: Tensor
    labels: Tensor


def fine_tune(model: TrainedNetwork, examples: Examples, *, passes: int, seed: int) -> TrainedNetwork:
    torch.set_num_threads(earmark.threads())
    own_names = {_find_layer(name) or name: name for name in examples.vocabulary.classes}
    layers = (*LAYERS, *(name for name in own_names if name not in LAYERS))
    stretches = [_prepare(audio, reference, own_names, layers) for audio, reference in examples]
    learnt, held_out = _hold_out([stretch for stretch in stretches if len(stretch.labels)])
    labelled = _find_labelled(learnt, layers, own_names)
    pretrained = _add_classes(from_graph(model.graph), layers)
    network = _train(pretrained, learnt, labelled, passes, np.random.default_rng(seed))
    summary = _compare(pretrained, network, held_out, layers, labelled) if held_out else None
    return TrainedNetwork(to_graph(network), layers, summary)


def _find_layer(name: str) -> str | None:
    """The layer that a class is, as `music` is. `male` is only a part of one."""
    return next((layer for layer in LAYERS if Vocabulary((name,)).meaning(layer) == (name,)), None)


def _prepare(audio: Audio, reference: Timeline, own_names: dict[str, str], layers: tuple[str, ...]) -> Stretch:
    spectra = torch.from_numpy(compute_spectra(audio.blocks())).bfloat16().view(-1, FRAMES_PER_STEP, BANDS)
    times = (np.arange(len(spectra)) + 0.5) * STEP_S
    columns = [labels_at(reference, times, [own_names.get(layer, layer)]) for layer in layers]
    return Stretch(spectra, torch.from_numpy(np.hstack(columns)))


def _hold_out(stretches: list[Stretch]) -> tuple[list[Stretch], list[Stretch]]:
    """Every fifth recording, or where there are too few, the last fifth of each."""
    if sum(len(stretch.labels) for stretch in stretches) * STEP_S < _LEAST_SCORED_S:
        warnings.warn("There is too little audio to hold any out, so the gain is unknown", EarmarkWarning, stacklevel=2)
        return stretches, []
    if len(stretches) >= 2 * _HELD_OUT_SHARE:
        numbered = list(enumerate(stretches, 1))
        return [one for at, one in numbered if at % _HELD_OUT_SHARE], stretches[_HELD_OUT_SHARE - 1 :: _HELD_OUT_SHARE]
    cuts = [(one, len(one.labels) - len(one.labels) // _HELD_OUT_SHARE) for one in stretches]
    ends = [Stretch(one.spectra[cut:], one.labels[cut:]) for one, cut in cuts if cut < len(one.labels)]
    return [Stretch(one.spectra[:cut], one.labels[:cut]) for one, cut in cuts], ends


def _find_labelled(stretches: list[Stretch], layers: tuple[str, ...], own_names: dict[str, str]) -> Tensor:
    """A layer that never occurs was probably not labelled, so its absence must teach nothing."""
    occurs = torch.cat([torch.zeros(0, len(layers), dtype=torch.bool), *(one.labels for one in stretches)]).any(dim=0)
    labelled = occurs & torch.tensor([layer in own_names for layer in layers])
    if not labelled.any():
        names = ", ".join(own_names.values())
        raise InputError(f"neural cannot be fine-tuned: the examples have no audio labelled {names}")
    if missing := [name for name, found in zip(layers, labelled, strict=True) if name in own_names and not found]:
        message = f"The examples have no {' or '.join(missing)} label, so neural keeps its pretrained idea of that"
        warnings.warn(message, EarmarkWarning, stacklevel=2)
    return labelled


def _add_classes(network: Network, layers: tuple[str, ...]) -> Network:
    """A class that is a kind of a layer, as `male` is of speech, starts as that layer. Another starts as never on."""
    weights, biases = torch.zeros(len(layers), WIDTH, 1, 1), torch.full((len(layers),), -2.0)
    assert network.out.bias is not None
    for row, name in enumerate(layers):
        for layer in set(Vocabulary().meaning(name)) & set(LAYERS):
            weights[row], biases[row] = network.out.weight[LAYERS.index(layer)], network.out.bias[LAYERS.index(layer)]
    network.out.weight, network.out.bias = nn.Parameter(weights.detach()), nn.Parameter(biases.detach())
    return network


def _train(pretrained: Network, stretches: list[Stretch], labelled: Tensor, passes: int, rng: Generator) -> Network:
    network, banks = pretrained.fold(), _load_rehearsal()
    is_new = torch.arange(len(labelled)) >= len(LAYERS)
    head = nn.Conv2d(WIDTH, len(labelled), 1)  # Added to the output, so that new classes can learn faster.
    nn.init.zeros_(head.weight)
    head.bias = nn.Parameter(torch.zeros(len(labelled)))
    hook = network.out.register_forward_hook(lambda _, inputs, out: out + head(inputs[0]) * is_new[:, None, None])
    optimiser = torch.optim.Adam([{"params": network.parameters()}, {"params": head.parameters()}])
    steps = sum(len(stretch.labels) for stretch in stretches)
    least = _LEAST_UPDATES_FOR_NEW if is_new.any() else _LEAST_UPDATES
    updates = max(least, math.ceil(passes * steps / (_OWN * EXAMPLE_STEPS)))
    for update in range(updates):
        own = [_draw_example(stretches, rng) for _ in range(_OWN)]
        rehearsed = [set_level(*mix_example(banks, rng), rng)[0][:, :BANDS] for _ in range(_REHEARSED)]
        spectra = torch.stack([*(one for one, _ in own), *rehearsed])
        with torch.no_grad():
            targets = pretrained(spectra).sigmoid()
        targets[:_OWN] = torch.where(labelled, torch.stack([one for _, one in own]) * 0.99 + 0.005, targets[:_OWN])
        weights = torch.ones_like(targets)
        weights[_OWN:, :, is_new & labelled] = 0
        optimiser.zero_grad()
        torch.autograd.backward(binary_cross_entropy_with_logits(network(spectra), targets, weights))
        share = min((update + 1) / 10, 1, 2 * (1 - update / updates))
        for group, rate in zip(optimiser.param_groups, (_RATE, _NEW_CLASS_RATE), strict=True):
            group["lr"] = rate * share
        optimiser.step()
    hook.remove()
    with torch.no_grad():
        for weight, added in zip(network.out.parameters(), head.parameters(), strict=True):
            weight.add_(added)
    return network


def _draw_example(stretches: list[Stretch], rng: Generator) -> tuple[Tensor, Tensor]:
    """Short clips are joined, by hard cuts, until they fill an example."""
    lengths = np.array([len(stretch.labels) for stretch in stretches])
    spectra, labels, left = [], [], EXAMPLE_STEPS
    while left:
        stretch = stretches[rng.choice(len(lengths), p=lengths / lengths.sum())]
        first = rng.integers(max(len(stretch.labels) - left, 0) + 1)
        spectra.append(stretch.spectra[first : first + left])
        labels.append(stretch.labels[first : first + left])
        left -= len(labels[-1])
    colour = draw_equaliser(rng, 2.0)[:BANDS] * gain(rng.uniform(-4, 4))
    return torch.cat(spectra).flatten(0, 1).float() * colour, torch.cat(labels).float()


def _load_rehearsal() -> Banks:
    """The start of each of the demo's recordings."""
    groups = defaultdict(list)
    for source in earmark.demo_sources():
        samples = Audio(source.path, keep=[(0, _REHEARSED_S)]).samples()
        groups[source.kind].append([to_clip(piece) for piece in split_into_pieces(samples)])
    return {kind: Bank(kind, own) for kind, own in groups.items()}


def _compare(
    before: Network, after: Network, held_out: list[Stretch], layers: tuple[str, ...], labelled: Tensor
) -> Any:
    scored = [layer for layer, on in zip(layers, labelled, strict=True) if on]
    regions = {str(at): [(0.0, len(one.labels) * STEP_S)] for at, one in enumerate(held_out)}

    def make_timeline(values: Tensor, decision: earmark.Decision) -> Timeline:
        return decision.apply(Frames(values[:, labelled].float().numpy(), STEP_S, tuple(scored)), len(values) * STEP_S)

    def measure(network: Network) -> float | None:
        references, outputs = {}, {}
        for name, stretch in zip(regions, held_out, strict=True):
            with torch.no_grad():
                parts = [network(part.flatten(0, 1).float()[None])[0] for part in stretch.spectra.split(2048)]
            references[name] = make_timeline(stretch.labels, earmark.Decision())
            outputs[name] = make_timeline(torch.cat(parts).sigmoid(), DECISION)
        with warnings.catch_warnings(action="ignore"):
            return earmark.score(references, outputs, uem=regions, layers=scored).value("ser")

    seconds, old, new = round(sum(end for [(_, end)] in regions.values())), measure(before), measure(after)
    if old is None or new is None:
        return {"report": f"The {seconds} s that were held out have no label, so the gain is unknown."}
    if new > old:
        warnings.warn("Fine-tuning made the held-out audio worse; correct more clips", EarmarkWarning, stacklevel=2)
    report = f"SER on {seconds} s of held-out audio: {old:.1f} % before fine-tuning, {new:.1f} % after."
    return {"held_out_s": seconds, "ser_before": round(old, 2), "ser_after": round(new, 2), "report": report}
