"""Small synthetic skies, and real video files made from them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from numpy.typing import NDArray

Light = NDArray[np.float32]
SIZE = (320, 240)


@dataclass(frozen=True)
class Format:
    container: str
    codec: str
    pixels: str = "yuv420p"
    options: dict[str, str] = field(default_factory=dict)


X264 = {"preset": "veryfast", "crf": "18", "g": "12", "bf": "2"}
FINE = {"qmin": "2", "qmax": "2"}
H264 = Format("mp4", "libx264", options=X264)
MJPEG = Format("avi", "mjpeg", "yuvj420p", FINE)
XVID = Format("avi", "mpeg4", options=FINE | {"g": "12", "bf": "2"})
RAW = Format("avi", "rawvideo")
LOSSLESS = Format("avi", "rawvideo", "gray")


def sky(
    frames: int, size: tuple[int, int] = SIZE, level: float = 35, noise: float = 1.5, seed: int = 0
) -> Light:
    """Cloud over a dark skyline, as frames x rows x columns of grey levels."""
    rng, (width, height) = np.random.default_rng(seed), size
    cloud = cv2.resize(rng.normal(0, 4, (6, 8)), size, interpolation=cv2.INTER_CUBIC)
    ground = np.arange(height)[:, None] > height * (0.85 + 0.03 * np.sin(np.arange(width) / 17))
    scene = np.where(ground, 0.4 * level, level + cloud).astype(np.float32)
    # Each frame's noise is a different cut of one store, which is quicker than fresh draws.
    store = noise * rng.standard_normal(2 * scene.size + frames, np.float32)
    starts = rng.choice(scene.size + frames, frames, replace=False)
    return np.array([scene + store[at : at + scene.size].reshape(scene.shape) for at in starts])


def glow(light: Light, x: float = 0.25, y: float = 0.25, reach: float = 0.2) -> Light:
    """A soft patch of height 1 that fits those frames; the arguments are shares of the picture."""
    height, width = light.shape[-2:]
    rows, columns = np.ogrid[:height, :width]
    distance = np.hypot(columns - x * width, rows - y * height) / (reach * height)
    return np.exp(-(distance**2) / 2).astype(np.float32)


def hairline(light: Light, seed: int = 0) -> Light:
    """A crooked channel one pixel wide, down the middle of the sky."""
    height, width = light.shape[-2:]
    rows = np.linspace(0.15 * height, 0.75 * height, 30)
    columns = width / 2 + np.random.default_rng(seed).normal(0, height / 80, 30).cumsum()
    line = np.zeros((height, width), np.float32)
    return cv2.polylines(line, [np.c_[columns, rows].astype(np.int32)], False, 1)


def storm(
    frames: int = 40, flashes: Iterable[int] = (11, 29), size: tuple[int, int] = SIZE
) -> Light:
    """One-frame flashes in the top left quarter."""
    light = sky(frames, size)
    light[list(flashes)] += 15 + 120 * glow(light)
    return light


def as_bytes(light: Light) -> NDArray[np.uint8]:
    return np.rint(light).clip(0, 255).astype(np.uint8)


def write(
    path: Path,
    light: Light,
    form: Format = H264,
    fps: int = 25,
    *,
    stamps: Iterable[int] | None = None,
    tags: Mapping[str, str] | None = None,
    muxing: Mapping[str, str] | None = None,
    turn: int = 0,
) -> Path:
    """`stamps` are in frames; `turn` is the degrees counterclockwise that a player is to add."""
    with (
        path.open("wb") as file,
        av.open(file, "w", format=form.container, options=dict(muxing or {})) as container,
    ):
        container.metadata.update(tags or {})
        stream = container.add_stream(form.codec, rate=fps, options=dict(form.options))
        stream.height, stream.width = light.shape[1:]
        stream.pix_fmt = form.pixels
        stream.codec_context.thread_count = 1
        if turn:
            stream.set_display_rotation(turn)
        for picture, stamp in zip(as_bytes(light), stamps or range(len(light)), strict=True):
            frame = av.VideoFrame.from_ndarray(np.dstack([picture] * 3), format="rgb24")
            frame = frame.reformat(format=form.pixels, threads=1)
            frame.pts, frame.time_base = stamp, Fraction(1, fps)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def packet_spans(path: Path) -> list[tuple[int, int]]:
    """Where each video packet lies in the file: its position and size."""
    with av.open(path) as container:
        return [(packet.pos, packet.size) for packet in container.demux(video=0) if packet.size]
