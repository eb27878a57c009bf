"""Things that are not lightning. Each adds itself to some frames, at 25 a second."""

import cv2
import numpy as np

from tests.labeling.footage import Light, glow


def shake(light: Light) -> Light:
    shifts = np.random.default_rng(0).integers(-2, 3, (len(light), 2))
    padded = np.pad(light, ((0, 0), (2, 2), (2, 2)), "reflect")
    moved = [np.roll(each, shift, (0, 1)) for each, shift in zip(padded, shifts, strict=True)]
    return np.array(moved)[:, 2:-2, 2:-2]


def snow(light: Light) -> Light:
    flakes = np.random.default_rng(0).uniform((0, 0, 3), (320, 240, 9), (60, 3))
    for frame, picture in enumerate(light):
        for x, y, speed in flakes:
            cv2.circle(picture, (int(x), int(y + speed * frame) % 240), int(speed / 3), 230, -1)
    return light


def rain(light: Light) -> Light:
    rng = np.random.default_rng(0)
    for picture in light:
        for x, y, length in rng.integers((0, 0, 8), (320, 240, 30), (30, 3)).tolist():
            cv2.line(picture, (x, y), (x + length // 5, y + length), 75)
    return light


def insect(light: Light) -> Light:
    for step, picture in enumerate(light[30:34]):
        cv2.line(
            picture, (20 + 70 * step, 40 + 25 * step), (90 + 70 * step, 65 + 25 * step), 200, 4
        )
    return light


def flake_at_the_lens(light: Light) -> Light:
    flake = cv2.ellipse(np.zeros_like(light[0]), (80, 90), (12, 26), 0, 0, 360, 50, -1)
    light[40] += cv2.blur(flake, (5, 5))
    return snow(light)


def bird(light: Light) -> Light:
    light += 120
    for frame, picture in enumerate(light):
        cv2.ellipse(picture, (9 * frame - 200, 70), (12, 3 + frame % 4), 0, 0, 360, 20, -1)
    return light


def headlights(light: Light) -> Light:
    sweep = np.exp(-(((np.arange(len(light)) - 50) / 8) ** 2))
    return light + np.multiply.outer(sweep, 90 * glow(light, y=0.9))


def strobe(light: Light) -> Light:
    light[40] += 250 * glow(light, y=0.7, reach=0.015)
    return light


def beacon_in_fog(light: Light) -> Light:
    light[9::20] += 40 * glow(light, y=0.7, reach=0.05)
    return light


def mains_flicker(light: Light) -> Light:
    return light * (1 + 0.1 * np.sin(1.9 * np.arange(len(light))))[:, None, None]


def exposure_step(light: Light) -> Light:
    light[30:55] *= 1.5
    light[92:] *= 1.4
    return light


def exposure_that_eases_off(light: Light) -> Light:
    light[15:] *= (1 + 0.6 * np.exp(-np.arange(len(light) - 15) / 22))[:, None, None]
    return light


def shaken_skyline(light: Light) -> Light:
    light[:, :150] += 60
    light[40, 150:156] += np.array([0, 60, 0, 0, 60, 0])[:, None]
    return light


def key_frames(light: Light) -> Light:
    return light + 2.5 * (1 - np.arange(len(light)) % 12 / 12)[:, None, None]


def clock(light: Light) -> Light:
    for frame, picture in enumerate(light):
        ink = cv2.putText(
            np.zeros(picture.shape, np.uint8), f"21:09:{58 + frame // 25}", (8, 24), 0, 0.7, 255
        )
        np.maximum(picture, ink, out=picture)
    return light


NUISANCES = (
    shake,
    snow,
    flake_at_the_lens,
    rain,
    insect,
    bird,
    headlights,
    strobe,
    beacon_in_fog,
    mains_flicker,
    exposure_step,
    exposure_that_eases_off,
    shaken_skyline,
    key_frames,
    clock,
)
