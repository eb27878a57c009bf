"""The part of a video that is being searched."""

import math

import numpy as np
from numpy.typing import NDArray

from labeling.lightning.local.reel import Reel

Levels = NDArray[np.float32]


class Stretch:
    """What a reel holds now. Each array is frames x rows x columns."""

    def __init__(self, reel: Reel, fps: float, own: range) -> None:
        self.pictures = reel.pictures[: reel.length]
        self.cells = reel.cells[: reel.length]
        self.rises = reel.rises[: reel.length]
        self.glints = reel.glints[: reel.length]
        self.fps = fps
        self.own = own  # the frames to search; the others are there for comparison
        self.side = reel.side  # of a cell, in pixels
        # The side, in cells, of a square of the picture's area. Lengths are shares of it.
        self.size = math.sqrt(reel.cells[0].size)

    def __len__(self) -> int:
        return len(self.cells)

    def frames(self, seconds: float) -> int:
        return max(round(seconds * self.fps), 1)
