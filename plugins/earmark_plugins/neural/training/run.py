"""Pretraining: a run that a seed determines, and that carries on from its last checkpoint."""

import copy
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
from rich.console import Console
from rich.progress import track
from torch import Tensor, nn
from torch.nn.functional import avg_pool1d, binary_cross_entropy_with_logits

from earmark import LAYERS, Audio, InputError, threads
from earmark_plugins.neural.spectra import BANDS
from earmark_plugins.neural.training.bank import Bank, load_versions
from earmark_plugins.neural.training.mixer import Banks, mix_example, set_level
from earmark_plugins.neural.training.network import WIDTH, Network, to_graph
from earmark_plugins.neural.training.optimiser import Optimiser
from earmark_plugins.neural.training.teacher import Pupil, Teacher

_BATCH, _PEAK_RATE, _WARM_STEPS, _SAVE_STEPS = 12, 4e-3, 100, 500
_COOLING_SHARE = 0.6
_LOSSES = (*LAYERS, "embedding", "classes")
_LOSS_WEIGHTS = (1 / 3, 1 / 3, 1 / 3, 4.0, 0.5)
_CALIBRATION = (0.7, 0.4, 0.3)
"""Added to each layer's logit. On audio unlike its own, the network is too slow to hear a layer under another."""

Recording = tuple[Path, str, str]
"""A file, its kind (a layer, or singing) and its group."""


@dataclass(frozen=True)
class Recipe:
    """All that determines a run. `rooms` are impulse responses, and `teacher` is YAMNet's file."""

    recordings: Sequence[Recording]
    rooms: Sequence[Path]
    teacher: Path | None
    steps: int
    seed: int

    def rate(self, step: int) -> float:
        warming = step / _WARM_STEPS
        cooling = (self.steps + 1 - step) / (_COOLING_SHARE * self.steps)
        return _PEAK_RATE * min(warming, 1, cooling)

    def settings(self) -> dict[str, object]:
        """What a checkpoint must have been made with."""
        listing = [(path.name, path.stat().st_size, kind, group) for path, kind, group in self.recordings]
        audio = hashlib.sha256(repr([listing, [path.name for path in self.rooms]]).encode()).hexdigest()
        return {"steps": self.steps, "seed": self.seed, "audio": audio, "teacher": self.teacher is not None}


def pretrain(recipe: Recipe, work: Path, *, bfloat16: bool) -> Path:
    """Train from scratch, or go on from the checkpoint in `work`. Returns the ONNX file, which is in `work` too."""
    torch.set_num_threads(threads())
    torch.set_flush_denormal(True)
    checkpoint, weights, settings = work / "checkpoint.pt", work / "weights.onnx", recipe.settings()
    torch.manual_seed(recipe.seed)
    network, pupil = Network(), Pupil(WIDTH)
    both = nn.ModuleList([network, pupil]).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = Optimiser(both)
    stateful = [both, *optimiser.parts]
    done = _restore(checkpoint, settings, stateful) if checkpoint.exists() else 0
    if done == recipe.steps:
        return weights

    teacher = Teacher(recipe.teacher) if recipe.teacher else None
    banks = _load_banks(recipe, teacher, work / "spectra")
    history, started = [], time.monotonic()
    for step in range(done + 1, recipe.steps + 1):
        batch = _mix_batch(banks, teacher, np.random.default_rng([recipe.seed, step]))
        with torch.autocast("cpu", enabled=bfloat16):
            losses = _measure_losses(network, pupil, *batch)
        both.zero_grad()
        torch.autograd.backward(losses @ torch.tensor(_LOSS_WEIGHTS[: len(losses)]))
        nn.utils.clip_grad_norm_(both.parameters(), 1.0)
        optimiser.step(recipe.rate(step))
        history.append(losses.detach())
        if step % _SAVE_STEPS == 0 or step == recipe.steps:
            weights.write_bytes(to_graph(_calibrate(network)).tobytes())
            states = [part.state_dict() for part in stateful]
            torch.save({"settings": settings, "done": step, "states": states}, work / "checkpoint.part")
            (work / "checkpoint.part").replace(checkpoint)
            _report(step, recipe.steps, torch.stack(history).mean(dim=0), (time.monotonic() - started) / (step - done))
            history.clear()
    return weights


