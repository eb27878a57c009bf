"""Cutting long work into pieces, for short transactions and flat memory."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

Thing = TypeVar("Thing")

BATCH = 5000  # SQLite may allow as few as 32,766 values in a query


def batches(things: Iterable[Thing], size: int = BATCH) -> Iterator[list[Thing]]:
    stream = iter(things)
    while batch := list(islice(stream, size)):
        yield batch
