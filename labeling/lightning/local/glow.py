"""The second look at a glow: is it light scattered by cloud and air, or something else?"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from labeling.lightning.local import course as timing
from labeling.lightning.local.course import BRIEF, Course
from labeling.lightning.local.exposure import is_exposure
from labeling.lightning.local.patch import Patch
from labeling.lightning.local.rises import Rise, rises
from labeling.lightning.local.sighting import FIRM, LEAST_SCORE, Sighting, Veto
from labeling.lightning.local.stretch import Stretch
from labeling.lightning.measures import Pulse


@dataclass(frozen=True)
class Size:
    """What a glow of one size must keep to. The limits are on a patch's measures."""

    body: float  # share of the picture at which this size begins
    lost: float  # a moving thing uncovers its old place as it covers a new one
    lasting_dip: float  # traffic and swaying trees take their time, so what lasts is held to more
    left: float  # a flash leaves the scene as it was
    steepness: float  # among moving things, a glow must have a soft rim to be told from them


# Little but lightning lights much of the picture at once, so the larger a glow, the less is asked.
LARGE = Size(body=0.10, lost=0.8, lasting_dip=math.inf, left=math.inf, steepness=math.inf)
MEDIUM = Size(body=0.025, lost=0.6, lasting_dip=0.35, left=0.6, steepness=0.55)
SMALL = Size(body=0.0, lost=0.35, lasting_dip=0.15, left=0.5, steepness=0.7)

MOST_REMOVED = 0.25  # light taken away nearby, as a share of that added
MOST_ONWARD = 0.45  # a small thing that moves arrives somewhere else in the next frame
CLEAN = 0.15  # a dip no deeper than noise
ROUGH = 0.3  # things have edges, and scattered light has none
ROUGH_SKYLINE = 0.5  # what one edge along a flat glow adds up to
ROUGH_BAND = 0.8  # a shutter's band is evenly lit, and a shaken skyline is all edge
STEEPEST = 0.9  # a rim that loses the whole height at once is an edge, even in a still scene
CROWDED = 0.06  # share of the frames with something moving, from which a scene is not still
FALLING = 1.3  # height over width of a blurred flake or drop; a glow on the horizon lies flat
FALLING_STEEPNESS = 0.45
SMALLEST_SKIRT = 0.006  # share of the picture; a distant lamp with its halo covers less
SMALLEST_DAZZLING_SKIRT = 0.025  # the same where it saturates, as headlights and strobes do
SATURATED = 245  # grey level
SOFTEST_EDGE = 1.7  # the least skirt of a small glow, in bodies
SHORT = 0.3  # seconds; beams sweep by more slowly, and exposure steps last longer
SHORT_SUDDENNESS = 0.33  # so what is over by then may climb for three frames
SWELL = 0.17  # seconds in which a discharge spreads through a cloud; beams take longer to arrive

# Heights in grey levels under which a score falls away, since codecs make such rises too.
FAINT = 2.5  # for any glow
FAINT_FLAT = 4.0  # for one that fills the picture, as a key frame's pulse does
FAINT_LASTING = 8.0  # for one that is more than brief, as a key frame's step is
FLAT = 0.85  # share of the picture that counts as filling it


def glows(stretch: Stretch) -> Iterator[Sighting]:
    explained: set[int] = set()
    found = rises(stretch, LEAST_SCORE)
    movers = {rise.frame for rise in found if rise.moved and rise.score >= FIRM / 2}
    crowded = len(movers) > CROWDED * len(stretch.own)
    for rise in found:
        if rise.frame in explained or rise.moved:
            continue
        sighting = _examine(stretch, rise, crowded=crowded)
        if sighting.veto is None and sighting.pulse.score >= FIRM:
            explained.add(rise.frame)
        yield sighting


