"""Screening a video: one pass that measures it, then a judgement that needs only the measures."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from labeling.lightning.local.detector import LocalDetector
from labeling.lightning.local.reel import MOST_PIXELS
from labeling.lightning.mask import watched_pixels
from labeling.lightning.measures import Measures, Pulse
from labeling.lightning.paper import PaperDetector
from labeling.lightning.settings import STROKE_GAP, Options, Thresholds
from labeling.media.pixels import Pixels
from labeling.media.scan import Scan, scan_video

MOST_STROKES = 12  # in one group: as many as a person can check at a glance
# Of video for each doubt that is kept. More would leave no frame clear enough for a None sample.
DOUBT_SECONDS = 4.0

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
    with scan_video(path, None if exact else MOST_PIXELS) as scan:
        pictures = scan.pictures(progress)
        first = next(pictures)
        watched = watched_pixels(options.mask, first.shape[1], first.shape[0])
        run = max(round(scan.fps / (options.merge_to_fps or scan.fps)), 1)
        detector = (
            PaperDetector(watched)
            if exact
            else LocalDetector(watched, scan.fps / run, scan.halvings)
        )
        means = array("d")
        for picture in _merged(_masked(chain([first], pictures), watched, means), run):
            detector.add(picture)
        found, brightness = detector.finish(), np.array(means)
        doubts = 0 if found.static else max(int(len(means) / scan.fps / DOUBT_SECONDS), 1)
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
            static=found.static,
            heads=found.heads,
            fq1=found.fq1,
            fq2=found.fq2,
            candidates=_in_file_terms(found.candidates, scan, run, brightness),
            doubts=_in_file_terms(found.doubts[:doubts], scan, run, brightness),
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


def _masked(pictures: Iterable[Pixels], watched: Pixels, means: "array[float]") -> Iterator[Pixels]:
    """Blacks out what is ignored, and appends the mean of the rest to `means`."""
    count = cv2.countNonZero(watched)
    for picture in pictures:
        visible = picture if count == watched.size else picture & watched
        means.append(cv2.sumElems(visible)[0] / count)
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
