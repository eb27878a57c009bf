"""The paper's measures of a whole video: HEAD frames, FQ1 and FQ2."""

from array import array
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from labeling.media.pixels import Pixels

# Grey levels a pixel. Half the default pulse threshold, so no video with a pulse is called static.
HEAD_CHANGE = 0.5
WINDOW = 256  # pixels a side, from the paper; windows overlap by half
RUN = 5  # frames, from the paper
# Share of a run's swing by which a step may go against the trend. Without it, noise in the frames
# beside a one-frame flash would break the trend three times in four.
TREND_SLACK = 0.1
BATCH = 256  # frames whose runs are judged together, to spare calls


class Quantities:
    """Takes one picture at a time, with ignored pixels already black."""

    def __init__(self, shape: tuple[int, ...], watched: Pixels | None, window: int = WINDOW):
        self.heads = 0
        self._watched = watched
        self._pixels = shape[0] * shape[1] if watched is None else cv2.countNonZero(watched)
        self._head: Pixels | None = None
        self._previous: Pixels | None = None
        self._variances = array("d")
        self._windows = _Windows(shape, watched, window)

    def add(self, picture: Pixels) -> None:
        change = None
        if self._previous is not None:
            difference = cv2.absdiff(picture, self._previous)
            change = cv2.norm(difference, cv2.NORM_L1)
            squares = cv2.norm(difference, cv2.NORM_L2SQR)
            self._variances.append(squares / self._pixels - (change / self._pixels) ** 2)
        if self._head is not None and self._head is not self._previous:
            change = cv2.norm(picture, self._head, cv2.NORM_L1)
        if change is None or change > HEAD_CHANGE * self._pixels:
            self._head = picture
            self.heads += 1
        self._previous = picture
        self._windows.add(picture)

    def fq1(self) -> float:
        return float(np.var(self._variances)) if self._variances else 0.0

    def fq2(self) -> float:
        return self._windows.largest_swing()


class _Windows:
    """Each pixel is visited once: windows are put together from the tiles that they share."""

    def __init__(self, shape: tuple[int, ...], watched: Pixels | None, window: int) -> None:
        self._rows, self._row_spans = _tiling(shape[0], window)
        self._columns, self._column_spans = _tiling(shape[1], window)
        self._ignored = None if watched is None else ~watched
        ones = np.ones(shape, np.uint8) if watched is None else watched // 255
        self._counts = self._joined(self._tiles(ones, np.add)[None], np.add)[0]
        self._batch: list[list[NDArray[np.int64]]] = []
        self._largest = 0.0

    def add(self, picture: Pixels) -> None:
        floor = picture if self._ignored is None else picture | self._ignored
        self._batch.append(
            [
                self._tiles(picture, np.add),
                self._tiles(floor, np.minimum),
                self._tiles(picture, np.maximum),
            ]
        )
        if len(self._batch) == BATCH:
            self.largest_swing()

    def largest_swing(self) -> float:
        if len(self._batch) >= RUN:
            tiles, used = np.array(self._batch), self._counts > 0
            sums, lows, highs = (
                np.lib.stride_tricks.sliding_window_view(
                    self._joined(tiles[:, kind], combine)[:, used], RUN, axis=0
                )
                for kind, combine in enumerate((np.add, np.minimum, np.maximum))
            )
            spread = np.maximum(highs.max(-1) - lows.min(-1), 1) * self._counts[used]
            swings = np.ptp(sums, axis=-1) / spread * _rises_then_falls(sums)
            self._largest = max(self._largest, float(swings.max()))
            del self._batch[: 1 - RUN]
        return self._largest

    def _tiles(self, picture: Pixels, combine: np.ufunc) -> NDArray[np.int64]:
        # A tile is at most 128 rows high, so a column's sum fits 16 bits.
        kind = np.uint16 if combine is np.add else np.uint8
        bands = [combine.reduce(picture[a:b], 0, kind) for a, b in pairwise(self._rows)]
        return np.asarray(combine.reduceat(bands, self._columns[:-1], 1, np.int64))

    def _joined(self, tiles: NDArray[np.int64], combine: np.ufunc) -> NDArray[np.int64]:
        """From frames x tile rows x tile columns to frames x windows."""
        bands = np.stack([combine.reduce(tiles[:, span], 1) for span in self._row_spans], 1)
        windows = [combine.reduce(bands[:, :, span], 2) for span in self._column_spans]
        return np.concatenate(windows, 1)


def _tiling(length: int, window: int) -> tuple[list[int], list[slice]]:
    """The edges of the tiles along one side, and the tiles of each window."""
    step, window = max(window // 2, 1), min(window, length)
    # The last window lies against the far edge, so that no strip goes unwatched.
    starts = sorted({*range(0, length - window, step), length - window})
    edges = sorted({*range(0, length, step), *starts, *(start + window for start in starts)})
    return edges, [slice(edges.index(start), edges.index(start + window)) for start in starts]


def _rises_then_falls(runs: NDArray[np.int64]) -> NDArray[np.bool_]:
    steps = np.diff(runs)
    towards_peak = np.arange(RUN - 1) < runs.argmax(-1)[..., None]
    against = np.where(towards_peak, -steps, steps).max(-1)
    peaked = runs.max(-1) > np.maximum(runs[..., 0], runs[..., -1])
    return np.asarray(peaked & (against <= TREND_SLACK * np.ptp(runs, axis=-1)))
