"""Flashes: what each kind looks like, when it strikes, and the light that it adds to a frame."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from labeling.simulator.channel import draw_channel, with_halo
from labeling.simulator.clip import FlashKind, spread
from labeling.simulator.optics import Image, Point, around, grey, light_to_raise, soften, tint
from labeling.simulator.scene import Scene
from labeling.simulator.strokes import TICK, LightCurve, Shutter, Tail, discharge

Range = tuple[float, float]
LEADER_STEPS = 8


@dataclass(frozen=True)
class Recipe:
    glow: Range  # grey levels added where the cloud is brightest
    reach: Range = (0.12, 0.45)  # the glow's radius, in picture heights
    elevation: Range = (0.35, 0.9)
    channel: float = 0.0  # the chance that a channel shows
    hairline: bool = False
    strokes: tuple[int, int] = (1, 1)
    fading: Range = (0.002, 0.02)  # seconds
    tail: Tail = "none"


ORDINARY = Recipe(glow=(25, 150), channel=0.5)
RECIPES: dict[FlashKind, Recipe] = {
    "branched": Recipe(glow=(110, 210), reach=(0.15, 0.3), elevation=(0.7, 0.92), channel=1),
    "in_cloud": Recipe(glow=(30, 220), strokes=(1, 2), fading=(0.005, 0.04)),
    "multi_stroke": replace(ORDINARY, channel=0.7, strokes=(3, 6), fading=(0.001, 0.008)),
    "thin_channel": Recipe(glow=(0.1, 1.5), elevation=(0.25, 0.8), channel=1, hairline=True),
    "horizon_glow": Recipe(glow=(9, 35), reach=(0.03, 0.12), elevation=(0.04, 0.12)),
    "weak": Recipe(glow=(7, 14)),
    "rolling_shutter": replace(ORDINARY, reach=(0.3, 0.9), channel=0.3, fading=(0.0002, 0.001)),
    "plateau": replace(ORDINARY, tail="plateau"),
    "long_decay": replace(ORDINARY, tail="decay"),
    "first_frames": ORDINARY,
    "last_frames": ORDINARY,
}


class Flash:
    """The clip's Nth flash. It holds several pictures, so make one at a time."""

    def __init__(self, scene: Scene, number: int) -> None:
        clip = scene.clip
        self.number, self.kind = number, clip.flashes[number]
        self._scene, self._rng = scene, clip.random(f"flash {number}")
        rng, recipe = self._rng, RECIPES[self.kind]
        self.has_channel = bool(rng.random() < recipe.channel)
        self._shutter = Shutter(1 / clip.fps)
        if self.kind == "rolling_shutter":
            self._shutter = Shutter(1 / clip.fps, rng.uniform(0.4, 1), rng.uniform(0.8, 1))

        self._start, room = self._timing()
        strokes = int(rng.integers(*recipe.strokes, endpoint=True))
        whole, first = discharge(rng, strokes, recipe.tail, spread(rng, *recipe.fading), room)
        curve = LightCurve(self._start, whole)
        onset = int(self._start * clip.fps)
        frames = range(
            max(onset - 1, 0), min(onset + int(whole.size * TICK * clip.fps) + 2, clip.frames)
        )
        # Recipes state the brightest frame, so a kind is as hard at one frame rate as at another.
        self._peak = max(float(curve.gathered(n, self._shutter, 16).max()) for n in frames)

        azimuth, elevation = rng.uniform(0.15, 0.85), rng.uniform(*recipe.elevation)
        source = scene.view.point(azimuth, elevation)
        self._background = grey(scene.picture(self._start))
        self._parts = [(self._glow(recipe, source), curve)]
        if self.has_channel:
            self._add_channel(recipe, azimuth, source, curve, first)
        # Air scatters the blue out of far flashes; near ones are violet.
        warmth = rng.uniform(0.6, 1) if self.kind == "horizon_glow" else rng.uniform(0, 0.4)
        self._colour = (0.92 + 0.35 * warmth, 0.9, 1.75 - 1.1 * warmth)

    def light(self, frame: int) -> Image | None:
        """The RGB light that this flash adds to a frame, if any."""
        added = []
        for pattern, curve in self._parts:
            rows = curve.gathered(frame, self._shutter, len(pattern)) / self._peak
            if rows.max() > 1e-5:
                added.append(pattern * rows)
        return tint(sum(added[1:], added[0]), self._colour) if added else None

    def _timing(self) -> tuple[float, float]:
        """When the first stroke comes, and how long the flash may last, in seconds."""
        clip, rng = self._scene.clip, self._rng
        share = clip.frames / len(clip.flashes)
        frame = int(share * (self.number + rng.uniform(0.15, 0.4)))
        if self.kind == "first_frames":
            frame = int(rng.integers(2))
        elif self.kind == "last_frames":
            frame = clip.frames - 1 - int(rng.integers(2))
        start = max(frame, 0) + rng.uniform(0.2, 0.8)
        return start / clip.fps, max(share * (self.number + 1) - start, 1) / clip.fps

    def _glow(self, recipe: Recipe, source: Point) -> Image:
        """Light diffusing through the cloud from a few places along the hidden channel."""
        scene, rng = self._scene, self._rng
        reach = spread(rng, *recipe.reach) * scene.clip.unit * 540
        glow = np.zeros_like(self._background)
        for weight, stray in ((1.0, 0.0), (0.45, 0.9), (0.3, 1.5)):
            centre = source + rng.normal(0, 1, 2) * (reach * stray, 0.2 * reach * stray)
            _, across, down = around(glow, tuple(centre), np.hypot(*glow.shape) * 4)
            glow += weight * (1 + (0.55 * across**2 + down**2) / reach**2) ** -1.7
        glow *= scene.clouds(self._start) ** 1.7 * scene.air
        smooth = soften(glow, 4)
        brightest = np.unravel_index(smooth.argmax(), smooth.shape)
        wanted = light_to_raise(float(self._background[brightest]), spread(rng, *recipe.glow))
        return np.asarray(glow * wanted / smooth[brightest], np.float32)

    def _add_channel(
        self, recipe: Recipe, azimuth: float, source: Point, curve: LightCurve, first: Image
    ) -> None:
        scene, rng, unit = self._scene, self._rng, self._scene.clip.unit
        to_ground = self.kind == "branched" or rng.random() < 0.75
        end = scene.view.point(azimuth + rng.uniform(-0.1, 0.1), 0)
        if not to_ground:
            across = np.copysign(rng.uniform(0.15, 0.4), 0.5 - azimuth)
            end = scene.view.point(azimuth + across, rng.uniform(0.3, 0.7))
        width = 0 if recipe.hairline else max(rng.uniform(0.8, 1.5) * unit, 0.5)
        channel = draw_channel(rng, scene.air.shape, source, end, width)
        if recipe.hairline:
            behind = float(np.median(self._background[channel.trunk > 0]))
            power = light_to_raise(behind, spread(rng, 30, 130))
            self._parts.append((channel.trunk * scene.open_sky * power, curve))
            return

        power = spread(rng, 3, 9) * (1 + scene.ambient)
        trunk, branches = (
            with_halo(line * scene.open_sky, unit) * power
            for line in (channel.trunk, channel.branches)
        )
        # The rain shaft around the channel lights up too, and shows the skyline against it.
        shaft = soften(channel.trunk, 110 * unit) * scene.clouds(self._start) * scene.air
        self._parts += [
            (trunk + shaft * power * spread(rng, 2, 8), curve),
            (branches, LightCurve(self._start, first)),
        ]
        # The stepped leader feels its way down for some milliseconds before the first stroke.
        ticks, tree = spread(rng, 0.005, 0.03) / TICK, trunk + branches
        faint = 0.01 * self._peak * TICK * scene.clip.fps
        for step in range(LEADER_STEPS):
            reached = np.floor(channel.along * LEADER_STEPS) == step
            lit = round(ticks * (1 - step / LEADER_STEPS))
            leader = LightCurve(self._start - lit * TICK, np.full(lit, faint))
            self._parts.append((tree * reached, leader))
