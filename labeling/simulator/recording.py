"""Filming a clip: scene, flash, nuisances, sensor and encoder, one frame at a time."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from pathlib import Path

import numpy as np

from labeling.simulator import camera, lamps, weather, wildlife
from labeling.simulator.clip import Clip, Nuisance
from labeling.simulator.encoding import encode
from labeling.simulator.flashes import Flash
from labeling.simulator.optics import Image, develop, grey
from labeling.simulator.scene import Scene
from labeling.simulator.shot import Effect, Shot
from labeling.simulator.truth import Sighting, Truth, conclude, sight

Stage = dict[Nuisance, Callable[[Scene, np.random.Generator], Effect]]

# In the order in which the light meets them.
ON_LIGHT: Stage = {
    "flicker": lamps.flicker,
    "beacons": lamps.beacons,
    "headlights": lamps.headlights,
    "birds": wildlife.birds,
    "rain": weather.rain,
    "snow": weather.snow,
    "insects": wildlife.insects,
    "shake": weather.shake,
    "water": weather.water,
    "exposure": camera.exposure,
}
ON_LEVELS: Stage = {"keyframes": camera.keyframes, "clock": camera.clock}


def write_clip(path: Path, clip: Clip) -> Truth:
    """Write a clip's video and return what is in it."""
    recording = Recording(clip)
    encode(path, clip, recording.pictures())
    return recording.truth()


def effects_of(scene: Scene, nuisances: Collection[Nuisance]) -> list[Effect]:
    """All that turns a shot's light into grey levels, in order."""
    on_light, on_levels = (
        [make(scene, scene.clip.random(name)) for name, make in stage.items() if name in nuisances]
        for stage in (ON_LIGHT, ON_LEVELS)
    )
    return [*on_light, _develop, *on_levels]


class Recording:
    def __init__(self, clip: Clip) -> None:
        self._clip, self._scene = clip, Scene(clip)
        self._effects = effects_of(self._scene, clip.nuisances)
        self._sightings: list[Sighting] = []
        self._living: list[int] = []

    def pictures(self) -> Iterator[Image]:
        """Each frame as 8-bit RGB."""
        clip, sensor = self._clip, camera.Sensor(self._clip)
        flash, unlit = None, grey(self._shoot(1).pixels)  # frame 0 has only a later neighbour
        for frame in range(clip.frames):
            number = frame * len(clip.flashes) // clip.frames
            if clip.flashes and (flash is None or flash.number != number):
                flash = Flash(self._scene, number)
            before, shot = unlit, self._shoot(frame)
            unlit = grey(shot.pixels)
            if flash and (light := flash.light(frame)) is not None:
                shot = self._shoot(frame, light)
                added, unrest = grey(shot.pixels) - unlit, unlit - before
                self._sightings.append(
                    sight(frame, number, added, unrest, clip.noise, flash.has_channel)
                )
            if shot.living:
                self._living.append(frame)
            yield sensor.read(shot.pixels)

    def truth(self) -> Truth:
        """What the pictures so far have shown."""
        return conclude(self._clip, self._sightings, self._living)

    def _shoot(self, frame: int, flash: Image | None = None) -> Shot:
        time = frame / self._clip.fps
        shot = Shot(self._scene.picture(time), time)
        if flash is not None:
            shot.pixels += flash
        for effect in self._effects:
            effect(shot)
        return shot


def _develop(shot: Shot) -> None:
    shot.pixels = develop(shot.pixels)
