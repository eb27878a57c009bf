"""Finds the event among a picture's windows, then classifies the windows that frame it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from inference import boxes
from inference.crops import MEASURES, crop
from inference.hardware import Arrays, Batch, Hardware
from inference.model import Finding, Model, Standardise, to_heat
from inference.trunks import Trunk
from inference.windows import SIDE, propose
from labeling.media.pixels import Pixels

HIDDEN = 64
DROPOUT = 0.2
EMPHASIS = 8  # on the few measures, which would otherwise be lost among the backbone's features
VIEWS = ((), (1, 2))  # axes to flip: an upright window may still be upside down
RARITY = 3.0  # in logits: most windows hold no event, so that is where learning starts from
DOUBT, MOST_DOUBT = 0.4, 6.0  # the weight of another scale's opinion, and its limit in logits
NEVER = -1e4  # a logit that takes no part
HEAT_CELLS = 48


@dataclass(frozen=True)
class _Votes:
    """For each window of each picture."""

    event: Tensor  # the logit that it is on an event
    confirmed: Tensor  # the same, after hearing the windows of other sizes in its place
    framing: Tensor  # how well it shows the whole event, beside others on the same one
    kinds: Tensor  # a logit for each class
    boxes: Tensor


class Finder(Model):
    version = 4

    def build_head(self) -> None:
        features = 2 * sum(self.trunk.channels) + MEASURES
        self.standardise = Standardise(features)
        self.detect, self.describe = (
            nn.Sequential(nn.Linear(features, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, outputs))
            for outputs in (1, 5 + len(self.classes))
        )
        for each in self.describe[-1].parameters():
            nn.init.zeros_(each)  # so that without boxes to learn from, a window's own is used

    def look(self, picture: Pixels) -> Arrays:
        height, width = picture.shape[:2]
        windows = list(propose(picture))
        crops = [crop(window, width, height, self.recipe.size) for window in windows]
        return {
            "pixels": np.stack([each.pixels for each in crops]),
            "measures": np.array([each.measures for each in crops], np.float16),
            "lit": np.array([each.box for each in crops], np.float32),
            "places": np.array([(w.x, w.y, SIDE * w.zoom) for w in windows], np.float32),
            "extent": np.array((width, height), np.float32),
        }

    def encode(self, looks: Sequence[Arrays], trunk: Trunk, hardware: Hardware) -> list[Arrays]:
        encoded: list[Arrays] = []
        for look in looks:  # one picture's windows are a batch already
            pixels = hardware.send(look["pixels"])
            views = torch.stack([_pool(trunk(pixels.flip(axes))) for axes in VIEWS])
            rest = {name: look[name] for name in look if name != "pixels"}
            encoded.append({**rest, "features": views.mean(0).half().cpu().numpy()})
        return encoded

    def adapt(self, sample: Batch) -> None:
        self.standardise.fit(_rows(sample)[_real(sample)])
        self.standardise.spread[-MEASURES:] /= EMPHASIS

    def forward(self, batch: Batch) -> Tensor:
        return self._verdict(self._vote(_rows(batch), batch), batch)[0]

    def loss(self, batch: Batch, targets: Tensor) -> tuple[Tensor, Tensor]:
        votes, real = self._vote(_rows(batch), batch), _real(batch)
        is_event = ~self._is_background(targets.device)[targets]
        on, clear, truth = boxes.match(batch["places"], batch["boxes"])
        on &= real & is_event[:, None]
        located = on.any(1)
        # Without a box, any window of an event's picture may be the one, and none is known empty.
        empty = real & (clear & located[:, None] | ~is_event[:, None])
        likeliest = votes.confirmed.masked_fill(~on & located[:, None], NEVER)
        false = functional.softplus(votes.event.masked_fill(~empty, NEVER).logsumexp(1))
        missed = torch.where(
            located,
            _mean(functional.softplus(-votes.event), on),
            functional.softplus(-likeliest.amax(1)) * (self.background in self.classes),
        )
        # With no box to go by, the event is also wherever the class can be told.
        anywhere = (votes.event.softmax(1)[..., None] * votes.kinds).sum(1)
        missed = missed + ~located * functional.cross_entropy(anywhere, targets, reduction="none")
        attention = _attention(votes, likeliest, batch)
        kinds = (attention[..., None] * votes.kinds).sum(1)
        mistaken = functional.cross_entropy(kinds, targets, reduction="none")
        each_mistaken = -votes.kinds.log_softmax(2)[range(len(targets)), :, targets]
        misplaced = boxes.distance(votes.boxes, truth)
        misdescribed = _mean(each_mistaken / 2 + misplaced, on) + (attention * misplaced).sum(1)
        losses = false + is_event * (2 * missed + mistaken) + located * misdescribed
        return losses, self._verdict(votes, batch)[0]

    def find(self, batch: Batch, explain: bool) -> list[Finding]:
        with torch.enable_grad():
            rows = _rows(batch).requires_grad_()
            votes = self._vote(rows, batch)
            (slopes,) = torch.autograd.grad(votes.event.logsumexp(1).sum(), rows)
        logits, likeliest = self._verdict(votes, batch)
        found = boxes.corners(likeliest, batch["extent"])
        empty = self._is_background(logits.device)[logits.argmax(1)].tolist()
        strength = (slopes * (rows - self.standardise.centre)).sum(2).relu()
        heats = to_heat(_spread(strength, batch))
        return [
            Finding(row, None if nothing else box, heat if explain else None)
            for row, nothing, box, heat in zip(
                logits.cpu().numpy(), empty, found, heats, strict=True
            )
        ]

    def _is_background(self, device: torch.device) -> Tensor:
        return torch.tensor([name == self.background for name in self.classes], device=device)

    def _vote(self, rows: Tensor, batch: Batch) -> _Votes:
        rows = self.standardise(rows)
        if self.training:
            rows = rows * functional.dropout(torch.ones_like(rows[:, :1]), DROPOUT)
        event = (self.detect(rows)[..., 0] - RARITY).masked_fill(~_real(batch), NEVER)
        described = self.describe(rows)
        return _Votes(
            event,
            _confirmed(event, batch["places"]),
            described[..., 0],
            described[..., 5:].masked_fill(self._is_background(rows.device), NEVER),
            boxes.adjusted(batch["lit"], described[..., 1:5]),
        )

    def _verdict(self, votes: _Votes, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each picture's logits, and the box of its likeliest event."""
        attention = _attention(votes, votes.confirmed, batch)[..., None]
        kinds = (attention * votes.kinds).sum(1).log_softmax(1)
        logits = kinds + votes.confirmed.amax(1, keepdim=True)
        background = self._is_background(logits.device)
        return logits.masked_fill(background, 0), (attention * votes.boxes).sum(1)


