"""Light as arrays: the sensor's response, blurs, and the random fields that clouds are made of.

Pictures are float32 RGB in linear light, where sources add, until `develop` makes grey levels.
"""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]
Colour = tuple[float, float, float]
Point = tuple[float, float]

SUBPIXEL_BITS = 4


def develop(light: Image) -> Image:
    """Grey levels from light: a gamma of 2, with a shoulder in place of hard clipping."""
    levels: Image = cv2.exp(-light)
    levels *= -(255.0**2)
    levels += 255.0**2
    return cv2.sqrt(np.abs(levels, out=levels))  # rounding can leave black just below zero


def light_of(level: float) -> float:
    """The light that develops to this grey level."""
    return float(-np.log1p(-((min(level, 254.5) / 255) ** 2)))


def light_to_raise(background: float, levels: float) -> float:
    """The light that makes a background brighter by so many grey levels."""
    level = 255 * float(np.sqrt(-np.expm1(-background)))
    return max(light_of(level + levels) - background, 0.0)


def tint(plane: Image, colour: Colour) -> Image:
    return cv2.merge([plane * np.float32(part) for part in colour])


def grey(picture: Image) -> Image:
    return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)


def soften(picture: Image, sigma: float) -> Image:
    """A Gaussian blur, taken on a smaller copy when it is wide."""
    if sigma <= 4:
        return cv2.GaussianBlur(picture, (0, 0), sigma)
    height, width = picture.shape[:2]
    small = (max(round(width * 3 / sigma), 2), max(round(height * 3 / sigma), 2))
    reduced = cv2.resize(picture, small, interpolation=cv2.INTER_AREA)
    return cv2.resize(cv2.GaussianBlur(reduced, (0, 0), 3), (width, height))


def fractal(rng: np.random.Generator, shape: tuple[int, int], slope: float, cells: float) -> Image:
    """Tileable noise of unit variance. Its largest features fit `cells` times across."""
    rows, columns = np.fft.fftfreq(shape[0])[:, None], np.fft.rfftfreq(shape[1])
    amplitude = (rows**2 + columns**2 + (cells / shape[1]) ** 2) ** (-slope / 2)
    field = np.fft.irfft2(np.fft.rfft2(rng.standard_normal(shape)) * amplitude, shape)
    return np.asarray((field - field.mean()) / field.std(), np.float32)


def trace(plane: Image, paths: Any, value: float, width: float = 1) -> None:
    """Draw smooth lines, placed to a fraction of a pixel, on an 8-bit plane."""
    fixed = [np.round(np.asarray(path) * 2**SUBPIXEL_BITS).astype(np.int32) for path in paths]
    cv2.polylines(plane, fixed, False, value, max(round(width), 1), cv2.LINE_AA, SUBPIXEL_BITS)


def cover(picture: Image, alpha: Image, light: Colour) -> None:
    """Put something of this brightness in front of the picture, where an 8-bit alpha says."""
    x, y, width, height = cv2.boundingRect(alpha)
    if width:
        box = np.s_[y : y + height, x : x + width]
        share = alpha[box] * np.float32(1 / 255)
        picture[box] = picture[box] * cv2.merge([1 - share] * 3) + tint(share, light)


def around(picture: Image, centre: Point, reach: float) -> tuple[Image, Image, Image]:
    """The part of a picture near a point, with each column's and row's offset from the point."""
    height, width = picture.shape[:2]
    left, right = (min(max(round(centre[0] + side), 0), width) for side in (-reach, reach + 1))
    top, bottom = (min(max(round(centre[1] + side), 0), height) for side in (-reach, reach + 1))
    across = np.arange(left, right, dtype=np.float32) - np.float32(centre[0])
    down = np.arange(top, bottom, dtype=np.float32)[:, None] - np.float32(centre[1])
    return picture[top:bottom, left:right], across, down


def shine(picture: Image, centre: Point, radius: float, power: float, colour: Colour) -> None:
    """Add a lamp: a core and the long skirt that haze and the lens scatter around it."""
    radius = max(float(radius), 0.6)
    reach = radius * (4 + 9 * float(power) ** (1 / 3))
    patch, across, down = around(picture, centre, reach)
    if patch.size:
        glare = (1 + (across**2 + down**2) / radius**2) ** -1.5
        edge = (1 + (reach / radius) ** 2) ** -1.5
        patch += tint(np.maximum(glare - edge, 0) * np.float32(power), colour)
