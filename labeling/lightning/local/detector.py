"""The local method, a picture at a time. It searches a few seconds once it has seen past them."""

from collections import deque
from dataclasses import replace
from functools import reduce

import numpy as np

from labeling.lightning.local.channel import channels
from labeling.lightning.local.course import CUT_OFF, LONGEST_CLIMB, LONGEST_FLASH, STILL_LIT
from labeling.lightning.local.glow import glows
from labeling.lightning.local.sighting import Sighting, Veto
from labeling.lightning.local.stretch import Stretch, View, cell_side, cells_of, view
from labeling.lightning.local.strokes import conclude
from labeling.lightning.measures import Findings, Pulse
from labeling.lightning.quantities import WINDOW, Changes, Swings
from labeling.lightning.settings import CANDIDATE_SHARE, DEFAULT_THRESHOLDS, MOST_DOUBTS
from labeling.media.pixels import Pixels

SEARCHED = 3.0  # seconds at a time; with their margins, they also give each place's usual change
# Faster video is brought down to about this rate by keeping each pixel's brightest value, which
# neither dims a short stroke, as a mean would, nor leaves any mains flicker.
WORKING_FPS = 60
LONGEST_HOLD = 32  # frames, to bound memory; video that is faster still counts as slow motion
SLOWEST_FPS = 10  # slower video counts as this fast, or a second would hold too few frames
FEWEST_FRAMES = 3
LEAST_SCORE = CANDIDATE_SHARE * DEFAULT_THRESHOLDS["local"].pulse


class LocalDetector:
    def __init__(self, watched: Pixels, fps: float, halvings: int = 0) -> None:
        """`halvings` says how often the pictures' sides have been halved already."""
        self._changes = Changes(watched)
        window = (WINDOW >> halvings) // cell_side(watched.size)
        self._swings = Swings(cells_of(watched), max(window, 2))
        self._hold = min(max(round(fps / WORKING_FPS), 1), LONGEST_HOLD)
        self._fps = min(max(fps / self._hold, SLOWEST_FPS), 1.5 * WORKING_FPS)
        self._ahead = round(LONGEST_FLASH * self._fps)
        self._batch = round(SEARCHED * self._fps)
        kept = round(LONGEST_CLIMB * self._fps) + self._batch + self._ahead
        self._views: deque[View] = deque(maxlen=kept)
        self._held_cells: deque[list[Pixels]] = deque(maxlen=kept)  # of each view's own frames
        self._held: list[Pixels] = []
        self._seen = 0  # views
        self._searched = 1  # the first has nothing before it
        self._sightings: list[Sighting] = []

    def add(self, picture: Pixels) -> None:
        self._held.append(picture)
        if len(self._held) == self._hold:
            self._release()
            if self._seen - self._ahead - self._searched >= self._batch:
                self._search(self._seen - self._ahead)

    def finish(self) -> Findings:
        if self._held:
            self._release()
        if self._seen >= FEWEST_FRAMES:
            self._search(self._seen)
        candidates, doubts = conclude(self._sightings, self._fps * self._hold)
        heads, fq1, fq2 = self._changes.heads, self._changes.fq1(), self._swings.fq2()
        # A thin channel changes too few pixels to make a HEAD frame.
        return Findings(heads == 1 and not candidates, heads, fq1, fq2, candidates, doubts)

    def _release(self) -> None:
        previous = self._views[-1] if self._views else None
        self._views.append(latest := view(reduce(np.maximum, self._held), previous))
        self._changes.add(latest.picture)
        self._swings.add(latest.cells)
        if self._hold > 1:
            self._held_cells.append([cells_of(picture) for picture in self._held])
        self._held = []
        self._seen += 1

    def _search(self, until: int) -> None:
        start = self._seen - len(self._views)
        own = range(self._searched - start, until - start)
        stretch = Stretch(list(self._views), self._fps, own)
        found = _sightings(stretch)
        if self._searched == 1:
            found += _opening(stretch)
        found.sort(key=lambda sighting: -sighting.pulse.score)
        vetoed = [sighting for sighting in found if sighting.veto][: 2 * MOST_DOUBTS]
        for sighting in [sighting for sighting in found if not sighting.veto] + vetoed:
            pulse = self._in_frames(sighting.pulse, stretch, start)
            self._sightings.append(replace(sighting, pulse=pulse))
        self._searched = until

    def _in_frames(self, pulse: Pulse, stretch: Stretch, start: int) -> Pulse:
        """From the stretch's views to the frames that were added."""
        frame, first, last = pulse.frame, pulse.first, pulse.last
        if self._hold > 1:
            # Each held frame is matched against the pattern of light that the pulse added.
            unlit = stretch.cells[first - 1 if first else min(last + 1, len(stretch) - 1)]
            pattern = np.maximum(stretch.cells[frame].astype(np.float32) - unlit, 0).ravel() ** 2
            held = [cells for at in range(first, last + 1) for cells in self._held_cells[at]]
            light = np.array([cells.ravel() @ pattern for cells in held]) - unlit.ravel() @ pattern
            lit = np.flatnonzero(light >= min(STILL_LIT * light.max(), light.max()))
            frame, first, last = (
                first * self._hold + int(n) for n in (light.argmax(), *lit[[0, -1]])
            )
        offset = start * self._hold
        return replace(pulse, frame=frame + offset, first=first + offset, last=last + offset)


def _sightings(stretch: Stretch) -> list[Sighting]:
    return [
        replace(sighting, veto=sighting.veto or Veto.FAINT)
        if sighting.pulse.score < LEAST_SCORE
        else sighting
        for sighting in (*glows(stretch, LEAST_SCORE), *channels(stretch))
    ]


def _opening(stretch: Stretch) -> list[Sighting]:
    """A flash that is lit in the first frame has no rise. Played backwards, its fall is one."""
    views: list[View] = []
    for each in reversed(stretch.views[: stretch.frames(LONGEST_FLASH + CUT_OFF)]):
        views.append(view(each.picture, views[-1] if views else None))
    end = len(views) - 1
    own = range(max(len(views) - stretch.frames(CUT_OFF), 1), len(views))
    return [
        replace(
            s, pulse=replace(s.pulse, frame=end - s.pulse.frame, first=0, last=end - s.pulse.first)
        )
        for s in _sightings(Stretch(views, stretch.fps, own))
        if s.pulse.last == end and not s.veto
    ]
