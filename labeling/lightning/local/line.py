"""Tracing a streak pixel by pixel, and measuring its shape."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from labeling.lightning.local.reel import new_light, square
from labeling.lightning.local.streaks import Streak
from labeling.lightning.local.stretch import Stretch

MARGIN = 6  # cells around a streak, in which its fainter parts are sought
FAINTER = 0.75  # share of the first look's threshold that those parts need
EDGE = 0.4  # share of a line's contrast at which its width is measured
FEWEST_PIXELS = 10  # fewer have no shape


@dataclass(frozen=True)
class Line:
    """Lengths are in pixels of the small picture; the last three are shares of the contrast."""

    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    contrast: float  # grey levels
    length: float
    width: float
    crookedness: float  # how far it strays from a smooth curve
    upright: float  # the cosine of its angle from the vertical
    shadow: float  # the darkening beside it, of something that was there
    relief: float  # the structure that was already there
    ridge: float  # how far it stands newly above both its sides


def trace(stretch: Stretch, streak: Streak) -> Line | None:
    side, (x, y, width, height) = stretch.side, streak.box
    top, left = max(y - MARGIN, 0), max(x - MARGIN, 0)
    cells = np.s_[top : y + height + MARGIN, left : x + width + MARGIN]
    glow = cv2.resize(stretch.rises[streak.frame][cells], None, fx=side, fy=side)
    threshold = cv2.resize(streak.threshold[cells], None, fx=side, fy=side)
    pixels = np.s_[top * side : top * side + len(glow), left * side : left * side + glow.shape[1]]
    dark, lit = stretch.pictures[streak.frame - 1 : streak.frame + 1, *pixels]
    added = cv2.subtract(lit, dark, dtype=cv2.CV_16S) - glow
    marked = new_light(lit, dark) - np.maximum(glow, 0) > np.float32(FAINTER) * threshold

    # Grown by a pixel, to bridge the gaps that noise leaves.
    count, labels, stats, _ = cv2.connectedComponentsWithStats(
        cv2.dilate(marked.view(np.uint8), square(3))
    )
    if count < 2:
        return None
    longest = 1 + np.hypot(stats[1:, cv2.CC_STAT_WIDTH], stats[1:, cv2.CC_STAT_HEIGHT]).argmax()
    marked &= labels == longest
    values = np.sort(added[marked])
    contrast = float(values[len(values) * 3 // 4])
    rows, columns = at = np.nonzero(marked & (added >= EDGE * contrast))
    if contrast <= 0 or len(rows) < FEWEST_PIXELS:
        return None
    length, crookedness, upright = _course_of(rows, columns, added[at].astype(np.float64))

    # Noise alone puts a window's extremes about this far apart, and this far from its middle.
    noise = 4 * _middle(np.abs(added[::2, ::2]))

    def along(picture: NDArray[Any], operation: int, size: int) -> float:
        return _middle(cv2.morphologyEx(picture, operation, square(size))[at])

    # A codec rings darkly beside any sharp line, but only what was there before can have moved.
    shadow = min(-along(added, cv2.MORPH_ERODE, 9), along(dark, cv2.MORPH_GRADIENT, 9))
    return Line(
        rows=rows + top * side,
        columns=columns + left * side,
        contrast=contrast,
        length=length,
        width=len(rows) / length,
        crookedness=crookedness,
        upright=upright,
        shadow=(shadow - noise) / contrast,
        relief=(along(dark, cv2.MORPH_GRADIENT, 5) - noise) / contrast,
        ridge=(along(lit, cv2.MORPH_TOPHAT, 5) - along(dark, cv2.MORPH_TOPHAT, 5)) / contrast,
    )


def _middle(values: NDArray[Any]) -> float:
    return float(np.sort(values, None)[values.size // 2])


def _course_of(
    rows: NDArray[np.intp], columns: NDArray[np.intp], light: NDArray[np.float64]
) -> tuple[float, float, float]:
    """A line's length, crookedness and uprightness, from its pixels."""
    points = np.c_[columns - columns.mean(), rows - rows.mean()]
    axes = np.linalg.eigh(points.T @ points).eigenvectors
    across, along = (points @ axes).T
    slices = ((along - along.min()) / 2).astype(int)
    weights = np.bincount(slices, light)
    used = np.flatnonzero(weights)
    middles = np.bincount(slices, across * light)[used] / weights[used]
    # A quartic follows any flight or fall within one exposure, and no channel.
    powers = np.vander(2 * used / len(weights) - 1, 5)
    strays = middles - powers @ np.linalg.lstsq(powers, middles)[0]
    return float(np.ptp(along)) + 1, float(strays.std()), abs(float(axes[1, 1]))
