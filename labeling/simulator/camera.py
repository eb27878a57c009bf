"""What the camera itself adds: exposure changes, key-frame pulsing, a clock, and noise."""

from __future__ import annotations

import cv2
import numpy as np

from labeling.simulator.clip import Clip, spread
from labeling.simulator.optics import Image, soften
from labeling.simulator.scene import Scene
from labeling.simulator.shot import Effect, Shot

MACROBLOCK = 16  # pixels


def exposure(scene: Scene, rng: np.random.Generator) -> Effect:
    """Automatic exposure moves to a new gain, at once or over a moment, and may overshoot."""
    clip = scene.clip
    every = min(spread(rng, 0.8, 3), 0.6 * clip.seconds)
    offset, stops = rng.uniform(0.1, 0.7), spread(rng, 0.08, 0.8)
    settling = 0 if rng.random() < 0.6 else spread(rng, 0.03, 0.3)
    hunting = rng.uniform(0, 2)

    def apply(shot: Shot) -> None:
        step, into = divmod(shot.time / every + offset, 1)
        old, new = (clip.random(f"gain {int(step) - back}").uniform(-1, 1) for back in (1, 0))
        age = into * every / settling if settling else np.inf
        left = np.exp(-age) * np.cos(hunting * min(age, 20))
        shot.pixels *= np.float32(2 ** (stops * (new + (old - new) * left)))

    return apply


def keyframe_interval(clip: Clip) -> int:
    """Frames from one key frame to the next."""
    seconds = clip.random("key frames").choice((0.5, 1, 2))
    return max(min(round(seconds * clip.fps), 120), 2)


def keyframes(scene: Scene, rng: np.random.Generator) -> Effect:
    """A starved encoder loses detail and level between key frames, and each one snaps them back.

    This is the camera's own encoder, so the pulsing survives in whatever codec the file has.
    """
    clip, interval = scene.clip, keyframe_interval(scene.clip)
    bias, blockiness = rng.uniform(-2, 1), spread(rng, 0.3, 1.5)
    smear, onset = rng.uniform(0.3, 1), spread(rng, 0.15, 1)
    blocks = (clip.height // MACROBLOCK, clip.width // MACROBLOCK)

    def apply(shot: Shot) -> None:
        group, since = divmod(round(shot.time * clip.fps), interval)
        worn = (since / interval) ** onset
        errors = clip.random(f"group {group}").normal(bias, blockiness, blocks) * worn
        size = (clip.width, clip.height)
        error = cv2.resize(errors.astype(np.float32), size, interpolation=cv2.INTER_NEAREST)
        lost = smear * worn
        shot.pixels = cv2.addWeighted(shot.pixels, 1 - lost, soften(shot.pixels, 1), lost, 0)
        shot.pixels += cv2.merge([error] * 3)

    return apply


def clock(scene: Scene, rng: np.random.Generator) -> Effect:
    """A burnt-in time, some with running milliseconds or blinking colons."""
    clip = scene.clip
    start, scale = rng.uniform(0, 86400), max(spread(rng, 0.5, 1.1) * clip.unit, 0.35)
    milliseconds, blinking, boxed, on_top = rng.random(4) < 0.5
    line = round(36 * scale)
    top = 0 if on_top else clip.height - line

    def apply(shot: Shot) -> None:
        seconds, fraction = divmod(start + shot.time, 1)
        parts = (seconds // 3600 % 24, seconds // 60 % 60, seconds % 60)
        text = (" " if blinking and fraction > 0.5 else ":").join(f"{part:02.0f}" for part in parts)
        text += f".{int(fraction * 1000):03}" if milliseconds else ""
        strip = shot.pixels[top : top + line, : round(400 * scale)]
        ink = np.zeros(strip.shape[:2], np.uint8)
        origin = (line // 3, round(0.75 * line))
        cv2.putText(ink, f"CAM 1  {text}", origin, cv2.FONT_HERSHEY_SIMPLEX, scale, 255)
        if boxed:
            strip[:] = 0
        strip += (240 - strip) * (ink / np.float32(255))[..., None]

    return apply


class Sensor:
    """Adds noise and rounds to 8 bits. A gamma of 2 makes shot noise the same at every level."""

    def __init__(self, clip: Clip) -> None:
        self._rng, self._pixels = clip.random("sensor"), clip.width * clip.height
        # Two stretches of one long store, added, cost far less than fresh draws for each frame.
        store = self._rng.standard_normal((2 * self._pixels, 4), np.float32)
        self._store = (store[:, :1] + 0.4 * store[:, 1:]) * np.float32(clip.noise / 2.14**0.5)

    def read(self, levels: Image) -> Image:
        for start in self._rng.integers(self._pixels, size=2):
            levels += self._store[start : start + self._pixels].reshape(levels.shape)
        return cv2.convertScaleAbs(np.maximum(levels, 0, out=levels))
