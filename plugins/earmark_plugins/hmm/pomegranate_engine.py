"""The one-step system's EM and Viterbi, done by pomegranate.

Its `DenseHMM.fit` turns to NaN in many dimensions and its `predict` is posterior decoding, so training
alternates `viterbi` with `GeneralMixtureModel.fit`. It never applies `min_cov`, so the floor is set here.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from pomegranate.distributions import Normal
from pomegranate.gmm import GeneralMixtureModel
from pomegranate.hmm import DenseHMM

from earmark_plugins.hmm.loop import ClassLoop, Indices
from earmark_plugins.hmm.viterbi import Logs
from earmark_plugins.mixtures.gaussians import Gaussians, Matrix

_LEAST_WEIGHT = 1e-6


class _FlooredNormal(Normal):  # type: ignore[misc]
    floor: torch.Tensor

    def from_summaries(self) -> None:
        if float(self._w_sum.min()) > _LEAST_WEIGHT:
            means = self._xw_sum / self._w_sum
            self.means.copy_(means)
            self.covs.copy_(torch.maximum(self._xxw_sum / self._w_sum - means**2, self.floor))
        self._reset_cache()


@dataclass(frozen=True, eq=False)
class PomegranateLoop(ClassLoop):
    """The same parameters and topology as `ClassLoop`, on another engine."""

    @staticmethod
    def best_path(states: Sequence[Gaussians], values: Matrix, starts: Logs, moves: Logs, ends: Logs) -> Indices:
        if len(states) == 1:
            return np.zeros(len(values), np.int64)
        return np.asarray(dense_hmm(states, starts, moves, ends).viterbi(torch.tensor(values)[None])[0], np.int64)

    @staticmethod
    def reestimate(mixture: Gaussians, values: Matrix, floor: Matrix) -> Gaussians:
        model = mixture_model(mixture)
        for normal in model.distributions:
            normal.floor = torch.tensor(floor)
        model.fit(torch.tensor(values))
        return Gaussians(
            np.stack([normal.means.numpy() for normal in model.distributions]),
            np.stack([normal.covs.numpy() for normal in model.distributions]),
            np.log(np.maximum(model.priors.numpy(), _LEAST_WEIGHT)),
        )


def mixture_model(mixture: Gaussians) -> Any:
    normals = [
        _FlooredNormal(torch.tensor(mean), torch.tensor(variance), covariance_type="diag")
        for mean, variance in zip(mixture.means, mixture.variances, strict=True)
    ]
    priors = torch.softmax(torch.tensor(mixture.log_weights, dtype=torch.float64), 0).float()
    return GeneralMixtureModel(normals, priors=priors, max_iter=1)


def dense_hmm(states: Sequence[Gaussians], starts: Logs, moves: Logs, ends: Logs) -> Any:
    model = DenseHMM([mixture_model(state) for state in states])
    # Set as logs: the constructor takes probabilities, in which the insertion penalty would underflow.
    for name, logs in (("starts", starts), ("edges", moves), ("ends", ends)):
        setattr(model, name, torch.nn.Parameter(torch.tensor(logs, dtype=torch.float32), requires_grad=False))
    model._initialized = True
    return model
