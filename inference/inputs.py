"""What a whole-picture model is shown: a square of RGB levels, made from a BGR picture."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from labeling.media.pixels import Pixels
from labeling.tle.bilateral import denoise

Floats = NDArray[np.float32]


def compressed(values: NDArray[Any]) -> Floats:
    """Small values as they are and large ones by their logarithm, with their signs."""
    return np.asarray(np.copysign(np.log(1 + np.abs(values)), values), np.float32)


def resized(picture: Pixels, width: int, height: int) -> Pixels:
    """Averaged down, by halves first: OpenCV is several times quicker at those."""
    while picture.shape[0] >= 2 * height and picture.shape[1] >= 2 * width:
        half = (picture.shape[1] // 2, picture.shape[0] // 2)
        picture = np.asarray(cv2.resize(picture, half, interpolation=cv2.INTER_LINEAR))
    lopsided = picture.shape[0] >= 3 * height or picture.shape[1] >= 3 * width
    method = cv2.INTER_AREA if lopsided else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(picture, (width, height), interpolation=method))


def _picture(picture: Pixels, size: int) -> Pixels:
    return np.asarray(cv2.cvtColor(resized(picture, size, size), cv2.COLOR_BGR2RGB))


def _frame(composite: Pixels, size: int) -> Pixels:
    return np.dstack([resized(composite, size, size)[..., 1]] * 3)


def _denoised(picture: Pixels, size: int) -> Pixels:
    return _picture(denoise(picture), size)


VIEWS: dict[str, Callable[[Pixels, int], Pixels]] = {
    "picture": _picture,
    "tsc": _picture,
    "frame": _frame,
    "denoised": _denoised,
}
