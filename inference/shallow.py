"""The visibility paper's small CNN: one convolution, pooling, dropout and one dense layer."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from inference.hardware import Arrays, Batch
from inference.inputs import VIEWS
from inference.model import Finding, Model, to_heat
from labeling.media.pixels import Pixels

DROPOUT = 0.5
HEAT_SIDE = 32


class Shallow(Model):
    """Nothing is averaged over the patch, so it can learn that the landmark is in the middle."""

    cached = False

    def build_head(self) -> None:
        side = (self.recipe.size - 2) // 2  # after a 3x3 convolution and 2x2 pooling
        self.head = nn.Linear(self.trunk.channels[-1] * side * side, len(self.classes))

    def look(self, picture: Pixels) -> Arrays:
        return {"pixels": VIEWS[self.recipe.input](picture, self.recipe.size)}

    def forward(self, batch: Batch) -> Tensor:
        return self._logits(self.trunk(batch["pixels"])[-1])

    def find(self, batch: Batch, explain: bool) -> list[Finding]:
        features = self.trunk(batch["pixels"])[-1].float()
        logits = self._logits(features)
        # The head is linear, so a class's gradient is its weights, here against the others'.
        gradients = (self.head.weight - self.head.weight.mean(0))[logits.argmax(1)]
        by_channel = gradients.view(*features.shape[:2], -1).mean(2)
        maps = torch.einsum("nc,nchw->nhw", by_channel, features)
        heats = to_heat(functional.adaptive_avg_pool2d(maps, HEAT_SIDE))
        return [
            Finding(row, heat=heat if explain else None)
            for row, heat in zip(logits.cpu().numpy(), heats, strict=True)
        ]

    def _logits(self, features: Tensor) -> Tensor:
        logits: Tensor = self.head(functional.dropout(features.flatten(1), DROPOUT, self.training))
        return logits.float()
