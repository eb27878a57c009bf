"""Checking and hashing a still picture, in one of the processes of `read_each`."""

import hashlib
import os
import shutil
from functools import cache
from pathlib import Path

import cv2

from annotation.core.assets import Original, as_text, examine, keep
from annotation.core.zips import Namer
from labeling.media.survey import JPEG_START, Survey, survey, survey_jpeg

MOST_HELD = 64_000_000  # bytes of a JPEG that are read at once, to be both checked and hashed

_resolved = cache(os.path.realpath)


def read_still(file: str, keep_as: Namer | None) -> tuple[Survey, Original]:
    """Raises ImageError."""
    cv2.setNumThreads(0)  # a fork has none of its parent's threads, and the cores are all in use
    seen, original = _sound_jpeg(file) or (survey(file), None)
    if keep_as:  # copied, not moved: an import that is cut short must find its files again
        original = keep(Path(file), keep_as(file), shutil.copyfile)
    return seen, original or examine(Path(file))


def _sound_jpeg(file: str) -> tuple[Survey, Original] | None:
    """Most images are JPEGs, and one read serves for both their check and their hash."""
    folder, name = os.path.split(file)
    path = f"{_resolved(folder).rstrip('/')}/{name}"
    with open(path, "rb", buffering=0) as opened:  # noqa: PTH123 - a Path costs as much as the read
        stat = os.fstat(opened.fileno())
        if stat.st_size > MOST_HELD:
            return None
        data = opened.read(stat.st_size)
    if not (data.startswith(JPEG_START) and (seen := survey_jpeg(data))):
        return None
    sha256 = hashlib.sha256(data).hexdigest()
    return seen, Original(sha256, as_text(path), os.fsencode(path), len(data), stat.st_mtime_ns)
