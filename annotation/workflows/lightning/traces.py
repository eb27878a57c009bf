"""Brightness over time, thinned for plotting."""

import numpy as np

from labeling.lightning.measures import Measures

AROUND_PULSE = 240  # points; the review page's plot is about as many pixels wide
WHOLE_VIDEO = 20_000


def around(measures: Measures, frame: int, first: int, last: int) -> dict[str, list[float]]:
    margin = max(20, (last - first) // 2)
    return _thinned(measures, first - margin, last + margin + 1, AROUND_PULSE, frame)


def whole(measures: Measures) -> dict[str, list[float]]:
    return _thinned(measures, 0, measures.frames, WHOLE_VIDEO, 0)


def _thinned(
    measures: Measures, start: int, stop: int, points: int, keep: int
) -> dict[str, list[float]]:
    brightness = measures.brightness
    frames = np.arange(max(start, 0), min(stop, measures.frames))
    if len(frames) > points:
        # The brightest of each run, since an average would hide a flash of one frame.
        peaks = [run[brightness[run].argmax()] for run in np.array_split(frames, points)]
        frames = np.union1d(peaks, [keep, frames[-1]])
    return {
        "frames": frames.tolist(),
        "brightness": brightness[frames].astype(float).round(2).tolist(),
    }
