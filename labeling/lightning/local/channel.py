"""Channels too thin to light anything: a long, narrow, crooked line that is suddenly there."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from labeling.lightning.local.course import BRIEF, SUDDEN, climb, follow, light_curve, sampled
from labeling.lightning.local.line import Line, trace
from labeling.lightning.local.sighting import Sighting, Veto
from labeling.lightning.local.streaks import SHORTEST, Streak, streaks
from labeling.lightning.local.stretch import Stretch
from labeling.lightning.measures import Pulse

MOST_SHADOW = 0.6  # a wire or a bird that moved leaves a dark line beside the bright one
MOST_RELIEF = 0.6  # a shaken camera draws lines along the edges that were there already
LEAST_RIDGE = 0.5  # a channel is brighter than both its sides, and an uncovered edge is not
SLENDER = 16  # the least length, in widths
FINE = 2.6  # pixels: the width of a line that is in focus; insects and drops near the lens are not
BLOOMED, BLOOMED_SLENDER = 5.0, 8  # pixels and widths: the same two for a line that glares
CROOKED, JAGGED = 0.35, 1.0  # pixels; whatever flies or falls strays by less than the first
UPRIGHT = 0.9  # within 25 degrees of the vertical
LONG = 0.2  # share of the picture's size
ABOVE_USUAL = 0.6  # the usual longest chain, as a share of a crooked line's length
ALONE = 0.35  # the same, and any rival, for a line that is thick or straight
# A key frame redraws fine detail all over the picture, and it stays. A channel that stays lit is
# carrying a continuing current, and is bright.
MOST_STIR = 4.0
UPHEAVAL = 20.0  # a stir in which a jolt or a key frame has drawn lines everywhere
CONTINUING_CONTRAST = 40.0  # grey levels
GRAIN = 10.0  # grey levels: redrawn grain makes lines this faint, however briefly
# Nothing else is long, jagged, upright and brighter than both its sides, so such a line is believed
# in front of a busy scene. If it is brighter than raindrops that happen to line up, it is also
# believed among chains nearly as long, and over its own leader or afterglow.
FULL_RIDGE = 0.8  # share of its contrast
BUSY_RELIEF = 1.0  # the same: the scene behind it may be as contrasty as it is


def channels(stretch: Stretch) -> Iterator[Sighting]:
    for streak in streaks(stretch):
        if line := trace(stretch, streak):
            yield _examine(stretch, streak, line)


def _examine(stretch: Stretch, streak: Streak, line: Line) -> Sighting:
    frame, side = streak.frame, stretch.side
    length = line.length / side / stretch.size
    threshold = float(streak.threshold[line.rows // side, line.columns // side].mean())
    # Scaled so that the shortest line scores 8 at five times its threshold.
    score = 2 * max(line.contrast / threshold - 1, 0) * math.sqrt(length / SHORTEST)
    x, y, width, height = cv2.boundingRect(np.c_[line.columns, line.rows].astype(np.int32))
    seen = Pulse(frame, frame, frame, score, (x, y, width, height))
    if veto := _shape_veto(line, streak, length):
        return Sighting(seen, veto)

    pixels = sampled(line.rows), sampled(line.columns)
    curve = light_curve(stretch.pictures[:, *pixels], frame - 1)
    course = follow(stretch, curve, *climb(stretch, curve, frame))
    if not course or not course.passes:
        return Sighting(seen, Veto.STAYS)
    # It is traced where it first shows, which may be as a faint leader.
    contrast = max(line.contrast, float(curve[course.peak]))
    lost_in_crowd = streak.stir > UPHEAVAL and not _is_bolt(line, length)
    redrawn = CONTINUING_CONTRAST if course.seconds > BRIEF or lost_in_crowd else GRAIN
    if streak.stir > MOST_STIR and contrast < redrawn:
        return Sighting(seen, Veto.STAYS)
    if course.suddenness < SUDDEN and not course.decays:
        return Sighting(seen, Veto.GRADUAL)
    if course.seconds > BRIEF:
        score *= min(contrast / CONTINUING_CONTRAST, 1) ** 2
    return Sighting(Pulse(course.peak, course.first, course.last, score, seen.box))


def _is_bolt(line: Line, length: float) -> bool:
    jagged = length > LONG and line.crookedness > JAGGED
    return jagged and line.upright > UPRIGHT and line.ridge > FULL_RIDGE


def _is_bloomed(line: Line, streak: Streak, length: float) -> bool:
    """Glare widens a bright channel and smooths its bends. An insect as wide would fly on."""
    narrow = line.width < BLOOMED and line.length >= BLOOMED_SLENDER * line.width
    placed = length > (SHORTEST if line.upright > UPRIGHT else LONG)
    alone = max(streak.rival, streak.usual) < ABOVE_USUAL * length
    return narrow and placed and alone and line.ridge > FULL_RIDGE and line.crookedness > CROOKED


def _shape_veto(line: Line, streak: Streak, length: float) -> Veto | None:
    bolt = _is_bolt(line, length)
    bright = line.contrast >= CONTINUING_CONTRAST
    relief = MOST_RELIEF if not bolt else math.inf if bright else BUSY_RELIEF
    if line.shadow > MOST_SHADOW or line.relief > relief:
        return Veto.MOVES
    if bright and _is_bloomed(line, streak, length):
        return None
    if length < SHORTEST or line.ridge < LEAST_RIDGE or line.length < SLENDER * line.width:
        return Veto.SHAPE
    if bolt and max(streak.rival, streak.usual) < (1.0 if bright else ABOVE_USUAL) * length:
        return None
    fine = line.width < FINE
    stands_out = streak.rival < length and streak.usual < ABOVE_USUAL * length
    if fine and line.crookedness > CROOKED and stands_out:
        return None
    # Long and alone, it may be thick with branches, or too distant to show its bends.
    alone = length > LONG and max(streak.rival, streak.usual) < ALONE * length
    if alone and (line.crookedness > JAGGED or (fine and line.upright > UPRIGHT)):
        return None
    return Veto.SHAPE
