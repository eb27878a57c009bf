"""A camera's mask, as pixels."""

from collections.abc import Sequence

import cv2
import numpy as np

from labeling.lightning.settings import Polygon
from labeling.media.pixels import Pixels
from labeling.media.video import VideoError

SUBPIXEL_BITS = 4


def watched_pixels(mask: Sequence[Polygon], width: int, height: int) -> Pixels:
    """255 where the picture is watched and 0 where it is ignored."""
    watched = np.full((height, width), 255, np.uint8)
    # One at a time: drawn together, overlapping polygons would cancel.
    for polygon in mask:
        # OpenCV counts from the centre of the first pixel, and the mask from its corner.
        vertices = (np.array(polygon) * (width, height) - 0.5) * 2**SUBPIXEL_BITS
        cv2.fillPoly(watched, [vertices.round().astype(np.int32)], (0,), shift=SUBPIXEL_BITS)
    if not watched.any():
        raise VideoError("the mask covers the whole picture")
    return watched
