"""A window as the backbone sees it, with the measures that preparing it takes away."""

from __future__ import annotations

import cmath
import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from inference.inputs import Floats
from inference.windows import PATCH, SIDE, Window, brightness
from labeling.media.pixels import Pixels

MEASURES = 12
FAINTEST = 20  # grey levels: a fainter peak is not stretched to white, so noise stays noise
SKY = 70  # the level at which the sky is shown, with room below it for dark things
LIT = 0.2  # of the peak: what counts towards a window's own box
STRAY = 0.04  # of the lit pixels: what may lie beyond each side of that box

_AXIS = np.arange(PATCH, dtype=np.float32) - (PATCH - 1) / 2
_INNER = slice((PATCH - SIDE) // 2, (PATCH + SIDE) // 2)
_CORE = slice(PATCH // 2 - SIDE // 4, PATCH // 2 + SIDE // 4)
_NEAR = np.exp(-(_AXIS[:, None] ** 2 + _AXIS**2) / (2 * 12**2))


@dataclass(frozen=True)
class Crop:
    pixels: Pixels  # RGB
    measures: tuple[float, ...]
    box: tuple[float, float, float, float]  # around what is lit: centre, width and height


def crop(window: Window, width: int, height: int, size: int) -> Crop:
    """Levelled to the sky and turned so that its streaks are upright.

    Then an event looks the same in moonlight or darkness, and in any part of an all-sky picture,
    and few labels go a long way.
    """
    sky = np.median(window.patch[_INNER, _INNER][::3, ::3].reshape(-1, 3), axis=0)
    light = window.patch - sky.astype(np.float32)
    grey = brightness(light)
    smooth, blurred = (np.asarray(cv2.GaussianBlur(grey, (0, 0), s), np.float32) for s in (1, 4))
    peak = max(float(grey[_CORE, _CORE].max()), 1)
    noise = float(np.median(np.abs(grey[_INNER, _INNER][::3, ::3]))) + 0.3
    fine, coarse = _grain(smooth), _grain(blurred)

    turn = cv2.getRotationMatrix2D(
        ((PATCH - 1) / 2,) * 2, math.degrees(cmath.phase(fine)) / 2, size / SIDE
    )
    turn = turn + np.array([0, 0, (size - PATCH) / 2])
    upright = cv2.warpAffine(light, turn, (size, size), flags=cv2.INTER_CUBIC)
    levels = SKY + (255 - SKY) / math.asinh(3) * np.arcsinh(upright * (3 / max(peak, FAINTEST)))

    lit = smooth[_INNER, _INNER] >= max(LIT * smooth[_CORE, _CORE].max(), 2 * noise)
    (left, wide), (top, tall) = _span(lit.sum(0)), _span(lit.sum(1))
    # Streamers are vertical: upright in an ordinary camera, and towards the middle in an all-sky
    # one, where events also keep near the rim. The model learns which holds from the labels.
    outward = complex(window.x - width / 2, window.y - height / 2)
    radial = -(outward**2).conjugate() / (abs(outward) ** 2 + 1)
    longest = max(width, height)
    measures = (
        *np.log([peak, noise, window.zoom / longest]),
        abs(fine),
        (fine * radial).real,
        abs((fine * radial).imag),
        2 * abs(outward) / longest,
        abs(coarse),
        (coarse * radial).real,
        fine.real,
        *np.log([wide * tall, wide / tall]),
    )
    box = (
        window.x + (left + (wide - SIDE) / 2) * window.zoom,
        window.y + (top + (tall - SIDE) / 2) * window.zoom,
        wide * window.zoom,
        tall * window.zoom,
    )
    return Crop(levels.clip(0, 255).astype(np.uint8)[..., ::-1], measures, box)


def _grain(grey: Floats) -> complex:
    """How streaked the middle is, from 0 to 1, at twice the streaks' angle from the vertical."""
    across, down = cv2.Sobel(grey, -1, 1, 0), cv2.Sobel(grey, -1, 0, 1)
    xx, yy, xy = (
        float(np.vdot(_NEAR * a, b)) for a, b in ((across, across), (down, down), (across, down))
    )
    return complex(xx - yy, 2 * xy) / (xx + yy + 1e-3)


def _span(counts: NDArray[np.int_]) -> tuple[int, int]:
    """The start and length of where most of the lit pixels lie: a star beside them is left out."""
    if not counts.any():
        return SIDE // 4, SIDE // 2
    first, last = np.searchsorted(counts.cumsum(), counts.sum() * np.array([STRAY, 1 - STRAY]))
    return int(first), int(last - first + 1)
