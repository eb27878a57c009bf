"""A frame on its way to the encoder, and the passing events that disturb it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from labeling.simulator.clip import Clip
from labeling.simulator.optics import Image


@dataclass
class Shot:
    pixels: Image
    time: float  # seconds from the clip's start
    living: bool = False  # a bird or an insect is in the picture


# An effect depends on the time alone, so a frame can be made twice: with its flash and without.
Effect = Callable[[Shot], None]


class Episodes:
    """Events that come about `every` so many seconds and last `longest` seconds at most.

    Each is drawn again from its own seed when it is needed, so no list grows with the clip.
    """

    def __init__(self, clip: Clip, rng: np.random.Generator, every: float, longest: float) -> None:
        self._seed, self._every = int(rng.integers(2**32)), every
        self._earlier = math.ceil(longest / every)
        self._longest = longest
        # However short the clip, one event starts in it.
        self._first = rng.uniform(0.1, 0.9) * min(every, 0.7 * clip.seconds)

    def at(self, time: float) -> Iterator[tuple[np.random.Generator, float]]:
        """For each event under way, the source of its parameters and its age in seconds."""
        now = int(time / self._every)
        for slot in range(now - self._earlier, now + 1):
            rng = np.random.default_rng([self._seed, slot + self._earlier])
            start = (slot + rng.random()) * self._every if slot else self._first
            if 0 <= time - start < self._longest:
                yield rng, time - start
