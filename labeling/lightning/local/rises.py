"""The first look for glows: where an area brightened far more than it usually changes."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from labeling.lightning.local.sighting import FIRM
from labeling.lightning.local.stretch import Levels, Stretch

# A place's usual change is a low quantile of its largest change in each moment. The largest, since
# many videos repeat frames; a low quantile, since a storm may light most moments.
MOMENT = 0.2  # seconds
FEWEST_MOMENTS = 8  # a short video is cut into shorter ones
SPREAD = 0.35  # share of the usual change by which an ordinary moment's largest strays from it


@dataclass(frozen=True)
class Scale:
    step: int  # cells between windows, which are two steps wide
    floor: float  # grey levels added to the spread: what a codec alone does to such an area
    quantile: float  # higher for small windows, where rain, snow and traffic come and go


SCALES = (
    Scale(step=2, floor=0.35, quantile=0.4),
    Scale(step=4, floor=0.22, quantile=0.25),
    Scale(step=8, floor=0.15, quantile=0.25),
)
NEARBY = 5  # steps within which a moving thing leaves the place where it was
MOVED = 0.7  # share of a rise that, lost nearby in the same frame, spares it a second look
FLAT = np.ones((1, 5), np.uint8)  # small windows in a row: wider than most things that move


@dataclass(frozen=True, eq=False)
class Rise:
    frame: int
    score: float  # how far it is above the usual change, in spreads
    usual: Levels  # grey levels, for every window of this scale
    scale: Scale
    row: int
    column: int
    moved: bool
    runner_up: bool = False  # the best flat place, in a frame where another place rose more

    @property
    def window(self) -> tuple[slice, slice]:
        """In cells."""
        step = self.scale.step
        top, left = self.row * step, self.column * step
        return slice(top, top + 2 * step), slice(left, left + 2 * step)


def rises(stretch: Stretch, least: float) -> list[Rise]:
    """Each frame's best window at each scale, widest first, where it scores `least` or more.

    Each scale also gives its nearest miss, so that every video has a doubt to audit.
    """
    grid: NDArray[Any] = stretch.rises
    found: list[Rise] = []
    for scale in SCALES:
        if min(grid.shape[1:]) < 2:
            break
        grid = _halved(grid)
        if scale is not SCALES[0]:
            grid = _medians(grid)  # or one bright insect would lift a whole window
        found = _best_windows(stretch, _overlapped(grid), scale, least) + found
    return found


def _best_windows(stretch: Stretch, windows: Levels, scale: Scale, least: float) -> list[Rise]:
    changes = windows.reshape(len(windows), -1)
    usual = _usual(np.abs(changes[1:]), stretch.frames(MOMENT), scale.quantile)
    own = changes[stretch.own.start : stretch.own.stop]
    scores = (own - usual) / (SPREAD * usual + scale.floor)
    best, found = scores.max(1), []
    chosen = best >= least
    chosen[np.where(chosen, -np.inf, best).argmax()] = True  # the nearest miss
    usual = usual.reshape(windows.shape[1:])
    for at in np.flatnonzero(chosen).tolist():
        frame = stretch.own[at]
        row, column = divmod(int(scores[at].argmax()), windows.shape[2])
        rows, columns = (slice(max(n - NEARBY, 0), n + NEARBY + 1) for n in (row, column))
        lost = -windows[frame, rows, columns].min()
        moved = scale is not SCALES[-1] and bool(lost > MOVED * windows[frame, row, column])
        found.append(Rise(frame, float(best[at]), usual, scale, row, column, moved))
        if scale is SCALES[0] and best[at] >= FIRM:
            # An insect or a car outscores a distant glow, which wider windows are too tall to see.
            flat = cv2.erode(scores[at].reshape(usual.shape), FLAT)
            flat[rows, columns] = 0
            _, score, _, (column, row) = cv2.minMaxLoc(flat)
            if score >= FIRM:
                found.append(
                    Rise(frame, score, usual, scale, row, column, moved=False, runner_up=True)
                )
    return found


def _usual(changes: Levels, moment: int, quantile: float) -> Levels:
    length = max(min(moment, len(changes) // FEWEST_MOMENTS), 1)
    count = len(changes) // length
    largest = changes[: count * length].reshape(count, length, -1).max(1)
    return np.asarray(np.sort(largest, 0)[int(quantile * (count - 1))])


# These hand OpenCV all the frames as one tall picture, to spare calls.


def _halved(grid: NDArray[Any]) -> Levels:
    frames, rows, columns = len(grid), grid.shape[1] // 2, grid.shape[2] // 2
    tall = grid[:, : 2 * rows, : 2 * columns].astype(np.float32).reshape(-1, 2 * columns)
    small = cv2.resize(tall, (columns, frames * rows), interpolation=cv2.INTER_AREA)
    return np.asarray(small, np.float32).reshape(frames, rows, columns)


def _medians(grid: Levels) -> Levels:
    apart = np.pad(grid, ((0, 0), (1, 1), (0, 0)), "edge")
    medians = cv2.medianBlur(apart.reshape(-1, grid.shape[2]), 3)
    return np.asarray(medians, np.float32).reshape(apart.shape)[:, 1:-1]


def _overlapped(grid: Levels) -> Levels:
    if grid.shape[1] > 1:
        grid = (grid[:, 1:] + grid[:, :-1]) / 2
    return (grid[:, :, 1:] + grid[:, :, :-1]) / 2 if grid.shape[2] > 1 else grid
