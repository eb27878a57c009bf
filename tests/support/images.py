"""Small real pictures of a night sky, with or without a bright shape."""

import cv2
import numpy as np


def write_image(path, seed=0, shape=None):
    """Returns the path. `box_of(seed)` is where a `shape`, "bars" or "disc", lies."""
    picture = np.random.default_rng(seed).normal(30, 3, (120, 160, 3)).astype(np.uint8)
    x, y, width, height = box_of(seed)
    if shape == "bars":
        for offset in range(2, width, 8):
            cv2.line(picture, (x + offset, y), (x + offset, y + height), (90, 90, 255), 2)
    elif shape == "disc":
        cv2.ellipse(picture, (x + 16, y + 16), (16, 9), 0, 0, 360, (220, 220, 220), -1)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, picture)[1].tobytes())
    return path


def box_of(seed):
    return [10 + 37 * seed % 100, 10 + 23 * seed % 60, 32, 32]
