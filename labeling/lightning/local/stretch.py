"""A few seconds of small pictures: all that the local method holds at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from labeling.media.pixels import Pixels, halved

Levels = NDArray[np.float32]

# A picture is halved until it is no larger, so 1280x1024 becomes 320x256. A channel one pixel
# wide then keeps a quarter of its contrast, and the noise falls by as much.
MOST_PIXELS = 132_000
MOST_CELLS = MOST_PIXELS // 16  # 45 to 90 a side: finer than any glow, and cheap to keep


class View(NamedTuple):
    """One frame, and how it differs from the one before."""

    picture: Pixels
    cells: Pixels  # the picture's mean in each cell
    rise: NDArray[np.int16]  # the spread light that each cell gained or lost
    glint: Pixels  # the most new light on any one pixel of each cell, beyond the cell's own rise


def view(picture: Pixels, previous: View | None) -> View:
    cells, side = cells_of(picture), cell_side(picture.size)
    before, cells_before = previous[:2] if previous else (picture, cells)
    most = cv2.dilate(new_light(picture, before), square(side), anchor=(0, 0))
    most = most[: len(cells) * side : side, : cells.shape[1] * side : side]
    glint = cv2.subtract(np.ascontiguousarray(most), cv2.subtract(cells, cells_before))
    return View(picture, cells, spread_light(cells, cells_before), np.asarray(glint))


@cache
def cell_side(pixels: int) -> int:
    return 1 << max(math.ceil(math.log(pixels / MOST_CELLS, 4)), 0)


def cells_of(picture: Pixels) -> Pixels:
    return halved(picture, cell_side(picture.size).bit_length() - 1)


def spread_light(cells: Pixels, before: Pixels) -> NDArray[np.int16]:
    """The median change of 3x3 cells. Flakes, drops and shaken edges are too sparse to move it."""
    return np.asarray(cv2.medianBlur(cv2.subtract(cells, before, dtype=cv2.CV_16S), 3))


def new_light(picture: Pixels, before: Pixels) -> Pixels:
    """Light above all that was beside each pixel before, so that a slight shake adds none."""
    return np.asarray(cv2.subtract(picture, cv2.dilate(before, square(3))))


@cache
def square(side: int) -> Pixels:
    return np.ones((side, side), np.uint8)


@dataclass(frozen=True, eq=False)
class Stretch:
    views: Sequence[View]
    fps: float
    own: range  # the frames to search; the others are there for comparison

    def __len__(self) -> int:
        return len(self.views)

    def frames(self, seconds: float) -> int:
        return max(round(seconds * self.fps), 1)

    @cached_property
    def cells(self) -> Pixels:
        """Frames x rows x columns."""
        return np.array([each.cells for each in self.views])

    @cached_property
    def side(self) -> int:
        """Of a cell, in pixels."""
        return cell_side(self.views[0].picture.size)

    @cached_property
    def size(self) -> float:
        """The side, in cells, of a square of the picture's area: lengths are shares of it."""
        return math.sqrt(self.views[0].cells.size)
