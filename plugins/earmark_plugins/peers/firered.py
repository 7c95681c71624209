"""FireRedVAD's event model: speech, singing and music, every 10 ms."""

import functools
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

import numpy as np

from earmark import SAMPLE_RATE, Audio, Decision, Frames, InputError, cached, extracting
from earmark_plugins.framing import Floats, Framing, cut_chunks
from earmark_plugins.peers.weights import LOCAL, describe_missing, find_models_folder, join_rows

_SOURCE = "github.com/FireRedTeam/FireRedVAD, in pretrained_models/onnx_models/"
_FRAMING = Framing.centred(window=400, hop=160)
_FFT, _BANDS, _BATCH = 512, 80, 256
_CHUNK_FRAMES, _REACH_FRAMES = 12_000, 200
_ARK_HEAD = 15
_POOLED = 8
"""So many frames make one score, since its decision is far smoother than that."""


@dataclass(frozen=True)
class _FireRed:
    weights: Path = field(default_factory=lambda: find_models_folder() / "firered/fireredvad_aed.onnx", metadata=LOCAL)

    def missing(self) -> str | None:
        return describe_missing([self.weights, self.weights.with_name("cmvn.ark")], _SOURCE)


@dataclass(frozen=True)
class FireRedEvents(_FireRed):
    """FireRedVAD's probabilities of speech, singing and music, every 10 ms."""

    def __call__(self, audio: Audio) -> Frames:
        from earmark_plugins.runtime import open_session

        session = open_session(self.weights.read_bytes())
        mean, deviation = _read_normalisation(self.weights.with_name("cmvn.ark"))
        runs = _FRAMING.cut_runs(audio.blocks(), _BATCH)
        features = ((compute_filter_bank(_FRAMING.view_frames(samples)) - mean) / deviation for samples in runs)
        chunks = cut_chunks(features, _CHUNK_FRAMES, _REACH_FRAMES, _CHUNK_FRAMES)
        pieces = [session.run(None, {"feat": chunk[None]})[0][0, wanted] for chunk, wanted in chunks]
        return Frames(join_rows(pieces, 3), _FRAMING.hop / SAMPLE_RATE, ("speech", "singing", "music"))


@dataclass(frozen=True)
class FireRed(_FireRed):
    """FireRedVAD's event model, with its makers' thresholds. Singing counts as music."""

    layers: ClassVar[tuple[str, ...]] = ("sp", "mu")
    opt_in: ClassVar[bool] = True
    decision: ClassVar[Decision] = Decision(smooth_s=2.0, classes={"sp": {"threshold": 0.4}}, probabilities=True)

    def scores(self, audio: Audio) -> Frames:
        events = cached(FireRedEvents(self.weights), audio)
        speech, singing, music = events.values.T
        values = np.column_stack([speech, np.maximum(singing, music)])
        values = np.concatenate([values, values[-1:].repeat(-len(values) % _POOLED, axis=0)])
        return Frames(values.reshape(-1, _POOLED, 2).mean(axis=1), _POOLED * events.hop_s, self.layers)


def compute_filter_bank(frames: Floats) -> Floats:
    """Kaldi's log mel energies, without dither, of samples in the 16-bit range."""
    with extracting():
        centred = frames - frames.mean(axis=1, keepdims=True)
        emphasised = centred - np.float32(0.97) * np.hstack([centred[:, :1], centred[:, :-1]])
        window, filters = _make_filters()
        spectra = np.fft.rfft(emphasised * window, _FFT, norm="ortho")
        energies = (spectra.real**2 + spectra.imag**2) @ filters
        return np.asarray(np.log(np.maximum(energies, np.finfo(np.float32).eps)))


@functools.cache
def _make_filters() -> tuple[Floats, Floats]:
    window = np.hanning(_FRAMING.window) ** 0.85 * 2**15
    mels = np.log(700 + np.fft.rfftfreq(_FFT, 1 / SAMPLE_RATE))
    edges = np.linspace(np.log(700 + 20), mels[-1], _BANDS + 2)
    triangles = np.stack([np.interp(mels, edges[band : band + 3], [0, 1, 0]) for band in range(_BANDS)], axis=1)
    return window.astype(np.float32), (triangles * _FFT).astype(np.float32)


def _read_normalisation(path: Path) -> tuple[Floats, Floats]:
    """Kaldi's statistics: a row of sums that ends in their count, and a row of sums of squares."""
    content = path.read_bytes()[_ARK_HEAD:]
    if len(content) != 2 * (_BANDS + 1) * 8:
        raise InputError(f"{path}: is not FireRedVAD's file. Get it from {_SOURCE}")
    sums, squares = np.frombuffer(content, "<f8").reshape(2, -1)
    mean = sums[:-1] / sums[-1]
    return mean.astype(np.float32), np.sqrt(squares[:-1] / sums[-1] - mean**2).astype(np.float32)
