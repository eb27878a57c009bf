"""One landmark matched against its look in a clear reference."""

from dataclasses import dataclass

import cv2
import numpy as np

from labeling.visibility.planes import (
    Plane,
    Shift,
    band,
    correlate,
    cut,
    grown,
    is_inside,
)
from labeling.visibility.records import Box

FINE, COARSE = 1.0, 4.0  # pixels: the Gaussian scales between which a landmark's shape lies
APRON = 12  # pixels cut beyond a patch, so that filtering sees real surroundings
MIN_SIDE = 12  # pixels: a smaller box is widened, since a few pixels match anything
MIN_REACH, MAX_REACH = 2, 20  # pixels searched around the registered position
STRAY_COST = 0.008  # correlation per pixel beyond MIN_REACH: a match out of place is worth less
LOOKALIKE = 0.5  # correlation at which something else in the reference could pass for the landmark
# Correlation ignores contrast, and would find a landmark that no eye can. A match is discounted
# as its strongest feature sinks to this share of the brightness, which halves the score of an
# edge near the 5% contrast that defines the optical range.
FAINT_SHARE = 0.013
FAINT_LEVELS = 2.0  # grey levels: compression leaves specks this strong in the darkest picture
# Lamps come and go, and shadows move. A match that is bold, in a box too large to match by chance,
# is raised to a power that lifts a correlation of 0.4 to the threshold.
BOLD = 4  # times the faint level
FOREIGN = 2  # times the reference's detail: more than that is something else, in front
LARGE = 900  # pixels
RELIT = 0.75
EMPTY = 0.3  # of the reference's detail: with more, the landmark may only be lit differently


@dataclass(frozen=True)
class Match:
    score: float  # 0 to 1
    empty: bool  # the place is in the picture and nothing shows there, as fog would leave it


class Template:
    def __init__(self, grey: Plane, box: Box) -> None:
        x, y, width, height = box
        wider, taller = max(MIN_SIDE - width, 0), max(MIN_SIDE - height, 0)
        self._box = (x - wider // 2, y - taller // 2, width + wider, height + taller)
        surroundings = _detail(grey, grown(self._box, MAX_REACH))
        detail = surroundings[MAX_REACH:-MAX_REACH, MAX_REACH:-MAX_REACH]
        self._detail = detail - detail.mean()
        self._contrast = float(detail.std())
        self._peak = float(np.abs(self._detail).max())
        self._reach = self._safe_reach(correlate(surroundings, self._detail))
        offsets = np.arange(-self._reach, self._reach + 1, dtype=np.float32)
        self._cost = STRAY_COST * np.maximum(np.hypot(offsets[:, None], offsets) - MIN_REACH, 0)

    def match(self, grey: Plane, shift: Shift) -> Match:
        """How well the best place near the landmark's own shows its shape."""
        if self._peak < FAINT_LEVELS:
            return Match(0.0, empty=False)  # the reference shows nothing to recognise
        window = _detail(grey, grown(self._box, self._reach, shift))
        _, best, _, (x, y) = cv2.minMaxLoc(correlate(window, self._detail) - self._cost)
        likeness = max(best, 0.0)
        strength = float(cut(window, (x, y, *self._box[2:])).std()) / self._contrast
        # By the peak and not the mean, or one lamp would be fainter the larger its box was drawn.
        peak = likeness * strength * self._peak
        place = grown(self._box, 0, shift)
        faint = max(FAINT_LEVELS, FAINT_SHARE * float(cut(grey, place).mean()))
        # Something nearer in the box, left over in fog, has no more strength than likeness.
        if likeness <= strength < FOREIGN and peak >= BOLD * faint and self._detail.size >= LARGE:
            likeness **= RELIT
        score = likeness * peak / float(np.hypot(peak, faint))
        return Match(score, empty=strength < EMPTY and is_inside(place, grey))

    def _safe_reach(self, likeness: Plane) -> int:
        """Halfway to the nearest lookalike, such as the next lamp of a row.

        A small box is also searched less far, since it soon matches noise somewhere.
        """
        summits = likeness >= cv2.dilate(likeness, np.ones((3, 3), np.uint8))
        lookalikes = np.argwhere(summits & (likeness > LOOKALIKE))
        distances = np.abs(lookalikes - MAX_REACH).max(axis=1)
        nearest = int(distances[distances > MIN_REACH].min(initial=2 * MAX_REACH))
        return max(min(nearest // 2, int(np.sqrt(self._detail.size)) // 3), MIN_REACH)


def contrast_in(grey: Plane, box: Box) -> float:
    """The strength of the detail in a box, in grey levels."""
    return float(_detail(grey, box).std())


def _detail(grey: Plane, box: Box) -> Plane:
    return band(cut(grey, grown(box, APRON)), FINE, COARSE)[APRON:-APRON, APRON:-APRON]
