"""Where the sky falls on the sensor, through an ordinary lens or a fisheye pointing up.

Directions are an azimuth, 0 to 1 across the view or round the circle, and an elevation, 0 at the
horizon and 1 at the top of the picture or the zenith.
"""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np

from labeling.simulator.clip import Clip
from labeling.simulator.optics import Image, Point

HORIZON = 0.86  # of the way from the top of a panorama to its bottom


class Directional:
    def __init__(self, clip: Clip) -> None:
        self.panorama = (clip.height, clip.width)
        rows, columns = np.indices(self.panorama, np.float32)
        self.elevation = 1 - rows / (HORIZON * clip.height)
        across = (columns - clip.width / 2) / clip.height
        distance = 1 / (np.maximum(self.elevation, 0) + 0.3)
        self.cloud_base = cv2.merge([across * distance * 0.8, distance * 1.5])
        self.vignette = 1 - 0.3 * (2 * columns / clip.width - 1) ** 2

    def point(self, azimuth: float, elevation: float) -> Point:
        height, width = self.panorama
        return azimuth * width, (1 - elevation) * HORIZON * height

    def project(self, panorama: Image) -> Image:
        return panorama


class AllSky:
    def __init__(self, clip: Clip) -> None:
        self._centre = (clip.width / 2, clip.height / 2)
        self._radius = radius = round(0.49 * min(clip.width, clip.height))
        self.panorama = (radius, 6 * radius)
        rows, columns = np.indices((clip.height, clip.width), np.float32)
        across, down = columns - self._centre[0], rows - self._centre[1]
        outward = np.hypot(across, down)
        self._source = cv2.merge([np.arctan2(down, across) / (2 * np.pi) % 1 * 6 * radius, outward])
        self.elevation = 1 - outward / (HORIZON * radius)
        stretch = np.tan(1.15 * np.minimum(1 - self.elevation, 1)) / np.maximum(outward, 1e-3)
        self.cloud_base = cv2.merge([across * stretch, down * stretch])
        self.vignette = np.clip((radius - 1 - outward) / 2, 0, 1)

    def point(self, azimuth: float, elevation: float) -> Point:
        outward, angle = (1 - elevation) * HORIZON * self._radius, 2 * np.pi * azimuth
        return self._centre[0] + outward * np.cos(angle), self._centre[1] + outward * np.sin(angle)

    def project(self, panorama: Image) -> Image:
        return sample(panorama, self._source)


View = Directional | AllSky


def view_of(clip: Clip) -> View:
    return AllSky(clip) if clip.lens == "all_sky" else Directional(clip)


def sample(picture: Image, places: Image, border: int = cv2.BORDER_WRAP) -> Image:
    """The picture's values at a two-channel map of x and y."""
    no_second_map: Any = None  # OpenCV needs None here, though its type stubs refuse it
    return cv2.remap(picture, places, no_second_map, cv2.INTER_LINEAR, borderMode=border)
