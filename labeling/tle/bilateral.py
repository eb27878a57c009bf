"""The TLE paper's preprocessing: a bilateral filter, which smooths noise and keeps edges."""

import cv2
import numpy as np
from numpy.typing import NDArray

# The paper states no values. These remove a night camera's grain and keep a sprite's streamers.
DIAMETER = 7  # pixels
SPATIAL_SIGMA = 2.0  # pixels
# Grey levels. OpenCV sums the differences of the three channels, so this is 10 in each.
RANGE_SIGMA = 30.0


def denoise(picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A filtered copy of a BGR picture."""
    return np.asarray(cv2.bilateralFilter(picture, DIAMETER, RANGE_SIGMA, SPATIAL_SIGMA))