def _pool(stages: list[Tensor]) -> Tensor:
    """Mean and maximum about the middle: what lies at a window's edge has a window of its own."""
    parts = []
    for stage in stages:
        rows, cells = stage.permute(0, 2, 3, 1).float(), stage.shape[-1]
        axis = (torch.arange(cells, device=stage.device) + 0.5) / cells - 0.5
        weights = (-(axis[:, None] ** 2 + axis**2) / (2 * 0.2**2)).flatten().softmax(0)
        middle = slice(cells // 4, cells - cells // 4)
        parts += [weights @ rows.flatten(1, 2), rows[:, middle, middle].amax((1, 2))]
    return torch.cat(parts, dim=1)


def _rows(batch: Batch) -> Tensor:
    return torch.cat([batch["features"], batch["measures"]], dim=2).float()


def _real(batch: Batch) -> Tensor:
    """Pictures have unequal numbers of windows, and a batch pads the fewer with sizeless ones."""
    return batch["places"][..., 2] > 0


def _mean(values: Tensor, where: Tensor) -> Tensor:
    return (values * where).sum(1) / where.sum(1).clamp(min=1)


def _confirmed(event: Tensor, places: Tensor) -> Tensor:
    """An event shows at two scales or more. A cloud that looks like one seldom does."""
    sides = places[..., 2]
    others = boxes.overlapping(places, places) & (sides[:, :, None] != sides[:, None])
    second = event[:, None].expand_as(others).masked_fill(~others, NEVER).amax(2)
    # A second opinion is usually some way behind the first.
    return event - DOUBT * ((event - second).clamp(0, MOST_DOUBT) - 2)


def _attention(votes: _Votes, likelihood: Tensor, batch: Batch) -> Tensor:
    """Weights for the windows around the likeliest, by how well each shows the event."""
    places = batch["places"]
    best = places[range(len(places)), likelihood.argmax(1), None]
    near = _real(batch) & boxes.overlapping(best, places)[:, 0]
    sure = functional.logsigmoid(votes.confirmed).detach()
    return (sure + votes.framing).masked_fill(~near, NEVER).softmax(1)


def _spread(strength: Tensor, batch: Batch) -> Tensor:
    """A map of the whole picture, with each window's strength as a soft spot in its place."""
    places, extent = batch["places"], batch["extent"][:, None, :, None]
    cells = (torch.arange(HEAT_CELLS, device=places.device) + 0.5) / HEAT_CELLS
    widths = torch.maximum(places[..., 2, None, None] / 4, extent / HEAT_CELLS / 2)
    across, down = (-(((cells * extent - places[..., :2, None]) / widths) ** 2) / 2).exp().unbind(2)
    return torch.einsum("nw,nwy,nwx->nyx", strength, down, across)
