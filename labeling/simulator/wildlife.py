"""Birds and insects: the Living class."""

from __future__ import annotations

import numpy as np

from labeling.simulator.clip import spread
from labeling.simulator.optics import Image, cover, soften, trace
from labeling.simulator.scene import Scene
from labeling.simulator.shot import Effect, Episodes, Shot

NOTICEABLE = 20  # of 255: the opacity from which an animal counts as in the picture


def birds(scene: Scene, rng: np.random.Generator) -> Effect:
    """Flapping silhouettes; at night, pale shapes lit from the town below."""
    clip = scene.clip
    flights = Episodes(clip, rng, spread(rng, 1, 4), 4)
    plumage = spread(rng, 0.02, 0.2) if clip.light == "night" else 0.08 * scene.ambient

    def apply(shot: Shot) -> None:
        alpha = np.zeros((clip.height, clip.width), np.uint8)
        for flight, age in flights.at(shot.time):
            crossing = spread(flight, 0.6, 4)  # nearer birds are quicker and larger
            span = max(30 * clip.unit / crossing, 2)
            heights = flight.uniform(0.05, 0.7, 2) * clip.height
            eastward = flight.random() < 0.5
            for follower in range(int(flight.integers(1, 5))):
                done = age / crossing * 1.5 - 0.08 * follower
                x = clip.width * (done if eastward else 1 - done)
                y = heights[0] + done * (heights[1] - heights[0]) + flight.normal(0, 2 * span)
                beat = np.sin(2 * np.pi * flight.uniform(3, 9) * age + follower)
                elbow, tip = -0.15 - 0.3 * beat, -0.7 * beat
                wings = np.array([(-1, tip), (-0.45, elbow), (0, 0), (0.45, elbow), (1, tip)])
                trace(alpha, [(x, y) + span * wings], 255, span / 6)
                trace(alpha, [(x, y) + span * np.array([(-0.15, 0.05), (0.15, 0)])], 255, span / 3)
        _show(shot, alpha, plumage)

    return apply


def insects(scene: Scene, rng: np.random.Generator) -> Effect:
    """Out-of-focus streaks, beaded by wingbeats, and dazzling in the camera's own lamp."""
    clip = scene.clip
    passes = Episodes(clip, rng, spread(rng, 0.7, 2.5), 0.5)
    body = 0.15 * scene.ambient if clip.light == "day" else spread(rng, 0.4, 3)

    def apply(shot: Shot) -> None:
        for flight, age in passes.at(shot.time):
            lasting = spread(flight, 0.04, 0.5)
            times = age + np.linspace(-1 / clip.fps, 0, 80)
            times = times[(times >= 0) & (times < lasting)]
            if times.size < 2:
                continue
            # It crosses the lamp's beam on a curve, so it may come and go in mid-picture.
            done = (times / lasting)[:, None]
            start, bend, end = flight.random((3, 2)) * (clip.width, 0.85 * clip.height)
            path = (1 - done) ** 2 * start + 2 * done * (1 - done) * bend + done**2 * end
            size = spread(flight, 3, 22) * clip.unit
            beats = np.sin(2 * np.pi * spread(flight, 60, 300) * times)
            alpha = np.zeros((clip.height, clip.width), np.uint8)
            # The longer the streak, the less of the exposure it spends on any one pixel.
            dwell = (size / (size + np.hypot(*(path[-1] - path[0])))) ** 0.5
            glints = 255 * dwell * np.sin(np.pi * done[:, 0]) ** 0.7 * (0.65 + 0.35 * beats)
            for step in np.argsort(glints[:-1]):
                trace(alpha, [path[step : step + 2]], glints[step], size * (1 + beats[step] / 3))
            _show(shot, soften(alpha, max(size / 4, 0.6)), body)

    return apply


def _show(shot: Shot, alpha: Image, light: float) -> None:
    cover(shot.pixels, alpha, (light, 0.95 * light, 0.85 * light))
    shot.living |= bool(alpha.max() >= NOTICEABLE)
