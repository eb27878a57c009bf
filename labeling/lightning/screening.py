"""Screening a video: one pass that measures it, then a judgement that needs only the measures."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from labeling.lightning import local
from labeling.lightning.mask import watched_pixels
from labeling.lightning.measures import Measures, Pulse
from labeling.lightning.paper import light_pulses
from labeling.lightning.quantities import WINDOW, Quantities
from labeling.lightning.settings import Options, Thresholds
from labeling.media.pixels import Pixels
from labeling.media.scan import Scan, scan_video

# Seconds of dark between strokes of one flash. They come about 60 ms apart, and lightning
# location networks close a flash after 0.5 s without one.
STROKE_GAP = 0.5
MOST_STROKES = 12  # in one group: as many as a person can check at a glance
DOUBT_SECONDS = 4.0  # of video for each doubt that is kept

DEFAULT_OPTIONS = Options()


@dataclass(frozen=True)
class Screening:
    verdict: str  # static, quiet or review
    pulses: tuple[Pulse, ...]


def measure(
    path: Path, options: Options = DEFAULT_OPTIONS, progress: Callable[[float], None] | None = None
) -> Measures:
    """Decode the video once, on one core. Raises VideoError."""
    cv2.setNumThreads(0)
    exact = options.method == "paper"
    with scan_video(path, None if exact else local.MOST_PIXELS) as scan:
        pictures = scan.pictures(progress)
        first = next(pictures)
        height, width = first.shape
        watched = watched_pixels(options.mask, width, height)
        run = max(round(scan.fps / (options.merge_to_fps or scan.fps)), 1)
        quantities = Quantities(first.shape, watched, WINDOW >> scan.halvings)
        detector = None if exact else local.LocalDetector(scan.fps / run)
        means = array("d")
        for picture in _merged(_masked(chain([first], pictures), watched, means), run):
            quantities.add(picture)
            if detector:
                detector.add(picture)
        brightness = np.array(means)
        if detector:
            found = detector.finish()
        else:
            starts = np.arange(0, len(means), run)
            merged = np.add.reduceat(brightness, starts) / np.diff(starts, append=len(means))
            found = light_pulses(merged, (0, 0, width, height))
        # On a short video, five doubts would leave no frame clear enough for a None sample.
        del found[1][max(int(len(brightness) / scan.fps / DOUBT_SECONDS), 1) :]
        candidates, doubts = (_in_file_terms(pulses, scan, run, brightness) for pulses in found)
        # A thin channel changes too few pixels to make a HEAD frame.
        static = quantities.heads == 1 and (exact or not candidates)
        measures = Measures(
            method=options.method,
            frames=len(brightness),
            fps=scan.fps,
            width=scan.width,
            height=scan.height,
            created=scan.created,
            warnings=scan.warnings(),
            times=scan.times(),
            brightness=brightness.astype(np.float32),
            index=scan.index(),
            static=static,
            heads=quantities.heads,
            fq1=quantities.fq1(),
            fq2=quantities.fq2(),
            candidates=candidates,
            doubts=() if static else doubts,
        )
    if progress:
        progress(1.0)
    return measures


def judge(measures: Measures, thresholds: Thresholds) -> Screening:
    if measures.static:
        return Screening("static", ())
    lively = measures.fq1 >= thresholds.fq1 and measures.fq2 >= thresholds.fq2
    pulses = tuple(p for p in measures.candidates if lively and p.score >= thresholds.pulse)
    return Screening("review" if pulses else "quiet", pulses)


def flashes(pulses: Sequence[Pulse], measures: Measures) -> list[tuple[Pulse, ...]]:
    """The pulses in frame order, with the strokes of one flash together."""
    groups: list[list[Pulse]] = []
    lit_until = -np.inf
    for pulse in sorted(pulses, key=lambda pulse: pulse.frame):
        if measures.times[pulse.first] - lit_until > STROKE_GAP or len(groups[-1]) == MOST_STROKES:
            groups.append([])
        groups[-1].append(pulse)
        lit_until = max(lit_until, measures.times[pulse.last])
    return [tuple(group) for group in groups]


def _masked(
    pictures: Iterable[Pixels], watched: Pixels | None, means: "array[float]"
) -> Iterator[Pixels]:
    """Blacks out what is ignored, and appends the mean of the rest to `means`."""
    count = None if watched is None else cv2.countNonZero(watched)
    for picture in pictures:
        visible = picture if watched is None else picture & watched
        means.append(cv2.sumElems(visible)[0] / (count or visible.size))
        yield visible


def _merged(pictures: Iterator[Pixels], run: int) -> Iterator[Pixels]:
    """The mean of each `run` pictures: what a slower camera would have seen."""
    if run == 1:
        yield from pictures
        return
    for first in pictures:
        total, count = first.astype(np.float32), 1
        for picture in islice(pictures, run - 1):
            cv2.accumulate(picture, total)
            count += 1
        yield np.asarray(cv2.convertScaleAbs(total, alpha=1 / count))


def _in_file_terms(
    pulses: Iterable[Pulse], scan: Scan, run: int, brightness: NDArray[np.float64]
) -> tuple[Pulse, ...]:
    """From merged frames and reduced pictures to the file's own frames and pixels."""
    converted = []
    for pulse in sorted(pulses, key=lambda pulse: pulse.frame):
        start = pulse.frame * run
        x, y, width, height = (side << scan.halvings for side in pulse.box)
        converted.append(
            Pulse(
                frame=start + int(brightness[start : start + run].argmax()),
                first=pulse.first * run,
                last=min((pulse.last + 1) * run, len(brightness)) - 1,
                score=pulse.score,
                box=(x, y, min(width, scan.width - x), min(height, scan.height - y)),
            )
        )
    return tuple(converted)
