"""Faults of the camera, as opposed to the weather."""

import cv2
import numpy as np

from labeling.visibility.planes import Plane, scene_rows

BLANK_RANGE = 3.0  # grey levels between the darkest and brightest parts of a dead picture
FROZEN_SHARE = 0.97  # of the pixels that are unchanged; a clock takes up less than the rest
GLARE_SHARE = 0.5  # of the view that is burnt out
WHITE = 250  # grey level


def fault_of(grey: Plane, overview: Plane, previous: Plane | None) -> str:
    """The fault that a picture shows by itself or beside the one before it, or "good"."""
    scene = overview[scene_rows(overview)]
    if np.ptp(cv2.blur(scene, (3, 3))) < BLANK_RANGE:
        return "blank"
    if previous is not None and previous.shape == grey.shape:
        rows = scene_rows(grey)
        if np.mean(grey[rows] == previous[rows]) > FROZEN_SHARE:
            return "frozen"
    return "glare" if np.mean(scene >= WHITE) > GLARE_SHARE else "good"
