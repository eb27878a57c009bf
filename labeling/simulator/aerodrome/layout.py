"""Where each landmark of the simulated airport stands, in shares of a picture's width and height.

Rows follow the logarithm of distance more than true perspective would, so that marks from 100 m
to 15 km are spread over the picture.
"""

from dataclasses import dataclass
from functools import cache
from itertools import count

import numpy as np

from labeling.simulator.aerodrome.ground import HORIZON, is_paved
from labeling.simulator.aerodrome.shapes import SHAPES
from labeling.simulator.optics import Image
from labeling.visibility.compass import OCTANTS

Frame = tuple[float, float, float, float]  # left, top, right, bottom

ASPECT = 16 / 9
NEAREST, NEAREST_ROW = 100.0, 0.93  # metres, and the row at which that distance meets the ground
FALL = 0.5  # the power of distance by which rows approach the horizon
RIDGES = {15_000: (0.27, 0.075), 10_500: (0.375, 0.04), 7_000: (0.45, 0.025)}  # row and relief
LABEL = (0.075, 0.03)  # the room kept for a landmark's label, above its box

SIDES = ("North", "North-east", "East", "South-east", "South", "South-west", "West", "North-west")
PLACES = ("Alderby", "Brackwell", "Corfold", "Dunmere", "Elsworth", "Fenwater", "Gorsley", "Harnby")
AIRFIELD = 1300  # metres: nearer marks are named for a side of the airfield, others for a village
# Distance in metres, the shapes that may stand there, and the light in which it is used.
PLAN = (
    (100, ("sign",), "both"),
    (160, ("windsock",), "both"),
    (230, ("shelter",), "both"),
    (320, ("floodlight",), "night"),
    (420, ("radar",), "both"),
    (540, ("hangar",), "both"),
    (680, ("mast",), "both"),
    (850, ("tanks",), "both"),
    (1100, ("depot",), "both"),
    (1400, ("poplars", "barn"), "day"),
    (1700, ("water tower",), "both"),
    (2100, ("farm",), "both"),
    (2600, ("silo",), "day"),
    (3200, ("church",), "both"),
    (3800, ("floodlight",), "night"),
    (4500, ("flats",), "both"),
    (5500, ("chimney",), "both"),
    (7000, ("turbine", "pylon"), "both"),
    (10_500, ("castle", "mast"), "both"),
    (15_000, ("TV tower",), "both"),
)
# Marshland lies to the south-west, with no mark from 1.5 to 5 km or on the first ridge.
POORLY_COVERED, BARE = "SW", (1500, 5000)
BARE_RIDGE = 7000


@dataclass(frozen=True)
class Site:
    name: str
    shape: str
    distance: float
    use: str
    frame: Frame


def row_at(distance: float) -> float:
    return float(HORIZON + (NEAREST_ROW - HORIZON) * (NEAREST / distance) ** FALL)


def distance_at(rows: Image) -> Image:
    return NEAREST * ((NEAREST_ROW - HORIZON) / np.maximum(rows - HORIZON, 1e-3)) ** (1 / FALL)


def ridge_rows(direction: str, distance: int, columns: Image) -> Image:
    """The crest of a ridge. It runs on from one view into the next."""
    row, relief = RIDGES[distance]
    waves = np.geomspace(1.5, 70, 14)
    phases = np.random.default_rng(distance).uniform(0, 2 * np.pi, len(waves))
    around = (OCTANTS.index(direction) + columns)[:, None]
    peaks = 0.64 - np.abs(np.sin(waves * around + phases))
    return np.asarray(row - relief * (peaks * (waves[0] / waves) ** 0.95).sum(axis=1))


def overlap(one: Frame, other: Frame) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]


@cache
def sites_of(direction: str) -> tuple[Site, ...]:
    """Nearest first. Places are drawn again until no box or label touches another."""
    rng = np.random.default_rng(OCTANTS.index(direction))
    return next(sites for _ in count() if (sites := _scatter(rng, direction)))


def _scatter(rng: np.random.Generator, direction: str) -> tuple[Site, ...]:
    index = OCTANTS.index(direction)
    sites: list[Site] = []
    for planned, shapes, use in reversed(PLAN):
        if direction == POORLY_COVERED and (BARE[0] < planned < BARE[1] or planned == BARE_RIDGE):
            continue
        fixed = planned in RIDGES or planned == NEAREST
        distance = planned if fixed else int(round(planned * rng.uniform(0.95, 1.08), -1))
        shape = shapes[index % len(shapes)]
        place = (SIDES if planned < AIRFIELD else PLACES)[index]
        frame = _free_frame(rng, direction, distance, SHAPES[shape].aspect, sites)
        if frame is None:
            return ()
        sites.append(Site(f"{place} {shape}", shape, float(distance), use, frame))
    return tuple(reversed(sites))


def _free_frame(
    rng: np.random.Generator, direction: str, distance: int, aspect: float, taken: list[Site]
) -> Frame | None:
    """A random place, on grass if it can be, where neither box nor label touches another's."""
    height = 0.115 * (NEAREST / distance) ** 0.2 / max(aspect, 0.8) ** 0.5
    half = height * aspect / ASPECT / 2
    columns = rng.uniform(0.06, 0.94, 60)
    if distance in RIDGES:
        rows = ridge_rows(direction, distance, columns) + 0.004
    else:
        paved = [is_paved(direction, columns + side, row_at(distance)) for side in (-half, half)]
        columns = columns[np.argsort(np.any(paved, axis=0), kind="stable")]
        rows = np.full(len(columns), row_at(distance))
    frames = [
        (float(x - half), float(y - height), float(x + half), float(y))
        for x, y in zip(columns, rows, strict=True)
    ]
    rooms = [_with_label(site.frame) for site in taken]
    return next((f for f in frames if not any(overlap(_with_label(f), r) for r in rooms)), None)


def _with_label(frame: Frame) -> Frame:
    left, top, right, bottom = frame
    wider = max(LABEL[0] - (right - left), 0) / 2
    return left - wider, top - LABEL[1], right + wider, bottom
