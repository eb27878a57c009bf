"""Artificial light that changes: traffic, obstruction beacons, and lamps on alternating current."""

from __future__ import annotations

import numpy as np

from labeling.simulator.clip import spread
from labeling.simulator.optics import Colour, light_to_raise, shine
from labeling.simulator.scene import Scene
from labeling.simulator.shot import Effect, Episodes, Shot
from labeling.simulator.skyline import SODIUM, WHITE_LED

HALOGEN: Colour = (1.0, 0.88, 0.65)
RED: Colour = (1.0, 0.07, 0.04)


def headlights(scene: Scene, rng: np.random.Generator) -> Effect:
    """Cars pass behind posts and hedges; on a bend, a beam sweeps across the lens."""
    clip = scene.clip
    cars = Episodes(clip, rng, spread(rng, 1.2, 4), 6)

    def apply(shot: Shot) -> None:
        for car, age in cars.at(shot.time):
            crossing = car.uniform(2, 6)
            if (done := age / crossing) >= 1:
                continue
            azimuth = 1.1 * (done if car.random() < 0.5 else 1 - done) - 0.05
            road, size = -car.uniform(0.03, 0.13), spread(car, 1, 3) * clip.unit
            colour = HALOGEN if car.random() < 0.5 else WHITE_LED
            sweep = (age - car.uniform(0.2, 0.8) * crossing) / spread(car, 0.08, 0.7)
            facing = float(np.exp(-(sweep**2)))
            power = spread(car, 1, 5) * (1 + spread(car, 2, 30) * facing) * min(10 * (1 - done), 1)
            hedges = car.random(4)
            for side in (-1, 1):
                place = azimuth + side * 3 * size / clip.width
                if np.abs(hedges - place).min() > 0.02:
                    shine(shot.pixels, scene.view.point(place, road), size, power, colour)
            veil = spread(car, 0.002, 0.08) * facing
            if veil > 1e-5:
                shine(shot.pixels, scene.view.point(azimuth, road), 130 * clip.unit, veil, colour)

    return apply


def beacons(scene: Scene, rng: np.random.Generator) -> Effect:
    """Red lamps that stay on for part of each cycle, and white strobes that barely do."""
    clip = scene.clip
    masts = []
    for _ in range(int(rng.integers(1, 4))):
        strobe, cycle = rng.random() < 0.4, rng.uniform(0.7, 2.5)
        on = spread(rng, 0.01, 0.12) if strobe else cycle * rng.uniform(0.15, 0.6)
        place = scene.view.point(rng.uniform(0.05, 0.95), rng.uniform(0.02, 0.3))
        size, power = spread(rng, 0.8, 3) * clip.unit, spread(rng, 1, 12)
        first = rng.random() * min(cycle, 0.7 * clip.seconds)
        masts.append((first, cycle, on, place, size, power, WHITE_LED if strobe else RED))

    def apply(shot: Shot) -> None:
        for first, cycle, on, place, size, power, colour in masts:
            cycles, into = np.divmod(shot.time - first + np.array([0, 1 / clip.fps]), cycle)
            before, after = cycles * on + np.minimum(into, on)
            if (share := (after - before) * clip.fps) > 1e-3:
                shine(shot.pixels, place, size, power * share, colour)

    return apply


def flicker(scene: Scene, rng: np.random.Generator) -> Effect:
    """Lamps pulse at twice the mains frequency, which beats with the frame rate and the rows."""
    clip = scene.clip
    hertz = 2 * rng.choice((50, 60)) * rng.uniform(0.996, 1.004)
    exposure = min(1 / clip.fps, spread(rng, 0.001, 0.008))
    depth = rng.uniform(0.3, 0.9) * np.sinc(hertz * exposure)
    lag = np.linspace(0, rng.choice((0, 0.9)) / clip.fps, clip.height)[:, None]
    floodlight = np.zeros_like(scene.lamps)
    place = scene.view.point(rng.random(), rng.uniform(-0.1, 0.3))
    wash = light_to_raise(scene.ambient, spread(rng, 6, 50))
    shine(floodlight, place, spread(rng, 60, 300) * clip.unit, wash, SODIUM)
    shine(floodlight, place, 2 * clip.unit, 6, SODIUM)
    mains = scene.lamps + floodlight

    def apply(shot: Shot) -> None:
        ripple = (depth * np.cos(2 * np.pi * hertz * (shot.time + lag))).astype(np.float32)
        shot.pixels += floodlight + mains * ripple[..., None]

    return apply
