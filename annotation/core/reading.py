"""Reading the files of an import on every core."""

import gc
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TypeVar

from annotation.core.workflow import Outcome
from annotation.jobs.cores import cores
from labeling.batches import batches
from labeling.media.folders import Found

Result = TypeVar("Result")

MOST_TOGETHER = 25  # files
YOUNG_OBJECTS = 100_000  # between two garbage collections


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
    """`read` of each file, in order, or the outcome of one that is ignored or cannot be read."""

    def attempt(found: Found) -> Result | Outcome:
        if found.error:
            return Outcome(found.path, error=found.error)
        try:
            if found.named or wanted(Path(found.path)):
                return read(found)
        except OSError as error:
            return Outcome(found.path, error=f"cannot read the file: {error.strerror}")
        return Outcome(found.path, "ignored")

    # Hashing and decoding release the interpreter, so threads are enough.
    threads = ThreadPoolExecutor(cores())
    try:
        with rarely_collecting():
            # Handing a small file to a thread costs as much as reading it, so many go together.
            shares = batches(files, min(len(files) // 1000 + 1, MOST_TOGETHER))
            results = threads.map(lambda share: [attempt(found) for found in share], shares)
            for done, result in enumerate(chain.from_iterable(results), 1):
                progress(done / len(files))
                yield result
    finally:
        threads.shutdown(cancel_futures=True)
