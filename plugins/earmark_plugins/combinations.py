"""Sets of layers as numbers, for systems that give each instant one class. Bit i says whether layer i is on."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from earmark import LAYERS, Examples, InputError, Timeline, labels_at

Codes = NDArray[np.int64]

_MOST_LAYERS = 62
_LEAST_S, _GRID_S = 1.0, 0.05


def find_layers(examples: Examples) -> tuple[str, ...]:
    classes = examples.vocabulary.classes
    if len(classes) > _MOST_LAYERS:
        raise InputError(f"It learns at most {_MOST_LAYERS} classes, not {len(classes)}; choose some with --layers")
    return LAYERS if set(classes) <= set(LAYERS) else classes


def encode(reference: Timeline, times: ArrayLike, layers: Sequence[str]) -> Codes:
    return np.asarray(labels_at(reference, times, layers) @ (1 << np.arange(len(layers))))


def decode(codes: ArrayLike, layers: Sequence[str]) -> NDArray[np.bool_]:
    """Codes × layers."""
    return np.asarray(np.asarray(codes)[:, None] >> np.arange(len(layers)) & 1, np.bool_)


def name_code(code: int, layers: Sequence[str]) -> str:
    return "+".join(layer for layer, on in zip(layers, decode([code], layers)[0], strict=True) if on) or "none"


def list_codes(examples: Examples, layers: tuple[str, ...]) -> list[int]:
    """The combinations to learn, the empty one first: all of the default layers', or else those that occur."""
    if layers == LAYERS:
        return list(range(2 ** len(LAYERS)))
    grids = (encode(reference, np.arange(0, reference.end, _GRID_S), layers) for _, reference in examples)
    codes, counts = np.unique(np.concatenate(list(grids)), return_counts=True)
    return sorted({0, *codes[counts * _GRID_S >= _LEAST_S].tolist()})


def split_best(values: NDArray[np.floating], on: NDArray[np.bool_], worst: float) -> NDArray[np.float64]:
    """From rows × classes, the best value with each layer on and the best with it off: 2 × rows × layers."""
    sides = [[values[:, own].max(axis=1, initial=worst) for own in side.T] for side in (on, ~on)]
    return np.array(sides, np.float64).transpose(0, 2, 1)
