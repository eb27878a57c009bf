"""Where in a night picture an event might be, found without any label.

A TLE is light added to the sky, of any size from a few pixels to the whole view. So at each of
several scales, the places that stand out most from their surroundings get a square window each.
Most windows hold stars, lamps, captions or cloud: telling those from events is left to the model.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from inference.inputs import Floats, resized
from labeling.media.pixels import Pixels

SIDE = 64  # of a window, in pixels of its own scale, as are all lengths here
PATCH = 96  # a window with room to be turned
# The picture's longer side at each scale, and how many windows it gets. Lamps and captions take
# the first twenty or so at the finest.
SCALES = ((1280, 44), (640, 28), (320, 10), (160, 4), (80, 2))
MOST_ENLARGEMENT = 1.5  # a scale that would enlarge the picture more than this is skipped
# In units of the local noise. The cap makes a faint, wide event outrank a bright star.
FLOOR, CAP = 1.5, 8.0
SPACING = 24  # between the windows of one scale


@dataclass(frozen=True)
class Window:
    x: float  # its centre, in the picture's pixels
    y: float
    zoom: float  # the picture's pixels to one of the patch's
    patch: Pixels  # BGR, PATCH pixels square


def propose(picture: Pixels) -> Iterator[Window]:
    height, width = picture.shape[:2]
    longest, finer = max(height, width), picture
    for length, count in SCALES:
        if length > MOST_ENLARGEMENT * max(longest, SCALES[-1][0]):
            continue
        zoom = longest / length
        shown = resized(finer, max(round(width / zoom), 1), max(round(height / zoom), 1))
        finer = shown if zoom > 1 else picture
        padded = _with_sky_around(shown)
        for x, y in _peaks(_prominence(shown), count):
            yield Window(x * zoom, y * zoom, zoom, padded[y : y + PATCH, x : x + PATCH])


def brightness(picture: NDArray[np.generic]) -> Floats:
    """The channels alike: the usual weights would all but hide a blue jet."""
    levels = picture.astype(np.float32, copy=False)
    return np.asarray(cv2.transform(levels, np.full((1, 3), 1 / 3, np.float32)))


def _sky(picture: Pixels, step: int) -> Pixels:
    """The median over 11 steps each way: the picture without its small lights."""
    height, width = picture.shape[:2]
    coarse = resized(picture, -(-width // step), -(-height // step))
    return np.asarray(cv2.resize(cv2.medianBlur(coarse, 11), (width, height)))


def _with_sky_around(picture: Pixels) -> Pixels:
    """Padded with plain sky. Mirroring or repeating the edge would draw sprite-like patterns."""
    pad = PATCH // 2
    padded = cv2.copyMakeBorder(_sky(picture, 4), pad, pad, pad, pad, cv2.BORDER_REPLICATE)
    padded[pad:-pad, pad:-pad] = picture
    return np.asarray(padded)


def _prominence(picture: Pixels) -> Floats:
    """How much light stands above the sky around each place, at half the picture's size."""
    grey = brightness(picture)
    rise = cv2.GaussianBlur(grey, (0, 0), 1) - _sky(grey.round().astype(np.uint8), 2)
    # Noise is judged by what falls below the sky, to which an event adds nothing.
    noise = 2.5 * cv2.blur(np.clip(-rise, 0, 10), (41, 41)) + 0.3
    lit = np.clip(rise / noise - FLOOR, 0, CAP)
    half = cv2.resize(lit, (-(-lit.shape[1] // 2), -(-lit.shape[0] // 2)))
    return np.asarray(cv2.GaussianBlur(half, (0, 0), 3))


def _peaks(prominence: Floats, count: int) -> Iterator[tuple[int, int]]:
    for found in range(count):
        _, height, _, (x, y) = cv2.minMaxLoc(prominence)
        if found and height <= 0:
            return
        yield 2 * x + 1, 2 * y + 1
        cv2.circle(prominence, (x, y), SPACING // 2, (-1,), cv2.FILLED)
