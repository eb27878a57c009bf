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
CROOKED, JAGGED = 0.35, 1.0  # pixels; whatever flies or falls strays by less than the first
UPRIGHT = 0.9  # within 25 degrees of the vertical
LONG = 0.2  # share of the picture's size
ABOVE_USUAL = 0.6  # the usual longest chain, as a share of a crooked line's length
ALONE = 0.35  # the same, and any rival, for a line that is thick or straight
# A key frame redraws fine detail all over the picture, and it stays. A channel that stays lit is
# carrying a continuing current, and is bright.
MOST_STIR = 4.0
CONTINUING_CONTRAST = 40.0  # grey levels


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
    if not course or not course.passes or (course.seconds > BRIEF and streak.stir > MOST_STIR):
        return Sighting(seen, Veto.STAYS)
    if course.suddenness < SUDDEN:
        return Sighting(seen, Veto.GRADUAL)
    if course.seconds > BRIEF:
        score *= min(line.contrast / CONTINUING_CONTRAST, 1) ** 2
    return Sighting(Pulse(course.peak, course.first, course.last, score, seen.box))


def _shape_veto(line: Line, streak: Streak, length: float) -> Veto | None:
    if line.shadow > MOST_SHADOW or line.relief > MOST_RELIEF:
        return Veto.MOVES
    if length < SHORTEST or line.ridge < LEAST_RIDGE or line.length < SLENDER * line.width:
        return Veto.SHAPE
    fine = line.width < FINE
    stands_out = streak.rival < length and streak.usual < ABOVE_USUAL * length
    if fine and line.crookedness > CROOKED and stands_out:
        return None
    # Long and alone, it may be thick with branches, or too distant to show its bends.
    alone = length > LONG and max(streak.rival, streak.usual) < ALONE * length
    if alone and (line.crookedness > JAGGED or (fine and line.upright > UPRIGHT)):
        return None
    return Veto.SHAPE
