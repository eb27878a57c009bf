"""Faults that a picture shows by itself, or beside the one before it."""

import numpy as np

from labeling.visibility.planes import Plane, blur, scene_rows, tile_means

WHITE = 250  # grey level from which a pixel is burnt out
BLACK = 10  # grey level under which a whole picture shows nothing
FLAT_LEVELS = 3.0  # grey levels: even the thickest fog has more shading across a view
FLAT_SHARE = 0.95  # of the view in exactly one tone: the rest may be a "no signal" notice
DAZZLED_SHARE = 0.5  # of the lower half: a sky may burn out, but not the ground

FROZEN_TILE = 16  # samples, of every second pixel
FROZEN_SHARE = 0.95  # of the tiles; a clock takes up less than the rest
LIFELESS = 0.3  # grey levels of spread: such a tile is clipped, and the same in live pictures too
# A live sensor's noise is new each time, so an empty tile changes by 1.4 times its own spread.
# Saving one picture again changes it by much less, and leaves its mean alone.
REPEATED_SPREAD = 0.7
REPEATED_MEAN = 0.4  # grey levels


def is_blank(overview: Plane) -> bool:
    """Black, or one flat tone. A night with few lamps may be too: ask if nothing is recognised."""
    scene = overview[scene_rows(overview)]
    smooth = blur(scene, 2)
    one_tone = np.mean(scene == np.median(scene[::4, ::4])) > FLAT_SHARE
    return bool(one_tone or np.ptp(smooth) < FLAT_LEVELS or smooth.max() < BLACK)


def is_dazzled(overview: Plane) -> bool:
    return bool(np.mean(overview[len(overview) // 2 :] >= WHITE) > DAZZLED_SHARE)


def is_frozen(grey: Plane, previous: Plane) -> bool:
    """Whether the picture is the last one again, apart from a caption or a new compression."""
    if grey.shape != previous.shape:
        return False
    now, before = (
        plane[scene_rows(plane)][::2, ::2].astype(np.float32) for plane in (grey, previous)
    )
    change = now - before
    variance = tile_means(now * now, FROZEN_TILE) - tile_means(now, FROZEN_TILE) ** 2
    repeated = (tile_means(change * change, FROZEN_TILE) <= REPEATED_SPREAD**2 * variance) & (
        np.abs(tile_means(change, FROZEN_TILE)) < REPEATED_MEAN
    )
    telling = variance > LIFELESS**2
    return bool(telling.any() and repeated[telling].mean() >= FROZEN_SHARE)