def _calibrate(network: Network) -> Network:
    network = copy.deepcopy(network)
    assert network.out.bias is not None
    network.out.bias.data += torch.tensor(_CALIBRATION)
    return network


def _restore(checkpoint: Path, settings: Mapping[str, object], stateful: Sequence[Any]) -> int:
    """Load the checkpoint into each part, and return the number of steps that it has done."""
    saved = torch.load(checkpoint)
    if changed := [name for name in settings if saved["settings"].get(name) != settings[name]]:
        raise InputError(f"{checkpoint} is from a run with other {' and '.join(changed)}: delete it to start anew")
    for part, state in zip(stateful, saved["states"], strict=True):
        part.load_state_dict(state)
    return int(saved["done"])


def _mix_batch(banks: Banks, teacher: Teacher | None, rng: np.random.Generator) -> tuple[Tensor, Tensor, Tensor | None]:
    """The network's input, the labels, and what the teacher hears."""
    examples = [set_level(*mix_example(banks, rng), rng) for _ in range(_BATCH)]
    spectra = torch.stack([columns[:, :BANDS] for columns, _ in examples])
    labels = torch.stack([labels for _, labels in examples])
    if teacher is None:
        return spectra, labels, None
    return spectra, labels, torch.from_numpy(np.stack([teacher.listen(columns) for columns, _ in examples]))


def _measure_losses(network: Network, pupil: Pupil, spectra: Tensor, labels: Tensor, heard: Tensor | None) -> Tensor:
    described, levels = network.describe(spectra)
    logits = network.decide(described, levels)
    losses = binary_cross_entropy_with_logits(logits, labels * 0.99 + 0.005, _weigh_steps(labels), reduction="none")
    losses = losses.mean(dim=(0, 1))
    if heard is None:
        return losses
    return torch.cat([losses, pupil(described, heard)])


def _weigh_steps(labels: Tensor) -> Tensor:
    """A step counts more the more of its neighbours differ from it, so that short events and boundaries are learnt."""
    nearby = avg_pool1d(labels.transpose(1, 2), 17, 1, 8, count_include_pad=False).transpose(1, 2)
    return 1 + 4 * (labels - nearby).abs()


def _load_banks(recipe: Recipe, teacher: Teacher | None, cache: Path) -> Banks:
    cache.mkdir(parents=True, exist_ok=True)
    rooms = [Audio(path).samples() for path in recipe.rooms]
    listen = teacher.hear_speech_and_music if teacher else None
    clips: dict[str, dict[str, list[Tensor]]] = defaultdict(lambda: defaultdict(list))
    for path, kind, group in track(recipe.recordings, "Preparing audio", console=Console(stderr=True)):
        if versions := load_versions(path, kind, seed=recipe.seed, cache=cache, rooms=rooms, listen=listen):
            clips[kind][group] += versions
    for layer, folder in zip(LAYERS, ("speech", "music", "noise"), strict=True):
        if layer not in clips:
            raise InputError(f"There is no {folder} to train on: a sub-folder {folder}/ must hold some")
    return {kind: Bank(kind, list(groups.values())) for kind, groups in clips.items()}


def _report(step: int, steps: int, losses: Tensor, step_s: float) -> None:
    named = ", ".join(f"{name} {loss:.3f}" for name, loss in zip(_LOSSES, losses.tolist(), strict=False))
    print(f"Step {step} of {steps}. Loss: {named}. {(steps - step) * step_s / 60:.0f} min left", file=sys.stderr)
