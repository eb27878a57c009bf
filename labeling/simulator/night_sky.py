"""A clear night with a far storm on the horizon, as a camera that waits for TLEs sees it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from labeling.simulator.clip import spread
from labeling.simulator.optics import Image, around, fractal, light_of, shine, soften, tint, trace
from labeling.simulator.skyline import SODIUM, WHITE_LED, draw_skyline
from labeling.simulator.view import HORIZON

WIDTH, HEIGHT = 640, 480
COARSE = (HEIGHT // 4, WIDTH // 4)  # smooth things are drawn at this size
SITES = 16  # skylines cost more than all the rest, so there are only so many, mirrored and moved
STORM_TOP = 15.0  # km


@dataclass(frozen=True)
class NightSky:
    light: Image  # RGB
    level: float  # the sky's own light, halfway up
    clear: Image  # the share of light from the upper atmosphere that reaches each pixel
    storm: tuple[float, float]  # the pixel at the top of the thundercloud
    scale: float  # pixels per km, at the storm's distance


def draw_night_sky(rng: np.random.Generator) -> NightSky:
    air, lamps, horizon = _land(rng)
    level, scale = light_of(spread(rng, 14, 55)), spread(rng, 1.7, 3.9)
    storm = (rng.uniform(0.22, 0.78) * WIDTH, horizon - rng.uniform(9, 14) * scale - 22)
    rows, columns = (4 * axis + 1.5 for axis in np.indices(COARSE, np.float32))
    low = np.exp(-np.abs(horizon - rows) / rng.uniform(70, 170))
    town = low**1.5 * np.exp(-(((columns - rng.uniform(0, WIDTH)) / spread(rng, 120, 500)) ** 2))
    town_colour = SODIUM if rng.random() < 0.6 else WHITE_LED
    glow = tint(0.75 + 0.6 * low, (rng.uniform(0.5, 0.9), rng.uniform(0.8, 1), rng.uniform(1, 2)))
    glow += tint(town * spread(rng, 0.3, 5), town_colour)

    wisps = cv2.resize(fractal(rng, (COARSE[0], 48), 1.7, 3), COARSE[::-1])
    veil = 0.45 * np.clip(wisps * 0.5 + rng.uniform(-1.2, 0.3), 0, 1)
    glow *= (1 + 1.6 * veil)[..., None]
    vignette = 1 - rng.uniform(0.05, 0.4) * ((columns - 320) ** 2 + (rows - 240) ** 2) / 400**2
    light = _enlarge(glow * (vignette * level)[..., None])

    cloud, lightning = _thundercloud(rng, storm, horizon, scale)
    clear = (1 - _enlarge(veil)) * (1 - cloud) * np.clip(2 * air - 1, 0, 1)
    light += tint(_stars(rng) * clear, (0.95, 0.95, 1.1))
    light += _sky_traffic(rng, horizon) * cv2.merge([clear] * 3)
    light *= cv2.merge([1 - cloud * np.float32(rng.uniform(0.15, 0.5))] * 3)
    light += tint(lightning, (0.95, 0.9, rng.uniform(0.7, 1.6)))
    light *= cv2.merge([air] * 3)
    light += lamps
    return NightSky(light, level, clear, storm, scale)


@lru_cache(SITES)
def _site(number: int) -> tuple[Image, Image]:
    skyline = draw_skyline(np.random.default_rng(number), (HEIGHT, WIDTH))
    return skyline.air[HEIGHT // 2 :].copy(), skyline.lamps[HEIGHT // 2 :].copy()


def _land(rng: np.random.Generator) -> tuple[Image, Image, float]:
    """The skyline's air and lamps, and the horizon's row."""
    lowered, step = int(rng.integers(40)), int(rng.choice((-1, 1)))
    air, lamps = np.ones((HEIGHT, WIDTH), np.float32), np.zeros((HEIGHT, WIDTH, 3), np.float32)
    for plane, drawn in zip((air, lamps), _site(int(rng.integers(SITES))), strict=True):
        plane[HEIGHT // 2 + lowered :] = drawn[: HEIGHT // 2 - lowered, ::step]
    lamps *= spread(rng, 0.02, 0.8)
    return air, lamps, HORIZON * HEIGHT + lowered


def _enlarge(coarse: Image) -> Image:
    return cv2.resize(coarse.astype(np.float32), (WIDTH, HEIGHT))


def _thundercloud(
    rng: np.random.Generator, top: tuple[float, float], horizon: float, scale: float
) -> tuple[Image, Image]:
    """Its opacity, and the light of any flash inside it."""
    first = max(int(top[1]) - 70, 0)
    rows = np.arange(first, HEIGHT, dtype=np.float32)[:, None]
    across = np.arange(WIDTH, dtype=np.float32) - top[0]
    billows = cv2.resize(fractal(rng, (64, 256), 1.7, 14), (WIDTH, len(rows)))
    dome = np.exp(-((across / (scale * rng.uniform(30, 80))) ** 2))
    outline = top[1] + (horizon - top[1]) * rng.uniform(0.5, 1) * (1 - dome)
    cloud, lightning = np.zeros((2, HEIGHT, WIDTH), np.float32)
    cloud[first:] = np.clip((rows - outline + 2.5 * billows * (1.2 - dome)) / 5, 0, 1)
    if rng.random() < 0.55:
        reach, centre = spread(rng, 6, 16) * scale, rng.normal(0, 12 * scale)
        distance = ((across - centre) / 1.8) ** 2 + (rows - (top[1] + horizon) / 2) ** 2
        flash = spread(rng, 0.03, 0.6) * (1 + distance / reach**2) ** -2
        lightning[first:] = flash * cloud[first:] * np.exp(0.4 * billows)
        lightning += 0.3 * soften(lightning, 16)
    return cloud, lightning


def _stars(rng: np.random.Generator) -> Image:
    plane, count = np.zeros((HEIGHT, WIDTH), np.float32), int(spread(rng, 40, 1200))
    # Each magnitude fainter holds about three times as many.
    brightness = np.minimum(0.025 / rng.random(count) ** 0.85, 6)
    plane[rng.integers(HEIGHT, size=count), rng.integers(WIDTH, size=count)] = brightness
    return soften(plane, rng.uniform(0.55, 0.95))


def _sky_traffic(rng: np.random.Generator, horizon: float) -> Image:
    """What sets off a camera without being a TLE: a meteor, an aircraft, the moon."""
    light = np.zeros((HEIGHT, WIDTH, 3), np.float32)
    meteor, aircraft, moon = rng.random(3) < (0.16, 0.12, 0.08)
    starts = rng.uniform((0, 0), (WIDTH, 0.7 * horizon), (3, 2))
    if meteor:
        heading, plane = rng.uniform(0.15, np.pi - 0.15), np.zeros((HEIGHT, WIDTH), np.uint8)
        course = spread(rng, 35, 220) * np.array([np.cos(heading), np.sin(heading)])
        for done in np.linspace(0, 1, 30, endpoint=False):
            piece = starts[0] + np.outer((done, done + 1 / 30), course)
            trace(plane, [piece], 255 * np.sin(np.pi * done**1.8) ** 2)
        streak = soften(plane * np.float32(spread(rng, 0.3, 5) / 255), 0.7)
        light += tint(streak, (0.8, 1, 0.8))
    if aircraft:
        step = spread(rng, 5, 14) * np.array([rng.choice((-1, 1)), rng.uniform(-0.5, 0.5)])
        power = spread(rng, 0.15, 1.2)
        for blink in range(int(rng.integers(4, 14))):
            colour = (1, 0.15, 0.1) if blink % 2 else WHITE_LED
            shine(light, tuple(starts[1] + blink * step), 0.9, power, colour)
    if moon:
        # Off to one side, where its glare does not drown an event.
        place = (starts[2, 0] * 0.2 + (0.8 * WIDTH if rng.random() < 0.5 else 0), starts[2, 1] / 3)
        radius = rng.uniform(4, 9)
        shine(light, place, 1.5 * radius, 0.8, (1, 0.97, 0.9))
        patch, across, down = around(light, place, radius + 2)
        patch += 4 * np.clip(radius - np.hypot(across, down), 0, 1)[..., None]
    return light
