"""Bringing high-speed video down to an ordinary rate, and pulses back to its own frames."""

from dataclasses import replace

import numpy as np

from labeling.lightning.local.course import STILL_LIT
from labeling.lightning.local.reel import Reel
from labeling.lightning.measures import Pulse
from labeling.media.pixels import Pixels


class PeakHold:
    """Keeps each pixel's brightest value over a run of frames. Unlike a mean, that does not dim
    a short stroke; and over a run as long as a lamp's cycle, it leaves no mains flicker."""

    def __init__(self, reel: Reel, run: int) -> None:
        self.run = run
        self._reel = reel
        self._brightest: Pixels | None = None
        # The cells of every frame that went into the reel's.
        frames = len(reel.cells) * run if run > 1 else 0
        self._cells = np.empty((frames, *reel.cells.shape[1:]), np.uint8)
        self._count = 0

    def add(self, picture: Pixels) -> Pixels | None:
        """The held picture, once a run is complete."""
        if self.run == 1:
            return picture
        self._cells[self._count] = self._reel.cells_of(picture)
        self._count += 1
        held = self._brightest
        self._brightest = picture if held is None else np.maximum(held, picture)
        return None if self._count % self.run else self.rest()

    def rest(self) -> Pixels | None:
        held, self._brightest = self._brightest, None
        return held

    def drop(self, runs: int) -> None:
        if self.run > 1:
            self._count -= runs * self.run
            self._cells[: self._count] = self._cells[runs * self.run :]

    def in_frames(self, pulse: Pulse) -> Pulse:
        """Each frame of the pulse's runs is matched against the pattern of light that it added."""
        if self.run == 1:
            return pulse
        cells, start = self._reel.cells[: self._reel.length], pulse.first * self.run
        unlit = pulse.first - 1 if pulse.first else min(pulse.last + 1, len(cells) - 1)
        pattern = np.maximum(cells[pulse.frame].astype(np.float32) - cells[unlit], 0) ** 2
        frames = self._cells[: self._count]

        def matches(first: int, last: int) -> list[float]:
            return [
                np.vdot(each, pattern) for each in frames[first * self.run : (last + 1) * self.run]
            ]

        light = np.array(matches(pulse.first, pulse.last)) - np.median(matches(unlit, unlit))
        lit = np.flatnonzero(light >= min(STILL_LIT * light.max(), light.max()))
        frame, first, last = (start + int(n) for n in (light.argmax(), lit[0], lit[-1]))
        return replace(pulse, frame=frame, first=first, last=last)
