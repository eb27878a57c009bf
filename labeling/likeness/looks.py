"""What kind of thing a picture shows, wherever in the picture that is."""

import cv2
import numpy as np

from labeling.likeness.prints import Floats, blurred

OCTAVES = 5
MARGIN = 0.05  # of the height, at top and bottom, where stations burn in their text
RANKS = (1, 4, 16, 64)  # of the strongest responses, which tell a point from a row of streaks
ACROSS, DOWN = np.ones((1, 5), np.uint8), np.ones((5, 1), np.uint8)


def look_of(small: Floats) -> Floats:
    """How strong a `shrunk` picture's upright streaks, level streaks and blobs are, by size."""
    cut = round(MARGIN * len(small))
    plane = blurred(np.asarray(cv2.cvtColor(small[cut:-cut], cv2.COLOR_BGR2GRAY)), 0.7)
    parts = []
    for octave in range(OCTAVES):
        across, down, slant = (
            -np.asarray(cv2.Sobel(plane, -1, x, y, scale=0.25)) for x, y in ((2, 0), (0, 2), (1, 1))
        )
        # A streak is brighter than both its sides, which a skyline's edge is not.
        upright = np.minimum(across - abs(down), cv2.morphologyEx(plane, cv2.MORPH_TOPHAT, ACROSS))
        level = np.minimum(down - abs(across), cv2.morphologyEx(plane, cv2.MORPH_TOPHAT, DOWN))
        blob = np.minimum(across, down) - abs(slant)
        ranks = [-1 - (rank >> octave // 2) for rank in RANKS]
        parts += [np.sort(each, axis=None)[ranks] for each in (upright, level, blob)]
        plane = np.asarray(cv2.pyrDown(plane))
    return np.asarray(np.log1p(np.concatenate(parts).clip(0)), np.float32)
