"""One view of the simulated airport in perfectly clear air, with the distance of every pixel."""

from dataclasses import dataclass
from functools import cache, lru_cache

import cv2
import numpy as np

from labeling.simulator.aerodrome import ground, layout
from labeling.simulator.aerodrome.ground import HORIZON, MAP
from labeling.simulator.aerodrome.layout import RIDGES, Frame, Site
from labeling.simulator.aerodrome.shapes import SHAPES, Part, bar, oval
from labeling.simulator.optics import Image, fractal
from labeling.visibility.compass import OCTANTS

FINENESS = 2  # drawn this much larger, then reduced, for smooth edges
DISTANCES = np.geomspace(50, 40_000, 256)  # metres, by a pixel's depth code
ZENITH, LOW_SKY, CLOUD = (58, 116, 200), (176, 204, 232), (250, 250, 252)
RIDGE_PAINTS = {15_000: (62, 72, 82), 10_500: (44, 66, 52), 7_000: (58, 86, 48)}
TREES = 1500


@dataclass(frozen=True)
class Scenery:
    colour: Image  # 8-bit RGB
    depth: Image  # 8-bit indexes into DISTANCES


@lru_cache(maxsize=16)
def scenery_of(direction: str, size: tuple[int, int]) -> Scenery:
    rng = np.random.default_rng(OCTANTS.index(direction))
    width, height = size[0] * FINENESS, size[1] * FINENESS
    canvas = Scenery(np.empty((height, width, 3), np.uint8), np.empty((height, width), np.uint8))
    _sky(canvas, direction)
    for away in RIDGES:
        _ridge(canvas, direction, away)
    _ground(canvas, direction)
    sites = layout.sites_of(direction)
    things = [(site.distance, site.frame, _with_shadow(site)) for site in sites]
    for distance, frame, parts in sorted([*things, *_trees(rng, sites)], key=lambda t: -t[0]):
        _stand(canvas, distance, frame, parts)
    colour, depth = (
        cv2.resize(plane, size, interpolation=cv2.INTER_AREA)
        for plane in (canvas.colour, canvas.depth)
    )
    return Scenery(colour, depth)


def _code(distance: Image | float) -> Image:
    return np.asarray(np.searchsorted(DISTANCES, distance).clip(0, 255), np.uint8)


@cache
def _noise(slope: float) -> Image:
    return fractal(np.random.default_rng(1), (512, 512), slope, 5)


def _tiled(plane: Image, x: Image, y: Image) -> Image:
    maps = [np.ascontiguousarray(place, np.float32) for place in np.broadcast_arrays(x, y)]
    return cv2.remap(plane, maps[0], maps[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)


def _sky(canvas: Scenery, direction: str) -> None:
    height, width = canvas.depth.shape
    rows, columns = np.linspace(0, 1, height // 4)[:, None], np.linspace(-0.5, 0.5, width // 4)
    away = 1 / np.maximum(HORIZON + 0.16 - rows, 0.1)
    x, y = 130 * columns * away + 190 * OCTANTS.index(direction), 150 * away
    cover = np.clip(_tiled(_noise(1.7), x, y) * 0.6 - 0.1, 0, 1)[..., None]
    low = np.clip(rows / HORIZON, 0, 1)[..., None]
    blue = np.array(ZENITH) * (1 - low) + np.array(LOW_SKY) * low
    sky = (blue * (1 - cover) + np.array(CLOUD) * cover).astype(np.uint8)
    canvas.colour[:] = cv2.resize(sky, (width, height), interpolation=cv2.INTER_CUBIC)
    # A steeper line of sight leaves the haze sooner.
    path = np.interp(np.linspace(0, 1, height), (0, 0.12, 0.3), (5_000, 12_000, 22_000))
    canvas.depth[:] = _code(path)[:, None]


def _ridge(canvas: Scenery, direction: str, distance: int) -> None:
    height, width = canvas.depth.shape
    columns = np.linspace(0, 1, width)
    crest = layout.ridge_rows(direction, distance, columns) * height
    rows = np.arange(int(crest.min()), round(layout.row_at(6000) * height) + 1)[:, None]
    x, y = 700 * (columns + OCTANTS.index(direction)), 620 * rows / height + distance % 512
    slopes = _tiled(_noise(2.2), x, y) - _tiled(_noise(2.2), x + 7, y + 3)
    light = np.clip(1 + 0.45 * slopes + 0.06 * _tiled(_noise(0.5), x, 2 * y), 0.6, 1.4)
    paint = cv2.merge([cv2.convertScaleAbs(light, alpha=part) for part in RIDGE_PAINTS[distance]])
    band, inside = np.s_[rows[0, 0] : rows[-1, 0] + 1], rows >= crest
    cv2.copyTo(paint, inside.astype(np.uint8), canvas.colour[band])
    canvas.depth[band][inside] = _code(distance)


def _ground(canvas: Scenery, direction: str) -> None:
    height, width = canvas.depth.shape
    top = round(layout.row_at(6000) * height)
    rows = (np.arange(top, height, dtype=np.float32) / height)[:, None]
    x, y = ground.on_plan(direction, np.linspace(0, 1, width, dtype=np.float32), rows)
    light = 1 + 0.06 * _tiled(_noise(1.3), 2 * x, 2 * y) + 0.06 * _tiled(_noise(0.5), 9 * x, 9 * y)
    paint = _tiled(ground.ground_plan(), x + MAP / 2, y + MAP / 2)
    canvas.colour[top:] = cv2.multiply(paint, cv2.merge([light] * 3), dtype=cv2.CV_8U)
    canvas.depth[top:] = _code(layout.distance_at(rows))


def _with_shadow(site: Site) -> list[Part]:
    shadow = [] if site.distance in RIDGES else [oval((58, 76, 44), 0.62, 0.99, 0.58, 0.04)]
    return [*shadow, *SHAPES[site.shape].parts]


def _trees(
    rng: np.random.Generator, sites: tuple[Site, ...]
) -> list[tuple[float, Frame, list[Part]]]:
    """Copses beyond the airfield. None touches a landmark's box, which then shows only its own."""
    copses = rng.uniform((0, np.log(1100)), (1, np.log(6000)), (TREES // 25, 2))
    trees = []
    for x, log_distance in np.repeat(copses, 25, axis=0) + rng.normal(0, (0.022, 0.05), (TREES, 2)):
        distance = min(float(np.exp(log_distance)), 6000)
        tall, row = rng.uniform(0.6, 1.1) * 0.8 / distance**0.5, layout.row_at(distance)
        frame = (x - tall * 0.3, row - tall, x + tall * 0.3, row)
        if any(layout.overlap(frame, site.frame) for site in sites):
            continue
        red, green = int(rng.integers(30, 54)), int(rng.integers(54, 76))
        crown = [
            bar((40, 36, 28), 0.44, 0.7, 0.56, 1),
            oval((red - 8, green - 10, 28), 0.5, 0.52, 0.5, 0.42),
            oval((red + 8, green + 8, 36), 0.42, 0.38, 0.36, 0.32),
        ]
        trees.append((distance, frame, crown))
    return trees


def _stand(canvas: Scenery, distance: float, frame: Frame, parts: list[Part]) -> None:
    corner, opposite = np.reshape(frame, (2, 2)) * canvas.depth.shape[::-1]
    for paint, points in parts:
        outline = [np.round(corner + np.array(points) * (opposite - corner)).astype(np.int32)]
        cv2.fillPoly(canvas.colour, outline, paint)
        cv2.fillPoly(canvas.depth, outline, int(_code(distance)))
