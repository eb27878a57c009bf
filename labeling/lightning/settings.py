"""What a person may set for a camera. Standard library only, so that a server can import it."""

import math
from dataclasses import dataclass

METHODS = ("local", "paper")

Polygon = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Options:
    """How a video is measured. Changing these means decoding it again."""

    method: str = "local"
    # Areas to ignore. Vertices are (x, y), as fractions of the picture as displayed.
    mask: tuple[Polygon, ...] = ()
    # Average runs of frames down to about this many a second. Frame numbers stay the file's.
    merge_to_fps: float | None = None

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise ValueError(f"the method must be one of {', '.join(METHODS)}")
        if self.merge_to_fps is not None and not 0 < self.merge_to_fps < math.inf:
            raise ValueError("the rate to merge to must be above 0")
        for polygon in self.mask:
            if len(polygon) < 3 or not all(0 <= x <= 1 and 0 <= y <= 1 for x, y in polygon):
                raise ValueError("a mask's polygon needs 3 or more points, each from 0 to 1")


@dataclass(frozen=True)
class Thresholds:
    """How measures are judged. Changing these needs no decoding."""

    fq1: float  # grey levels to the fourth power; a video below it is quiet
    fq2: float  # share of a window's range of grey levels; a video below it is quiet
    pulse: float  # paper: grey levels of the frame's mean; local: spreads above the usual change


DEFAULT_THRESHOLDS: dict[str, Thresholds] = {
    # The local method judges each place against its own noise, so it needs no gate on the video.
    "local": Thresholds(fq1=0.0, fq2=0.0, pulse=8.0),
    # The paper gives no values. The gates are set low, since a video that fails one is lost
    # whole. One grey level is above what key frames and mains flicker do to a frame's mean.
    "paper": Thresholds(fq1=0.01, fq2=0.005, pulse=1.0),
}

# Candidates are kept down to this share of the default pulse threshold, for retuning.
CANDIDATE_SHARE = 0.25
MOST_DOUBTS = 5  # for each video: enough for an audit to draw from
# Seconds of dark between strokes of one flash. They come about 60 ms apart, and lightning location
# networks close a flash after half a second without one.
STROKE_GAP = 0.5
