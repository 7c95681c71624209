"""Muon for the hidden convolutions, which learns more than Adam from the same data, and AdamW for the rest."""

import torch
from torch import Tensor, nn


class Optimiser:
    def __init__(self, network: nn.Module) -> None:
        self._hidden = [weight for weight in network.parameters() if _is_hidden(weight)]
        # PyTorch's Muon takes only matrices, so it is given views of the kernels, which lie channels last.
        self._matrices = [_as_matrix(weight.detach()) for weight in self._hidden]
        others = [weight for weight in network.parameters() if all(weight is not own for own in self._hidden)]
        self.parts = [
            torch.optim.Muon(self._matrices, weight_decay=0.1, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01),
        ]

    def step(self, rate: float) -> None:
        for matrix, weight in zip(self._matrices, self._hidden, strict=True):
            assert weight.grad is not None
            matrix.grad = _as_matrix(weight.grad)
        for part in self.parts:
            part.param_groups[0]["lr"] = rate
            part.step()


def _as_matrix(kernels: Tensor) -> Tensor:
    return kernels.permute(0, 2, 3, 1).view(len(kernels), -1)


def _is_hidden(weight: Tensor) -> bool:
    """A kernel with more than a few outputs and inputs."""
    return weight.ndim == 4 and min(len(weight), weight[0].numel()) > 3
