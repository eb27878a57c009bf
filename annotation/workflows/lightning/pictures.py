"""A video's pictures: those kept for its samples, and any other frame on request."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from annotation.core.assets import original_path
from annotation.core.pictures import THUMBNAIL_PIXELS
from annotation.workflows.lightning.models import Video
from labeling.files import writing
from labeling.lightning.measures import Measures
from labeling.lightning.samples import tsc
from labeling.media.encoding import encode
from labeling.media.frames import read_frames

Picture = NDArray[np.uint8]

BLOCK = 6  # frames encoded together when a person steps through a video


def cut(video: Video, measures: Measures, shown: set[int], unshown: set[int]) -> Iterator[int]:
    """Keep each sample's TSC picture, and for those that people will see, all they need.

    Yields as each is done. Samples then outlive the original, and reviewing decodes nothing.
    """
    folder = video.asset.derived
    missing = {frame for frame in shown if not (folder / f"tsc-{frame}.jpg").exists()}
    missing |= {frame for frame in unshown if not (folder / f"tsc-{frame}.png").exists()}
    for frame, three in _threes(video, measures, missing):
        composite = _composite(frame, three)
        _keep(folder / f"tsc-{frame}.png", composite)
        if frame in shown:
            for number, picture in three.items():
                _keep(folder / f"frame-{number}.jpg", picture)
            _keep(folder / f"tsc-{frame}.jpg", composite)  # last: it marks the set as whole
        yield frame


def render(video: Video, kind: str, frame: int, form: str) -> bytes:
    """A picture that is not on disk."""
    if kind == "thumbnail":
        screen = video.asset.derived / f"tsc-{frame}.jpg"
        whole = screen.read_bytes() if screen.exists() else render(video, "tsc", frame, "jpg")
        half = cv2.imdecode(np.frombuffer(whole, np.uint8), cv2.IMREAD_REDUCED_COLOR_2)
        return encode(np.asarray(half), form, THUMBNAIL_PIXELS)
    kept = video.asset.derived / f"{kind}-{frame}.png"
    if kept.exists():
        return encode(np.asarray(cv2.imdecode(np.fromfile(kept, np.uint8), cv2.IMREAD_COLOR)), form)
    if form == "png":
        return _decode(video, kind, range(frame, frame + 1), form)[frame]
    start = frame - frame % BLOCK
    block = range(start, min(start + BLOCK, video.frames))
    return _decode_cached(video.asset.sha256, video, kind, block)[frame]


@lru_cache(maxsize=16)
def _decode_cached(sha256: str, video: Video, kind: str, frames: range) -> dict[int, bytes]:
    return _decode(video, kind, frames, "jpg")


def _decode(video: Video, kind: str, frames: range, form: str) -> dict[int, bytes]:
    return {
        frame: encode(_composite(frame, three) if kind == "tsc" else three[frame], form)
        for frame, three in _threes(video, Measures.load(video.measures_path), frames)
    }


def _threes(
    video: Video, measures: Measures, frames: Iterable[int]
) -> Iterator[tuple[int, dict[int, Picture]]]:
    """Each frame's picture with its neighbours', in one pass that holds three at a time."""
    waiting, last = deque(sorted(frames)), measures.frames - 1
    numbers = {n for frame in waiting for n in (frame - 1, frame, frame + 1) if 0 <= n <= last}
    if not numbers:
        return
    recent: deque[tuple[int, Picture]] = deque(maxlen=3)
    for number, picture in read_frames(original_path(video.asset), sorted(numbers), measures.index):
        recent.append((number, picture))
        while waiting and min(waiting[0] + 1, last) == number:
            frame = waiting.popleft()
            yield frame, {n: picture for n, picture in recent if abs(n - frame) <= 1}


def _composite(frame: int, three: dict[int, Picture]) -> Picture:
    # The first and last frames have one neighbour, which stands on both sides, so that a flash
    # there is still green.
    before, after = three.get(frame - 1), three.get(frame + 1)
    either = next(p for p in (before, after, three[frame]) if p is not None)
    return tsc(either, three[frame], either if after is None else after)


def _keep(path: Path, picture: Picture) -> None:
    with writing(path) as draft:
        draft.write_bytes(encode(picture, path.suffix[1:]))
