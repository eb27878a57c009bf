"""A simulated airport with 8 views and 153 landmarks, in any visibility and light.

By day, contrast fades by Koschmieder's law. At night, lamps dim by Allard's.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from labeling.simulator.aerodrome.ground import edge_lamps
from labeling.simulator.aerodrome.layout import Site, distance_at, overlap, sites_of
from labeling.simulator.aerodrome.scenery import DISTANCES, Scenery, scenery_of
from labeling.simulator.aerodrome.shapes import SHAPES
from labeling.simulator.optics import Colour, Image, Point, shine
from labeling.visibility.compass import OCTANTS
from labeling.visibility.planes import Picture, Shift, cut
from labeling.visibility.records import OBSCURED, VISIBLE, Box, Landmark

DIRECTIONS = OCTANTS
CONTRAST_THRESHOLD = 0.05  # the share of contrast left at the meteorological optical range
NOISE = 1.2  # grey levels
WARM, RED = (1.0, 0.74, 0.42), (1.0, 0.26, 0.18)


@dataclass(frozen=True)
class Lighting:
    sun: Colour  # what multiplies the scenery's light
    haze: Colour  # the light that clear air scatters toward the camera
    fog: Colour
    faintest_lamp: float  # lux at the eye; infinite when the lamps are off


LIGHTINGS = {
    "day": Lighting((1.08, 1.04, 1.0), (0.5, 0.62, 0.78), (0.62, 0.65, 0.68), math.inf),
    "twilight": Lighting((0.3, 0.26, 0.34), (0.4, 0.31, 0.36), (0.2, 0.22, 0.3), 2e-6),
    "night": Lighting((0.025, 0.033, 0.07), (0.01, 0.017, 0.045), (0.022, 0.025, 0.04), 1e-6),
}


def airport_landmarks(size: tuple[int, int] = (1280, 720)) -> list[Landmark]:
    return [
        Landmark(site.name, site.distance, _box(site, size), direction, site.use)
        for direction in DIRECTIONS
        for site in sites_of(direction)
    ]


def draw_view(
    direction: str,
    visibility_metres: float,
    light: str = "day",
    size: tuple[int, int] = (1280, 720),
    seed: int = 0,
    shift: Shift = (0, 0),
) -> tuple[Picture, dict[str, str]]:
    """A BGR picture and each landmark's true state. The visibility is the optical range."""
    lighting = LIGHTINGS[light]
    extinction = -math.log(CONTRAST_THRESHOLD) / max(visibility_metres, 1)
    radiance = _through_air(scenery_of(direction, size), lighting, extinction)
    states = {}
    for site in sites_of(direction):
        brightness = 0 if site.use == "day" else _brightness(site.distance, extinction, lighting)
        shape, (left, top, right, bottom) = SHAPES[site.shape], site.frame
        for x, y in shape.lamps:
            place = left + x * (right - left), top + y * (bottom - top)
            _lamp(radiance, place, site.distance, brightness, RED if shape.beacon else WARM)
        outlined = light != "night" and site.distance <= visibility_metres
        states[site.name] = VISIBLE if outlined or brightness >= 1 else OBSCURED
    for (x, y), colour in edge_lamps(direction):
        around = (x - 0.01, y - 0.02, x + 0.01, y + 0.02)
        if not any(overlap(around, site.frame) for site in sites_of(direction)):
            distance = float(distance_at(np.array(y)))
            _lamp(
                radiance, (x, y), distance, _brightness(distance, extinction, lighting) / 3, colour
            )

    rng = np.random.default_rng([seed, DIRECTIONS.index(direction)])
    grain = (rng.random(radiance.shape[:2], np.float32) - 0.5) * (NOISE * 12**0.5 / 255)
    levels = cv2.convertScaleAbs(cv2.add(cv2.sqrt(radiance), cv2.merge([grain] * 3)), alpha=255)
    picture = cv2.cvtColor(cut(levels, (-shift[0], -shift[1], *size)), cv2.COLOR_RGB2BGR)
    _stamp(picture, f"SIMULATED   CAM {direction}")
    return np.asarray(picture), states


def _box(site: Site, size: tuple[int, int]) -> Box:
    left, top, right, bottom = (round(edge) for edge in np.multiply(site.frame, size * 2))
    return left - 2, top - 2, right - left + 4, bottom - top + 2


def _through_air(scenery: Scenery, lighting: Lighting, extinction: float) -> Image:
    """Linear light: what the air lets through, and what it scatters in."""
    passed = np.exp(-extinction * DISTANCES)[:, None, None]
    clearness = math.exp(-extinction * 3000)
    airlight = clearness * np.array(lighting.haze) + (1 - clearness) * np.array(lighting.fog)
    linear = (np.arange(256)[:, None, None] / 255) ** 2 * lighting.sun
    depth = cv2.merge([scenery.depth] * 3)
    surface, share, veil = (
        cv2.LUT(plane, table.astype(np.float32))
        for plane, table in (
            (scenery.colour, linear),
            (depth, passed * np.ones(3)),
            (depth, (1 - passed) * airlight),
        )
    )
    return cv2.add(cv2.multiply(surface, share), veil)


def _brightness(distance: float, extinction: float, lighting: Lighting) -> float:
    """Of a lamp, in multiples of the faintest that can be seen."""
    candelas = 25 + 200 * (distance / 1000) ** 1.3  # only strong lights serve as far marks
    lux = candelas * math.exp(-extinction * distance) / distance**2
    return float(lux / lighting.faintest_lamp)


def _lamp(
    radiance: Image, place: Point, distance: float, brightness: float, colour: Colour
) -> None:
    if brightness < 0.01:
        return
    height, width = radiance.shape[:2]
    # A camera compresses bright lights, and blooms them.
    power = 0.014 * brightness / (1 + brightness / 100) ** 0.7
    radius = height / 720 * (1.2 + 12 / distance**0.5)
    for size, strength in (radius, power), (4 * radius, 0.015 * power):
        shine(radiance, (place[0] * width, place[1] * height), size, strength, colour)


def _stamp(picture: Image, text: str) -> None:
    scale = len(picture) / 1500
    corner = picture[: round(56 * scale), : round(410 * scale)]
    corner //= 3
    origin = round(18 * scale), round(38 * scale)
    cv2.putText(corner, text, origin, cv2.FONT_HERSHEY_SIMPLEX, scale, (240,) * 3, 1, cv2.LINE_AA)
