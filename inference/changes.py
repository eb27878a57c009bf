"""What changed between a composite's three frames, as a picture and as a few measures.

The scene itself is subtracted away, so that a model learns from lightning and not from skylines.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from inference.inputs import Floats, compressed, resized
from labeling.media.pixels import Pixels

GLOWS = 2  # the measures start with the strongest and the weakest glow
MEASURES = 52
# Grey levels. A change well under its knee is shown in proportion and a larger one by its
# logarithm, so that a glow of five levels and a flash of two hundred both show.
GLOW_KNEE, DETAIL_KNEE = 1.0, 5.0
UNCHANGED, GLOW_GAIN, DETAIL_GAIN = 110, 9, 35  # levels of the picture that is made
THIN = np.ones((5, 5), np.uint8)  # a channel or an insect is narrower than this, once resized


@dataclass(frozen=True)
class Change:
    pixels: Pixels
    measures: Floats


def change(composite: Pixels, size: int) -> Change:
    before, at, after = cv2.split(resized(composite, size, size).astype(np.float32))
    steps = cv2.merge([at - after, at - (before + after) / 2, at - before])
    # Glow and detail are compressed apart, or a bright cloud would flatten the channel before it.
    glow = cv2.blur(cv2.blur(steps, (7, 7)), (7, 7))
    detail = steps - glow
    levels = GLOW_GAIN * compressed(glow / GLOW_KNEE) + DETAIL_GAIN * compressed(
        detail / DETAIL_KNEE
    )
    fall, rise = at - after, at - before
    measures = np.concatenate([*_of_glow(rise, fall), *_of_detail(rise, fall)])
    return Change(
        (levels + UNCHANGED).clip(0, 255).astype(np.uint8), compressed(measures / GLOW_KNEE)
    )


def _of_glow(rise: Floats, fall: Floats) -> Iterator[Floats]:
    """How much light the middle frame has over either neighbour, over both, and over the first."""
    small = [cv2.resize(each, (56, 56), interpolation=cv2.INTER_AREA) for each in (rise, fall)]
    for width in (9, 3):
        up, down = (cv2.blur(each, (width, width)) for each in small)
        for glow in (np.maximum(up, down), np.minimum(up, down), up):
            yield _quantiles(glow, (1, 0, 0.5, 0.95))


def _of_detail(rise: Floats, fall: Floats) -> Iterator[Floats]:
    """A channel is thin and only bright. What moves leaves as much dark as it makes bright."""
    bright, dark = (
        [cv2.morphologyEx(each, operation, THIN) for each in (rise, fall)]
        for operation in (cv2.MORPH_TOPHAT, cv2.MORPH_BLACKHAT)
    )
    ridges, troughs = np.maximum(*bright), np.maximum(*dark)
    unrest = cv2.blur(np.abs(rise - cv2.blur(rise, (9, 9))), (5, 5))
    for each in (
        ridges,
        troughs,
        np.minimum(*bright),
        cv2.blur(ridges - troughs, (15, 15)),
        unrest,
    ):
        yield _quantiles(each, (0.5, 0.99, 0.998, 1))
    flash = rise if rise.mean() > fall.mean() else fall
    extremes = _quantiles(flash - cv2.medianBlur(flash, 3), (0.0005, 0.002, 0.998, 0.9995))
    yield extremes
    extremes = _quantiles(flash - cv2.medianBlur(flash, 5), (0.0005, 0.002, 0.998, 0.9995))
    yield extremes[2:]
    yield 10 * extremes[2:] / (1 + np.abs(extremes[1::-1]))


def _quantiles(values: cv2.typing.MatLike, shares: Sequence[float]) -> Floats:
    """Several times quicker than NumPy's, which interpolates."""
    ranks = [int(share * (values.size - 1)) for share in shares]
    return np.asarray(np.sort(values, axis=None)[ranks], np.float32)
