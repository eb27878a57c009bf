"""The first look for channels: a chain of cells that each gained a bright pixel."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from labeling.lightning.local.stretch import Stretch
from labeling.lightning.measures import Box
from labeling.media.pixels import Pixels

SHORTEST = 0.09  # share of the picture's size; flakes, birds and digits make shorter chains
SAMPLE = 20  # frames from which each cell's usual glint is taken
GOLDEN = (math.sqrt(5) - 1) / 2
USUAL = 0.7  # the quantile over frames that counts as usual, for glints and for lengths
GLINT_FACTOR, GLINT_FLOOR = 1.3, 2  # a glint counts above its usual times this, plus grey levels
UNUSUAL_LENGTH = 1.3  # multiples of the usual longest chain: in rain every frame has one
MOST_CHAINS = 3  # in a frame: a bird may make a longer one than the channel


@dataclass(frozen=True)
class Streak:
    """Lengths are shares of the picture's size."""

    frame: int
    box: Box  # in cells
    threshold: Pixels  # grey levels, for each cell
    usual: float  # the longest chain of an ordinary frame
    rival: float  # the longest nearby in the frames before and after: an insect flies on
    stir: float  # the frame's marked cells beyond the usual, for each cell of this chain's length


def streaks(stretch: Stretch) -> Iterator[Streak]:
    """The chains that are unusually long."""
    threshold = _threshold(stretch.glints[1:])
    marks = (stretch.glints > threshold).view(np.uint8)
    fewest = SHORTEST * stretch.size / math.sqrt(2)
    counts = [cv2.countNonZero(each) for each in marks]
    chains = [_chains(marks[n]) if count >= fewest else [] for n, count in enumerate(counts)]
    usual = _usual([_length(each[0]) if each else 0.0 for each in chains[1:]]) / stretch.size
    usual_count = _usual(counts[1:])
    for frame in stretch.own:
        for box in chains[frame]:
            if _length(box) / stretch.size < max(SHORTEST, UNUSUAL_LENGTH * usual):
                break
            rivals = [
                _length(other) / stretch.size
                for beside in (frame - 1, frame + 1)
                if beside < len(chains)
                for other in chains[beside]
                if _leads_on(marks[frame], box, marks[beside], other)
            ]
            stir = (counts[frame] - usual_count) / _length(box)
            yield Streak(frame, box, threshold, usual, max(rivals, default=0.0), stir)


def _usual(values: Sequence[float]) -> float:
    return sorted(values)[int(USUAL * (len(values) - 1))]


def _threshold(glints: Pixels) -> Pixels:
    # Unevenly spaced, or where frames are repeated, every one drawn might be a repeat.
    sample = glints[(np.arange(SAMPLE) * GOLDEN % 1 * len(glints)).astype(int)]
    usual = np.sort(sample.astype(np.int32), 0)[int(USUAL * (len(sample) - 1))].astype(np.float32)
    # So few frames give a rough figure, so it is evened out, though not down from a busy cell.
    usual = np.maximum(0.8 * usual, cv2.blur(usual, (5, 5)))
    return np.asarray(np.minimum(GLINT_FACTOR * usual + GLINT_FLOOR, 255), np.uint8)


def _chains(marks: Pixels) -> list[Box]:
    """The longest few, longest first."""
    outlines, _ = cv2.findContours(marks, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    boxes = (cv2.boundingRect(outline) for outline in sorted(outlines, key=len)[-MOST_CHAINS:])
    return sorted(((x, y, w, h) for x, y, w, h in boxes), key=_length, reverse=True)


def _length(box: Box) -> float:
    return math.hypot(box[2], box[3])


def _leads_on(marks: Pixels, box: Box, other_marks: Pixels, other: Box) -> bool:
    """Whether a chain in the next or last frame is near this one, without being the same."""
    apart = max(
        max(box[n] - other[n] - other[n + 2], other[n] - box[n] - box[n + 2]) for n in (0, 1)
    )
    x, y, width, height = other
    part = np.s_[y : y + height, x : x + width]
    # A leader before the stroke, or the rest of the stroke after, is in the same cells.
    same = 2 * (marks[part] & other_marks[part]).sum() > other_marks[part].sum()
    return apart < _length(box) and not same
