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

WIDTH = 160
_NEARBY_STEPS = 25


class Unit(nn.Module):
    """Convolution over time × frequency, batch normalisation, ReLU."""

    def __init__(
        self, inputs: int, outputs: int, kernel: tuple[int, int], stride: tuple[int, int] = (1, 1), gap: int = 1
    ) -> None:
        super().__init__()
        time_padding = gap * ((kernel[0] - stride[0] + 1) // 2)
        band_padding = (kernel[1] - stride[1] + 1) // 2
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, (time_padding, band_padding), (gap, 1), bias=False)
        self.norm: nn.Module = nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu_(self.norm(self.conv(x)))


class Residual(nn.Module):
    """Adds what it sees at three steps that are `gap` apart."""

    def __init__(self, gap: int) -> None:
        super().__init__()
        self.look = Unit(WIDTH, WIDTH, (3, 1), gap=gap)
        self.mix = nn.Conv2d(WIDTH, WIDTH, 1)

    def forward(self, x: Tensor) -> Tensor:
        return torch.add(x, self.mix(self.look(x)))


class Surroundings(nn.Module):
    """Adds the mean and the peak of the nearby steps: music under speech shows mostly in the pauses."""

    def __init__(self) -> None:
        super().__init__()
        self.look = Unit(WIDTH, WIDTH // 2, (1, 1))
        self.mix = nn.Conv2d(WIDTH, WIDTH, 1)

    def forward(self, x: Tensor) -> Tensor:
        seen = self.look(x)
        peak = functional.max_pool2d(seen, (_NEARBY_STEPS, 1), 1, (_NEARBY_STEPS // 2, 0))
        return torch.add(x, self.mix(torch.cat([_nearby_mean(seen), peak], dim=1)))


class Network(nn.Module):
    """Mel power spectra (batch × frames × bands) to logits (batch × steps × classes)."""

    def __init__(self, classes: int = len(LAYERS)) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            Unit(2, 48, (6, 8), (4, 4)), Unit(48, 48, (3, 3), (1, 2)), Unit(48, 64, (3, 3), (2, 2))
        )
        self.again = Unit(64, 64, (3, 3))
        self.coarse = Unit(64, 96, (3, 3), (1, 2))
        self.flat = Unit(96 * BANDS // 32, WIDTH, (1, 1))
        self.near = nn.Sequential(Residual(1), Residual(2))
        self.level = nn.Conv2d(2, WIDTH, 1)
        self.context = nn.Sequential(Residual(4), Surroundings(), Residual(9), Residual(1))
        self.last = Unit(WIDTH, WIDTH, (1, 1))
        self.out = nn.Conv2d(WIDTH, classes, 1)

    def forward(self, spectra: Tensor) -> Tensor:
        return self.decide(*self.describe(spectra))

    def describe(self, spectra: Tensor) -> tuple[Tensor, Tensor]:
        """What each step sounds like, whatever the gain, and apart from that its level: batch × values × steps × 1."""
        views, levels = _take_views(spectra)
        x = self.fine(views)
        x = self.coarse(x + self.again(x))
        x = self.flat(x.permute(0, 2, 3, 1).flatten(2).unsqueeze(2).permute(0, 3, 1, 2))
        return self.near(x), levels

    def decide(self, described: Tensor, levels: Tensor) -> Tensor:
        logits: Tensor = self.out(self.last(self.context(described + self.level(levels))))
        return logits[..., 0].transpose(1, 2).float()

    def fold(self) -> "Network":
        """A copy whose normalisations are frozen and merged into its convolutions."""
        network = copy.deepcopy(self).eval()
        for unit in network.modules():
            if isinstance(unit, Unit) and isinstance(unit.norm, nn.BatchNorm2d):
                unit.conv, unit.norm = nn.utils.fuse_conv_bn_eval(unit.conv, unit.norm), nn.Identity()
        return network


def _nearby_mean(x: Tensor) -> Tensor:
    return functional.avg_pool2d(x, (_NEARBY_STEPS, 1), 1, (_NEARBY_STEPS // 2, 0), count_include_pad=False)


def _take_views(spectra: Tensor) -> tuple[Tensor, Tensor]:
    """Two views in log power that no gain changes, against the nearby level and against each band's own.

    With them come the log levels of each step and of its surroundings, which tell noise from a recording's floor.
    """
    steps = spectra.reshape(spectra.shape[0], -1, FRAMES_PER_STEP, BANDS)
    own = steps.mean(dim=(2, 3), keepdim=True).transpose(1, 2)
    nearby = _nearby_mean(own)
    overall = torch.log(steps / (nearby.transpose(1, 2) + 1e-14) + 1e-6)
    usual = _nearby_mean(overall.mean(dim=2, keepdim=True).permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
    views = [view.flatten(1, 2).unsqueeze(1) for view in (overall * 0.25 + 1, (overall - usual) * 0.5)]
    levels = torch.log(torch.cat([own, nearby], dim=1) + 1e-13) * 0.25 + 3
    return torch.cat(views, dim=1), levels


def to_graph(network: Network) -> NDArray[np.uint8]:
    """The bytes of an ONNX file, whose weights keep their names."""
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The newer exporter would need one more package.
        torch.onnx.export(
            network.fold(),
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
    initializers = onnx.load_from_string(graph.tobytes()).graph.initializer
    weights = {item.name: torch.tensor(onnx.numpy_helper.to_array(item)) for item in initializers}
    network = Network(len(weights["out.bias"])).fold()
    network.load_state_dict(weights)
    return network
