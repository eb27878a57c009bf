"""What a screened video gives a dataset: pictures of pulses, and frames with no lightning."""

import math
import random

import cv2
import numpy as np

from labeling.lightning.measures import Measures
from labeling.media.pixels import Pixels

# Seconds from any pulse: a cloud glows faintly before and after the frames that count as lit.
CLEARANCE = 0.5
MOST_NONE_SAMPLES = 2  # for each video: more would be near copies, and swamp the other classes


def tsc(before: Pixels, at: Pixels, after: Pixels) -> Pixels:
    """The time sequence composite: three BGR frames' greys as blue, green and red."""
    return np.dstack([cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in (before, at, after)])


def none_frames(measures: Measures, seed: str) -> list[int]:
    """Frames to label None by rule, each with both neighbours, whatever the thresholds."""
    free = np.zeros(measures.frames, bool)
    free[1:-1] = True
    # One more, since a sample shows the frames on either side of it too.
    margin = math.ceil(CLEARANCE * measures.fps) + 1
    for pulse in (*measures.candidates, *measures.doubts):
        free[max(pulse.first - margin, 0) : pulse.last + margin + 1] = False
    frames = np.flatnonzero(free)
    count = min(1 if measures.static else MOST_NONE_SAMPLES, len(frames))
    return sorted(int(frames[at]) for at in random.Random(seed).sample(range(len(frames)), count))
