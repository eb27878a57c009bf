"""Small heads on what changed in a composite. The backbone is frozen, and runs once a picture.

Four heads are trained apart and then vote. Trained as one, the thousands of pretrained features
fit a few hundred labels at once, and leave the plain measures nothing to learn from.
"""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from inference.changes import GLOWS, MEASURES, change
from inference.hardware import Arrays, Batch, Hardware
from inference.model import Finding, Model, Standardise, to_heat
from inference.trunks import Trunk
from labeling.media.pixels import Pixels

HIDDEN = 32
LOCAL_STAGE = -2  # stride 16: fine enough for a bird, and small enough to cache
TAILS = 8  # degrees of freedom: heavy enough that an odd glow does not outvote the other heads


class Probe(Model):
    version = 2

    def build_head(self) -> None:
        classes, local = len(self.classes), self.trunk.channels[LOCAL_STAGE]
        widths = {"pooled": 2 * sum(self.trunk.channels), "cells": local, "measures": MEASURES}
        self.standardise = nn.ModuleDict({name: Standardise(n) for name, n in widths.items()})
        self.whole = nn.Sequential(nn.Dropout(0.6), nn.Linear(widths["pooled"], classes))
        self.spot = nn.Sequential(nn.Linear(local, HIDDEN), nn.ReLU())
        self.spots = nn.Linear(2 * HIDDEN, classes)
        self.measured = nn.Sequential(
            nn.Linear(MEASURES, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, classes)
        )
        self.usual_glow = nn.Parameter(torch.zeros(2, classes, GLOWS))  # centres, log spreads

    def look(self, picture: Pixels) -> Arrays:
        return vars(change(picture, self.recipe.size))

    def encode(self, looks: Sequence[Arrays], trunk: Trunk, hardware: Hardware) -> list[Arrays]:
        batch = hardware.stack(looks)
        stages = [stage.permute(0, 2, 3, 1).float() for stage in trunk(batch["pixels"])]
        pooled = [part for stage in stages for part in (stage.mean((1, 2)), stage.amax((1, 2)))]
        cells = stages[LOCAL_STAGE]
        steps = cells.abs().amax((1, 2)).clamp(min=1e-6) / 127  # a byte a value halves the cache
        encoded = {
            "pooled": torch.cat(pooled, dim=1).half(),
            "cells": (cells / steps[:, None, None]).round().to(torch.int8),
            "steps": steps,
            "measures": batch["measures"],
        }
        columns = {name: each.contiguous().cpu().numpy() for name, each in encoded.items()}
        return [{name: each[at] for name, each in columns.items()} for at in range(len(looks))]

    def adapt(self, sample: Batch) -> None:
        for name, values in _features(sample).items():
            self.standardise[name].fit(values.flatten(0, -2))  # type: ignore[operator]

    def forward(self, batch: Batch) -> Tensor:
        return _tally(*self._votes(_features(batch)))

    def loss(self, batch: Batch, targets: Tensor) -> tuple[Tensor, Tensor]:
        votes, likelihoods = self._votes(_features(batch))
        losses = [functional.cross_entropy(each, targets, reduction="none") for each in votes]
        losses.append(functional.nll_loss(likelihoods, targets, reduction="none"))
        logits = _tally(votes, likelihoods)
        return torch.stack(losses).sum(0), logits

    def find(self, batch: Batch, explain: bool) -> list[Finding]:
        features = _features(batch)
        with torch.set_grad_enabled(explain):
            cells = features["cells"].requires_grad_()
            logits = _tally(*self._votes(features))
            lead = (logits.amax(1) - logits.mean(1)).sum()
        rows = logits.detach().cpu().numpy()
        if not explain:
            return [Finding(row) for row in rows]
        weights = torch.autograd.grad(lead, cells)[0].mean((1, 2), keepdim=True)
        heats = to_heat((weights * (cells - cells.mean((1, 2), keepdim=True))).sum(3))
        return [Finding(row, heat=heat) for row, heat in zip(rows, heats, strict=True)]

    def _votes(self, features: Batch) -> tuple[list[Tensor], Tensor]:
        """Three heads' logits, and how likely each class is to glow as this picture does."""
        pooled, cells, measures = (each(features[name]) for name, each in self.standardise.items())
        kept = functional.dropout(torch.ones_like(cells[:, :1, :1]), 0.2, self.training)
        spots = self.spot(cells * kept).flatten(1, 2)
        votes = [
            self.whole(pooled),
            self.spots(torch.cat([spots.amax(1), spots.mean(1)], dim=1)),
            self.measured(measures),
        ]
        # Weak flashes are all faint, while others vary widely. A boundary drawn midway between
        # the examples would miss that; each class's own spread puts it beside the weak ones.
        centres, log_spreads = self.usual_glow
        log_spreads = (3 * log_spreads).clamp(min=-3)
        away = (measures[:, None, :GLOWS] - 3 * centres) / log_spreads.exp()
        return votes, -(log_spreads + (TAILS + 1) / 2 * (away**2 / TAILS).log1p()).sum(2)


def _features(batch: Batch) -> Batch:
    cells = batch["cells"] * batch["steps"][:, None, None]
    return {"pooled": batch["pooled"].float(), "cells": cells, "measures": batch["measures"]}


def _tally(votes: list[Tensor], likelihoods: Tensor) -> Tensor:
    """The three heads overlap in what they see, so each counts half."""
    return torch.stack(votes).sum(0) / 2 + likelihoods