def _examine(stretch: Stretch, rise: Rise, *, crowded: bool) -> Sighting:
    levels = stretch.cells[:, *rise.window].sum((1, 2), np.int32).astype(np.float32)
    foot, top = timing.climb(stretch, levels, rise.frame)
    patch = Patch(stretch, rise, foot, top)
    size = next(size for size in (LARGE, MEDIUM, SMALL) if patch.body.share >= size.body)
    seen = Pulse(top, foot + 1, top, max(rise.score, 0.0), patch.box)
    if rise.runner_up and not patch.lies_low:
        return Sighting(seen, Veto.SMALL)
    if veto := _shape_veto(patch, size, crowded=crowded):
        return Sighting(seen, veto)

    places = timing.sampled(np.flatnonzero(patch.body.cells))
    curve = timing.light_curve(stretch.cells.reshape(len(stretch), -1)[:, places], foot)
    if not (course := timing.follow(stretch, curve, foot, top)):
        return Sighting(seen, Veto.MOVES)
    if veto := _course_veto(patch, size, course):
        return Sighting(seen, veto)
    if _lingers(course) and is_exposure(stretch.cells[foot], stretch.cells[top], course):
        return Sighting(seen, Veto.EXPOSURE)

    # A stroke that straddles two exposures is no weaker for it.
    steps = (levels[top] - levels[foot]) / max(levels[rise.frame] - levels[rise.frame - 1], 1)
    faint = FAINT_FLAT if patch.body.share > FLAT else FAINT
    faint = FAINT_LASTING if course.seconds > BRIEF else faint
    score = rise.score * math.sqrt(min(max(steps, 1), 2)) * min(patch.height / faint, 1) ** 2
    pulse = Pulse(course.peak, course.first, course.last, score, patch.box)
    return Sighting(pulse, minor=size is SMALL or patch.height < FAINT_FLAT)


def _shape_veto(patch: Patch, size: Size, *, crowded: bool) -> Veto | None:
    if patch.height <= 0:
        return Veto.FAINT
    small, skirt = size is SMALL, patch.skirt.share
    if small and skirt < max(SMALLEST_SKIRT, SOFTEST_EDGE * patch.body.share):
        return Veto.SMALL
    lost, removed = patch.losses(banded=size is LARGE)
    if lost > size.lost or removed > MOST_REMOVED or (small and patch.onward() > MOST_ONWARD):
        return Veto.MOVES
    # The skyline gives a distant glow one long, sharp edge.
    distant = patch.lies_low and patch.dip < CLEAN
    if size is not LARGE and patch.is_band:
        if patch.roughness > ROUGH_BAND:
            return Veto.MOVES
    elif size is not LARGE:
        steepest = size.steepness if crowded and not distant else STEEPEST
        if crowded and patch.box[3] > FALLING * patch.box[2]:
            steepest = FALLING_STEEPNESS
        if patch.steepness() > steepest:
            return Veto.SMALL
    dazzling = skirt < SMALLEST_DAZZLING_SKIRT and patch.brightest() >= SATURATED
    roughest = ROUGH_SKYLINE if distant else ROUGH
    return Veto.SMALL if small and (dazzling or patch.roughness > roughest) else None


def _course_veto(patch: Patch, size: Size, course: Course) -> Veto | None:
    if not course.passes:
        return Veto.STAYS
    decay = course.decays and patch.height > FAINT_LASTING
    sudden = SHORT_SUDDENNESS if course.seconds <= SHORT else timing.SUDDEN
    quick = course.climbed < SWELL and course.held < SHORT and course.fell
    swells = quick and size is not SMALL and patch.onward() < CLEAN  # a beam moves on
    if course.suddenness < sudden and not decay and not swells:
        return Veto.GRADUAL
    if not course.fell:
        # With one side of it unseen, and no telling what it left, it must look the part.
        stirs = size is not LARGE and patch.dip > CLEAN and course.seconds > timing.INSTANT
        if stirs or (_lingers(course) and (size is SMALL or patch.roughness > ROUGH)):
            return Veto.STAYS
    lasting = course.seconds > BRIEF and size is not LARGE
    if lasting and (patch.dip > size.lasting_dip or patch.roughness > ROUGH):
        return Veto.MOVES
    # Automatic exposure answers a flash, so a wide and clean one may leave a change behind.
    if (size is SMALL or patch.dip > CLEAN) and patch.left(course.last + 1) > size.left:
        return Veto.MOVES
    return None


def _lingers(course: Course) -> bool:
    return course.seconds > (SHORT if course.fell else BRIEF)
