"""Finds the event among a picture's windows, then classifies the windows that hold it."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from inference.hardware import Arrays, Batch, Hardware
from inference.model import Finding, Model, Standardise, to_heat
from inference.records import Box
from inference.trunks import Trunk
from inference.windows import cut
from labeling.media.pixels import Pixels


class Finder(Model):
    chunk = 1

    def build_head(self) -> None:
        features = sum(self.trunk.channels)
        self.standardise = Standardise(features)
        self.head = nn.Sequential(
            nn.Linear(features, 64), nn.ReLU(), nn.Linear(64, len(self.classes))
        )

    def look(self, picture: Pixels, boxes: Sequence[Box]) -> Arrays:
        crops, places = cut(picture, self.recipe.size, boxes)
        return {"crops": crops, "places": places, "extent": np.array(picture.shape[1::-1])}

    def encode(self, looks: Sequence[Arrays], trunk: Trunk, hardware: Hardware) -> list[Arrays]:
        found: list[Arrays] = []
        for look in looks:
            stages = trunk(hardware.send(look["crops"]))
            rows = torch.cat([stage.float().mean((2, 3)) for stage in stages], 1).half()
            found.append(
                {"features": rows.cpu().numpy()} | {k: look[k] for k in ("places", "extent")}
            )
        return found

    def adapt(self, sample: Batch) -> None:
        self.standardise.fit(sample["features"].flatten(0, 1))

    def _windows(self, batch: Batch) -> Tensor:
        events = torch.tensor([name != self.background for name in self.classes])
        votes: Tensor = self.head(self.standardise(batch["features"]))
        return torch.where(events.to(votes.device), votes, 0)

    def forward(self, batch: Batch) -> Tensor:
        return self._windows(batch).logsumexp(1)

    def find(self, batch: Batch, explain: bool) -> list[Finding]:
        votes, findings = self._windows(batch), []
        for each, places, extent in zip(votes, batch["places"], batch["extent"], strict=True):
            logits = each.logsumexp(0)
            x, y, side = places[each[:, logits.argmax()].argmax()].tolist()
            box = (round(max(x - side / 2, 0)), round(max(y - side / 2, 0)), int(side), int(side))
            cells = (torch.arange(48, device=votes.device) + 0.5) / 48
            across, down = (
                (-8 * ((cells * extent[k] - places[:, k, None]) / places[:, 2:]) ** 2).exp()
                for k in (0, 1)
            )
            heat = torch.einsum("w,wy,wx->yx", each[:, logits.argmax()].softmax(0), down, across)
            empty = self.classes[logits.argmax()] == self.background
            findings.append(
                Finding(
                    logits.cpu().numpy(), None if empty else box, to_heat(heat) if explain else None
                )
            )
        return findings
