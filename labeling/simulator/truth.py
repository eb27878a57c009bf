"""Which frames are lit, measured on the picture with and without its flash.

Nothing is taken on trust from the plan: a flash hidden by a hill or lost in noise is `unsure`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal

import cv2
import numpy as np

from labeling.simulator.clip import Clip, FlashKind
from labeling.simulator.optics import Image, soften

Span = tuple[int, int]  # first and last frame
Label = Literal["Clear", "Blur", "Weak"]

# What someone blinking between two frames can see, with room for what a codec takes away.
GLOW_WINDOW = 15  # pixels a side
GLOW_LEVELS = 4.0  # over a whole window; at least the noise, and twice other change there
LINE_PIXELS = 30
LINE_LEVELS = 12.0  # on that many pixels, and at least four times the noise
# Multiples of those limits.
CERTAIN = 1.4  # a run of lit frames must reach this somewhere
TRACE = 0.1  # from here to 1, a frame is unsure
STRONG = 4.5  # a glow from here on is Blur, not Weak


@dataclass(frozen=True)
class Sighting:
    """A flash in one frame. Contrasts are multiples of the least that can be seen."""

    frame: int
    flash: int
    glow: float
    line: float

    @property
    def contrast(self) -> float:
        return max(self.glow, self.line)


@dataclass(frozen=True)
class Stroke:
    """An unbroken run of lit frames."""

    first: int
    last: int
    peak: int
    label: Label
    kind: FlashKind
    flash: int  # an index into the clip's flashes; strokes of one flash share it


@dataclass(frozen=True)
class Truth:
    clip: Clip
    strokes: tuple[Stroke, ...]
    unsure: tuple[Span, ...]
    living: tuple[Span, ...]

    def as_json(self) -> dict[str, Any]:
        """This clip's entry in a truth.json."""
        clip = self.clip
        return {
            "frames": clip.frames,
            "about": f"simulated, {clip.light}, {clip.lens}, {clip.fps} fps, seed {clip.seed}",
            "flashes": [[stroke.first, stroke.last] for stroke in self.strokes],
            "unsure": [list(span) for span in self.unsure],
            "kinds": [stroke.kind for stroke in self.strokes],
            "classes": [stroke.label for stroke in self.strokes],
            "groups": [stroke.flash for stroke in self.strokes],
            "living": [list(span) for span in self.living],
            "nuisances": list(clip.nuisances),
            "light": clip.light,
            "lens": clip.lens,
            "fps": clip.fps,
        }


def sight(
    frame: int, flash: int, added: Image, unrest: Image, noise: float, has_channel: bool
) -> Sighting:
    """Judge the grey levels that a flash `added`, against how the frame changed without it."""
    masking = 2 * soften(np.abs(unrest), GLOW_WINDOW)
    least = np.maximum(masking, max(GLOW_LEVELS, noise))
    glow = cv2.blur(added, (GLOW_WINDOW, GLOW_WINDOW)) / least
    return Sighting(frame, flash, float(glow.max()), _line(added, noise) if has_channel else 0.0)


def _line(added: Image, noise: float) -> float:
    narrow = cv2.morphologyEx(added, cv2.MORPH_TOPHAT, np.ones((9, 9), np.uint8))
    candidates = np.append(narrow[narrow > TRACE * LINE_LEVELS], np.zeros(LINE_PIXELS))
    line = float(np.partition(candidates, -LINE_PIXELS)[-LINE_PIXELS])
    return line / max(LINE_LEVELS, 4 * noise)


def conclude(clip: Clip, sightings: Iterable[Sighting], living: Iterable[int]) -> Truth:
    seen = {sighting.frame: sighting for sighting in sightings if sighting.contrast >= TRACE}
    strokes = []
    for first, last in spans([frame for frame in seen if seen[frame].contrast >= 1]):
        run = [seen[frame] for frame in range(first, last + 1)]
        peak = max(run, key=lambda sighting: sighting.glow + sighting.line)
        if max(sighting.contrast for sighting in run) < CERTAIN:
            continue
        label: Label = "Blur" if peak.glow >= STRONG else "Weak"
        if max(sighting.line for sighting in run) >= CERTAIN:
            label = "Clear"
        strokes.append(Stroke(first, last, peak.frame, label, clip.flashes[peak.flash], peak.flash))
        for sighting in run:
            del seen[sighting.frame]
    return Truth(clip, tuple(strokes), tuple(spans(seen)), tuple(spans(living)))


def spans(frames: Iterable[int]) -> Iterator[Span]:
    """Runs of consecutive numbers, from numbers in rising order."""
    for _, pairs in groupby(enumerate(frames), key=lambda pair: pair[1] - pair[0]):
        run = [frame for _, frame in pairs]
        yield run[0], run[-1]
