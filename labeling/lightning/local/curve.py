"""Following one place's brightness through a rise: when it began, peaked and ended."""

from dataclasses import dataclass

import numpy as np

from labeling.lightning.local.stretch import Levels, Stretch

LONGEST_RISE = 0.5  # seconds for which a climb is followed, each way
CLIMBING = 0.15  # share of the steepest step that a step needs to be part of the same climb
LONGEST_FLASH = 1.5  # seconds; few flashes last over one
STILL_LIT = 0.2  # share of the rise
FALLEN = 0.5  # share of the rise


@dataclass(frozen=True)
class Course:
    before: int  # the last frame before the climb
    peak: int
    last: int  # the last lit frame
    height: float  # grey levels
    lasting: float  # seconds from the peak until half the light has gone, or the frames end
    fell: bool


def climb(levels: Levels, frame: int, reach: int) -> tuple[int, int]:
    """The frames at the foot and the top of the climb whose steep step leads to `frame`."""
    least = CLIMBING * (levels[frame] - levels[frame - 1])
    foot, top = frame - 1, frame
    while foot > max(frame - reach, 0) and levels[foot] - levels[foot - 1] > least:
        foot -= 1
    while top < min(frame + reach, len(levels) - 1) and levels[top + 1] - levels[top] > least:
        top += 1
    return foot, top


def follow(stretch: Stretch, levels: Levels, before: int, top: int) -> Course:
    height = float(levels[top] - levels[before])
    after = levels[top : top + stretch.frames(LONGEST_FLASH) + 1] - levels[before]
    # Against the highest so far: a flash may climb in stages, and need only fall from the last.
    fallen = after < np.maximum.accumulate(after) - FALLEN * height
    dark = after < STILL_LIT * height
    fell = bool(fallen.any())
    half = int(fallen.argmax()) if fell else len(after)
    lit = max(int(dark.argmax()) if dark.any() else half, 1)
    peak = top + int(after[: max(half, 1)].argmax())
    return Course(before, peak, top + lit - 1, height, (half - 1) / stretch.fps, fell)
