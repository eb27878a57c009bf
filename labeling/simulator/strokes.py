"""A flash in time: return strokes and continuing current, and what a shutter gathers of them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from labeling.simulator.clip import spread
from labeling.simulator.optics import Image

TICK = 1e-4  # seconds: a tenth of a frame at 1,000 frames a second
Tail = Literal["none", "plateau", "decay"]


@dataclass(frozen=True)
class Shutter:
    period: float  # seconds between frames
    exposure: float = 1.0  # the share of the period for which a row gathers light
    readout: float = 0.0  # the share of the period by which the last row lags the first


class LightCurve:
    """Brightness against time, given a value for each tick from `start`."""

    def __init__(self, start: float, brightness: Image) -> None:
        self._times = start + TICK * np.arange(brightness.size + 1)
        self._total = np.concatenate([[0], np.cumsum(brightness)])

    def gathered(self, frame: int, shutter: Shutter, rows: int) -> Image:
        """The light that each row takes in during a frame, as a column."""
        opens = (frame + np.linspace(0, shutter.readout, rows)) * shutter.period
        closes = opens + shutter.exposure * shutter.period
        before, after = np.interp([opens, closes], self._times, self._total)
        return np.asarray(after - before, np.float32)[:, None]


def discharge(
    rng: np.random.Generator, strokes: int, tail: Tail, fading: float, room: float
) -> tuple[Image, Image]:
    """The brightness per tick of a whole flash, and of its first stroke alone.

    `fading` is a stroke's time constant and `room` the time that the flash must fit, in seconds.
    """
    time = np.arange(0, max(min(room, 2.5), 2 * TICK), TICK)
    fading = min(fading, room / 12)

    def pulse(onset: float, constant: float) -> Image:
        age = (time - onset) / constant
        return np.asarray(np.exp(-np.abs(age)) * ((age >= 0) & (age < 9)))

    first = pulse(0, fading)
    whole, onset = first.copy(), 0.0
    for _ in range(strokes - 1):
        onset += spread(rng, 0.03, 0.2)
        if onset < 0.85 * room:
            whole += spread(rng, 0.25, 1.2) * pulse(onset, fading)
    # Continuing current is far dimmer than a stroke, but it fills the exposure.
    current = fading / spread(rng, 0.01, 0.05)
    if tail == "decay":
        whole += current * pulse(0, min(spread(rng, 0.06, 0.3), room / 7))
    elif tail == "plateau":
        lasting = min(spread(rng, 0.1, 0.7), 0.7 * room)
        surges = np.interp(time, np.linspace(0, lasting, 9), rng.uniform(0.85, 1.15, 9))
        whole += current * np.where(time < lasting, surges, pulse(lasting, min(0.01, room / 30)))
    return whole, first
