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
# Small pictures are tiled many at a time, and runs are judged many at a time, to spare calls.
BATCH_PIXELS = 500_000
BATCH_FRAMES = 256


class Changes:
    """HEAD frames and FQ1, from one picture at a time, with ignored pixels already black."""

    def __init__(self, watched: Pixels) -> None:
        self.heads = 0
        self._pixels = cv2.countNonZero(watched)
        self._head: Pixels | None = None
        self._previous: Pixels | None = None
        self._variances = array("d")

    def add(self, picture: Pixels) -> None:
        change = None
        if self._previous is not None:
            change = cv2.norm(picture, self._previous, cv2.NORM_L1)
            squares = cv2.norm(picture, self._previous, cv2.NORM_L2SQR)
            self._variances.append(squares / self._pixels - (change / self._pixels) ** 2)
        if self._head is not None and self._head is not self._previous:
            change = cv2.norm(picture, self._head, cv2.NORM_L1)
        if change is None or change > HEAD_CHANGE * self._pixels:
            self._head = picture
            self.heads += 1
        self._previous = picture

    def fq1(self) -> float:
        return float(np.var(self._variances)) if self._variances else 0.0


class Swings:
    """FQ2. Each pixel is visited once: windows are put together from the tiles that they share."""

    def __init__(self, watched: Pixels, window: int = WINDOW) -> None:
        self._rows, self._row_spans = _tiling(watched.shape[0], window)
        self._columns, self._column_spans = _tiling(watched.shape[1], window)
        self._ignored = None if watched.all() else np.where(watched, 0, 255).astype(np.uint8)
        self._counts = self._joined(self._tiles(np.sign(watched)[None], np.add), np.add)
        # Both are made once: small arrays kept among large ones would fragment the heap.
        batch = min(max(BATCH_PIXELS // watched.size, 1), BATCH_FRAMES)
        self._pictures = np.empty((batch, *watched.shape), np.uint8)
        tiles = (len(self._rows) - 1, len(self._columns) - 1)
        self._tiled = np.empty((3, *tiles, BATCH_FRAMES + batch), np.int64)  # sums, lows, highs
        self._waiting = self._frames = 0
        self._largest = 0.0

    def add(self, picture: Pixels) -> None:
        self._pictures[self._waiting] = picture
        self._waiting += 1
        if self._waiting == len(self._pictures):
            self._tile()
            if self._frames >= BATCH_FRAMES:
                self.fq2()

    def fq2(self) -> float:
        self._tile()
        if self._frames >= RUN:
            tiles, used = self._tiled[..., : self._frames], self._counts[:, 0] > 0
            sums, lows, highs = (
                _runs(self._joined(tiles[kind], combine)[used])
                for kind, combine in enumerate((np.add, np.minimum, np.maximum))
            )
            # "Normalised": the five frames' darkest pixel becomes 0, and their brightest 1.
            spread = np.maximum(highs.max(0) - lows.min(0), 1) * self._counts[used]
            swings = np.ptp(sums, axis=0) / spread * _rises_then_falls(sums)
            self._largest = max(self._largest, float(swings.max(initial=0)))
            self._tiled[..., : RUN - 1] = tiles[..., 1 - RUN :]
            self._frames = RUN - 1
        return self._largest

    def _tile(self) -> None:
        stack = self._pictures[: self._waiting]
        floor = stack if self._ignored is None else stack | self._ignored
        for kind, each in enumerate(((stack, np.add), (floor, np.minimum), (stack, np.maximum))):
            self._tiled[kind, ..., self._frames : self._frames + len(stack)] = self._tiles(*each)
        self._frames += len(stack)
        self._waiting = 0

    def _tiles(self, stack: Pixels, combine: np.ufunc) -> NDArray[np.int64]:
        # A tile is at most 128 rows high, so a column's sum fits 16 bits.
        kind = np.uint16 if combine is np.add else np.uint8
        bands = np.stack(
            [combine.reduce(stack[:, a:b], 1, kind) for a, b in pairwise(self._rows)], 1
        )
        wide = np.uint32 if combine is np.add else np.uint8
        return np.asarray(combine.reduceat(bands, self._columns[:-1], 2, wide), np.int64).transpose(
            1, 2, 0
        )

    def _joined(self, tiles: NDArray[np.int64], combine: np.ufunc) -> NDArray[np.int64]:
        """From tile rows x tile columns x frames to windows x frames."""
        bands = np.stack([combine.reduce(tiles[span]) for span in self._row_spans], 1)
        return np.concatenate([combine.reduce(bands[span]) for span in self._column_spans])


def _tiling(length: int, window: int) -> tuple[list[int], list[slice]]:
    """The edges of the tiles along one side, and the tiles of each window."""
    step, window = max(window // 2, 1), min(window, length)
    # The last window lies against the far edge, so that no strip goes unwatched.
    starts = sorted({*range(0, length - window, step), length - window})
    edges = sorted({*range(0, length, step), *starts, *(start + window for start in starts)})
    return edges, [slice(edges.index(start), edges.index(start + window)) for start in starts]


def _runs(values: NDArray[np.int64]) -> NDArray[np.int64]:
    """From windows x frames to RUN x windows x runs."""
    return np.array([values[:, n : values.shape[1] - RUN + 1 + n] for n in range(RUN)])


def _rises_then_falls(runs: NDArray[np.int64]) -> NDArray[np.bool_]:
    steps = np.diff(runs, axis=0)
    towards_peak = np.arange(RUN - 1)[:, None, None] < runs.argmax(0)
    against = np.where(towards_peak, -steps, steps).max(0)
    peaked = runs.max(0) > np.maximum(runs[0], runs[-1])
    return np.asarray(peaked & (against <= TREND_SLACK * np.ptp(runs, axis=0)))
