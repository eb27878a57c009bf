"""What the trainer and the predictor ask of a model, whatever its design."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from inference.hardware import Arrays, Batch, Hardware
from inference.recipes import Recipe
from inference.records import Box
from inference.trunks import Trunk
from labeling.media.pixels import Pixels


@dataclass(frozen=True)
class Finding:
    logits: NDArray[np.float32]
    box: Box | None = None
    heat: NDArray[np.uint8] | None = None


class Model(nn.Module, ABC):
    """A picture passes through `look`, then `encode`, then `forward` or `find`."""

    # Raised when `look` or `encode` changes, so that older features and models are not misread.
    version: ClassVar[int] = 1
    cached: ClassVar[bool] = True  # the trunk runs in `encode`, whose results are kept on disk

    def __init__(
        self, recipe: Recipe, classes: Sequence[str], background: str | None, trunk: Trunk
    ) -> None:
        super().__init__()
        self.recipe, self.classes, self.background = recipe, tuple(classes), background
        self.trunk = trunk.requires_grad_(recipe.weights != "frozen")
        self.build_head()

    def train(self, mode: bool = True) -> Model:
        super().train(mode)
        self.trunk.train(mode and self.recipe.weights != "frozen")
        return self

    @abstractmethod
    def build_head(self) -> None: ...

    @abstractmethod
    def look(self, picture: Pixels) -> Arrays:
        """The work that needs no network, done in a reader's thread."""

    def encode(self, looks: Sequence[Arrays], trunk: Trunk, hardware: Hardware) -> list[Arrays]:
        """For a cached design: the work that training does not change, done once a picture."""
        raise NotImplementedError

    def adapt(self, sample: Batch) -> None:
        """Sees some of the training set before training starts."""

    def loss(self, batch: Batch, targets: Tensor) -> tuple[Tensor, Tensor]:
        """Each picture's loss, and its logits."""
        logits = self(batch).float()
        return functional.cross_entropy(logits, targets, reduction="none"), logits

    @abstractmethod
    def find(self, batch: Batch, explain: bool) -> list[Finding]: ...


class Standardise(nn.Module):
    """Gives each feature zero mean and unit spread over the training set."""

    centre: Tensor
    spread: Tensor

    def __init__(self, features: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(features))
        self.register_buffer("spread", torch.ones(features))

    def fit(self, rows: Tensor) -> None:
        spread, self.centre = torch.std_mean(rows.float(), dim=0, correction=0)
        # The floor keeps a feature that barely varied in training from dominating when it does.
        self.spread = spread + 0.1 * spread.median() + 1e-3

    def forward(self, rows: Tensor) -> Tensor:
        return (rows - self.centre) / self.spread


def to_heat(maps: Tensor) -> NDArray[np.uint8]:
    """Each map's positive part, with its peak at 255."""
    maps = maps.float().relu()
    peaks = maps.amax((-2, -1), keepdim=True).clamp(min=1e-12)
    return (255 * maps / peaks).round().byte().cpu().numpy()
