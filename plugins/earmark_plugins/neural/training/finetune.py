"""Fine-tuning on a user's own labels, without losing what pretraining taught."""

import math
import warnings
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from earmark import LAYERS, EarmarkWarning, Examples, InputError, labels_at, threads
from earmark_plugins.neural.model import NeuralModel
from earmark_plugins.neural.spectra import BANDS, FRAMES_PER_STEP, STEP_S, spectra_of
from earmark_plugins.neural.training.mixer import EXAMPLE_STEPS, recoloured
from earmark_plugins.neural.training.network import from_graph, to_graph

_BATCH, _RATE = 8, 1e-4
_LEAST_UPDATES = 20
_HALF_TRUST_S = 300
"""With this much labelled audio, the weights end halfway between the pretrained and the tuned ones."""


def fine_tuned(model: NeuralModel, examples: Examples, *, passes: int, seed: int) -> NeuralModel:
    torch.set_num_threads(threads())
    spectra, labels = _prepared(examples)
    labelled = _labelled_layers(labels)
    lengths = np.array([len(steps) for steps in labels])
    updates = max(_LEAST_UPDATES, math.ceil(passes * lengths.sum() / (_BATCH * EXAMPLE_STEPS)))
    pretrained, network = from_graph(model.graph), from_graph(model.graph)
    optimiser = torch.optim.Adam(network.parameters())
    rng = np.random.default_rng(seed)
    for update in range(updates):
        inputs, references = [], []
        for index in rng.choice(len(lengths), _BATCH, p=lengths / lengths.sum()):
            # A recording shorter than an example is repeated.
            steps = (rng.integers(max(lengths[index] - EXAMPLE_STEPS, 0) + 1) + np.arange(EXAMPLE_STEPS)) % lengths[
                index
            ]
            inputs.append(recoloured(spectra[index][steps].flatten(0, 1).float(), rng))
            references.append(labels[index][steps])
        batch, targets = torch.stack(inputs), torch.stack(references).float()
        if not labelled.all():
            with torch.no_grad():
                targets = torch.where(labelled, targets, pretrained(batch).sigmoid())
        optimiser.zero_grad()
        torch.autograd.backward(binary_cross_entropy_with_logits(network(batch), targets * 0.99 + 0.005))
        optimiser.param_groups[0]["lr"] = _RATE * min((update + 1) / 10, 1, 2 * (1 - update / updates))
        optimiser.step()

    seconds = float(lengths.sum() * STEP_S)
    with torch.no_grad():
        for tuned, original in zip(network.parameters(), pretrained.parameters(), strict=True):
            tuned.lerp_(original, _HALF_TRUST_S / (_HALF_TRUST_S + seconds))
    return replace(model, graph=to_graph(network))


def _prepared(examples: Examples) -> tuple[list[Tensor], list[Tensor]]:
    """For each recording, its spectra (steps × frames × bands) and its labels (steps × layers)."""
    spectra, labels = [], []
    for audio, reference in examples:
        steps = torch.from_numpy(spectra_of(audio.blocks())).bfloat16().view(-1, FRAMES_PER_STEP, BANDS)
        spectra.append(steps)
        labels.append(torch.from_numpy(labels_at(reference, (np.arange(len(steps)) + 0.5) * STEP_S)))
    return spectra, labels


def _labelled_layers(labels: list[Tensor]) -> Tensor:
    """A layer that never occurs was probably not labelled, so its absence must teach nothing."""
    if not any(steps.any() for steps in labels):
        raise InputError("neural cannot be fine-tuned: the examples have no audio labelled speech, music or noise")
    labelled = torch.cat(labels).any(dim=0)
    if missing := [layer for layer, occurs in zip(LAYERS, labelled, strict=True) if not occurs]:
        message = f"The examples have no {' or '.join(missing)} label, so neural keeps its pretrained idea of that"
        warnings.warn(message, EarmarkWarning, stacklevel=2)
    return labelled
