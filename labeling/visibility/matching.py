"""One landmark matched against its look in a clear reference."""

import cv2
import numpy as np

from labeling.visibility.planes import Plane, Shift, band, correlate, cut, grown
from labeling.visibility.records import Box

FINE, COARSE = 1.0, 4.0  # pixels: the Gaussian scales between which a landmark's shape lies
APRON = 12  # pixels cut beyond a patch, so that filtering sees real surroundings
MIN_SIDE = 12  # pixels: a smaller box is widened, since a few pixels match anything
MIN_REACH, MAX_REACH = 2, 20  # pixels searched around the registered position
LOOKALIKE = 0.5  # correlation at which something else in the reference could pass for the landmark
# Correlation ignores contrast, and would find a landmark that no eye can. Detail is discounted
# as it sinks to this share of the brightness: about what an edge of 5% contrast leaves in the band.
FAINT_SHARE = 0.006
FAINT_LEVELS = 0.5  # grey levels: rounding and compression leave this much in any picture


class Template:
    def __init__(self, grey: Plane, box: Box) -> None:
        x, y, width, height = box
        wider, taller = max(MIN_SIDE - width, 0), max(MIN_SIDE - height, 0)
        self._box = (x - wider // 2, y - taller // 2, width + wider, height + taller)
        surroundings = _detail(grey, grown(self._box, MAX_REACH))
        self._detail = surroundings[MAX_REACH:-MAX_REACH, MAX_REACH:-MAX_REACH].copy()
        self.contrast = float(self._detail.std())
        self._reach = self._safe_reach(correlate(surroundings, self._detail))

    def score(self, grey: Plane, shift: Shift) -> float:
        """From 0 to 1: how well the best place near the landmark's own shows its shape."""
        if self.contrast < FAINT_LEVELS:
            return 0.0  # the reference shows nothing here, so nothing can be recognised
        window = _detail(grey, grown(self._box, self._reach, shift))
        _, best, _, (x, y) = cv2.minMaxLoc(correlate(window, self._detail))
        contrast = float(cut(window, (x, y, *self._box[2:])).std())
        brightness = float(cut(grey, grown(self._box, 0, shift)).mean())
        faint = max(FAINT_LEVELS, FAINT_SHARE * brightness)
        return max(best, 0.0) * contrast / float(np.hypot(contrast, faint))

    def _safe_reach(self, likeness: Plane) -> int:
        """Halfway to the nearest lookalike, such as the next lamp of a row.

        A small box is also searched less far, since it soon matches noise somewhere.
        """
        summits = (likeness >= cv2.dilate(likeness, np.ones((3, 3), np.uint8))) & (
            likeness > LOOKALIKE
        )
        distances = np.abs(np.argwhere(summits) - MAX_REACH).max(axis=1)
        nearest = int(distances[distances > MIN_REACH].min(initial=2 * MAX_REACH))
        return max(min(nearest // 2, int(np.sqrt(self._detail.size)) // 3), MIN_REACH)


def contrast_in(grey: Plane, box: Box) -> float:
    """The strength of the detail in a box, in grey levels."""
    return float(_detail(grey, box).std())


def _detail(grey: Plane, box: Box) -> Plane:
    return band(cut(grey, grown(box, APRON)), FINE, COARSE)[APRON:-APRON, APRON:-APRON]
