"""Reading the files of an import on every core, in processes that a decoder may crash or hang."""

import gc
import select
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from django.conf import settings

from annotation.core.workflow import Outcome
from annotation.jobs.cores import cores
from labeling.media.folders import Found
from labeling.media.isolation import Isolated, blame, sign_of_life

Result = TypeVar("Result")

YOUNG_OBJECTS = 100_000  # between two garbage collections
# Files are dealt out by it, and not in turn: one process would get each picture, the other its XML.
GOLDEN_RATIO = 0.6180339887


@contextmanager
def rarely_collecting() -> Iterator[None]:
    """An import makes objects so fast that searching them for cycles takes a third of its time."""
    before = gc.get_threshold()
    gc.set_threshold(YOUNG_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*before)


def read_each(
    files: Sequence[Found],
    wanted: Callable[[Path], bool],
    read: Callable[[Found], Result | Outcome],
    progress: Callable[[float], None],
) -> Iterator[Result | Outcome]:
    """`read` of each file, in order, or the outcome of one that is ignored or cannot be read.

    `wanted` and `read` run in other processes, so they must not use the database.
    """

    def attempt(found: Found) -> Result | Outcome:
        if found.error:
            return Outcome(found.path, error=found.error)
        try:
            if found.named or wanted(Path(found.path)):
                return read(found)
        except OSError as error:
            return Outcome(found.path, error=f"cannot read the file: {error.strerror}")
        return Outcome(found.path, "ignored")

    readers = [_Reader(attempt) for _ in range(cores())]
    turns = [readers[int(n * GOLDEN_RATIO % 1 * len(readers))] for n in range(len(files))]
    for reader, found in zip(turns, files, strict=True):
        reader.files.append(found)
    try:
        with rarely_collecting():
            for reader in readers:
                reader.start()
            for done, reader in enumerate(turns):
                yield reader.take(partial(progress, done / len(files)))
    finally:
        for reader in readers:
            reader.stop()


class _Reader:
    """A process that reads its files in order, as far ahead as its pipe holds their results."""

    def __init__(self, read: Callable[[Found], object]) -> None:
        self.read, self.files = read, deque[Found]()
        self.process: Any = None

    def start(self) -> None:
        if self.files:
            self.process = Isolated(self._read_all, settings.STALL_SECONDS)
            self.process.pipe.send(None)

    def take(self, waiting: Callable[[], None]) -> Any:
        died, result = self._next(waiting)
        if died:  # it may have been killed or paused, through no fault of the file's
            self.start()
            died, result = self._next(waiting)
        found = self.files.popleft()
        if not died:
            return result
        self.start()
        return Outcome(found.path, error=blame(result).cause)

    def _next(self, waiting: Callable[[], None]) -> Any:
        waiting()
        while not select.select([self.process], [], [], 1)[0]:
            waiting()
        return self.process.receive()

    def stop(self) -> None:
        if self.process:
            self.process.stop()

    def _read_all(self, _: None, report: Callable[[Any], None]) -> None:
        gc.freeze()  # collecting one of the parent's database connections would close it
        sign_of_life()
        for found in self.files:
            report(self.read(found))
