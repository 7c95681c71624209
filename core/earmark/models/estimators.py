"""scikit-learn estimators as bytes, through skops, which builds only the types that are trusted."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import skops.io

from earmark_scorer import InputError

_ALSO_TRUSTED = re.compile(
    r"sklearn\.("
    r"tree\._tree\.Tree|ensemble\._hist_gradient_boosting\.predictor\.TreePredictor"
    r"|neighbors\._(kd|ball)_tree\.\w+Tree|metrics\._dist_metrics\.\w+Distance\d+"
    r"|neural_network\._stochastic_optimizers\.\w+Optimizer|calibration\._\w+(Classifier|Calibration|Scaling)"
    r"|feature_selection\._univariate_selection\.(f_classif|chi2)"
    r"|metrics\._scorer\._PassthroughScorer|model_selection\._split\.\w+Fold"
    r")"
)
"""Parts of ordinary estimators that skops leaves to its caller. They call nothing that a file names."""


def dump_estimator(estimator: object, where: str) -> bytes:
    try:
        content: bytes = skops.io.dumps(estimator)
        load_estimator(content)
    except (InputError, TypeError) as error:
        raise InputError(f"{where} {error}") from None
    return content


def load_estimator(content: bytes) -> Any:
    unknown = skops.io.get_untrusted_types(data=content)
    if strange := [name for name in unknown if not _ALSO_TRUSTED.fullmatch(name)]:
        raise InputError(f"holds {', '.join(strange)}, which cannot be opened safely")
    estimator = skops.io.loads(content, trusted=unknown)
    for part in _walk(estimator, set()):
        if type(part).__name__ == "Tree":
            _check_branches(part.children_left, part.children_right, part.children_left >= 0)
            if part.feature.max(initial=0) >= max(part.n_features, 1):
                raise InputError("holds a damaged tree")
        elif type(part).__name__ == "TreePredictor":
            _check_branches(part.nodes["left"], part.nodes["right"], part.nodes["is_leaf"] == 0)
    return estimator


def _walk(value: Any, seen: set[int]) -> Iterator[Any]:
    if id(value) in seen:
        return
    seen.add(id(value))
    yield value
    parts = getattr(value, "__dict__", {}) if type(value).__module__.startswith("sklearn.") else value
    if isinstance(parts, dict):
        parts = list(parts.values())
    if isinstance(parts, np.ndarray) and parts.dtype.hasobject:
        parts = list(parts.flat)
    for part in parts if isinstance(parts, list | tuple) else ():
        yield from _walk(part, seen)


def _check_branches(left: np.ndarray, right: np.ndarray, forks: np.ndarray) -> None:
    """scikit-learn follows a tree's branches unchecked, so each must lead to a later node."""
    places = np.flatnonzero(forks)
    if not all(((children[forks] > places) & (children[forks] < len(forks))).all() for children in (left, right)):
        raise InputError("holds a damaged tree")
