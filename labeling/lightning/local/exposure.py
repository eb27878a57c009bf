"""Telling a change of exposure from a flash that lights the whole scene."""

import numpy as np

from labeling.lightning.local.course import BRIEF, Course
from labeling.lightning.local.stretch import Levels
from labeling.media.pixels import Pixels

MISFIT = 0.25  # share of the change that a new tone curve leaves unexplained
ROUNDING = 0.3  # grey levels a cell, which nothing explains
LARGEST_GAIN = 1.0  # automatic exposure does not double the grey levels in one step
# Seconds for which half the light is held.
LONGEST_HELD = 0.8  # few flashes hold it longer, and few cameras step up and back sooner
QUICKEST_RECOVERY = 0.25  # automatic exposure is damped, and takes longer to ease off
SHADOWS = 0.1  # share of the cells, darkest first
SHADOW_LEVEL = 0.7  # share of the mean level; a scene with nothing darker has no shadows
LIFTED = 0.85  # share of the mean change: more than a gain gives to cells that dark


def is_exposure(before: Pixels, after: Pixels, course: Course) -> bool:
    """Sheet lightning also looks like a new tone curve, so its timing must be a camera's too."""
    levels = before.ravel().astype(np.float32)
    change = after.ravel() - levels
    if course.held <= LONGEST_HELD:
        eases_off = course.held > QUICKEST_RECOVERY and course.tail > BRIEF
        if (course.fell and not eases_off) or _lifts_shadows(levels, change):
            return False
    return _is_tone_curve(levels, change)


def _lifts_shadows(levels: Levels, change: Levels) -> bool:
    """Light scattered by the air is added to dark and bright alike, where exposure multiplies."""
    shadows = levels <= np.quantile(levels, SHADOWS)
    dark = levels[shadows].mean() < SHADOW_LEVEL * levels.mean()
    return bool(dark and change[shadows].mean() > LIFTED * change.mean())


def _is_tone_curve(levels: Levels, change: Levels) -> bool:
    """Whether each cell's change follows from how bright it was, wherever it is."""
    if change.sum() > LARGEST_GAIN * levels.sum():
        return False
    powers = np.vander(levels / 255, 4)  # a cubic, as tone curves have a toe and a shoulder
    misfit = np.abs(change - powers @ np.linalg.lstsq(powers, change)[0]).mean()
    return bool(misfit < MISFIT * np.abs(change).mean() + ROUNDING)
