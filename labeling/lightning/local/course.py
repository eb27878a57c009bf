"""Following one place's brightness through a rise: when it began, peaked and ended."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from labeling.lightning.local.stretch import Levels, Stretch

LONGEST_CLIMB = 0.5  # seconds for which a climb is followed, each way
CLIMBING = 0.15  # share of the steep step that another needs to be part of the same climb
LONGEST_FLASH = 1.5  # seconds in which the light must fall; few flashes last over one
CUT_OFF = 0.5  # seconds: this near a video's end, a flash need not be seen to fall
BRIEF = 0.15  # seconds; what lasts longer may be a key frame's step, cloud or traffic
INSTANT = 0.04  # seconds: one frame of the slowest ordinary video
SUDDEN = 0.5  # share of the rise that must come, or go, in an instant
FALLEN = 0.5  # share of the rise that must go again
STILL_LIT = 0.15  # share of the rise
# Cloud and codec move a place's brightness meanwhile, so a faint flash is over once it is within
# this many grey levels of where it began, and under this share of its rise.
DRIFT, NEARLY_FALLEN = 3.0, 0.4
SAMPLE = 48  # cells or pixels that are followed


@dataclass(frozen=True)
class Course:
    first: int
    peak: int
    last: int
    seconds: float  # for which it is lit
    climbed: float  # seconds from the foot of its climb to the top
    held: float  # seconds from the top of its climb until half the rise has gone
    tail: float  # seconds from then until it is dark; infinite if that is not seen
    suddenness: float  # the largest share of the rise that came, or went, in an instant
    steepest_at_end: bool  # its last two steps are the steepest of its climb
    fell: bool
    cut_off: bool  # still lit when the video ends, soon after

    @property
    def passes(self) -> bool:
        return self.fell or self.cut_off

    @property
    def decays(self) -> bool:
        """Played backwards, a flash that struck before the video began shows only this."""
        return self.cut_off and self.steepest_at_end


def climb(stretch: Stretch, levels: Levels, frame: int) -> tuple[int, int]:
    """The frames at the foot and the top of the climb whose steep step leads to `frame`."""
    reach = stretch.frames(LONGEST_CLIMB)
    least = CLIMBING * abs(levels[frame] - levels[frame - 1])
    foot, top = frame - 1, frame
    while foot > max(frame - reach, 0) and levels[foot] - levels[foot - 1] > least:
        foot -= 1
    while top < min(frame + reach, len(levels) - 1) and levels[top + 1] - levels[top] > least:
        top += 1
    return foot, top


def sampled(places: NDArray[np.intp]) -> NDArray[np.intp]:
    return places[:: len(places) // SAMPLE + 1]


def light_curve(samples: NDArray[np.uint8], dark_frame: int) -> Levels:
    """From frames x places to each frame's added light, less the places that something crossed."""
    added = np.sort(samples.astype(np.float32) - samples[dark_frame], 1)
    quarter = added.shape[1] // 4
    return np.asarray(added[:, quarter : added.shape[1] - quarter].mean(1))


def follow(stretch: Stretch, levels: Levels, foot: int, top: int) -> Course | None:
    height = float(levels[top] - levels[foot])
    if height <= 0:
        return None
    after = levels[top : top + stretch.frames(LONGEST_FLASH) + 1] - levels[foot]
    # Against the highest so far: a flash may climb in stages, and need only fall from the last.
    fallen = after < np.maximum.accumulate(after) - FALLEN * height
    dark = after < max(STILL_LIT * height, min(NEARLY_FALLEN * height, DRIFT))
    bright = int(fallen.argmax()) if fallen.any() else len(after)
    last = top - 1 + (int(dark.argmax()) if dark.any() else bright)
    lit, instant = levels[foot : last + 2], stretch.frames(INSTANT)
    padded = np.pad(lit, instant, "edge")
    return Course(
        first=foot + 1,
        peak=top + int(after[:bright].argmax()),
        last=last,
        seconds=(last - foot) / stretch.fps,
        climbed=(top - foot) / stretch.fps,
        held=bright / stretch.fps,
        tail=(int(dark.argmax()) - bright) / stretch.fps if dark.any() else math.inf,
        suddenness=float(np.abs(padded[instant:] - padded[:-instant]).max() / np.ptp(lit)),
        steepest_at_end=bool(np.diff(lit).argmax() >= len(lit) - 3),
        fell=bool(fallen.any()),
        cut_off=not dark.any() and len(levels) - top <= stretch.frames(CUT_OFF),
    )
