"""Simulated lightning samples of a chosen class, as time sequence composites.

A sample is drawn, measured, and drawn again unless it lies well inside its class.
"""

from __future__ import annotations

import copy
import itertools
from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from labeling.lightning.samples import tsc
from labeling.simulator.clip import Clip, FlashKind, Lens, Nuisance, spread
from labeling.simulator.flashes import Flash
from labeling.simulator.optics import Image, grey
from labeling.simulator.recording import ON_LEVELS, ON_LIGHT, effects_of
from labeling.simulator.scene import Scene
from labeling.simulator.shot import Shot
from labeling.simulator.suite import LIGHTS, NOISE
from labeling.simulator.truth import CERTAIN, STRONG, Sighting, sight

CLASSES = ("Clear", "Blur", "Weak", "Living", "None")
SIZE = (640, 480)
DRAWN = (480, 360)  # then enlarged: quicker, and as soft as a real lens
SEEDS_PER_SCENE = 4  # a scene costs more than a sample; every class has the same scenes
FRAMES = 6  # of the clip in which a flash is sought

FLASHES: dict[str, tuple[FlashKind, ...]] = {
    "Clear": ("branched", "branched", "multi_stroke", "long_decay"),
    "Blur": ("in_cloud", "in_cloud", "in_cloud", "long_decay", "rolling_shutter"),
    "Weak": ("weak",),
}
ANIMALS: tuple[Nuisance, ...] = ("birds", "insects")
OTHERS: tuple[Nuisance, ...] = tuple(name for name in ON_LIGHT | ON_LEVELS if name not in ANIMALS)
CHANGE = 20  # grey levels that stand well out of the noise
ANIMAL_PIXELS, BORDER = 90, 16  # an animal changes this many pixels, this far inside the picture
RESTLESS_PIXELS, CALM_KEPT = 12, 0.2  # few None samples are kept in which less than this changes
FALSE_GLOW = 3.0  # grey levels of a wide pulse: above this, a nuisance could pass for Weak


def draw_sample(label: str, seed: int) -> NDArray[np.uint8]:
    """A 640x480 composite: the frames before, at and after the sample as blue, green and red."""
    if label not in CLASSES:
        raise ValueError(f"the simulator does not know {label!r}")
    rng = Clip(seed).random(label)
    while (frames := _attempt(label, _scene(seed // SEEDS_PER_SCENE), rng)) is None:
        pass
    picture = tsc(*(np.dstack([frame] * 3) for frame in frames))
    return np.asarray(cv2.resize(picture, SIZE, interpolation=cv2.INTER_CUBIC))


def lens_of(scene: int) -> Lens:
    return "all_sky" if scene % 7 == 5 else "directional"


@lru_cache(2)
def _scene(number: int) -> Scene:
    return Scene(Clip(number, *DRAWN, light=LIGHTS[number % len(LIGHTS)], lens=lens_of(number)))


def _attempt(label: str, shared: Scene, rng: np.random.Generator) -> list[Image] | None:
    """Three grey frames, if this draw turns out to be a plain example of the class."""
    scene, fps = copy.copy(shared), int(rng.choice((25, 60)))
    kinds = FLASHES.get(label, ())
    scene.clip = clip = replace(
        shared.clip,
        seed=int(rng.integers(2**62)),
        fps=fps,
        seconds=FRAMES / fps,
        flashes=(kinds[rng.integers(len(kinds))],) if kinds else (),
        noise=spread(rng, *NOISE[shared.clip.light]),
    )
    flash = Flash(scene, 0) if kinds else None
    if flash and flash.has_channel != (label == "Clear"):
        return None
    scene.clip = replace(clip, seconds=Clip.seconds)  # nuisances pace themselves by a usual clip
    # Any class may have nuisances. None has more, as they are what raises its pulses.
    count = rng.choice(3, p=(0.2, 0.55, 0.25) if label == "None" else (0.55, 0.35, 0.1))
    nuisances = {OTHERS[at] for at in rng.integers(len(OTHERS), size=count)}
    times = rng.uniform(1, 60) + np.arange(3) / fps
    backdrop = [scene.picture(float(time)) for time in times]
    unlit = _film(scene, nuisances, times, backdrop)
    pulse = np.minimum(unlit[1] - unlit[0], unlit[1] - unlit[2]) * scene.open_sky
    if cv2.blur(pulse, (41, 41)).max() > FALSE_GLOW:
        return None

    frames = unlit
    if flash:
        frames = _film(scene, nuisances, times, _lit(backdrop, flash))
        added, unrest = frames[1] - unlit[1], unlit[1] - unlit[0]
        if not _is_plainly(label, sight(1, 0, added, unrest, clip.noise, flash.has_channel)):
            return None
    elif label == "Living":
        frames = _film(scene, nuisances, times, _visited(scene, backdrop, rng))
        inner = np.s_[BORDER:-BORDER, BORDER:-BORDER]
        if _changed(frames[1][inner], unlit[1][inner]) < ANIMAL_PIXELS:
            return None
    elif _changed(unlit[0], unlit[1]) < RESTLESS_PIXELS and rng.random() > CALM_KEPT:
        return None
    noisy = frames + rng.standard_normal((3, *DRAWN[::-1]), np.float32) * clip.noise
    mirror = int(rng.choice((-1, 1))) if "clock" not in nuisances else 1
    return list(np.clip(noisy[..., ::mirror], 0, 255).round().astype(np.uint8))


def _film(scene: Scene, nuisances: set[Nuisance], times: Image, lights: list[Image]) -> list[Image]:
    """The grey levels that the camera makes of each frame's light."""
    effects, frames = effects_of(scene, nuisances), []
    for time, light in zip(times, lights, strict=True):
        shot = Shot(light.copy(), float(time))
        for effect in effects:
            effect(shot)
        frames.append(grey(shot.pixels))
    return frames


def _lit(backdrop: list[Image], flash: Flash) -> list[Image]:
    """The backdrop under the flash's brightest frame and its neighbours."""
    lights = [flash.light(frame) for frame in range(-1, FRAMES + 1)]
    totals = [0 if light is None else light[::4, ::4].sum() for light in lights[1:-1]]
    first = int(np.argmax(totals))
    return [
        picture if light is None else picture + light
        for picture, light in zip(backdrop, lights[first : first + 3], strict=True)
    ]


def _visited(scene: Scene, backdrop: list[Image], rng: np.random.Generator) -> list[Image]:
    """The backdrop at the next moment when a bird or an insect is in it."""
    effect = ON_LIGHT[ANIMALS[rng.integers(len(ANIMALS))]](scene, rng)
    probe = Shot(backdrop[1].copy(), 0)
    for probe.time in itertools.count(rng.uniform(1, 60), 0.13):
        effect(probe)
        if probe.living:
            break
    shots = [
        Shot(light.copy(), probe.time + (frame - 1) / scene.clip.fps)
        for frame, light in enumerate(backdrop)
    ]
    for shot in shots:
        effect(shot)
    inside = scene.view.vignette[..., None] > 0  # a fisheye's corners stay black
    return [shot.pixels * inside for shot in shots]


def _changed(one: Image, other: Image) -> int:
    return int(np.count_nonzero(np.abs(one - other) > CHANGE))


def _is_plainly(label: str, sighting: Sighting) -> bool:
    """The simulator's own limits between classes, with a margin on each side."""
    if label == "Clear":
        return sighting.line >= 2 * CERTAIN
    if label == "Blur":
        return sighting.glow >= 2 * STRONG
    return 1.6 * CERTAIN <= sighting.glow <= 0.85 * STRONG
