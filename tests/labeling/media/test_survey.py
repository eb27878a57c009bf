import io
import random

import numpy as np
import pytest
from PIL import Image

from labeling.media.image import ImageError
from labeling.media.survey import Survey, survey, survey_jpeg


def jpeg(seed=0, mode="RGB", orientation=1, **options):
    pixels = np.random.default_rng(seed).integers(256, size=(48, 64, 3), dtype=np.uint8)
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(pixels).convert(mode).save(file := io.BytesIO(), "JPEG", exif=exif, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, Survey(64, 48, ".jpg")),
        ({"mode": "L", "restart_marker_blocks": 2}, Survey(64, 48, ".jpg")),
        ({"progressive": True}, Survey(64, 48, ".jpg")),
        ({"orientation": 6}, Survey(48, 64, "")),
        ({"mode": "CMYK"}, Survey(64, 48, "")),
    ],
)
def test_the_quick_check_passes_nothing_that_the_loader_refuses(tmp_path, options, expected):
    assert survey_jpeg(jpeg(1, **options)) == expected  # its header is known from here on
    sound, rng, refused = jpeg(**options), random.Random(0), 0
    assert survey_jpeg(sound) == survey_jpeg(sound + b"trailer") == expected
    for _ in range(200):
        at = rng.randrange(3, len(sound))
        junk = rng.choice([b"\xff" + rng.randbytes(1), rng.randbytes(1), bytes(40)])
        rest = rng.choice([b"", sound[at + len(junk) :], sound[-2:]])
        (path := tmp_path / "a.jpg").write_bytes(data := sound[:at] + junk + rest)
        try:
            slow = survey(path)
        except ImageError:
            slow, refused = None, refused + 1
        assert survey_jpeg(data) in (None, slow)
    assert refused > 50
