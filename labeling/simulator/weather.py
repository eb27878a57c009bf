"""Weather at the camera: wind on the mast, rain and snow in the air, water on the glass."""

from __future__ import annotations

import cv2
import numpy as np

from labeling.simulator.clip import spread
from labeling.simulator.optics import Image, around, cover, fractal, soften, trace
from labeling.simulator.scene import Scene
from labeling.simulator.shot import Effect, Episodes, Shot
from labeling.simulator.view import sample


def shake(scene: Scene, rng: np.random.Generator) -> Effect:
    """The mast rings at a few frequencies, harder in gusts."""
    clip = scene.clip
    size = spread(rng, 0.5, 7) * clip.unit
    hertz, phases = rng.uniform(0.8, 9, (3, 4)), rng.uniform(0, 2 * np.pi, (3, 4))
    gusts = rng.uniform(0.15, 0.7)

    def apply(shot: Shot) -> None:
        gust = 0.2 + np.sin(np.pi * gusts * shot.time + phases[0, 0]) ** 4
        x, y, roll = size * gust * np.sin(2 * np.pi * hertz * shot.time + phases).sum(axis=1) / 2
        move = cv2.getRotationMatrix2D((clip.width / 2, clip.height), 0.03 * roll / clip.unit, 1)
        move[:, 2] += x, y
        shot.pixels = cv2.warpAffine(
            shot.pixels, move, (clip.width, clip.height), borderMode=cv2.BORDER_REFLECT
        )

    return apply


def rain(scene: Scene, rng: np.random.Generator) -> Effect:
    return _falling(scene, rng, speed=spread(rng, 1.2, 4), size=0.8, sway=0, opacity=0.3)


def snow(scene: Scene, rng: np.random.Generator) -> Effect:
    return _falling(scene, rng, speed=spread(rng, 0.08, 0.4), size=1.8, sway=0.02, opacity=0.9)


def _falling(
    scene: Scene, rng: np.random.Generator, speed: float, size: float, sway: float, opacity: float
) -> Effect:
    """Particles at three distances. Nearer ones are fewer, larger, faster and out of focus.

    `speed` and `sway` are the farthest ones', in picture heights; `size` is in pixels.
    """
    clip = scene.clip
    amount, slant = spread(rng, 60, 600), rng.uniform(-0.5, 0.5)
    exposure = min(1 / clip.fps, 0.004 if clip.light == "day" else 0.02)
    depths = [(near, rng.random((4, int(amount / near**2.5) + 1))) for near in (1, 2.2, 6)]
    # In the dark they show by a lamp beside the camera.
    lit = 1.5 * scene.ambient + spread(rng, 0.03, 0.5)

    def apply(shot: Shot) -> None:
        alpha = np.zeros((clip.height, clip.width), np.uint8)
        for near, (x, y, pace, phase) in reversed(depths):
            fall = speed * near * (0.7 + 0.6 * pace)
            turns, down = np.divmod(y + fall * shot.time / 1.4, 1)
            down = 1.4 * down - 0.2
            # Each time round is a new particle, somewhere else.
            across = (x + turns * (0.3 + phase) + slant * down * clip.height / clip.width) % 1
            across += sway * near * np.sin(7 * phase + (1 + 4 * pace) * shot.time)
            heads = np.stack([across * clip.width, down * clip.height], axis=1)
            tails = heads - (fall * exposure * clip.height)[:, None] * (slant, 1)
            strokes = np.stack([heads, tails], axis=1)
            trace(alpha, strokes, 255 * opacity / near**0.4, size * near * clip.unit)
            if near > 1:
                alpha = soften(alpha, max(0.35 * near * clip.unit, 0.4))
        cover(shot.pixels, alpha, (lit, lit, lit))

    return apply


def water(scene: Scene, rng: np.random.Generator) -> Effect:
    """Drops land, cling, then run down in jerks; rivulets bend the picture behind them."""
    clip = scene.clip
    drops = Episodes(clip, rng, spread(rng, 0.12, 0.6), 5)
    rows, columns = np.indices((clip.height, clip.width), np.float32)
    wet = np.clip(fractal(rng, (1, clip.width), 2, 8) - rng.uniform(0.3, 1.2), 0, 1)
    ripples = fractal(rng, rows.shape, 2.5, 25) * wet * spread(rng, 1.5, 8) * clip.unit
    flow = spread(rng, 0.1, 0.8) * clip.height

    def apply(shot: Shot) -> None:
        bend = np.roll(ripples, round(flow * shot.time), axis=0)
        behind = shot.pixels
        shot.pixels = sample(behind, cv2.merge([columns + bend, rows + bend]), cv2.BORDER_REFLECT)
        inverted = cv2.resize(behind, (48, 48), interpolation=cv2.INTER_NEAREST)[::-1, ::-1].copy()
        for drop, age in drops.at(shot.time):
            x, y = drop.random(2) * (clip.width, clip.height)
            radius = max(spread(drop, 4, 30) * clip.unit, 2)
            running = max(age - drop.uniform(0.3, 3), 0)
            jerks = drop.uniform(6, 25)
            y += (
                clip.height
                * spread(drop, 0.2, 0.8)
                * running
                * (running + np.sin(jerks * running) / jerks)
            )
            _lens(shot.pixels, inverted, x, y, radius, min(5 - age, 1))

    return apply


def _lens(picture: Image, inverted: Image, x: float, y: float, radius: float, left: float) -> None:
    """A drop shows the whole scene, small and upside down. `left` falls to 0 as it dries."""
    patch, across, down = around(picture, (x, y), radius)
    if patch.size:
        offsets = np.stack(np.broadcast_arrays(across, down), axis=2) / np.float32(radius)
        image = sample(inverted, (offsets + 1) * len(inverted) / 2, cv2.BORDER_REPLICATE)
        inside = np.clip(3 * (1 - np.hypot(across, down) / radius), 0, 1)
        patch += (image - patch) * (0.85 * left * inside)[..., None]
