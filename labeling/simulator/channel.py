"""The shape of a lightning channel: tortuous at every scale, forking as it descends."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from labeling.simulator.optics import Image, Point, soften, trace

OVERSAMPLE = 3
TORTUOSITY = 0.15  # a kink's sideways offset, as a share of the segment that it bends


@dataclass(frozen=True)
class Channel:
    trunk: Image  # 0 to 1; every stroke lights it
    branches: Image  # only the first stroke lights these
    along: Image  # each pixel's share of the way from the cloud to the far end


def draw_channel(
    rng: np.random.Generator, shape: tuple[int, int], start: Point, end: Point, width: float
) -> Channel:
    """A channel whose trunk is `width` pixels wide. At 0 it is one bare pixel, unbranched."""
    origin, course = complex(*start), complex(*end) - complex(*start)
    path = _wander(rng, origin, origin + course)
    rows, columns = np.indices(shape, np.float32)
    along = ((columns - start[0]) * course.real + (rows - start[1]) * course.imag) / abs(
        course
    ) ** 2
    along = along.astype(np.float32)
    if not width:
        line = np.zeros(shape, np.uint8)
        cv2.polylines(line, [_points(path).round().astype(np.int32)], False, 1)
        return Channel(line.astype(np.float32), np.zeros(shape, np.float32), along)

    planes = np.zeros((2, shape[0] * OVERSAMPLE, shape[1] * OVERSAMPLE), np.uint8)
    trace(planes[0], [_points(path * OVERSAMPLE)], 255, width * OVERSAMPLE)
    _fork(rng, planes[1], path * OVERSAMPLE, int(rng.integers(9, 15)), 200, width * OVERSAMPLE / 3)
    # The channel comes out of the cloud by degrees.
    emerged = np.clip(along * 7, 0, 1) ** 3
    trunk, branches = (
        cv2.resize((plane / np.float32(255)) ** 2, shape[::-1], interpolation=cv2.INTER_AREA)
        * emerged
        for plane in planes
    )
    return Channel(trunk, branches * rng.uniform(1.5, 3.5), along)


def with_halo(line: Image, unit: float) -> Image:
    """A line with the light that rain and the lens scatter around it."""
    halo = line.copy()
    for sigma, share in ((1.6, 0.15), (6, 0.2), (22, 0.35)):
        halo += share * soften(line, sigma * unit)
    return halo


def _wander(rng: np.random.Generator, start: complex, end: complex) -> Image:
    """Points, as complex numbers, made by bending each segment at its middle until it is short."""
    path = np.array([start, end])
    for level in range(max(int(np.log2(abs(end - start) + 1)) - 1, 2)):
        steps = np.diff(path)
        kinks = rng.normal(0, TORTUOSITY, (2, steps.size)) * min(0.7 + 0.15 * level, 1.05)
        middles = path[:-1] + steps * (0.5 + 0.5 * kinks[0] + 1j * kinks[1])
        path = np.insert(path, np.arange(1, path.size), middles)
    return path


def _fork(
    rng: np.random.Generator, plane: Image, parent: Image, count: int, value: float, width: float
) -> None:
    course = parent[-1] - parent[0]
    for share in rng.uniform(0.05, 0.75, count):
        root = parent[int(share * parent.size)]
        turn = np.exp(1j * rng.choice((-1, 1)) * rng.uniform(0.35, 1.0))
        path = _wander(rng, root, root + course * turn * (1 - share) * rng.uniform(0.25, 0.95))
        strength = value * rng.uniform(0.45, 1)
        if count > 1:
            _fork(rng, plane, path, count // 3, 0.7 * strength, width / 2)
        cuts = np.linspace(0, path.size - 1, 9).astype(int)
        for piece, (first, last) in enumerate(pairwise(cuts)):
            trace(plane, [_points(path[first : last + 1])], strength * (1 - piece / 10), width)


def _points(path: Image) -> Image:
    return np.stack([path.real, path.imag], axis=1)
