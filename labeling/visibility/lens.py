"""Water, mist and glare on the lens, told from fog by comparing a view with its reference.

Fog dims detail of all sizes alike, and spares the foreground longest. Water on the lens smears
fine detail more than coarse, however near it is.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from labeling.visibility.planes import Plane, Shift, blur, scene_rows, tile_means
from labeling.visibility.quality import WHITE

SCALES = (0.6, 1.5, 4.0)  # overview pixels: fine detail lies between the first two, coarse beyond
TILES_ACROSS = 16  # along the shorter side
TEXTURED = 1.5  # grey levels of fine detail in a reference's tile: more than sky and noise have
MIN_TILES = 8  # fewer say nothing about a lens

# Sharpness is fine detail over coarse, as a share of the reference's. Fog leaves it at 1 or more,
# and a change of light moves it by up to a sixth.
SMEARED = 0.6
SMEARED_SHARE = 1 / 3  # of the boldest tiles
SOFT = 0.85  # enough, if the foreground is washed out as well
WASHED_OUT = 0.45  # of the foreground's fine detail: a dull day leaves over half of a sunny one's
BOLDEST = 0.4  # share of the textured tiles: in the others, a noisy reference would look sharp
STILL_SHOWN = 0.4  # grey levels of coarse detail, under which a tile has no sharpness to measure
LAMP_SKEW = 1.5  # of a tile of bright points: fog rings lamps with halos, so they prove nothing
OTHER_LIGHT = 1.35  # times as bright as the reference: beside a grainy night, any day looks soft

DARK, LIT = 20, 60  # grey levels: of a covered tile, and of the same tile in the reference
COVERED_SHARE = 0.25  # of the textured tiles, with as many others plainly seen
RECOGNISED = 0.5  # correlation of a tile's coarse detail with the reference's

GLARE_RISE = 70  # grey levels above the reference, more than a cloud adds to a daytime sky
GLARE_SHARE = 0.04  # of the view; lamps and the moon bloom over less
SKY_WIDTH = 0.7  # of the view: a wider burnt-out area is an overcast sky, if it spares the ground
GLARE_GROUND = 0.25  # of the textured tiles


@dataclass(frozen=True)
class Layers:
    """An overview without its captions, and its detail at two sizes."""

    level: Plane
    fine: Plane
    coarse: Plane

    def __getitem__(self, area: tuple[slice, slice]) -> "Layers":
        return Layers(self.level[area], self.fine[area], self.coarse[area])


def layers_of(overview: Plane) -> Layers:
    scene = overview[scene_rows(overview)]
    sharp, middle, soft = (blur(scene, scale) for scale in SCALES)
    return Layers(scene, sharp - middle, middle - soft)


class Comparison:
    """A view and its reference, tile by tile, where both show the same part of the scene."""

    def __init__(self, view: Layers, reference: Layers, shift: Shift) -> None:
        (x, y), (height, width) = shift, view.level.shape
        self._now = view[max(y, 0) : height + min(y, 0), max(x, 0) : width + min(x, 0)]
        self._clear = reference[max(-y, 0) : height - max(y, 0), max(-x, 0) : width - max(x, 0)]
        self._side = max(min(self._now.level.shape) // TILES_ACROSS, 4)
        self._fine, self._coarse = self._strengths(self._now)
        self._clear_fine, self._clear_coarse = self._strengths(self._clear)
        self._level, self._clear_level = (
            self._means(self._now.level),
            self._means(self._clear.level),
        )
        self._textured = self._clear_fine > TEXTURED

    def has_glare(self) -> bool:
        level = self._now.level
        burnt = ((level >= WHITE) & (level - self._clear.level > GLARE_RISE)).astype(np.uint8)
        count, _, stats, _ = cv2.connectedComponentsWithStats(burnt)
        if count < 2:
            return False
        *_, width, _, area = stats[1 + np.argmax(stats[1:, cv2.CC_STAT_AREA])]
        if area < GLARE_SHARE * burnt.size:
            return False
        ground = self._means(burnt.astype(np.float32))[self._textured]
        return bool(width < SKY_WIDTH * burnt.shape[1] or ground.sum() > GLARE_GROUND * ground.size)

    def is_obstructed(self) -> bool:
        if self._textured.sum() < MIN_TILES:
            return False
        return self._is_wet() or self._is_covered()

    def _is_wet(self) -> bool:
        if self._level.mean() > OTHER_LIGHT * self._clear_level.mean():
            return False
        least = np.quantile(self._clear_coarse[self._textured], 1 - BOLDEST)
        bold = self._textured & (self._clear_coarse >= least) & (self._coarse > STILL_SHOWN)
        cubed = self._clear.coarse**2 * self._clear.coarse  # NumPy's third power is far slower
        bold &= self._means(cubed) < LAMP_SKEW * self._clear_coarse**3
        if bold.sum() < MIN_TILES:
            return False
        sharpness = (self._fine / self._coarse * self._clear_coarse / self._clear_fine)[bold]
        if np.mean(sharpness < SMEARED) > SMEARED_SHARE:
            return True
        return bool(np.median(sharpness) < SOFT and self._foreground_kept() < WASHED_OUT)

    def _foreground_kept(self) -> float:
        """The share of fine detail left in the lowest third of the textured tiles."""
        rows = np.indices(self._textured.shape)[0]
        near = self._textured & (rows >= np.quantile(rows[self._textured], 2 / 3))
        # A shorter exposure takes detail away too, and is forgiven.
        exposure = np.minimum((self._level + 1) / (self._clear_level + 1), 1)
        return float(np.median((self._fine / self._clear_fine / exposure)[near]))

    def _is_covered(self) -> bool:
        """Whether part of a lit scene is black. Fog brightens, and dusk darkens all of it."""
        shared = self._means(self._now.coarse * self._clear.coarse)
        recognised = shared > RECOGNISED * self._coarse * self._clear_coarse
        black = (self._level < DARK) & (self._clear_level > LIT) & ~recognised
        plain = (self._level > LIT) & recognised
        return all(part[self._textured].mean() > COVERED_SHARE for part in (black, plain))

    def _strengths(self, layers: Layers) -> tuple[Plane, Plane]:
        fine, coarse = (np.sqrt(self._means(d * d) + 1e-4) for d in (layers.fine, layers.coarse))
        return fine, coarse

    def _means(self, plane: Plane) -> Plane:
        return tile_means(plane, self._side)
