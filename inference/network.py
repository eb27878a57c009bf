"""The papers' design: a whole backbone, average pooling and one linear layer."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from inference.hardware import Arrays, Batch
from inference.inputs import VIEWS
from inference.model import Finding, Model, to_heat
from labeling.media.pixels import Pixels

# The TLE paper names its augmentations but gives no ranges. These keep an event in the picture.
TURN = math.radians(20)
SHIFT = 0.1  # of half the side
CROP = 0.15  # the most of the side that is cut away
CONTRAST = 0.25
BRIGHTNESS = 20  # grey levels


class Network(Model):
    cached = False

    def build_head(self) -> None:
        self.head = nn.Linear(self.trunk.channels[-1], len(self.classes))

    def look(self, picture: Pixels) -> Arrays:
        return {"pixels": VIEWS[self.recipe.input](picture, self.recipe.size)}

    def forward(self, batch: Batch) -> Tensor:
        return self._votes(batch).mean((1, 2))

    def find(self, batch: Batch, explain: bool) -> list[Finding]:
        votes = self._votes(batch)
        logits = votes.mean((1, 2))
        # Under average pooling and a linear layer, a class's votes are its Grad-CAM map.
        chosen = (votes - votes.mean(3, keepdim=True))[range(len(votes)), ..., logits.argmax(1)]
        return [
            Finding(row, heat=heat if explain else None)
            for row, heat in zip(logits.cpu().numpy(), to_heat(chosen), strict=True)
        ]

    def _votes(self, batch: Batch) -> Tensor:
        """The logits of each cell of the last feature map."""
        pixels = batch["pixels"]
        if self.training and self.recipe.augment:
            pixels = augmented(pixels)
        votes: Tensor = self.head(self.trunk(pixels)[-1].permute(0, 2, 3, 1).float())
        return votes.float()


def augmented(pixels: Tensor) -> Tensor:
    """Each picture turned, moved, cropped, mirrored and relit at random, on its own device."""
    draws = 2 * torch.rand(7, len(pixels), device=pixels.device) - 1
    turn, right, down, crop, mirror, contrast, brightness = draws
    zoom, side = 1 - CROP * crop.abs(), torch.where(mirror < 0, -1, 1)
    cos, sin = zoom * (TURN * turn).cos(), zoom * (TURN * turn).sin()
    warps = torch.stack([side * cos, -sin, SHIFT * right, side * sin, cos, SHIFT * down], dim=1)
    planes: Tensor = pixels.permute(0, 3, 1, 2).float()
    with torch.autocast(pixels.device.type, enabled=False):  # half precision misplaces pixels
        grid = functional.affine_grid(warps.view(-1, 2, 3), list(planes.shape), False)
        planes = functional.grid_sample(planes, grid, padding_mode="border", align_corners=False)
    mean = planes.mean((1, 2, 3), keepdim=True)
    gain, lift = 1 + CONTRAST * contrast, BRIGHTNESS * brightness
    planes = (planes - mean) * gain.view(-1, 1, 1, 1) + mean + lift.view(-1, 1, 1, 1)
    return planes.clamp(0, 255).permute(0, 2, 3, 1).contiguous()
