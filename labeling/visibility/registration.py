"""How far a camera stopped off its mark, by correlating the whole view with its reference."""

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
    peak_of,
    reduction_of,
    scene_rows,
)
from labeling.visibility.records import Box

MIN_REACH = 64  # pixels of shift that are searched
REACH_SHARE = 0.04  # of the longer side, where that is more
FAINT = 1.0  # grey levels: weaker detail is noise, and is not amplified
ABOVE_NOISE = 8  # nor is detail under this many times the noise: grain would drown a few lamps
MIN_PROMINENCE = 1.5  # times the best rival peak, for a shift to be believed
CHANCE = 8.0  # over the root of the pixel count: how high unrelated views peak
PEAK_RADIUS = 4  # overview pixels around the peak that are still the peak
RING = cv2.circle(
    np.zeros((2 * PEAK_RADIUS + 1,) * 2, np.uint8), (PEAK_RADIUS,) * 2, PEAK_RADIUS, 1
)
TILE = 24  # overview pixels: the side of a tile that refines the shift at full size
TILES = 4


@dataclass(frozen=True)
class Alignment:
    shift: Shift
    sure: bool
    fit: float  # correlation of the two views at that shift


def structure_of(overview: Plane) -> Plane:
    """Detail at an even strength, so that fog does not weaken it nor one lamp outvote a scene."""
    detail = band(overview[scene_rows(overview)], 0.8, 2.5)
    strength = cv2.sqrt(np.abs(cv2.blur(detail * detail, (15, 15))))
    noise = float(np.quantile(strength[::4, ::4], 0.25))
    return cv2.divide(detail, strength + max(FAINT, ABOVE_NOISE * noise))


class Anchor:
    """A reference view, prepared for registering others against it."""

    def __init__(self, grey: Plane, overview: Plane) -> None:
        self._grey = grey
        self._block = reduction_of(grey)
        self._top = scene_rows(overview).start
        self._structure = structure_of(overview)
        reach = max(MIN_REACH, REACH_SHARE * max(grey.shape)) / self._block
        self._reach = min(round(reach), min(self._structure.shape) // 2)
        self._size = [cv2.getOptimalDFTSize(side + self._reach) for side in self._structure.shape]
        self._spectrum = self._transform(self._structure)

    def align(self, grey: Plane, structure: Plane) -> Alignment:
        """Where no shift stands out, as in thick fog, the nominal position is kept."""
        scores = self._correlation(structure)
        # A horizon or a runway matches all along itself and makes a ridge of high scores. Only
        # what rises above everything on a ring around it marks a place.
        rises = scores - cv2.dilate(scores, RING)
        rise, (x, y) = peak_of(rises)
        place = x + self._reach, y + self._reach
        cv2.circle(rises, place, PEAK_RADIUS, 0, cv2.FILLED)
        rival = max(float(rises.max()), CHANCE / float(np.sqrt(structure.size)))
        if rise <= MIN_PROMINENCE * rival or max(abs(x), abs(y)) == self._reach:
            return Alignment((0, 0), False, float(scores[self._reach, self._reach]))
        return Alignment(self._refine(grey, structure, x, y), True, float(scores[place[::-1]]))

    def _transform(self, structure: Plane) -> Plane:
        padded = np.zeros(self._size, np.float32)
        padded[: len(structure), : structure.shape[1]] = structure / (cv2.norm(structure) + 1e-6)
        return cv2.dft(padded)

    def _correlation(self, structure: Plane) -> Plane:
        product = cv2.mulSpectrums(self._transform(structure), self._spectrum, 0, conjB=True)
        whole = cv2.idft(product, flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE)
        offsets = np.arange(-self._reach, self._reach + 1)
        return whole[offsets[:, None], offsets]

    def _refine(self, grey: Plane, structure: Plane, x: int, y: int) -> Shift:
        """The shift to the pixel, from the tiles in which the two views agree best."""
        rough, block = (x * self._block, y * self._block), self._block
        scores = [
            correlate(
                band(cut(grey, grown(tile, block, rough)), 1, 3), band(cut(self._grey, tile), 1, 3)
            )
            for tile in self._agreeing_tiles(structure, x, y)
        ]
        best, (right, down) = peak_of(np.sum(scores, axis=0)) if scores else (0, (0, 0))
        return (rough[0] + right, rough[1] + down) if best > 0 else rough

    def _agreeing_tiles(self, structure: Plane, x: int, y: int) -> list[Box]:
        rows, columns = (side // TILE for side in structure.shape)
        area = (0, 0, columns * TILE, rows * TILE)
        agreement = cut(structure, grown(area, 0, (x, y))) * cut(self._structure, area)
        sums = agreement.reshape(rows, TILE, columns, TILE).sum(axis=(1, 3))
        places = (divmod(int(index), columns) for index in np.argsort(-sums, axis=None)[:TILES])
        side = TILE * self._block
        return [(i * side, j * side + self._top * self._block, side, side) for j, i in places]
