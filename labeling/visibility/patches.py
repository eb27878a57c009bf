"""The paper's patches: a square around a landmark, and its light spots without their background."""

import cv2
import numpy as np

from labeling.visibility.planes import Picture, Plane, Shift, cut, grey_of
from labeling.visibility.records import Box, Landmark, VisibilityError

THRESHOLD_SIDE = 60  # pixels: the paper's best patch for a threshold
MIN_SIDE = 64  # pixels: a patch for people shows some surroundings
ELEMENT = np.ones((7, 7), np.uint8)


def box_of(landmark: Landmark) -> Box:
    if landmark.box is None:
        raise VisibilityError(f"landmark {landmark.name!r} has no box: give x, y, width and height")
    return landmark.box


def patch(
    picture: Picture, landmark: Landmark, shift: Shift = (0, 0), side: int | None = None
) -> Picture:
    """A square centred on the landmark, by default twice its size, padded at the picture's edge."""
    x, y, width, height = box_of(landmark)
    side = side or max(2 * width, 2 * height, MIN_SIDE)
    left, top = x + shift[0] + (width - side) // 2, y + shift[1] + (height - side) // 2
    return cut(picture, (left, top, side, side)).copy()


def eroded(patch: Picture) -> Picture:
    """The light spots alone: the patch less the background rebuilt from its 7x7 erosion."""
    return np.asarray(cv2.cvtColor(_spots(grey_of(patch)), cv2.COLOR_GRAY2BGR))


def brightest_spot(grey: Plane, landmark: Landmark, shift: Shift) -> float:
    """The paper's score, in grey levels."""
    return float(_spots(patch(grey, landmark, shift, THRESHOLD_SIDE)).max())


def _spots(grey: Plane) -> Plane:
    background = cv2.erode(grey, ELEMENT)
    while True:
        spread = cv2.min(cv2.dilate(background, ELEMENT[:3, :3]), grey)
        if np.array_equal(spread, background):
            return cv2.subtract(grey, background)
        background = spread
