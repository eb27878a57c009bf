"""Telling copies of a picture from other pictures of the same scene.

A fixed camera's pictures differ only by an event of a few dozen pixels, which any average hides.
So a print keeps the strongest detail in each cell of a grid, and copies must agree in every cell.
"""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from labeling.media.pixels import Pixels

Floats = NDArray[np.float32]

SIZE = (256, 192)  # whatever the picture's own shape, so that a stretched copy lines up too
FINE, COARSE = (24, 32), (12, 16)  # cells down and across
PLANES = (FINE, COARSE, COARSE, COARSE)  # points and lines, glows, colour, and the backdrop
STEPS = 31  # stored levels to a doubling
# Grey levels that noise and re-encoding can add to each of the first three planes.
STILL_FLOORS, COMPOSITE_FLOORS = (2.0, 2.0, 6.0), (2.0, 2.0, 2.0)
MOST_RATIO = 1.8  # between two cells: an event may fade this much by the next frame
MOST_GAIN = 3.0
LEAST_CORRELATION = 0.9  # of the backdrops
ANCHORS = 48  # the cells that give the gain
KEY_LENGTH = 64

_CELLS = [np.arange(down * across).reshape(down, across) for down, across in PLANES]
_STARTS = np.cumsum([0, *(cells.size for cells in _CELLS)])
_MIRROR = np.concatenate([c[:, ::-1].ravel() + at for c, at in zip(_CELLS, _STARTS, strict=False)])
_DETAIL = _STARTS[3]
_LEVELS = (2 ** (np.arange(256) / STEPS) - 1).astype(np.float32)
# RandomState, since NumPy keeps its numbers the same for good, and keys are stored.
_PROJECTION = np.random.RandomState(0).standard_normal((_STARTS[-1], KEY_LENGTH)).astype(np.float32)


def shrunk(picture: Pixels) -> Floats:
    return np.asarray(cv2.resize(picture, SIZE, interpolation=cv2.INTER_AREA), np.float32)


def blurred(plane: cv2.typing.MatLike, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(plane, (0, 0), sigma))


def print_of(small: Floats, composite: bool) -> Pixels:
    """Of a `shrunk` picture. In a composite, it does not matter which frame is the lit one."""
    blue, green, red = cv2.split(small)
    grey = np.asarray(
        np.maximum(np.maximum(blue, green), red)
        if composite
        else cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
    )
    quarter, colours = (
        np.asarray(cv2.resize(each, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA))
        for each in (grey, small)
    )
    colours = blurred(colours, 1)
    planes = (
        _peaks(np.subtract(blurred(grey, 0.8), blurred(grey, 2.5)), FINE),
        _peaks(np.subtract(blurred(quarter, 1), blurred(quarter, 4)), COARSE),
        _peaks(np.ptp(colours, axis=2), COARSE),
        cv2.resize(colours.min(axis=2), COARSE[::-1], interpolation=cv2.INTER_AREA),
    )
    levels = np.concatenate([plane.ravel() for plane in planes]).clip(0, 255)
    return np.asarray(np.rint(STEPS * np.log2(1 + levels)), np.uint8)


def _peaks(plane: Floats, cells: tuple[int, int]) -> Floats:
    side = plane.shape[0] // cells[0]
    most = cv2.dilate(plane, np.ones((side, side), np.uint8), anchor=(0, 0))
    return np.asarray(most[::side, ::side])


def key_of(whole: Pixels) -> NDArray[np.int8]:
    """A print in a few numbers, near to which its copies' lie, mirrored or not."""
    levels = np.log(_LEVELS[whole] + STILL_FLOORS[0])
    levels = levels + levels[_MIRROR]
    for start, end in pairwise(_STARTS):
        levels[start:end] -= levels[start:end].mean()
    key = levels @ _PROJECTION
    return np.asarray(np.rint(key * 320 / (np.linalg.norm(key) + 1e-6)).clip(-127, 127), np.int8)


def first_copy(one: Pixels, prints: Sequence[Pixels], composite: bool) -> int | None:
    """The place of the first of `prints` that is a copy of `one`, however bright or mirrored."""
    if not prints:
        return None
    others = np.array(prints)
    floors = np.repeat(COMPOSITE_FLOORS if composite else STILL_FLOORS, np.diff(_STARTS[:4]))
    mine, theirs = _LEVELS[one], _LEVELS[np.concatenate([others, others[:, _MIRROR]])]
    backdrops = np.vstack([mine[_DETAIL:], theirs[:, _DETAIL:]])
    backdrops -= backdrops.mean(axis=1, keepdims=True)
    backdrops /= np.linalg.norm(backdrops, axis=1, keepdims=True) + 1e-6
    mine, theirs = mine[:_DETAIL], theirs[:, :_DETAIL]
    anchors = np.argpartition(mine[: _STARTS[2]], -ANCHORS)[-ANCHORS:]
    gains = np.median((mine[anchors] + 0.1) / (theirs[:, anchors] + 0.1), axis=1, keepdims=True)
    # The brighter is dimmed to the other, which brings its noise down too.
    gains = gains.clip(1 / MOST_GAIN, MOST_GAIN)
    ratios = (mine / np.maximum(gains, 1) + floors) / (theirs * np.minimum(gains, 1) + floors)
    agree = np.maximum(ratios, 1 / ratios).max(axis=1) < MOST_RATIO
    agree &= backdrops[1:] @ backdrops[0] > LEAST_CORRELATION
    return next(map(int, np.flatnonzero(agree.reshape(2, -1).any(axis=0))), None)
