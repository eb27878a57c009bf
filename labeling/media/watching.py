"""Watching folders by listing them again, since events get lost on network shares."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from labeling.media.folders import Found, find_files

PAUSE_SECONDS = 2.0  # also how long a file must stay the same to count as whole


def settled_files(paths: Sequence[str], pause: float = PAUSE_SECONDS) -> Iterator[list[Found]]:
    """For ever, the files that have stopped growing since the last round. Often there are none."""
    before: dict[Found, tuple[int, int]] = {}
    taken: dict[Found, tuple[int, int]] = {}
    while True:
        now = {}
        for found in find_files(paths):
            with suppress(OSError):  # gone since it was listed, or not there yet
                stat = Path(found.path).stat()
                now[found] = stat.st_size, stat.st_mtime_ns
        ready = [
            found for found, mark in now.items() if before.get(found) == mark != taken.get(found)
        ]
        taken = {found: taken[found] for found in now.keys() & taken} | {
            found: now[found] for found in ready
        }
        before = now
        yield ready
        time.sleep(pause)
