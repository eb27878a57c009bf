"""The land in front of the sky: hills in haze, then a town or a wood, with its lamps."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from labeling.simulator.clip import spread
from labeling.simulator.optics import Colour, Image, fractal, shine, trace
from labeling.simulator.view import HORIZON

OVERSAMPLE = 2
SODIUM: Colour = (1.0, 0.55, 0.2)
WHITE_LED: Colour = (0.85, 0.92, 1.0)
# Of 255: how much of the sky's own light the air puts in front of each plane.
FAR_HILLS, NEAR_HILLS, MIDDLE, FOREGROUND = 120, 62, 26, 5


@dataclass(frozen=True)
class Skyline:
    air: Image  # 1 in the open sky, falling towards 0 on nearer and nearer land
    lamps: Image  # RGB light


def draw_skyline(rng: np.random.Generator, shape: tuple[int, int]) -> Skyline:
    height, width = shape
    air: Image = np.full((height * OVERSAMPLE, width * OVERSAMPLE), 255, np.uint8)
    windows = np.zeros_like(air)
    town = rng.random() < 0.5
    _hills(air, rng, HORIZON - 0.025, 0.016, FAR_HILLS)
    _hills(air, rng, HORIZON + 0.012, 0.009, NEAR_HILLS)
    if town:
        _town(air, windows, rng)
    _hills(air, rng, HORIZON + 0.055, 0.004, MIDDLE)
    _wood(air, rng, round(width / height * (35 if town else 110)), 0.065, 0.045, MIDDLE)
    _hills(air, rng, HORIZON + 0.11, 0.007, FOREGROUND)
    _wood(air, rng, round(width / height * (4 if town else 9)), 0.125, 0.2, FOREGROUND)
    windows[air <= MIDDLE] = 0

    air, windows = (
        cv2.resize(plane, (width, height), interpolation=cv2.INTER_AREA) / np.float32(255)
        for plane in (air, windows)
    )
    lamps = cv2.merge([windows * part for part in (0.5, 0.33, 0.14)])
    for _ in range(round(width / height * (30 if town else 9))):
        x, y = rng.uniform(0, width), height * (HORIZON + rng.uniform(0.015, 0.075))
        if air[int(y), int(x)] > 2 * FOREGROUND / 255:
            colour = SODIUM if rng.random() < 0.7 else WHITE_LED
            shine(lamps, (x, y), height / 700, spread(rng, 0.15, 2.5), colour)
    return Skyline(air, lamps)


def _hills(air: Image, rng: np.random.Generator, level: float, relief: float, haze: int) -> None:
    height, width = air.shape
    ridge = height * (level + relief * fractal(rng, (1, width), 1.6, 2 * width / height))
    air[np.arange(height)[:, None] > ridge] = haze


def _town(air: Image, windows: Image, rng: np.random.Generator) -> None:
    height, width = air.shape
    centre, storey = rng.uniform(0.2, 0.8) * width, max(round(height * 0.007), 3)
    for _ in range(round(45 * width / height)):
        x = round(rng.normal(centre, 0.3 * width))
        downtown = np.exp(-(((x - centre) / (0.16 * width)) ** 2))
        floors, bays = round(spread(rng, 5, 11 + 17 * downtown)), int(rng.integers(3, 8))
        top = round(height * (HORIZON + 0.06)) - floors * storey
        corners = (x, top), (x + bays * storey, height)
        cv2.rectangle(air, *corners, int(rng.integers(MIDDLE + 2, 46)), cv2.FILLED)
        cv2.rectangle(windows, *corners, 0, cv2.FILLED)
        if floors > 15:
            trace(air, [[(x + storey, top), (x + storey, top - rng.uniform(1, 5) * storey)]], 40)
        for floor, bay in np.argwhere(rng.random((floors - 1, bays - 1)) < rng.uniform(0.03, 0.3)):
            pane = (int(x + (bay + 0.7) * storey), int(top + (floor + 1) * storey))
            cv2.rectangle(windows, (*pane, storey // 2, storey // 3), spread(rng, 30, 255), -1)


def _wood(
    air: Image, rng: np.random.Generator, trees: int, foot: float, tallest: float, haze: int
) -> None:
    height, width = air.shape
    for _ in range(trees):
        across = rng.beta(0.6, 0.6)  # a camera is aimed at the gap between the trees
        size = height * tallest * rng.uniform(0.5, 1) * (0.55 + abs(across - 0.5))
        base = np.array([across * width, height * (HORIZON + foot)])
        trace(air, [[base, base - (0, 0.8 * size)]], haze, size / 45)
        twigs = _spruce if rng.random() < 0.55 else _broadleaf
        trace(air, base + size * twigs(rng, int(20 + size * 4)), haze, size / 110)


def _spruce(rng: np.random.Generator, count: int) -> Image:
    """Drooping boughs, as line segments on a tree one unit tall."""
    depth = rng.random(count // 2)
    reach = (0.01 + 0.24 * depth) * rng.uniform(-1, 1, depth.size)
    roots = np.stack([np.zeros_like(depth), 0.9 * depth - 1], axis=1)
    return np.stack([roots, roots + np.stack([reach, 0.45 * np.abs(reach)], axis=1)], axis=1)


def _broadleaf(rng: np.random.Generator, count: int) -> Image:
    """Leaves in clumps, as line segments on a tree one unit tall."""
    clumps = rng.uniform(-1, 1, (26, 2))
    clumps = clumps[np.hypot(*clumps.T) < 1.05] * (0.28, 0.32) - (0, 0.5)
    leaves = clumps[rng.integers(len(clumps), size=3 * count)] + rng.normal(
        0, 0.045, (3 * count, 2)
    )
    return np.stack([leaves, leaves + rng.normal(0, 0.012, leaves.shape)], axis=1)
