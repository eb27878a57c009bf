"""Near neighbours among many keys, without comparing each with all."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Places = NDArray[np.intp]

LEAF = 512  # keys that are all compared with each other
TREES = 6
MOST = 8  # neighbours of each key


def earlier_neighbours(keys: NDArray[np.int8], first: int) -> Places:
    """For each key from `first` on, the places of near keys before it, nearest first, then -1.

    Each of a few trees halves the keys at random until few are left, which rarely parts near ones.
    """
    points, rng = keys.astype(np.float32), np.random.default_rng(0)
    found = np.full((len(keys) - first, MOST), -1)
    apart = np.full(found.shape, np.inf, np.float32)
    for _ in range(TREES if len(keys) > LEAF else 1):
        for leaf in _leaves(points, np.arange(len(keys)), first, rng):
            new = leaf[leaf >= first]
            rows, squares = new - first, np.square(points[leaf]).sum(axis=1)
            distances = squares[-len(new) :, None] + squares - 2 * points[new] @ points[leaf].T
            distances[leaf >= new[:, None]] = np.inf
            for known in found[rows].T:
                distances[leaf == known[:, None]] = np.inf
            distances = np.hstack([apart[rows], distances])
            places = np.hstack([found[rows], np.tile(leaf, (len(new), 1))])
            best = np.argpartition(distances, MOST - 1, axis=1)[:, :MOST]
            apart[rows] = np.take_along_axis(distances, best, 1)
            found[rows] = np.where(np.isinf(apart[rows]), -1, np.take_along_axis(places, best, 1))
    return np.take_along_axis(found, np.argsort(apart, axis=1), 1)


def _leaves(
    points: NDArray[np.float32], places: Places, first: int, rng: np.random.Generator
) -> Iterator[Places]:
    if not len(places) or places.max() < first:
        return
    if len(places) <= LEAF:
        yield np.sort(places)
        return
    one, other = points[rng.choice(places, 2, replace=False)]
    order = np.argpartition(points[places] @ (one - other), len(places) // 2)
    for half in np.split(order, [len(places) // 2]):
        yield from _leaves(points, places[half], first, rng)
