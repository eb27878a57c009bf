"""Encoding pictures for a browser."""

import cv2
import numpy as np
from numpy.typing import NDArray

SCREEN_PIXELS = 1920  # the longer side of a jpg; a png has every pixel
SETTINGS = {
    "png": [],
    # In a TSC picture a thin channel is all colour, which chroma subsampling would smear.
    "jpg": [
        *(cv2.IMWRITE_JPEG_QUALITY, 90),
        *(cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444),
    ],
}


def encode(picture: NDArray[np.uint8], form: str, most_pixels: int = SCREEN_PIXELS) -> bytes:
    scale = most_pixels / max(picture.shape)
    if form == "jpg" and scale < 1:
        size = [max(1, round(side * scale)) for side in picture.shape[1::-1]]
        picture = np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA))
    return cv2.imencode(f".{form}", picture, SETTINGS[form])[1].tobytes()
