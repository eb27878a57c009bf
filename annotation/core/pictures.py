"""A still image's pictures, each made when first asked for."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from annotation.core.assets import original_path
from annotation.core.models import Asset, Box
from labeling.files import writing
from labeling.media.encoding import encode
from labeling.media.image import load_image
from labeling.tle.bilateral import denoise

THUMBNAIL_PIXELS = 320
SURROUNDINGS = 1.6  # a thumbnail shows this many times its box


def picture_file(asset: Asset, kind: str, form: str) -> Path:
    """`kind` is picture or filtered."""
    path = asset.derived / f"{kind}.{form}"
    if not path.exists():
        picture = load_image(original_path(asset))
        with writing(path) as draft:
            draft.write_bytes(encode(denoise(picture) if kind == "filtered" else picture, form))
    return path


def thumbnail(asset: Asset, box: Box | None) -> bytes:
    """An event is often a few dozen pixels of its picture, so its box is shown if it has one."""
    picture = _decoded(original_path(asset), asset.sha256)
    return encode(_around(picture, box) if box else picture, "jpg", THUMBNAIL_PIXELS)


@lru_cache(maxsize=2)  # a view's landmarks are asked for one after another
def _decoded(path: Path, sha256: str) -> NDArray[np.uint8]:
    return load_image(path)


def _around(picture: NDArray[np.uint8], box: Box) -> NDArray[np.uint8]:
    x, y, width, height = box
    high = max(SURROUNDINGS * height, SURROUNDINGS * width * 3 / 4, 24)
    across, down = (
        slice(start := int(max(0, min(centre - size / 2, limit - size))), start + int(size))
        for centre, size, limit in (
            (x + width / 2, high * 4 / 3, picture.shape[1]),
            (y + height / 2, high, picture.shape[0]),
        )
    )
    return picture[down, across]
