import struct
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pytest
from numpy.typing import NDArray
from PIL import Image

from labeling.media.image import ImageError, is_image_candidate, load_image

# Pytest drops the filter with which the loader silences Pillow.
pytestmark = pytest.mark.filterwarnings("ignore:Corrupt EXIF", "ignore:Image size")

RGB = np.full((48, 64, 3), (20, 40, 60), np.uint8)
RGB[:16, :32] = (255, 200, 120)
BGR = RGB[..., ::-1]


def difference(path: Path, expected: NDArray[np.uint8]) -> float:
    picture = load_image(path)
    assert (picture.shape, picture.dtype) == (expected.shape, np.uint8)
    assert picture.flags.c_contiguous and picture.flags.writeable
    return float(np.abs(picture.astype(int) - expected).mean())


@pytest.mark.parametrize(
    ("kind", "mode"),
    [(kind, "RGB") for kind in ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "GIF", "PPM", "AVIF")]
    + [("JPEG", "CMYK"), ("TIFF", "CMYK"), ("PNG", "RGBA"), ("TIFF", "RGBA")],
)
def test_formats_are_known_by_content(tmp_path: Path, kind: str, mode: str) -> None:
    Image.fromarray(RGB).convert(mode).save(path := tmp_path / "picture.dat", kind)
    assert is_image_candidate(path)
    assert difference(path, BGR) < 3


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, 3)])
def test_a_turned_picture_is_upright(
    tmp_path: Path, kind: str, orientation: int, turns: int
) -> None:
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(np.rot90(RGB, turns)).save(path := tmp_path / "turned", kind, exif=exif)
    assert difference(path, BGR) < 3


@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize(
    ("name", "white"),
    [("a.png", 65535), ("a.png", 4095), ("a.tif", 4095), ("a.tif", 16383), ("a.tif", 1.0)],
)
def test_deep_pictures_are_scaled(tmp_path: Path, name: str, white: float, colour: bool) -> None:
    source = BGR if colour else RGB[..., :1]
    values = (source / 255 * white).astype(np.float32 if white == 1 else np.uint16)
    cv2.imwrite(str(tmp_path / name), values)
    assert difference(tmp_path / name, np.broadcast_to(source, BGR.shape)) < 1


def test_a_big_endian_tiff_and_missing_floats_are_read(tmp_path: Path) -> None:
    Image.fromarray(np.array([[0, 1000, 4095]], ">u2")).save(tmp_path / "big.tif")
    Image.fromarray(np.array([[np.nan, -0.5, 0.2, np.inf]], "f4")).save(tmp_path / "nan.tif")
    assert load_image(tmp_path / "big.tif")[0, :, 0].tolist() == [0, 62, 255]
    assert load_image(tmp_path / "nan.tif")[0, :, 0].tolist() == [0, 0, 51, 0]


@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
def test_what_is_transparent_is_black(tmp_path: Path, depth: type[np.uint8]) -> None:
    values = np.array([[(1, 1, 1, 0), (1, 1, 1, 0.2), (1, 1, 1, 1)]]) * np.iinfo(depth).max
    cv2.imwrite(str(tmp_path / "a.png"), values.astype(depth))
    assert load_image(tmp_path / "a.png")[0, :, 0].tolist() == [0, 51, 255]


@pytest.mark.parametrize(
    ("name", "depth"),
    [("a.jpg", "u1"), ("a.png", "u1"), ("a.png", "u2"), ("a.tif", "u1"), ("a.bmp", "u1")],
)
def test_half_a_file_is_refused(tmp_path: Path, name: str, depth: str) -> None:
    grain = np.random.default_rng(0).integers(256, size=(64, 64, 3)).astype(depth)
    data = cv2.imencode(name, grain)[1].tobytes()
    (tmp_path / name).write_bytes(data[: len(data) // 2])
    with pytest.raises(ImageError, match="cut short"):
        load_image(tmp_path / name)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"just some words", "not a picture"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 10 10\n", "not a picture"),
    ],
)
def test_other_content_under_an_image_name_is_refused(
    tmp_path: Path, data: bytes, cause: str
) -> None:
    (path := tmp_path / "a.JPG").write_bytes(data)
    assert is_image_candidate(path)
    with pytest.raises(ImageError, match=cause):
        load_image(path)


def test_a_missing_file_is_refused_without_its_path(tmp_path: Path) -> None:
    with pytest.raises(ImageError, match=r"^cannot read it: No such file or directory$"):
        load_image(tmp_path / "gone.png")


def test_a_raw_files_preview_is_not_taken_for_the_picture(tmp_path: Path) -> None:
    Image.fromarray(RGB).save(tmp_path / "a.nef", "TIFF", tiffinfo={254: 1})
    with pytest.raises(ImageError, match="preview"):
        load_image(tmp_path / "a.nef")


@pytest.mark.parametrize("side", [9_000, 12_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path: Path, side: int) -> None:
    data = bytearray(cv2.imencode(".png", BGR)[1])
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "a.png").write_bytes(data)
    with pytest.raises(ImageError, match="80 million pixels"):
        load_image(tmp_path / "a.png")


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("._a.jpg", b"\0\5\x16\7" + bytes(99)),
        ("Thumbs.db", b"\xd0\xcf\x11\xe0" + bytes(99)),
        ("labels.csv", b"BMP files,label\na.bmp,Sprite\n"),
        ("a.xml", b"<a/>"),
        ("a.mp4", b"\0\0\0\x18ftypisom" + bytes(99)),
        (".keep", b""),
    ],
)
def test_other_files_are_passed_over(tmp_path: Path, name: str, data: bytes) -> None:
    (tmp_path / name).write_bytes(data)
    assert not is_image_candidate(tmp_path / name)


def test_threads_get_their_own_pictures(tmp_path: Path) -> None:
    paths = [tmp_path / f"{level}.png" for level in range(16)]
    for level, path in enumerate(paths):
        Image.new("L", (200, 200), level).save(path)
    with ThreadPoolExecutor(4) as pool:
        assert [picture.mean() for picture in pool.map(load_image, paths)] == list(range(16))
