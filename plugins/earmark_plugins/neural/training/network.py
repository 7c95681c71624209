"""The network in PyTorch, and the way between it and the ONNX file that runs without PyTorch."""

import copy
import io
import warnings

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from earmark import LAYERS
from earmark_plugins.neural.spectra import BANDS, FRAMES_PER_STEP

_WIDTH = 96
_NEARBY_STEPS = 33
_KERNEL_RMS = 0.125
"""Where weight decay holds a kernel's size. Under a normalisation, that size sets how fast the kernel learns."""


class Unit(nn.Module):
    """Convolution over time × frequency, batch normalisation, ReLU."""

    def __init__(
        self, inputs: int, outputs: int, kernel: tuple[int, int], stride: tuple[int, int] = (1, 1), gap: int = 1
    ) -> None:
        super().__init__()
        padding = (gap * (kernel[0] - 1) // 2, (kernel[1] - 1) // 2)
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, padding, (gap, 1), bias=False)
        self.norm: nn.Module = nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu_(self.norm(self.conv(x)))

    @torch.no_grad()
    def unfold(self, inputs: tuple[Tensor]) -> None:
        """Part a folded convolution into a plain one and a normalisation with the statistics of `inputs`."""
        assert self.conv.bias is not None
        deviation, mean = torch.std_mean(self.conv(*inputs), dim=(0, 2, 3))
        scale = _KERNEL_RMS / self.conv.weight.square().mean(dim=(1, 2, 3)).sqrt()
        norm = nn.BatchNorm2d(len(mean)).eval()
        norm.running_mean, norm.running_var = (mean - self.conv.bias) * scale, (deviation * scale) ** 2
        norm.weight.copy_((norm.running_var + norm.eps).sqrt() / scale)
        norm.bias.copy_(mean)
        self.conv.weight.mul_(scale[:, None, None, None])
        self.conv.bias, self.norm = None, norm


class Residual(nn.Module):
    """Adds what it sees at three steps that are `gap` apart."""

    def __init__(self, gap: int) -> None:
        super().__init__()
        self.look = Unit(_WIDTH, _WIDTH, (3, 1), gap=gap)
        self.mix = nn.Conv2d(_WIDTH, _WIDTH, 1)

    def forward(self, x: Tensor) -> Tensor:
        return torch.add(x, self.mix(self.look(x)))


class Surroundings(nn.Module):
    """Adds the mean and the peak of the nearby steps: music under speech shows mostly in the pauses."""

    def __init__(self) -> None:
        super().__init__()
        self.look = Unit(_WIDTH, _WIDTH, (1, 1))
        self.mix = nn.Conv2d(2 * _WIDTH, _WIDTH, 1)

    def forward(self, x: Tensor) -> Tensor:
        seen = self.look(x)
        peak = functional.max_pool2d(seen, (_NEARBY_STEPS, 1), 1, (_NEARBY_STEPS // 2, 0))
        return torch.add(x, self.mix(torch.cat([_nearby_mean(seen), peak], dim=1)))


class Network(nn.Module):
    """Mel power spectra (batch × frames × bands) to logits (batch × steps × layers)."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            Unit(2, 32, (4, 4), (2, 2)), Unit(32, 32, (3, 3), (2, 2)), Unit(32, 48, (3, 3), (2, 2))
        )
        self.again = Unit(48, 48, (3, 3))
        self.coarse = Unit(48, 64, (3, 3), (1, 2))
        self.flat = Unit(64 * BANDS // 16, _WIDTH, (1, 1))
        self.context = nn.Sequential(*map(Residual, (1, 2, 4)), Surroundings(), *map(Residual, (8, 16, 3)))
        self.last = Unit(_WIDTH, _WIDTH, (1, 1))
        self.out = nn.Conv2d(_WIDTH, len(LAYERS), 1)

    def forward(self, spectra: Tensor) -> Tensor:
        x = self.fine(_relative(spectra))
        x = self.coarse(x + self.again(x))
        x = self.flat(x.permute(0, 2, 3, 1).flatten(2).unsqueeze(2).permute(0, 3, 1, 2))
        logits: Tensor = self.out(self.last(self.context(x)))
        return logits[..., 0].transpose(1, 2).float()

    def folded(self) -> "Network":
        """A copy whose normalisations are frozen and merged into its convolutions."""
        network = copy.deepcopy(self).eval()
        for unit in network.modules():
            if isinstance(unit, Unit) and isinstance(unit.norm, nn.BatchNorm2d):
                unit.conv, unit.norm = nn.utils.fuse_conv_bn_eval(unit.conv, unit.norm), nn.Identity()
        return network

    def unfolded(self, spectra: Tensor) -> "Network":
        """A copy of a folded network that gives the same answers, and can train on audio like `spectra`."""
        network = copy.deepcopy(self)
        units = [unit for unit in network.modules() if isinstance(unit, Unit)]
        hooks = [unit.register_forward_pre_hook(Unit.unfold) for unit in units]
        with torch.no_grad():
            network(spectra)
        for hook in hooks:
            hook.remove()
        return network.train()


def _nearby_mean(x: Tensor) -> Tensor:
    return functional.avg_pool2d(x, (_NEARBY_STEPS, 1), 1, (_NEARBY_STEPS // 2, 0), count_include_pad=False)


def _relative(spectra: Tensor) -> Tensor:
    """Two views in log power that no gain changes: against the nearby level, and against each band's own."""
    steps = spectra.reshape(spectra.shape[0], -1, FRAMES_PER_STEP, BANDS)
    level = _nearby_mean(steps.mean(dim=(2, 3), keepdim=True).transpose(1, 2)).transpose(1, 2)
    overall = torch.log(steps / (level + 1e-14) + 1e-6)
    usual = _nearby_mean(overall.mean(dim=2, keepdim=True).permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
    views = [view.flatten(1, 2).unsqueeze(1) for view in (overall * 0.25 + 1, (overall - usual) * 0.5)]
    return torch.cat(views, dim=1)


def to_graph(network: Network) -> NDArray[np.uint8]:
    """The bytes of an ONNX file, whose weights keep their names."""
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The newer exporter would need one more package.
        torch.onnx.export(
            network.folded(),
            (torch.ones(1, 64 * FRAMES_PER_STEP, BANDS),),
            file,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=17,
            input_names=["spectra"],
            output_names=["logits"],
            dynamic_axes={"spectra": {1: "frames"}, "logits": {1: "steps"}},
        )
    return np.frombuffer(file.getvalue(), np.uint8)


def from_graph(graph: NDArray[np.uint8]) -> Network:
    """The folded network that `to_graph` wrote."""
    weights = onnx.load_from_string(graph.tobytes()).graph.initializer
    network = Network().folded()
    network.load_state_dict({item.name: torch.tensor(onnx.numpy_helper.to_array(item)) for item in weights})
    return network
