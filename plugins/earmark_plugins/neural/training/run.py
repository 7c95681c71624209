"""Pretraining: a run that a seed determines, and that carries on from its last checkpoint."""

import hashlib
import sys
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from google.protobuf.message import DecodeError
from rich.console import Console
from rich.progress import track
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from earmark import LAYERS, InputError, threads
from earmark_plugins.neural.training.bank import WARP_SEMITONES, Bank, versions_of
from earmark_plugins.neural.training.mixer import programme
from earmark_plugins.neural.training.network import Network, from_graph, to_graph
from earmark_plugins.neural.training.optimiser import Optimiser

_BATCH, _PEAK_RATE, _WARM_STEPS, _SAVE_STEPS = 12, 4e-3, 100, 500
_COOLING_SHARE = 0.6

Recording = tuple[Path, str, str]
"""A file, its kind (a layer, or singing) and its group."""


@dataclass(frozen=True)
class Round:
    """One rise and fall of the learning rate. A later round peaks half as high, and warps the spectra."""

    recordings: Sequence[Recording]
    steps: int

    def rate(self, step: int) -> float:
        return _PEAK_RATE * min(step / _WARM_STEPS, 1, (self.steps + 1 - step) / (_COOLING_SHARE * self.steps))

    def settings(self, seed: int, start: Path | None) -> dict[str, object]:
        """What a checkpoint must have been made with."""
        listing = repr([(path.name, path.stat().st_size, kind, group) for path, kind, group in self.recordings])
        return {
            "steps": self.steps,
            "seed": seed,
            "audio": hashlib.sha256(listing.encode()).hexdigest(),
            "starting weights": start and hashlib.sha256(start.read_bytes()).hexdigest(),
        }


def pretrain(rounds: Sequence[Round], work: Path, *, seed: int, bfloat16: bool, start: Path | None = None) -> Path:
    """Train from scratch or from the ONNX file `start`, going on from any checkpoints in `work`.

    Each round starts from the ONNX file of the one before. Returns the last of them, which is in `work`.
    """
    torch.set_num_threads(threads())
    for number, current in enumerate(rounds, 1):
        start = _trained(current, start, work / f"round-{number}", seed, bfloat16)
    assert start is not None
    return start


def _trained(current: Round, start: Path | None, folder: Path, seed: int, bfloat16: bool) -> Path:
    checkpoint, weights, settings = folder / "checkpoint.pt", folder / "weights.onnx", current.settings(seed, start)
    saved = _saved(checkpoint, settings)
    banks = _banks(current.recordings, seed, folder.with_name("spectra"), warped=start is not None)
    network = _first_network(start, banks, seed).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = Optimiser(network)
    stateful, done = [network, *optimiser.parts], saved["done"]
    for part, state in zip(stateful, saved["states"], strict=False):
        part.load_state_dict(state)

    folder.mkdir(exist_ok=True)
    losses, started = [], time.monotonic()
    for step in range(done + 1, current.steps + 1):
        rng = np.random.default_rng([seed, step, start is not None])
        losses.append(_gradients(network, *_batch(banks, _BATCH, rng), bfloat16))
        optimiser.step(current.rate(step) / (2 if start else 1))
        if step % _SAVE_STEPS == 0 or step == current.steps:
            states = [part.state_dict() for part in stateful]
            torch.save({"settings": settings, "done": step, "states": states}, folder / "checkpoint.part")
            (folder / "checkpoint.part").replace(checkpoint)
            weights.write_bytes(to_graph(network).tobytes())
            _report(step, current.steps, torch.stack(losses).mean(dim=0), (time.monotonic() - started) / (step - done))
            losses.clear()
    weights.write_bytes(to_graph(network).tobytes())
    return weights


def _saved(checkpoint: Path, settings: Mapping[str, object]) -> dict[str, Any]:
    if not checkpoint.exists():
        return {"done": 0, "states": []}
    saved: dict[str, Any] = torch.load(checkpoint)
    if changed := [name for name in settings if saved["settings"][name] != settings[name]]:
        raise InputError(f"{checkpoint} is from a run with other {' and '.join(changed)}: delete it to start anew")
    return saved


def _first_network(start: Path | None, banks: Mapping[str, Bank], seed: int) -> Network:
    torch.manual_seed(seed)
    if start is None:
        return Network()
    try:
        folded = from_graph(np.fromfile(start, np.uint8))
    except (DecodeError, RuntimeError):
        raise InputError(f"{start} does not hold the weights of Earmark's network") from None
    spectra, _ = _batch(banks, 8 * _BATCH, np.random.default_rng(seed))
    return folded.unfolded(spectra)


def _batch(banks: Mapping[str, Bank], size: int, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    spectra, labels = zip(*(programme(banks, rng) for _ in range(size)), strict=True)
    return torch.stack(spectra), torch.stack(labels)


def _gradients(network: Network, spectra: Tensor, labels: Tensor, bfloat16: bool) -> Tensor:
    """Set the gradients from one batch, and return each layer's loss."""
    with torch.autocast("cpu", enabled=bfloat16):
        logits = network(spectra)
    loss = binary_cross_entropy_with_logits(logits, labels * 0.99 + 0.005, reduction="none").mean(dim=(0, 1))
    network.zero_grad()
    torch.autograd.backward(loss.mean())
    torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
    return loss.detach()


def _banks(recordings: Sequence[Recording], seed: int, cache: Path, *, warped: bool) -> Mapping[str, Bank]:
    cache.mkdir(parents=True, exist_ok=True)
    clips: dict[str, dict[str, list[Tensor]]] = defaultdict(lambda: defaultdict(list))
    for path, kind, group in track(recordings, "Preparing audio", console=Console(stderr=True)):
        if versions := versions_of(path, kind, seed, cache):
            clips[kind][group] += versions
    for layer, folder in zip(LAYERS, ("speech", "music", "noise"), strict=True):
        if layer not in clips:
            raise InputError(f"There is no {folder} to train on: a sub-folder {folder}/ must hold some")
    return {kind: Bank(list(groups.values()), WARP_SEMITONES[kind] * warped) for kind, groups in clips.items()}


def _report(step: int, steps: int, losses: Tensor, step_s: float) -> None:
    by_layer = ", ".join(f"{layer} {loss:.3f}" for layer, loss in zip(LAYERS, losses.tolist(), strict=True))
    print(f"Step {step} of {steps}. Loss: {by_layer}. {(steps - step) * step_s / 60:.0f} min left", file=sys.stderr)
