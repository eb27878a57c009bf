"""Simulated pictures of transient luminous events, each with its class and its box."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.typing import NDArray

from labeling.simulator.clip import Clip, spread
from labeling.simulator.luminous import SHAPES, Canvas
from labeling.simulator.night_sky import HEIGHT, WIDTH, draw_night_sky
from labeling.simulator.optics import Image, develop, light_to_raise

Box = tuple[int, int, int, int]  # x, y, width, height

NO_TLE = "No TLE"
CLASSES = (*SHAPES, NO_TLE)
VISIBLE = 7  # grey levels: the box holds all that the event brightens by this much
# A monochrome night camera has no infrared filter, so it is most sensitive to red.
MONOCHROME = np.full((3, 3), (0.45, 0.3, 0.25), np.float32)


def draw_tle(label: str, seed: int) -> tuple[NDArray[np.uint8], tuple[Box, ...]]:
    """A 640x480 BGR picture, and its event's box. Each label and seed has a sky of its own."""
    return photograph(label, int(Clip(seed).random(label).integers(2**62)))


def photograph(label: str, night: int) -> tuple[NDArray[np.uint8], tuple[Box, ...]]:
    """The sky and the camera follow from `night` alone, so only the event tells the class."""
    if label not in CLASSES:
        raise ValueError(f"the simulator does not know {label!r}")
    streams = Clip(night)
    sky, camera = draw_night_sky(streams.random("sky")), streams.random("camera")
    response = MONOCHROME if camera.random() < 0.4 else np.eye(3, dtype=np.float32)
    levels = develop(cv2.transform(sky.light, response))
    boxes: tuple[Box, ...] = ()
    if label != NO_TLE:
        canvas = Canvas(sky, streams.random("event"))
        SHAPES[label](canvas)
        power = light_to_raise(sky.level, spread(canvas.rng, 75, 200))
        unlit = levels
        levels = develop(cv2.transform(sky.light + canvas.light() * np.float32(power), response))
        red, green, blue = cv2.split(levels - unlit)
        visible = np.maximum(np.maximum(red, green), blue) >= VISIBLE
        x, y, width, height = cv2.boundingRect(visible.astype(np.uint8))
        boxes = ((x, y, width, height),)
    return _record(levels, response, camera), boxes


def _record(levels: Image, response: Image, rng: np.random.Generator) -> NDArray[np.uint8]:
    noise = spread(rng, 1.2, 5)
    grain = rng.standard_normal((HEIGHT, WIDTH), np.float32) * noise
    blotches = rng.standard_normal((HEIGHT // 2, WIDTH // 2, 3), np.float32) * (0.5 * noise)
    levels += cv2.merge([grain] * 3)
    levels += cv2.resize(cv2.transform(blotches, response), (WIDTH, HEIGHT))
    picture = cv2.cvtColor(cv2.convertScaleAbs(np.maximum(levels, 0)), cv2.COLOR_RGB2BGR)
    # Where a station burns in its name, so that no copy is taken for an observation.
    cv2.putText(picture, "SIMULATED", (8, HEIGHT - 7), cv2.FONT_HERSHEY_SIMPLEX, 0.4, (170,) * 3)
    return np.asarray(picture)
