"""The second look at a glow: is it light scattered by cloud and air, or something else?"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from labeling.lightning.local.course import (
    BRIEF,
    SUDDEN,
    Course,
    climb,
    follow,
    light_curve,
    sampled,
)
from labeling.lightning.local.reel import spread_light
from labeling.lightning.local.rises import SCALES, Rise, rises
from labeling.lightning.local.sighting import Sighting, Veto
from labeling.lightning.local.stretch import Levels, Stretch
from labeling.lightning.measures import Box, Pulse
from labeling.media.pixels import Pixels

# A glow's body is where it has half its height or more, and its skirt where it has a fifth.
BODY, SKIRT = 0.5, 0.2
NEARBY = 0.2  # share of the picture's size around a body, in which nothing should darken
SATURATED = 245  # grey level


@dataclass(frozen=True)
class Limits:
    """What a glow of one size must keep to. All but `body` are shares of its height."""

    body: float  # share of the picture from which these limits hold
    lost: float  # the deepest darkening nearby as it rises: a moving thing uncovers its old place
    onward: float  # the highest rise nearby in the next frame: a moving thing arrives elsewhere
    left: float  # the change that remains afterwards


# Little but lightning lights much of the picture at once, so the larger a glow, the less is asked.
LIMITS = (
    Limits(body=0.10, lost=math.inf, onward=math.inf, left=math.inf),
    Limits(body=0.025, lost=0.6, onward=math.inf, left=0.6),
    Limits(body=0.0, lost=0.35, onward=0.45, left=0.5),
)
MOST_REMOVED = 0.25  # light taken away nearby, as a share of that added, at any size
SMALLEST_SKIRT = 0.008  # share of the picture; a distant lamp with its halo covers less
SMALLEST_DAZZLING_SKIRT = 0.025  # the same where it saturates, as headlights and strobes do
SOFTEST_EDGE = 1.7  # the least skirt of a small glow, in bodies
ROUGH = 0.3  # fine detail, as a share of the height: things have edges, and scattered light none
SHORT, SHORT_SUDDENNESS = 0.3, 0.33  # seconds; no beam sweeps by so fast, so less is asked
FAINT = 4.0  # grey levels: key frames lift a picture by less
FLAT = 0.85  # share of the picture; a body this large has no source in view
EXPOSURE_MISFIT = 0.25  # share of the change that a new tone curve leaves unexplained
ROUNDING = 0.3  # grey levels a cell
EXPOSURE_SECONDS = 0.3  # a flash that happens to fit as well is over sooner
LARGEST_GAIN = 1.0  # automatic exposure does not double the grey levels in one step


def glows(stretch: Stretch, least: float) -> Iterator[Sighting]:
    explained: set[int] = set()
    for rise in (found := rises(stretch, least)):
        if rise.frame in explained or (rise.moved and rise is not found[0]):
            continue
        sighting = _examine(stretch, rise)
        if sighting.veto is None and sighting.pulse.score >= 4 * least:
            explained.add(rise.frame)
        yield sighting


def _examine(stretch: Stretch, rise: Rise) -> Sighting:
    levels = stretch.cells[:, *rise.window].sum((1, 2), np.int32).astype(np.float32)
    foot, top = climb(stretch, levels, rise.frame)
    glow = _Glow(stretch, rise, foot, top)
    box = glow.box
    course = None
    if not (veto := glow.shape_veto()):
        places = sampled(np.flatnonzero(glow.body.cells))
        curve = light_curve(stretch.cells.reshape(len(stretch), -1)[:, places], foot)
        course = follow(stretch, curve, foot, top)
        veto = glow.course_veto(course) if course else Veto.MOVES
    if veto or not course:
        return Sighting(Pulse(top, foot + 1, top, max(rise.score, 0.0), box), veto)
    # A stroke that straddles two exposures is no weaker for it.
    steps = (levels[top] - levels[foot]) / max(levels[rise.frame] - levels[rise.frame - 1], 1)
    score = rise.score * math.sqrt(min(max(steps, 1), 2))
    if glow.body.share > FLAT:
        score *= min(glow.height / FAINT, 1) ** 2
    if course.seconds > BRIEF:
        score *= min(glow.height / (2 * FAINT), 1) ** 2
    minor = glow.limits is LIMITS[-1] or glow.height < FAINT
    return Sighting(Pulse(course.peak, course.first, course.last, score, box), minor=minor)


@dataclass(frozen=True)
class _Patch:
    cells: NDArray[np.bool_]
    share: float  # of the picture
    box: Box  # in cells


def _patch(light: Levels, level: float, seed: tuple[int, int]) -> _Patch:
    """The connected cells around `seed` with at least that much light."""
    marks = (light >= level).view(np.uint8)
    count, _, _, (x, y, width, height) = cv2.floodFill(marks, None, seed, (2,), flags=8)
    return _Patch(marks == 2, count / light.size, (x, y, width, height))


class _Glow:
    def __init__(self, stretch: Stretch, rise: Rise, foot: int, top: int) -> None:
        self._stretch, self._rise, self._foot, self._top = stretch, rise, foot, top
        self._light = light = self._gained(top, foot)
        rows, columns = rise.window
        _, height, _, (x, y) = cv2.minMaxLoc(light[rows, columns])
        # The window may be on the glow's flank.
        flank = _patch(light, min(BODY * height, height), (x + columns.start, y + rows.start))
        _, self.height, _, (x, y) = cv2.minMaxLoc(light, flank.cells.view(np.uint8))
        self._summit = (x, y)
        self.body = _patch(light, BODY * self.height, self._summit)
        x, y, width, height = (stretch.side * cells for cells in self.body.box)
        self.box = (x, y, width, height)
        self.limits = next(limits for limits in LIMITS if self.body.share >= limits.body)

    def shape_veto(self) -> Veto | None:
        if self.height <= 0:
            return Veto.MOVES
        small, skirt = self.limits is LIMITS[-1], self._skirt
        if small and skirt.share < max(SMALLEST_SKIRT, SOFTEST_EDGE * self.body.share):
            return Veto.SMALL
        # Lamps that flicker on the mains may darken by their usual step during a flash.
        usual = 0 if small else self._rise.usual
        around = self._light[self._nearby] + usual
        if self.limits is LIMITS[0] and self._foot:
            # A rolling shutter shares a stroke between two frames: one part goes as the other comes.
            around = np.maximum(around, self._gained(self._top, self._foot - 1)[self._nearby])
        removed = np.maximum(-around - 0.1 * self.height, 0).sum()  # the tenth is noise
        added = self._light[skirt.cells].sum()
        if self._lost - usual > self.limits.lost * self.height or removed > MOST_REMOVED * added:
            return Veto.MOVES
        if not small:
            return None
        if self._top + 1 < len(self._stretch):
            onward = self._gained(self._top + 1, self._top)[self._nearby].max()
            if onward > self.limits.onward * self.height:
                return Veto.MOVES
        dazzling = self._body_pixels(self._top).max() >= SATURATED
        if (dazzling and skirt.share < SMALLEST_DAZZLING_SKIRT) or self._is_rough():
            return Veto.SMALL
        return None

    def course_veto(self, course: Course) -> Veto | None:
        if not course.passes:
            return Veto.STAYS
        if not self._is_sudden(course):
            return Veto.GRADUAL
        lasts = course.seconds > (EXPOSURE_SECONDS if course.fell else BRIEF)
        if lasts and self._is_exposure():
            return Veto.EXPOSURE
        # With one side of it unseen, and no telling what it left, it must look the part.
        if lasts and not course.fell and (self.limits is LIMITS[-1] or self._is_rough()):
            return Veto.STAYS
        # Traffic and swaying trees take their time, so a glow that lasts is held to more.
        doubtful = course.seconds > BRIEF and self.limits is not LIMITS[0]
        if doubtful and (self._is_rough() or self._lost > LIMITS[-1].lost * self.height):
            return Veto.MOVES
        if course.last + 1 < len(self._stretch):
            left = np.abs(self._gained(course.last + 1, self._foot)[self._skirt.cells]).mean()
            if left > self.limits.left * self._light[self._skirt.cells].mean():
                return Veto.MOVES
        return None

    def _gained(self, frame: int, since: int) -> Levels:
        cells = self._stretch.cells
        light = spread_light(cells[frame], cells[since]).astype(np.float32)
        if self._rise.scale is not SCALES[0]:
            # A wider median still, so that a faint glow is not mistaken for an insect inside it.
            coarse = cv2.resize(light, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            light = np.asarray(cv2.resize(cv2.medianBlur(coarse, 5), light.shape[::-1]))
        return np.asarray(cv2.blur(light, (3, 3)))

    @cached_property
    def _skirt(self) -> _Patch:
        return _patch(self._light, SKIRT * self.height, self._summit)

    @cached_property
    def _nearby(self) -> tuple[slice, slice]:
        x, y, width, height = self.body.box
        reach = max(width, height, int(NEARBY * self._stretch.size))
        rows = slice(max(y - reach, 0), y + height + reach)
        return rows, slice(max(x - reach, 0), x + width + reach)

    @cached_property
    def _lost(self) -> float:
        return -float(self._light[self._nearby].min())

    def _body_pixels(self, frame: int) -> Pixels:
        x, y, width, height = self.box
        return self._stretch.pictures[frame, y : y + height, x : x + width]

    def _is_rough(self) -> bool:
        added = self._body_pixels(self._top).astype(np.float32) - self._body_pixels(self._foot)
        size = 2 * self._stretch.side + 1
        return bool(np.abs(added - cv2.blur(added, (size, size))).mean() > ROUGH * self.height)

    def _is_sudden(self, course: Course) -> bool:
        least = SHORT_SUDDENNESS if course.seconds <= SHORT else SUDDEN
        # A flash that struck before the video began shows only its decay, steepest at the start.
        decay = course.cut_off and course.steepest_at_end and self.height > 3 * FAINT
        return course.suddenness >= least or decay

    def _is_exposure(self) -> bool:
        """Whether each cell's change follows from how bright it was, wherever it is."""
        cells = self._stretch.cells
        before = cells[self._foot].ravel().astype(np.float32)
        change = cells[self._top].ravel() - before
        if change.sum() > LARGEST_GAIN * before.sum():
            return False
        powers = np.vander(before / 255, 4)  # a cubic, as tone curves have a toe and a shoulder
        misfit = np.abs(change - powers @ np.linalg.lstsq(powers, change)[0]).mean()
        return bool(misfit < EXPOSURE_MISFIT * np.abs(change).mean() + ROUNDING)
