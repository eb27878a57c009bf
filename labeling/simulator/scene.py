"""The scene between flashes: a cloud deck drifting over a skyline, by night, dusk or day."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from labeling.simulator.clip import Clip, Light, spread
from labeling.simulator.optics import Colour, Image, fractal, light_of, tint
from labeling.simulator.skyline import draw_skyline
from labeling.simulator.view import sample, view_of

CLOUD_TILE = 512  # texels a side
TEXELS_PER_CLOUD_HEIGHT = 130


@dataclass(frozen=True)
class Palette:
    levels: tuple[float, float]  # the range of the sky's grey level
    overhead: Colour
    horizon: Colour
    lamps: float


PALETTES: dict[Light, Palette] = {
    "night": Palette((8, 36), (0.55, 0.7, 1.5), (2.0, 1.55, 1.9), 1.0),
    "dusk": Palette((50, 100), (0.5, 0.62, 1.15), (3.6, 1.7, 1.0), 0.8),
    "day": Palette((125, 190), (0.62, 0.74, 0.98), (1.5, 1.6, 1.7), 0.0),
}


class Scene:
    def __init__(self, clip: Clip) -> None:
        rng, palette = clip.random("sky"), PALETTES[clip.light]
        self.clip, self.view = clip, view_of(clip)
        site = clip.random("site") if clip.site is None else np.random.default_rng(clip.site)
        skyline, view = draw_skyline(site, self.view.panorama), self.view
        air = view.project(skyline.air)

        self.ambient = light_of(rng.uniform(*palette.levels))
        self.air = air * view.vignette
        self.open_sky = np.clip(2 * air - 1, 0, 1) * view.vignette
        self.lamps = view.project(skyline.lamps) * view.vignette[..., None] * palette.lamps
        low = np.exp(-np.abs(view.elevation) * 4.5) * (0.35 + 0.65 * self.open_sky)
        sky = tint(low, palette.horizon) + tint(1 - low, palette.overhead)
        self._sky = sky * self.air[..., None] * self.ambient
        texture = np.exp(0.5 * fractal(site, air.shape, 1.0, 20)) * (1 - self.open_sky)
        land = tint(texture * view.vignette * self.ambient, (0.02, 0.032, 0.016))
        self._land = land + self.lamps

        self._deck = _cloud_deck(rng) * rng.uniform(0.3, 0.5)
        half = (clip.width // 2, clip.height // 2)
        self._places = cv2.resize(view.cloud_base, half) * TEXELS_PER_CLOUD_HEIGHT
        # Haze takes the contrast out of clouds near the horizon.
        self._contrast = cv2.resize(np.clip((view.elevation - 0.04) * 2.6, 0, 1) ** 1.3, half)
        heading = rng.uniform(0, 2 * np.pi)
        speed = clip.drift * spread(rng, 0.003, 0.025) * TEXELS_PER_CLOUD_HEIGHT
        self._wind = speed * np.exp(1j * heading)

    def clouds(self, time: float) -> Image:
        """How much light the deck passes at each pixel, around 1."""
        moved = (self._places.view(np.complex64) + np.complex64(self._wind * time)).view(np.float32)
        passed = cv2.exp(sample(self._deck, moved) * self._contrast)
        return cv2.resize(passed, (self.clip.width, self.clip.height))

    def picture(self, time: float) -> Image:
        light: Image = cv2.cvtColor(self.clouds(time), cv2.COLOR_GRAY2RGB)
        light *= self._sky
        light += self._land
        return light


def _cloud_deck(rng: np.random.Generator) -> Image:
    """The logarithm of a storm base's brightness: ragged sheets, each bright at its thin edge."""
    shape = (CLOUD_TILE, CLOUD_TILE)
    rows, columns = np.indices(shape, np.float32)
    eddies = cv2.merge([axis + 3.5 * fractal(rng, shape, 2.4, 7) for axis in (columns, rows)])
    deck = 0.5 * fractal(rng, shape, 2.0, 4)
    for cells in (3, 5, 8):
        depth = sample(fractal(rng, shape, 1.75, cells), eddies)
        slope = np.roll(depth, 3, axis=0) - np.roll(depth, -3, axis=0)
        opacity = 0.4 + 0.4 * np.tanh(3.5 * (depth - 0.3))
        deck += opacity * (-0.35 * deck - 0.75 * depth - 0.3 + 0.5 * slope)
    return np.asarray((deck - deck.mean()) / deck.std(), np.float32)
