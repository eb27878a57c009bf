"""Checking that a picture can be read, and learning its size, with as little decoding as can be."""

import io
import re
from dataclasses import dataclass
from pathlib import Path

from PIL import ExifTags, Image, ImageFile

from labeling.media.image import ImageError, check_size, load_image, refusing

PLAIN_SUFFIXES = {"JPEG": ".jpg", "PNG": ".png"}
JPEG_START, JPEG_END, SCAN = b"\xff\xd8\xff", b"\xff\xd9", 0xDA
# In compressed data 0xFF is followed by zero, or by a restart marker. Anything else ends the scan.
MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7]")
MOST_HEADERS, LONGEST_HEADER = 256, 100_000


@dataclass(frozen=True)
class Survey:
    width: int
    height: int
    plain_suffix: str  # empty unless any reader shows it as Skysift does: upright, 8 bits deep


_sound_headers: dict[bytes, Survey] = {}


def survey(path: str | Path) -> Survey:
    """Raises ImageError for all that `load_image` does."""
    height, width = load_image(path).shape[:2]
    try:
        with Image.open(path, formats=list(PLAIN_SUFFIXES)) as image:
            return Survey(width, height, _plain_suffix(image))
    except OSError:
        return Survey(width, height, "")


def survey_jpeg(data: bytes) -> Survey | None:
    """The same for a sound JPEG, several times sooner. None leaves the file to `survey`.

    The decoder refuses a bad header, a stray marker or a missing end, and nothing else in a scan.
    So a camera's header needs decoding once, and its later files only a search for markers.
    """
    header = _header(data)
    end = MARKER.search(data, len(header))
    whole = header and end and end[0] == JPEG_END
    if whole and (known := _sound_headers.get(header)):
        return known
    try:
        with refusing(), Image.open(io.BytesIO(data), formats=["JPEG"]) as image:
            check_size(*image.size)
            turned = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
            width, height = image.size[:: -1 if turned else 1]
            found = Survey(width, height, _plain_suffix(image))
            image.draft(None, (1, 1))  # an eighth of the size, which still reads every byte
            image.load()
    except ImageError:
        return None
    if whole and len(header) < LONGEST_HEADER:
        if len(_sound_headers) >= MOST_HEADERS:
            _sound_headers.clear()
        _sound_headers[header] = found
    return found


def _header(data: bytes) -> bytes:
    """All before the first scan's compressed data, or nothing if its segments do not chain."""
    at = 2
    while at + 4 <= len(data) and data[at] == 0xFF:
        kind, at = data[at + 1], at + 2 + (data[at + 2] << 8 | data[at + 3])
        if kind == SCAN:
            return data[:at]
    return b""


def _plain_suffix(image: ImageFile.ImageFile) -> str:
    deep = ";16" in str(image.tile[0].args)
    upright = image.getexif().get(ExifTags.Base.Orientation, 1) == 1
    plain = image.mode in ("L", "RGB") and upright and not deep
    return PLAIN_SUFFIXES.get(image.format or "", "") if plain else ""
