"""Geometry between windows and boxes, for a batch of pictures.

A window's place is its centre and side. A box that a model makes is its centre, width and height.
"""

import torch
from torch import Tensor

from inference.records import Box

# All as shares of a window's side.
REACH = 1 / 16  # how far outside a box the centre of a window on it may be
CLEARANCE = 0.6  # how far from every box the centre of an empty window is
SMALLEST, LARGEST = 1 / 3, 4  # the longer side of a box that a window can be said to show


def match(places: Tensor, drawn: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """For each window: whether it is on a drawn box, whether it is clear of all, and its box."""
    sizes = drawn[..., 2:].clamp(min=1)
    truths = torch.cat([drawn[..., :2] + sizes / 2, sizes], dim=2)
    sides = places[..., 2:]
    outside = (places[:, :, None, :2] - truths[:, None, :, :2]).abs() - sizes[:, None] / 2
    gaps = outside.relu().square().sum(3).sqrt() / sides.clamp(min=1)
    gaps = gaps.masked_fill(drawn[:, None, :, 2] <= 0, torch.inf)  # padding
    shares = sizes.amax(2)[:, None] / sides
    on = (gaps <= REACH) & (shares >= SMALLEST) & (shares <= LARGEST)
    # Of the boxes that it is in, the largest; or else the nearest.
    own = torch.where(gaps <= REACH, shares, -gaps).argmax(2)
    return on.any(2), gaps.amin(2) > CLEARANCE, truths.take_along_dim(own[..., None], dim=1)


def overlapping(these: Tensor, those: Tensor) -> Tensor:
    """For each pair of windows, whether one holds the other's centre."""
    these, those = these[:, :, None], those[:, None]
    across, down = ((these[..., axis] - those[..., axis]).abs() for axis in (0, 1))
    return 2 * torch.maximum(across, down) <= torch.maximum(these[..., 2], those[..., 2])


def adjusted(boxes: Tensor, changes: Tensor) -> Tensor:
    """Moved by shares of their size, and scaled by logarithms."""
    sizes = boxes[..., 2:].clamp(min=1)
    centres = boxes[..., :2] + changes[..., :2] * sizes / 4
    return torch.cat([centres, sizes * changes[..., 2:].clamp(-3, 3).exp()], dim=-1)


def distance(boxes: Tensor, truths: Tensor) -> Tensor:
    """How far off in place and in size, whatever the scale."""
    moved = (boxes[..., :2] - truths[..., :2]) / truths[..., 2:]
    return (moved.abs().log1p() + (boxes[..., 2:] / truths[..., 2:]).log().abs()).mean(-1)


def corners(boxes: Tensor, extents: Tensor) -> list[Box]:
    """As left, top, width and height in whole pixels, inside their pictures."""
    first = (boxes[:, :2] - boxes[:, 2:] / 2).round().clamp(min=0).minimum(extents - 1)
    last = (boxes[:, :2] + boxes[:, 2:] / 2).round().minimum(extents).maximum(first + 1)
    return [tuple(each) for each in torch.cat([first, last - first], dim=1).int().tolist()]
