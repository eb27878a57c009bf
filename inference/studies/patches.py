"""Landmarks' patches at each size, original and eroded, and their match to a clear reference."""

from __future__ import annotations

import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from inference.inputs import resized
from inference.studies.bench import Bench
from inference.studies.cases import Case
from labeling.files import write_whole
from labeling.media.encoding import encode
from labeling.media.image import ImageError, load_image
from labeling.visibility.patches import eroded, patch
from labeling.visibility.planes import Picture, Shift
from labeling.visibility.records import Landmark, VisibilityError
from labeling.visibility.sighting import Reference, scaled, sight

VIEWS = ("eroded", "original")
SHOWN = 256  # pixels: the side of a patch in the report
REFERENCES_KEPT = 32


@dataclass(frozen=True)
class Scene:
    """The whole picture that a landmark lies in."""

    path: Path
    size: tuple[int, int]  # in which its landmarks' boxes and its shift are given
    shift: Shift
    landmarks: tuple[Landmark, ...]
    references: tuple[Path, ...]

    def picture(self) -> Picture:
        return scaled(load_image(self.path), self.size)


@dataclass(frozen=True, kw_only=True)
class Light(Case):
    scene: Scene
    landmark: Landmark


class Patches:
    """Each whole picture is read once, for its widest patch: the others are cut from that."""

    def __init__(self, bench: Bench, lights: Sequence[Light], widest: int) -> None:
        self.bench, self.widest = bench, widest
        scenes = defaultdict(list)
        for light in lights:
            scenes[light.scene].append(light)

        def survey() -> dict[str, float | None]:
            found = bench.each(self._survey, list(scenes.values()))
            return {key: score for each in found for key, score in each.items()}

        # By key: the score of reference matching, or None without a usable reference.
        self.matches: dict[str, float | None] = bench.remember("matches", survey)
        self.lights = [light for light in lights if light.key in self.matches]
        bench.unreadable = len(lights) - len(self.lights)
        bench.advance()

    def path(self, case: Case, side: int, view: str) -> Path:
        return self.bench.scratch / f"patches-{side}" / view / f"{case.key}.png"

    def cut(self, side: int, size: int) -> dict[str, float]:
        """Writes both views, `size` pixels wide. Returns each eroded patch's brightest level."""

        def cut_one(light: Light) -> tuple[str, float]:
            original = self._original(light, side)
            spots = eroded(original)
            for view, pixels in zip(VIEWS, (spots, original), strict=True):
                write_whole(
                    self.path(light, side, view), encode(resized(pixels, size, size), "png")
                )
            return light.key, float(spots.max())

        return dict(self.bench.each(cut_one, self.lights))

    def discard(self, side: int) -> None:
        shutil.rmtree(self.bench.scratch / f"patches-{side}", ignore_errors=True)

    def at(self, cases: Sequence[Case], side: int, view: str) -> list[Case]:
        return [
            replace(case, key=f"{case.key}-{side}-{view}", path=self.path(case, side, view))
            for case in cases
        ]

    def heated(self, case: Case, side: int, heat: Sequence[Sequence[int]]) -> bytes:
        """A JPEG of the patch, and beside it the same under its heat map."""
        plain = resized(self._original(case, side), SHOWN, SHOWN)
        levels = cv2.resize(np.array(heat, np.uint8), (SHOWN, SHOWN))
        hot = cv2.addWeighted(plain, 0.5, cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO), 0.5, 0)
        return encode(np.hstack([plain, hot]), "jpg")

    def _original(self, case: Case, side: int) -> Picture:
        margin = (self.widest - side) // 2
        return load_image(self._widest(case))[margin:, margin:][:side, :side]

    def _widest(self, case: Case) -> Path:
        return self.bench.scratch / "widest" / f"{case.key}.png"

    def _survey(self, lights: Sequence[Light]) -> dict[str, float | None]:
        scene = lights[0].scene
        try:
            picture = scene.picture()
        except (ImageError, VisibilityError):
            return {}
        for light in lights:
            widest = patch(picture, light.landmark, scene.shift, self.widest)
            write_whole(self._widest(light), encode(widest, "png"))
        try:
            references = [_prepared(path, scene.landmarks) for path in scene.references]
            sightings = zip(scene.landmarks, sight(picture, references).landmarks, strict=True)
        except (ImageError, VisibilityError):
            return dict.fromkeys(light.key for light in lights)
        scores = {landmark: sighting.score for landmark, sighting in sightings}
        return {light.key: scores[light.landmark] for light in lights}


@lru_cache(REFERENCES_KEPT)
def _prepared(path: Path, landmarks: tuple[Landmark, ...]) -> Reference:
    return Reference(load_image(path), landmarks)
