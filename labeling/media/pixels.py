"""From a decoder's frame to an array of the picture as displayed."""

from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np
from av import VideoFrame
from av.video.reformatter import ColorRange, VideoReformatter
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]

# Layouts whose first plane is 8-bit luma, which is used where it lies.
FULL_RANGE = frozenset({"gray", "yuvj411p", "yuvj420p", "yuvj422p", "yuvj440p", "yuvj444p"})
VIDEO_RANGE = frozenset({"nv12", "nv21", "yuv410p", "yuv411p", "yuv420p", "yuv422p", "yuv444p"})
PACKED = {
    "bgr24": (3, cv2.COLOR_BGR2GRAY),
    "rgb24": (3, cv2.COLOR_RGB2GRAY),
    "bgra": (4, cv2.COLOR_BGRA2GRAY),
    "rgba": (4, cv2.COLOR_RGBA2GRAY),
}
BLACK, WHITE = 16, 235  # in video range


@dataclass(frozen=True)
class Orientation:
    """What the display matrix asks for: a transposition, then flips."""

    transposed: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @classmethod
    def of(cls, frame: VideoFrame) -> Self:
        matrix: Any = frame.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls()
        a, b, _, c, d = np.frombuffer(matrix, np.int32)[:5].tolist()
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    def apply(self, picture: Pixels) -> Pixels:
        turned: Any = cv2.transpose(picture) if self.transposed else picture
        if self.flip_x:
            turned = cv2.flip(turned, 1)
        return np.asarray(cv2.flip(turned, 0) if self.flip_y else turned)


class Converter:
    """Gives every frame of one video the same size and orientation, whatever the stream does."""

    def __init__(self, width: int, height: int, orientation: Orientation) -> None:
        self._stored = (width, height)
        self._orientation = orientation
        self._reformatter = VideoReformatter()
        self.width, self.height = (height, width) if orientation.transposed else (width, height)

    def bgr(self, frame: VideoFrame) -> Pixels:
        picture = _resized(self._converted(frame, "bgr24", 3), *self._stored)
        return np.array(self._orientation.apply(picture), order="C")

    def grey(self, frame: VideoFrame, halvings: int = 0) -> Pixels:
        """Grey levels 0 to 255, area-averaged to a half, a quarter... of each side.

        The frame itself may already be smaller, if its decoder did some of the halving.
        """
        picture, video_range = self._luma(frame)
        width, height = (max(side >> halvings, 1) for side in self._stored)
        while picture.shape[1] >= 2 * width and picture.shape[0] >= 2 * height:
            picture = halved(picture, 1)
        if (picture.shape[1] - width, picture.shape[0] - height) in ((0, 1), (1, 0), (1, 1)):
            picture = picture[:height, :width]  # a decoder rounds its halves up
        picture = _resized(picture, width, height)
        if video_range:
            gain = 255 / (WHITE - BLACK)
            picture = np.asarray(cv2.addWeighted(picture, gain, picture, 0, -BLACK * gain))
        return self._orientation.apply(picture)

    def _luma(self, frame: VideoFrame) -> tuple[Pixels, bool]:
        layout = frame.format.name
        if layout in FULL_RANGE or layout in VIDEO_RANGE:
            return _plane(frame, 1), layout in VIDEO_RANGE and frame.color_range != ColorRange.JPEG
        if layout in PACKED:
            channels, code = PACKED[layout]
            return np.asarray(cv2.cvtColor(_plane(frame, channels), code)), False
        return self._converted(frame, "gray", 1), False

    def _converted(self, frame: VideoFrame, layout: str, channels: int) -> Pixels:
        converted = self._reformatter.reformat(
            frame, format=layout, dst_color_range=ColorRange.JPEG, threads=1
        )
        return _plane(converted, channels)


def _plane(frame: VideoFrame, channels: int) -> Pixels:
    plane: Any = frame.planes[0]
    rows = np.frombuffer(plane, np.uint8).reshape(frame.height, -1)[:, : frame.width * channels]
    if plane.line_size < 0:  # stored last row first
        rows = rows[::-1]
    return rows if channels == 1 else rows.reshape(frame.height, frame.width, channels)


def _resized(picture: Pixels, width: int, height: int) -> Pixels:
    if picture.shape[:2] == (height, width):
        return picture
    return np.asarray(cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA))


def halved(picture: Pixels, times: int) -> Pixels:
    """OpenCV's area average is several times faster for a factor of two than for any other."""
    for _ in range(times):
        rows, columns = max(picture.shape[0] // 2, 1), max(picture.shape[1] // 2, 1)
        picture = _resized(picture[: 2 * rows, : 2 * columns], columns, rows)
    return picture
