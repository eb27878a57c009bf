"""The local method, a picture at a time. It searches a few seconds once it has seen past them."""

from dataclasses import replace

import numpy as np

from labeling.lightning.local.channel import channels
from labeling.lightning.local.course import CUT_OFF, LONGEST_CLIMB, LONGEST_FLASH
from labeling.lightning.local.glow import glows
from labeling.lightning.local.hold import PeakHold
from labeling.lightning.local.mains import without_flicker
from labeling.lightning.local.reel import Reel
from labeling.lightning.local.sighting import LEAST_SCORE, Sighting, Veto
from labeling.lightning.local.stretch import Stretch
from labeling.lightning.local.strokes import conclude
from labeling.lightning.measures import Findings
from labeling.lightning.quantities import WINDOW, Changes, Swings
from labeling.lightning.settings import MOST_DOUBTS
from labeling.media.pixels import Pixels

SEARCHED = 3.0  # seconds at a time; with their margins, they also give each place's usual change
WORKING_FPS = 60  # faster video is brought down to about this
LONGEST_HOLD = 16  # frames in one, to bound memory
# Rates beyond these count as these: a second would hold too few frames, or take too much memory.
SLOWEST_FPS, FASTEST_FPS = 10, 90
FEWEST_FRAMES = 3  # with two, a flash cannot be told from a step


class LocalDetector:
    def __init__(self, watched: Pixels, fps: float, halvings: int = 0) -> None:
        """`halvings` says how often the pictures' sides have been halved already."""
        run = min(max(round(fps / WORKING_FPS), 1), LONGEST_HOLD)
        self._fps = min(max(fps / run, SLOWEST_FPS), FASTEST_FPS)
        self._behind, self._batch, self._ahead = (
            round(seconds * self._fps) for seconds in (LONGEST_CLIMB, SEARCHED, LONGEST_FLASH)
        )
        self._reel = reel = Reel(watched.shape, self._behind + self._batch + self._ahead)
        self._hold = PeakHold(reel, run)
        self._changes = Changes(watched)
        # FQ2 decides nothing here by default, so a cell in four is enough to estimate it.
        window = max((WINDOW >> halvings) // reel.side // 2, 2)
        self._swings = Swings(reel.cells_of(watched)[::2, ::2], window)
        self._dropped = 0  # frames that have left the reel
        self._sightings: list[Sighting] = []

    def add(self, picture: Pixels) -> None:
        if (held := self._hold.add(picture)) is not None:
            self._take(held)
        if self._reel.length == len(self._reel.cells):
            self._search(self._behind + self._batch)
            self._reel.drop(self._batch)
            self._hold.drop(self._batch)
            self._dropped += self._batch

    def finish(self) -> Findings:
        if (held := self._hold.rest()) is not None:
            self._take(held)
        if self._reel.length >= FEWEST_FRAMES:
            self._search(self._reel.length)
        candidates, doubts = conclude(self._sightings, self._fps * self._hold.run)
        heads, fq1, fq2 = self._changes.heads, self._changes.fq1(), self._swings.fq2()
        # A thin channel changes too few pixels to make a HEAD frame.
        return Findings(heads == 1 and not candidates, heads, fq1, fq2, candidates, doubts)

    def _take(self, picture: Pixels) -> None:
        self._reel.add(picture)
        self._changes.add(picture)
        self._swings.add(self._reel.cells[self._reel.length - 1, ::2, ::2])

    def _search(self, until: int) -> None:
        stretch = Stretch(self._reel, self._fps, range(self._behind if self._dropped else 1, until))
        found = _sightings(stretch) + ([] if self._dropped else _opening(stretch))
        found.sort(key=lambda sighting: -sighting.pulse.score)
        # Some to spare, as those beside a candidate or another doubt will be left out.
        vetoed = [sighting for sighting in found if sighting.veto][: 2 * MOST_DOUBTS]
        offset = self._dropped * self._hold.run
        for sighting in [sighting for sighting in found if not sighting.veto] + vetoed:
            pulse = self._hold.in_frames(sighting.pulse)
            frame, first, last = (offset + n for n in (pulse.frame, pulse.first, pulse.last))
            pulse = replace(pulse, frame=frame, first=first, last=last)
            self._sightings.append(replace(sighting, pulse=pulse))


def _sightings(stretch: Stretch) -> list[Sighting]:
    return [
        each if each.veto or each.pulse.score >= LEAST_SCORE else replace(each, veto=Veto.FAINT)
        for each in (*glows(without_flicker(stretch)), *channels(stretch))
    ]


def _opening(stretch: Stretch) -> list[Sighting]:
    """A flash that is lit in the first frame has no rise. Played backwards, its fall is one."""
    pictures = stretch.pictures[: stretch.frames(LONGEST_FLASH)]
    reel, end = Reel(pictures.shape[1:], len(pictures)), len(pictures) - 1
    for picture in np.flip(pictures, 0):
        reel.add(picture)
    own = range(max(reel.length - stretch.frames(CUT_OFF), 1), reel.length)
    found = []
    for sighting in _sightings(Stretch(reel, stretch.fps, own)):
        if (pulse := sighting.pulse).last == end and not sighting.veto:
            pulse = replace(pulse, frame=end - pulse.frame, first=0, last=end - pulse.first)
            found.append(replace(sighting, pulse=pulse))
    return found
