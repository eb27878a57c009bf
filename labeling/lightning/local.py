"""The local method: a place that brightens suddenly, against its own usual change."""

from collections import deque

import cv2
import numpy as np
from numpy.typing import NDArray

from labeling.lightning.measures import Pulse
from labeling.lightning.settings import CANDIDATE_SHARE, DEFAULT_THRESHOLDS, MOST_DOUBTS
from labeling.media.pixels import Pixels

MOST_PIXELS = 400 * 320
CELLS = 24  # across the picture
NOISE_FLOOR = 0.25  # grey levels


class LocalDetector:
    def __init__(self, fps: float) -> None:
        self._recent: deque[NDArray[np.float32]] = deque(maxlen=3)
        self._usual: NDArray[np.float32] | None = None
        self._rate = min(1 / fps, 0.2)
        self._count = 0
        self._candidates: list[Pulse] = []
        self._doubts: list[Pulse] = []

    def add(self, picture: Pixels) -> None:
        cells = cv2.resize(picture.astype(np.float32), (CELLS, CELLS), interpolation=cv2.INTER_AREA)
        self._recent.append(np.asarray(cells, np.float32))
        self._count += 1
        if len(self._recent) < 3:
            return
        before, at, after = self._recent
        change = np.abs(after - before)
        if self._usual is None:
            self._usual = np.full_like(change, NOISE_FLOOR)
        scores = (at - np.maximum(before, after)) / (self._usual + NOISE_FLOOR)
        self._usual += self._rate * (
            np.minimum(change, 4 * self._usual + NOISE_FLOOR) - self._usual
        )
        frame, (height, width) = self._count - 2, picture.shape
        pulse = Pulse(frame, frame, frame, max(float(scores.max()), 0.0), (0, 0, width, height))
        added, removed = np.maximum(at - before, 0).sum(), np.maximum(before - at, 0).sum()
        floor = CANDIDATE_SHARE * DEFAULT_THRESHOLDS["local"].pulse
        if pulse.score >= floor and added > 10 * removed:
            self._candidates.append(pulse)
        else:
            self._doubts = sorted([*self._doubts, pulse], key=lambda p: -p.score)[:MOST_DOUBTS]

    def finish(self) -> tuple[list[Pulse], list[Pulse]]:
        return self._candidates, self._doubts
