"""The one image loader: any ordinary picture file to 8-bit BGR, as a viewer would show it."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, TiffImagePlugin, UnidentifiedImageError

MAX_PIXELS = 80_000_000  # above a 61-megapixel camera; about 1 GB to decode at the worst depth
# Plain rasters only. Pillow knows more, among them PostScript, for which it runs Ghostscript.
FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "GIF", "PPM", "AVIF")
EXTENSIONS = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".webp", ".gif", ".avif"}
    | {".pgm", ".ppm", ".pnm"}
    | {".heic", ".heif", ".fit", ".fits"}  # not read, but their owner should hear of it
)
SENSOR_BITS = (10, 12, 14, 16)
APPLE_DOUBLE = b"\x00\x05\x16\x07"
TOO_LARGE = f"it is larger than {MAX_PIXELS // 10**6} million pixels"
DAMAGED = "the image is damaged or cut short: copy it again"

# Pillow warns of sizes that are refused here anyway, and of flaws in metadata that it gets past.
warnings.filterwarnings("ignore", module=r"PIL\.(Image|TiffImagePlugin|JpegImagePlugin)$")


class ImageError(Exception):
    """Why a file cannot be read as a picture, in a user's words."""


def load_image(path: str | Path) -> NDArray[np.uint8]:
    """The file's first picture: upright, three channels, with what is transparent black."""
    with refusing(), Path(path).open("rb") as file:
        return decode(file)


@contextmanager
def refusing() -> Iterator[None]:
    """Turns whatever a decoder raises into an `ImageError`."""
    try:
        yield
    except ImageError:
        raise
    except Image.DecompressionBombError as error:
        raise ImageError(TOO_LARGE) from error
    except MemoryError as error:
        raise ImageError("there is not enough memory to decode it") from error
    except Exception as error:  # decoders report damage with errors of every type
        cause = getattr(error, "strerror", None)
        raise ImageError(f"cannot read it: {cause}" if cause else DAMAGED) from error


def is_image_candidate(path: str | Path) -> bool:
    """Whether a file met in a folder is meant as a picture, so that a refusal is worth telling."""
    path = Path(path)
    named_so = path.suffix.lower() in EXTENSIONS
    if named_so and not path.name.startswith("._"):
        return True
    try:
        with path.open("rb") as file:
            head = file.read(4)
            if named_so:
                return head != APPLE_DOUBLE
            if head not in TiffImagePlugin.PREFIXES:
                Image.open(file, formats=FORMATS)
            return True
    except Image.DecompressionBombError:
        return True
    except Exception:
        return False


def decode(file: BinaryIO) -> NDArray[np.uint8]:
    head = file.read(16)
    if not head:
        raise ImageError("the file is empty")
    if head[:4] in TiffImagePlugin.PREFIXES and _is_deep_colour_tiff(file, head):
        return _deep_colour(file, alpha=True)
    try:
        image: Image.Image = Image.open(file, formats=FORMATS)
    except UnidentifiedImageError as error:
        raise ImageError("not a picture that Skysift reads: use JPEG, PNG or TIFF") from error
    check_size(*image.size)
    if image.format == "PNG" and image.mode in ("RGB", "RGBA") and ";16" in _layout(image):
        image.verify()
        return _deep_colour(file, alpha=image.mode == "RGBA")
    image.load()
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith(("I", "F")):
        return np.asarray(cv2.cvtColor(_to_8_bits(np.asarray(image)), cv2.COLOR_GRAY2BGR))
    if image.has_transparency_data:
        return _over_black(cv2.cvtColor(np.asarray(image.convert("RGBA")), cv2.COLOR_RGBA2BGRA))
    if image.mode not in ("L", "RGB"):
        image = image.convert("RGB")
    code = cv2.COLOR_GRAY2BGR if image.mode == "L" else cv2.COLOR_RGB2BGR
    return np.asarray(cv2.cvtColor(np.asarray(image), code))


def _layout(image: Any) -> str:
    return str(image.tile[0].args)


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise ImageError(TOO_LARGE)


def _is_deep_colour_tiff(file: BinaryIO, head: bytes) -> bool:
    """Read from the tags, since Pillow will not even open a stacked, floating-point colour TIFF."""
    big = b"+" in head[2:4]
    tags = TiffImagePlugin.ImageFileDirectory_v2(head if big else head[:8])
    file.seek(tags.next)
    tags.load(file)
    tag = ExifTags.Base
    check_size(tags[tag.ImageWidth], tags[tag.ImageLength])
    if tags.get(tag.NewSubfileType, 0) & 1:
        raise ImageError("its first picture is only a preview, as in a raw file: export a TIFF")
    rgb = tags.get(tag.PhotometricInterpretation) == 2
    return bool(rgb and max(tags.get(tag.BitsPerSample, (1,))) > 8)


def _deep_colour(file: BinaryIO, alpha: bool) -> NDArray[np.uint8]:
    """Pillow keeps only the top byte of deep colour, which leaves 12-bit data nearly black."""
    file.seek(0)
    flags = cv2.IMREAD_UNCHANGED if alpha else cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR
    values = cv2.imdecode(np.frombuffer(file.read(), np.uint8), flags)
    if values is None:
        raise ImageError(DAMAGED)
    colour = _to_8_bits(values[..., :3])
    if values.shape[2] == 3:
        return colour
    return _over_black(np.dstack([colour, _to_8_bits(values[..., 3])]))


def _to_8_bits(values: NDArray[Any]) -> NDArray[np.uint8]:
    """Files don't say how many of their bits the sensor filled: take the fewest that hold all."""
    levels = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0, neginf=0)
    peak = float(levels.max())
    whites = [1] if values.dtype.kind == "f" else [2**bits - 1 for bits in SENSOR_BITS]
    white = next((white for white in whites if peak <= white), peak)
    return np.asarray(cv2.convertScaleAbs(np.maximum(levels, 0, out=levels), alpha=255 / white))


def _over_black(bgra: NDArray[Any]) -> NDArray[np.uint8]:
    darkened = cv2.cvtColor(bgra, cv2.COLOR_RGBA2mRGBA)
    return np.asarray(cv2.cvtColor(darkened, cv2.COLOR_BGRA2BGR))
