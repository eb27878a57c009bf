"""Where in a night picture an event might be, found without any label.

A TLE is light added to the sky, of any size from a few pixels to the whole view. So at each of
several scales the places that stand out most from their surroundings each get a square window.
"""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from inference.inputs import resized
from inference.records import Box
from labeling.media.pixels import Pixels

Floats = NDArray[np.float32]
LONGEST = 1280
SIDE = 64
COUNTS = (24, 16, 6, 3, 1)


def cut(picture: Pixels, size: int, boxes: Sequence[Box]) -> tuple[Pixels, Floats]:
    height, width = picture.shape[:2]
    crops, places = [], []
    for level, count in enumerate(COUNTS):
        scale = LONGEST / 2**level / max(height, width)
        small = resized(picture, max(round(width * scale), 1), max(round(height * scale), 1))
        grey = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
        rise = cv2.GaussianBlur(grey, (0, 0), 1).astype(np.float32) - cv2.medianBlur(grey, 21)
        score = cv2.GaussianBlur(np.clip(rise - 2, 0, 20), (0, 0), 6)
        for _ in range(count):
            x, y = cv2.minMaxLoc(score)[3]
            cv2.circle(score, (x, y), SIDE // 3, (-1,), -1)
            crop = cv2.getRectSubPix(small, (SIDE, SIDE), (x + 0.5, y + 0.5)).astype(np.float32)
            crop -= np.median(crop)
            crop = 70 + 180 * crop / max(crop.max(), 20)
            crops.append(resized(crop.clip(0, 255).astype(np.uint8), size, size))
            places.append((x / scale, y / scale, SIDE / scale))
    return np.stack(crops), np.array(places, np.float32)
