"""A small head on a frozen backbone's pooled features, which are computed once and cached."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from inference.hardware import Arrays, Batch, Hardware
from inference.inputs import VIEWS
from inference.model import Finding, Model, Standardise, to_heat
from inference.records import Box
from inference.trunks import Trunk
from labeling.media.pixels import Pixels


class Probe(Model):
    def build_head(self) -> None:
        features = 2 * sum(self.trunk.channels)
        self.standardise = Standardise(features)
        self.head = nn.Sequential(nn.Dropout(0.2), nn.Linear(features, len(self.classes)))

    def look(self, picture: Pixels, boxes: Sequence[Box]) -> Arrays:
        return {"pixels": VIEWS[self.recipe.input](picture, self.recipe.size)}

    def encode(self, looks: Sequence[Arrays], trunk: Trunk, hardware: Hardware) -> list[Arrays]:
        stages = [stage.float() for stage in trunk(hardware.stack(looks)["pixels"])]
        pooled = torch.cat([p for s in stages for p in (s.mean((2, 3)), s.amax((2, 3)))], dim=1)
        cells = stages[-2].half().cpu().numpy()
        return [
            {"features": row, "cells": each}
            for row, each in zip(pooled.half().cpu().numpy(), cells, strict=True)
        ]

    def adapt(self, sample: Batch) -> None:
        self.standardise.fit(sample["features"])

    def forward(self, batch: Batch) -> Tensor:
        logits: Tensor = self.head(self.standardise(batch["features"]))
        return logits

    def find(self, batch: Batch, explain: bool) -> list[Finding]:
        with torch.enable_grad():
            features = batch["features"].float().requires_grad_()
            logits = self({"features": features})
            (slopes,) = torch.autograd.grad((logits.amax(1) - logits.mean(1)).sum(), features)
        weights = slopes.split([2 * c for c in self.trunk.channels], dim=1)[-2]
        cells = batch["cells"].float()
        cells = cells - cells.mean((2, 3), keepdim=True)
        heats = to_heat(torch.einsum("nkc,nchw->nhw", weights.unflatten(1, (2, -1)), cells))
        return [
            Finding(row, heat=heat if explain else None)
            for row, heat in zip(logits.detach().cpu().numpy(), heats, strict=True)
        ]
