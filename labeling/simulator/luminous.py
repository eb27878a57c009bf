"""The shapes of transient luminous events, in km across from the storm and km of altitude."""

from __future__ import annotations

from collections.abc import Callable

import cv2
import numpy as np

from labeling.simulator.clip import spread
from labeling.simulator.night_sky import HEIGHT, STORM_TOP, WIDTH, NightSky
from labeling.simulator.optics import Image, around, soften, trace

OVERSAMPLE = 2
THINNING = 0.6  # of a streamer's width, its bright core; blur supplies the rest
UP, DOWN = np.pi / 2, -np.pi / 2
# Nitrogen glows red in thin air; lower down that is quenched, and its blue bands are left.
ALTITUDES = (15, 22, 40, 52, 64, 90)
REDS = (0.9, 0.2, 0.22, 0.9, 1.7, 1.8)
GREENS = (0.9, 0.3, 0.2, 0.16, 0.25, 0.2)
BLUES = (1.8, 2.2, 1.9, 0.9, 0.35, 0.25)


class Canvas:
    """Places are complex numbers: km across, plus i times the altitude."""

    def __init__(self, sky: NightSky, rng: np.random.Generator) -> None:
        self.rng, self._sky = rng, sky
        self._lean = rng.normal(0, 0.04)  # perspective, and a camera that is not level
        self._lines = np.zeros((HEIGHT * OVERSAMPLE, WIDTH * OVERSAMPLE), np.uint8)
        self._strokes: list[tuple[float, float, Image]] = []
        self._haze = np.zeros((HEIGHT, WIDTH), np.float32)

    def streamer(
        self, start: complex, heading: float, length: float, value: float, width: float, forks: int
    ) -> None:
        """A filament that fades, thins and splits as it goes, drawn back towards the vertical."""
        rng, vertical = self.rng, np.copysign(UP, heading)
        pieces = 3 if forks else 4
        for piece in range(pieces):
            heading += rng.normal(0, 0.08) + 0.14 * (vertical - heading)
            end = start + length * (0.4 if forks else 1) / pieces * np.exp(1j * heading)
            self.line(start, end, value * (1 - piece * (0.04 if forks else 0.17)), width)
            start = end
        for side in (-1, 1) if forks else ():
            turned, left = heading + side * rng.uniform(0.08, 0.42), length * rng.uniform(0.5, 0.75)
            fainter = value * rng.uniform(0.68, 0.9)
            self.streamer(start, turned, left, fainter, 0.7 * width, forks - 1)

    def line(self, start: complex, end: complex, value: float, width: float) -> None:
        value *= self.rng.uniform(0.8, 1.1)  # streamers are beaded
        ends = np.array([self._pixel(start), self._pixel(end)]) * OVERSAMPLE
        self._strokes.append((value, THINNING * width * self._sky.scale * OVERSAMPLE, ends))

    def glow(
        self, centre: complex, wide: float, tall: float, value: float, hole: float = 0
    ) -> None:
        """A smooth ellipse of these half-axes; with a hole, a ring whose hole is that share."""
        wide, tall = wide * self._sky.scale, tall * self._sky.scale
        patch, across, down = around(self._haze, self._pixel(centre), 2 * max(wide, tall))
        down = down - self._lean * across
        outward = np.hypot(across / wide, down / tall)
        if hole:
            ring = np.exp(-(((2 * outward - 1 - hole) / (1 - hole)) ** 2))
            # The line of sight passes through more of the ring at its ends.
            patch += value * ring * (0.65 + 0.35 * np.minimum((across / wide) ** 2, 1))
        else:
            patch += value * np.exp(-1.6 * outward**2)

    def light(self) -> Image:
        """RGB, about 1 where a streamer is brightest."""
        for value, width, ends in sorted(self._strokes, key=lambda stroke: stroke[0]):
            trace(self._lines, [ends], 255 * min(value, 1), width)
        lines = cv2.resize(self._lines, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
        mottling = np.exp(self.rng.normal(0, 0.09, (40, 20)))  # gravity waves stir the upper air
        sharp = (lines * np.float32(1 / 255)) ** 2
        plane = 1.4 * soften(sharp, self.rng.uniform(0.5, 0.9)) + 0.3 * soften(sharp, 4.5)
        plane += self._haze * cv2.resize(mottling.astype(np.float32), (WIDTH, HEIGHT))
        altitude = STORM_TOP + (self._sky.storm[1] - np.arange(HEIGHT)) / self._sky.scale
        colours = (np.interp(altitude, ALTITUDES, part) for part in (REDS, GREENS, BLUES))
        plane *= self._sky.clear
        return cv2.merge([plane * colour.astype(np.float32)[:, None] for colour in colours])

    def _pixel(self, place: complex) -> tuple[float, float]:
        (x, y), scale, up = self._sky.storm, self._sky.scale, place.imag - STORM_TOP
        return x + (place.real + self._lean * up) * scale, y - up * scale


def _column(canvas: Canvas, across: float) -> None:
    rng = canvas.rng
    top, length = across + 1j * rng.uniform(79, 86), rng.uniform(12, 21)
    value, width = rng.uniform(0.65, 1), rng.uniform(0.6, 1.3)
    for step in range(8):
        swell = np.sin(np.pi * (step + 1) / 9.5)
        start = top - 1j * length * step / 8
        canvas.line(start, start - 1j * length / 8, value * swell**0.6, width * swell)
    canvas.streamer(top - 1j * length, DOWN, rng.uniform(8, 20), 0.42 * value, 0.3, 1)


def _carrot(canvas: Canvas, across: float) -> None:
    rng = canvas.rng
    heart, size = across + 1j * rng.uniform(63, 69), rng.uniform(0.8, 1.15)
    for _ in range(int(rng.integers(4, 7))):
        root = heart + rng.normal(0, 0.5) + 1j * rng.uniform(-4, 3)
        canvas.streamer(root, UP + rng.normal(0, 0.3), 16 * size, rng.uniform(0.75, 1), 0.9, 1)
    for _ in range(3):
        canvas.streamer(heart, DOWN + rng.normal(0, 0.2), 23 * size, rng.uniform(0.5, 0.7), 0.5, 2)
    canvas.glow(heart + 3j, 2.2 * size, 7 * size, 0.6)
    canvas.glow(heart + 14j * size, 5 * size, 5 * size, 0.07)


def sprite(canvas: Canvas) -> None:
    """A few separate columns or carrots."""
    rng = canvas.rng
    carrots = int(rng.integers(1, 4)) if rng.random() < 0.55 else 0
    columns = int(rng.integers(3) if carrots else rng.integers(3, 10))
    for draw, count, gap in ((_carrot, carrots, 15), (_column, columns, 9 if carrots else 5.5)):
        for place in np.arange(count) - (count - 1) / 2:
            draw(canvas, gap * (place + rng.uniform(-0.35, 0.35)))


def halo(canvas: Canvas) -> None:
    """A featureless disc, seen from the side."""
    rng, wide = canvas.rng, canvas.rng.uniform(27, 42)
    centre = rng.normal(0, 2) + 1j * rng.uniform(83, 87)
    canvas.glow(centre, wide, wide * rng.uniform(0.16, 0.27), spread(rng, 0.14, 0.28))


def sprite_halo(canvas: Canvas) -> None:
    halo(canvas)
    sprite(canvas)


def jellyfish(canvas: Canvas) -> None:
    """So many streamers that their tops merge into a bell, over a curtain of long tendrils."""
    rng, wide = canvas.rng, canvas.rng.uniform(16, 27)
    for place in np.linspace(-1, 1, int(rng.integers(15, 23))):
        root = wide * (place + rng.normal(0, 0.04)) * 0.85 + 1j * rng.uniform(66, 73)
        middle = 1 - 0.5 * place**2
        canvas.streamer(root, UP - 0.4 * place, 15 * middle, rng.uniform(0.7, 1), 1.2, 1)
        length = rng.uniform(28, 40) * middle**0.5
        canvas.streamer(root, DOWN - 0.15 * place, length, rng.uniform(0.55, 0.85), 0.6, 2)
    canvas.glow(76j, 0.9 * wide, 9, rng.uniform(0.5, 0.9))


def elve(canvas: Canvas) -> None:
    """A ring far wider than a halo, dark in the middle, flattened by the low angle of view."""
    rng, wide = canvas.rng, canvas.rng.uniform(55, 85)
    tall, value = wide * rng.uniform(0.12, 0.22), spread(rng, 0.11, 0.2)
    canvas.glow(1j * rng.uniform(86, 92), wide, tall, value, hole=rng.uniform(0.5, 0.68))


def blue_jet(canvas: Canvas) -> None:
    """A narrow cone from the cloud's top, fading out in the stratosphere."""
    rng = canvas.rng
    foot, heading = 1j * (STORM_TOP - 1), UP + rng.normal(0, 0.1)
    length, opening = rng.uniform(22, 33), rng.uniform(0.09, 0.17)
    for done in np.linspace(0.05, 1, 14):
        place = foot + done * length * np.exp(1j * heading)
        canvas.glow(place, 0.7 + done * length * opening, 3.2, 0.42 * (1.12 - done) ** 1.3)
    for _ in range(7):
        end = foot + length * rng.uniform(0.5, 1) * np.exp(1j * rng.normal(heading, 0.6 * opening))
        for step in range(6):
            ends = (foot + (end - foot) * share / 6 for share in (step, step + 1))
            canvas.line(next(ends), next(ends), 0.9 - 0.14 * step, 0.4)


def gigantic_jet(canvas: Canvas) -> None:
    """A bright trunk from the cloud's top, which opens into a red crown at the ionosphere."""
    rng = canvas.rng
    place, heading, fork = 1j * (STORM_TOP - 1), UP + rng.normal(0, 0.08), rng.uniform(40, 52)
    while place.imag < fork:
        heading += rng.normal(0, 0.09) + 0.3 * (UP - heading)
        end = place + 3 * np.exp(1j * heading)
        canvas.line(place, end, 1, rng.uniform(0.7, 1.1))
        canvas.glow(end, 0.09 * end.imag, 4, 0.08)
        if end.imag > 28 and rng.random() < 0.4:
            canvas.streamer(end, UP + rng.normal(0, 0.35), rng.uniform(12, 30), 0.55, 0.4, 1)
        place = end
    for lean in np.linspace(-1, 1, int(rng.integers(3, 6))) * rng.uniform(0.2, 0.5):
        canvas.streamer(place, UP + lean, rng.uniform(78, 86) - fork, rng.uniform(0.8, 1), 0.9, 2)
    canvas.glow(place.real + 78j, rng.uniform(9, 15), 10, 0.07)


SHAPES: dict[str, Callable[[Canvas], None]] = {
    "Blue Jet": blue_jet,
    "Elve": elve,
    "Gigantic Jet": gigantic_jet,
    "Halo": halo,
    "Sprite": sprite,
    "Sprite-Halo": sprite_halo,
    "Sprite-Jellyfish": jellyfish,
}
