"""The binary key segmenter's parameters."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal

from earmark import FeatureName
from earmark_plugins.limits import MOST_GAUSSIANS, require_within

if TYPE_CHECKING:
    from earmark import Examples
    from earmark_plugins.binary_key.model import BinaryKeyModel


@dataclass(frozen=True)
class BinaryKey:
    """Counts each frame's likeliest Gaussians in a pool, and matches a window's counts to each class's."""

    pooling: Literal["combinations", "layers"] = "combinations"
    features: FeatureName = "lfcc39"
    gaussians: int = 512
    top: int = 5
    similarity: Literal["cosine", "isds", "jaccard"] = "cosine"
    m: float = 0.1
    hop_s: float = 0.3
    context_s: float = 5.3
    silence: bool = True
    em_steps: int = 6
    variance_floor: float = 0.01
    seed: int = 0
    model_classes: ClassVar[tuple[str, ...]] = (
        "earmark_plugins.binary_key.model:BinaryKeyModel",
        "earmark_plugins.mixtures.gaussians:Gaussians",
    )

    def __post_init__(self) -> None:
        require_within(self, gaussians=(1, MOST_GAUSSIANS), top=(1, 64), m=(0.001, 1), hop_s=(0.01, 60))
        require_within(self, context_s=(self.hop_s, 600), em_steps=(1, 1000), variance_floor=(1e-4, 10))
        require_within(self, seed=(0, 2**32))

    def fit(self, examples: Examples) -> BinaryKeyModel:
        from earmark_plugins.binary_key.training import train_binary_key

        return train_binary_key(self, examples)
