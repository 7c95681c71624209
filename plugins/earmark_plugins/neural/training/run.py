"""Pretraining: a run that a seed determines, and that carries on from its last checkpoint."""

import hashlib
import sys
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from rich.console import Console
from rich.progress import track
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from earmark import LAYERS, InputError, threads
from earmark_plugins.neural.training.bank import Bank, versions_of
from earmark_plugins.neural.training.mixer import programme
from earmark_plugins.neural.training.network import Network, to_graph
from earmark_plugins.neural.training.optimiser import Optimiser

_BATCH, _PEAK_RATE, _WARM_STEPS, _SAVE_STEPS = 12, 4e-3, 100, 500
_COOLING_SHARE = 0.6

Recording = tuple[Path, str, str]
"""A file, its kind (a layer, or singing) and its group."""


def pretrain(recordings: Sequence[Recording], work: Path, *, steps: int, seed: int, bfloat16: bool) -> Path:
    """Train from scratch, or from the checkpoint in `work`. Returns the ONNX file, which is also in `work`."""
    torch.set_num_threads(threads())
    torch.manual_seed(seed)
    banks = _banks(recordings, seed, work / "spectra")
    network = Network().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = Optimiser(network)
    stateful = [network, *optimiser.parts]
    listing = repr([(path.name, path.stat().st_size, kind, group) for path, kind, group in recordings])
    settings = {"steps": steps, "seed": seed, "audio": hashlib.sha256(listing.encode()).hexdigest()}
    checkpoint, weights, done = work / "checkpoint.pt", work / "weights.onnx", 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        if changed := [name for name in settings if saved["settings"][name] != settings[name]]:
            raise InputError(f"{checkpoint} is from a run with other {' and '.join(changed)}: delete it to start anew")
        for part, state in zip(stateful, saved["states"], strict=True):
            part.load_state_dict(state)
        done = saved["done"]

    losses, started = [], time.monotonic()
    for step in range(done + 1, steps + 1):
        rng = np.random.default_rng([seed, step])
        spectra, labels = map(torch.stack, zip(*(programme(banks, rng) for _ in range(_BATCH)), strict=True))
        with torch.autocast("cpu", enabled=bfloat16):
            logits = network(spectra)
        loss = binary_cross_entropy_with_logits(logits, labels * 0.99 + 0.005, reduction="none").mean(dim=(0, 1))
        network.zero_grad()
        torch.autograd.backward(loss.mean())
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step(_PEAK_RATE * min(step / _WARM_STEPS, 1, (steps + 1 - step) / (_COOLING_SHARE * steps)))
        losses.append(loss.detach())
        if step % _SAVE_STEPS == 0 or step == steps:
            states = [part.state_dict() for part in stateful]
            torch.save({"settings": settings, "done": step, "states": states}, work / "checkpoint.part")
            (work / "checkpoint.part").replace(checkpoint)
            weights.write_bytes(to_graph(network).tobytes())
            _report(step, steps, torch.stack(losses).mean(dim=0), (time.monotonic() - started) / (step - done))
            losses.clear()
    weights.write_bytes(to_graph(network).tobytes())
    return weights


def _banks(recordings: Sequence[Recording], seed: int, cache: Path) -> Mapping[str, Bank]:
    cache.mkdir(parents=True, exist_ok=True)
    clips: dict[str, dict[str, list[Tensor]]] = defaultdict(lambda: defaultdict(list))
    for path, kind, group in track(recordings, "Preparing audio", console=Console(stderr=True)):
        if versions := versions_of(path, kind, seed, cache):
            clips[kind][group] += versions
    for layer, folder in zip(LAYERS, ("speech", "music", "noise"), strict=True):
        if layer not in clips:
            raise InputError(f"There is no {folder} to train on: a sub-folder {folder}/ must hold some")
    return {kind: Bank(list(groups.values())) for kind, groups in clips.items()}


def _report(step: int, steps: int, losses: Tensor, step_s: float) -> None:
    by_layer = ", ".join(f"{layer} {loss:.3f}" for layer, loss in zip(LAYERS, losses.tolist(), strict=True))
    print(f"Step {step} of {steps}. Loss: {by_layer}. {(steps - step) * step_s / 60:.0f} min left", file=sys.stderr)
