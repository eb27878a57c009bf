"""Measuring the patch of light that a rise added."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from labeling.lightning.local.reel import BESIDE, spread_light
from labeling.lightning.local.rises import SCALES, Rise
from labeling.lightning.local.stretch import Levels, Stretch
from labeling.lightning.measures import Box
from labeling.media.pixels import Pixels

BODY, SKIRT = 0.5, 0.2  # shares of a patch's height, at which its two outlines are drawn
NEARBY = 0.2  # share of the picture's size around a body, in which nothing should darken
NOISE = 0.1  # share of the height; a slighter darkening counts for nothing
LOW = 2.0  # width over height of a glow that the skyline cuts in half
TAPER = 1.25  # width of its skirt over its body's: 1.5 for a bell curve, and near 1 for a vehicle


@dataclass(frozen=True, eq=False)
class Area:
    cells: NDArray[np.bool_]
    share: float  # of the picture
    box: Box  # in cells


class Patch:
    """Its measures are shares of its height. Each is taken when asked for, as most rises are
    turned down by the first few."""

    def __init__(self, stretch: Stretch, rise: Rise, foot: int, top: int) -> None:
        self._stretch, self._rise, self._foot, self._top = stretch, rise, foot, top
        self._light = light = self._gained(top, foot)
        rows, columns = rise.window
        _, height, _, (x, y) = cv2.minMaxLoc(light[rows, columns])
        # The window may be on the patch's flank.
        flank = _area(light, min(BODY * height, height), (x + columns.start, y + rows.start))
        _, self.height, _, (x, y) = cv2.minMaxLoc(light, flank.cells.view(np.uint8))  # grey levels
        self._summit = (x, y)
        self.body = _area(light, BODY * self.height, self._summit)
        x, y, width, height = (stretch.side * cells for cells in self.body.box)
        self.box = (x, y, width, height)  # in pixels

    @cached_property
    def skirt(self) -> Area:
        return _area(self._light, SKIRT * self.height, self._summit)

    @cached_property
    def dip(self) -> float:
        """The deepest darkening nearby."""
        return -float(self._light[self._nearby].min()) / self.height

    def losses(self, *, banded: bool) -> tuple[float, float]:
        """The darkening nearby beyond the usual: its depth, and its sum over the light added.

        A rolling shutter splits a stroke over two frames, so that one band goes as the other
        comes. With `banded`, only what is darker than both the frames before counts.
        """
        light = self._light
        if banded and self._foot:
            light = np.maximum(light, self._gained(self._top, self._foot - 1))
        darkening = -(light + self._usual)[self._nearby] / self.height
        removed = np.maximum(darkening - NOISE, 0).sum() * self.height
        return float(darkening.max()), float(removed / self._light[self.skirt.cells].sum())

    def onward(self) -> float:
        """The highest rise nearby in the next frame, beyond the usual."""
        if self._top + 1 == len(self._stretch):
            return 0.0
        gained = self._gained(self._top + 1, self._top) - self._usual
        return float(gained[self._nearby].max()) / self.height

    def left(self, frame: int) -> float:
        """The change that remains in a later frame, over the light added."""
        if frame >= len(self._stretch):
            return 0.0
        remaining = np.abs(self._gained(frame, self._foot)[self.skirt.cells])
        return float(remaining.sum() / self._light[self.skirt.cells].sum())

    def brightest(self) -> int:
        """In grey levels."""
        return int(self._pixels(self._top).max())

    @cached_property
    def roughness(self) -> float:
        """The fine detail in the added light."""
        added = self._pixels(self._top).astype(np.float32) - self._pixels(self._foot)
        size = 2 * self._stretch.side + 1
        return float(np.abs(added - cv2.blur(added, (size, size))).mean()) / self.height

    def steepness(self) -> float:
        """The median fall across three cells of the body's rim. A skyline may cut one side of a
        glow off sharply, but only a thing has an edge all round."""
        cells = self._stretch.cells
        light = spread_light(cells[self._top], cells[self._foot])
        rim = cv2.morphologyEx(self.body.cells.view(np.uint8), cv2.MORPH_GRADIENT, BESIDE) > 0
        falls = np.sort(cv2.morphologyEx(light, cv2.MORPH_GRADIENT, BESIDE)[rim])
        return float(falls[len(falls) // 2]) / self.height

    @property
    def is_band(self) -> bool:
        """Whether it crosses the picture, as the rows that a rolling shutter had open do."""
        (_, _, width, height), (rows, columns) = self.skirt.box, self._light.shape
        return bool(width == columns or height == rows)

    @property
    def lies_low(self) -> bool:
        """Whether it is flat and fades out sideways, as a glow behind the skyline does."""
        _, _, width, height = self.body.box
        return bool(width >= LOW * height and self.skirt.box[2] >= TAPER * width)

    def _gained(self, frame: int, since: int) -> Levels:
        cells = self._stretch.cells
        light = spread_light(cells[frame], cells[since]).astype(np.float32)
        if self._rise.scale is not SCALES[0]:
            # A wider median still, so that a faint glow is not mistaken for an insect inside it.
            coarse = cv2.resize(light, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            light = np.asarray(cv2.resize(cv2.medianBlur(coarse, 5), light.shape[::-1]))
        return np.asarray(cv2.blur(light, (3, 3)))

    def _pixels(self, frame: int) -> Pixels:
        x, y, width, height = self.box
        return self._stretch.pictures[frame, y : y + height, x : x + width]

    @cached_property
    def _nearby(self) -> tuple[slice, slice]:
        x, y, width, height = self.body.box
        reach = max(width, height, int(NEARBY * self._stretch.size))
        rows = slice(max(y - reach, 0), y + height + reach)
        return rows, slice(max(x - reach, 0), x + width + reach)

    @cached_property
    def _usual(self) -> Levels:
        """Rain and flickering lamps go on changing a place by this much during a flash."""
        return np.asarray(cv2.resize(cv2.dilate(self._rise.usual, BESIDE), self._light.shape[::-1]))


def _area(light: Levels, level: float, seed: tuple[int, int]) -> Area:
    """The connected cells around `seed` with at least that much light."""
    marks = (light >= level).view(np.uint8)
    count, _, _, (x, y, width, height) = cv2.floodFill(marks, None, seed, (2,), flags=8)
    return Area(marks == 2, count / light.size, (x, y, width, height))
