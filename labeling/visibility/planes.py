"""Grey planes of a picture: reduced, cut out, and filtered to one band of detail."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from labeling.visibility.records import Box

Picture = NDArray[np.uint8]  # BGR
Plane = NDArray[Any]
Shift = tuple[int, int]  # pixels right and down, of the scene from its nominal position

OVERVIEW_SIDE = 480  # pixels, at least: enough to register and judge a whole view
CAPTION_SHARE = 0.07  # of the height: cameras burn their captions into the top and bottom


def grey_of(picture: Picture) -> Plane:
    return cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)


def reduction_of(plane: Plane) -> int:
    return max(int(max(plane.shape[:2])) // OVERVIEW_SIDE, 1)


def overview_of(grey: Plane) -> Plane:
    """The view averaged over whole blocks of pixels, which is many times faster than any size."""
    return tile_means(grey, reduction_of(grey)).astype(np.float32)


def scene_rows(plane: Plane) -> slice:
    margin = int(len(plane) * CAPTION_SHARE)
    return slice(margin, len(plane) - margin)


def blur(plane: Plane, sigma: float) -> Plane:
    return cv2.GaussianBlur(plane, (0, 0), sigma)


def band(plane: Plane, fine: float, coarse: float) -> Plane:
    """The detail between two Gaussian scales: without pixel noise, and without veils and glows."""
    levels = plane.astype(np.float32, copy=False)
    return cv2.subtract(blur(levels, fine), blur(levels, coarse))


def grown(box: Box, margin: int, shift: Shift = (0, 0)) -> Box:
    x, y, width, height = box
    return x + shift[0] - margin, y + shift[1] - margin, width + 2 * margin, height + 2 * margin


def is_inside(box: Box, plane: Plane) -> bool:
    x, y, width, height = box
    return bool(min(x, y) >= 0 and x + width <= plane.shape[1] and y + height <= plane.shape[0])


def cut(plane: Plane, box: Box) -> Plane:
    """The pixels of a box. Edges are repeated outward: a mirror would show a landmark twice."""
    x, y, width, height = box
    if is_inside(box, plane):
        return plane[y : y + height, x : x + width]
    rows = np.arange(y, y + height).clip(0, plane.shape[0] - 1)
    columns = np.arange(x, x + width).clip(0, plane.shape[1] - 1)
    return np.asarray(plane[rows[:, None], columns])


def correlate(window: Plane, template: Plane) -> Plane:
    return cv2.matchTemplate(window, template, cv2.TM_CCOEFF_NORMED)


def peak_of(scores: Plane) -> tuple[float, Shift]:
    """The highest score, and its offset from the centre."""
    _, best, _, (x, y) = cv2.minMaxLoc(scores)
    return best, (x - scores.shape[1] // 2, y - scores.shape[0] // 2)


def tile_means(plane: Plane, side: int) -> Plane:
    """The mean of each whole square tile."""
    side = min(side, *plane.shape)
    height, width = (length // side for length in plane.shape)
    whole = plane[: height * side, : width * side]
    return cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA)
