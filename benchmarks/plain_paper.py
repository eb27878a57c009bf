"""The paper's method in plain NumPy, a formula at a time.

The tests hold `--method paper` to these, and the speed benchmark times them.
"""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from labeling.lightning.quantities import HEAD_CHANGE, RUN, TREND_SLACK, WINDOW

Grey = NDArray[np.float64]


@dataclass(frozen=True)
class Plain:
    heads: int
    fq1: float
    fq2: float
    means: list[float]

    def pulses(self, threshold: float) -> list[int]:
        means = self.means
        return [
            frame
            for frame in range(1, len(means) - 1)
            if min(means[frame] - means[frame - 1], means[frame] - means[frame + 1]) >= threshold
        ]


def plain_measures(
    pictures: Iterable[NDArray[np.uint8]], watched: NDArray[np.bool_] | None = None
) -> Plain:
    heads, head, fq2 = 0, None, 0.0
    variances, means = [], []
    recent: deque[Grey] = deque(maxlen=RUN)
    seen = np.s_[:] if watched is None else watched
    for picture in pictures:
        grey = picture.astype(np.float64)
        if head is None or np.abs(grey - head)[seen].mean() > HEAD_CHANGE:
            heads, head = heads + 1, grey
        if recent:
            variances.append(np.abs(grey - recent[-1])[seen].var())
        recent.append(grey)
        if len(recent) == RUN:
            fq2 = max(fq2, largest_swing(np.array(recent), watched))
        means.append(float(grey[seen].mean()))
    return Plain(heads, float(np.var(variances)) if variances else 0.0, fq2, means)


def largest_swing(run: Grey, watched: NDArray[np.bool_] | None) -> float:
    largest = 0.0
    for top in window_starts(run.shape[1]):
        for left in window_starts(run.shape[2]):
            window = np.s_[top : top + WINDOW, left : left + WINDOW]
            grid = run[:, *window] if watched is None else run[:, *window][:, watched[window]]
            if not grid.size or (high := grid.max()) == (low := grid.min()):
                continue
            means = ((grid - low) / (high - low)).reshape(RUN, -1).mean(1).tolist()
            if rises_then_falls(means):
                largest = max(largest, max(means) - min(means))
    return largest


def window_starts(length: int) -> list[int]:
    return [*range(0, length - WINDOW, WINDOW // 2), max(length - WINDOW, 0)]


def rises_then_falls(means: list[float]) -> bool:
    peak, slack = means.index(max(means)), TREND_SLACK * (max(means) - min(means))
    rises = all(later >= earlier - slack for earlier, later in pairwise(means[: peak + 1]))
    falls = all(later <= earlier + slack for earlier, later in pairwise(means[peak:]))
    return rises and falls and means[0] < means[peak] > means[-1]
