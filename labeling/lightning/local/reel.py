"""The last few seconds of a video, small, with how each frame differs from the one before."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from labeling.media.pixels import Pixels, halved

# A picture is halved until it is no larger, so 1280x1024 becomes 320x256. A channel one pixel
# wide then keeps a quarter of its contrast, and the noise falls by as much.
MOST_PIXELS = 132_000
MOST_CELLS = MOST_PIXELS // 16  # 45 to 90 a side: finer than any glow, and cheap to keep
# In a cell of under 4x4 pixels the usual glint is near 0 however strong the grain, which then
# makes chains like a channel's. Only a picture with a side under this many pixels gets such cells.
FEWEST_HALVINGS, SHORTEST_SIDE = 2, 64


class Reel:
    """Its arrays are made once. Small ones made for each frame, between a decoder's large
    packets, fragment the heap until it holds a packet's worth of memory for each."""

    def __init__(self, shape: tuple[int, ...], capacity: int) -> None:
        self.length = 0
        fewest = FEWEST_HALVINGS if min(shape) >= SHORTEST_SIDE else 0
        self._halvings = max(math.ceil(math.log(math.prod(shape) / MOST_CELLS, 4)), fewest)
        self.side = 1 << self._halvings  # of a cell, in pixels
        self._cell = square(self.side)
        grid = (capacity, *self.cells_of(np.zeros(shape, np.uint8)).shape)
        self.pictures = np.empty((capacity, *shape), np.uint8)
        self.cells = np.empty(grid, np.uint8)  # the picture's mean in each cell
        self.rises = np.zeros(grid, np.int16)  # the spread light that each cell gained or lost
        # The most new light on any one pixel of each cell, beyond the cell's own gain.
        self.glints = np.zeros(grid, np.uint8)

    def cells_of(self, picture: Pixels) -> Pixels:
        return halved(picture, self._halvings)

    def add(self, picture: Pixels) -> None:
        at, side = self.length, self.side
        self.pictures[at] = picture
        self.cells[at] = cells = self.cells_of(picture)
        self.length += 1
        if at:
            before = self.cells[at - 1]
            self.rises[at] = spread_light(cells, before)
            most = cv2.dilate(new_light(picture, self.pictures[at - 1]), self._cell, anchor=(0, 0))
            glint = self.glints[at]
            glint[:] = most[: len(cells) * side : side, : cells.shape[1] * side : side]
            cv2.subtract(glint, cv2.subtract(cells, before), glint)

    def drop(self, count: int) -> None:
        """Forget the oldest frames."""
        for frames in (self.pictures, self.cells, self.rises, self.glints):
            frames[: self.length - count] = frames[count : self.length]
        self.length -= count


def square(side: int) -> Pixels:
    return np.ones((side, side), np.uint8)


BESIDE = square(3)


def spread_light(cells: Pixels, before: Pixels) -> NDArray[np.int16]:
    """The median change of 3x3 cells. Flakes, drops and shaken edges are too sparse to move it."""
    return np.asarray(cv2.medianBlur(cv2.subtract(cells, before, dtype=cv2.CV_16S), 3))


def new_light(picture: Pixels, before: Pixels) -> Pixels:
    """Light above all that was beside each pixel before, so that a slight shake adds none."""
    return np.asarray(cv2.subtract(picture, cv2.dilate(before, BESIDE)))
