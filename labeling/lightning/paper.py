"""The paper's method, whose light pulse is a frame brighter than both its neighbours."""

from array import array

import cv2
import numpy as np
from numpy.typing import NDArray

from labeling.lightning.measures import Box, Findings, Pulse
from labeling.lightning.quantities import Changes, Swings
from labeling.lightning.settings import CANDIDATE_SHARE, DEFAULT_THRESHOLDS, MOST_DOUBTS
from labeling.media.pixels import Pixels

# Share of a pulse's height. The frames beside it are lit while the mean keeps falling this fast.
LIT_SLOPE = 0.05


class PaperDetector:
    def __init__(self, watched: Pixels) -> None:
        self._changes, self._swings = Changes(watched), Swings(watched)
        self._pixels = cv2.countNonZero(watched)
        self._box = (0, 0, watched.shape[1], watched.shape[0])
        self._means = array("d")

    def add(self, picture: Pixels) -> None:
        self._changes.add(picture)
        self._swings.add(picture)
        self._means.append(cv2.sumElems(picture)[0] / self._pixels)

    def finish(self) -> Findings:
        heads, pulses = self._changes.heads, light_pulses(np.array(self._means), self._box)
        return Findings(heads == 1, heads, self._changes.fq1(), self._swings.fq2(), *pulses)


def light_pulses(means: NDArray[np.float64], box: Box) -> tuple[list[Pulse], list[Pulse]]:
    """The candidates, and the rises that came nearest to being one."""
    steps = np.diff(means)
    heights = np.minimum(steps[:-1], -steps[1:])
    floor = CANDIDATE_SHARE * DEFAULT_THRESHOLDS["paper"].pulse
    candidates = [
        _pulse(means, int(at) + 1, float(heights[at]), box)
        for at in np.flatnonzero(heights >= floor)
    ]
    # What the rule misses is a flash that stays lit, and that still begins with a steep rise.
    free = np.ones(len(means), bool)
    for pulse in candidates:
        free[pulse.first : pulse.last + 1] = False
    rises = np.diff(means, prepend=means[1:2] if len(means) > 1 else means)
    doubts: list[Pulse] = []
    while free.any() and len(doubts) < MOST_DOUBTS:
        frame = int(np.where(free, rises, -np.inf).argmax())
        if doubts and rises[frame] <= 0:
            break
        doubts.append(Pulse(frame, frame, frame, max(float(rises[frame]), 0.0), box))
        free[max(frame - 2, 0) : frame + 3] = False
    return candidates, doubts


def _pulse(means: NDArray[np.float64], frame: int, height: float, box: Box) -> Pulse:
    first = last = frame
    while first >= 2 and means[first - 1] - means[first - 2] > LIT_SLOPE * height:
        first -= 1
    while last + 2 < len(means) and means[last + 1] - means[last + 2] > LIT_SLOPE * height:
        last += 1
    return Pulse(frame, first, last, height, box)
