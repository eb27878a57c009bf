"""Taking out mains flicker, which beats with the frame rate at one steady frequency."""

from copy import copy

import numpy as np
from numpy.typing import NDArray

from labeling.lightning.local.reel import spread_light
from labeling.lightning.local.stretch import Stretch

PROBE = 6  # cells between those in which a beat is sought
RESTLESS = 8  # of those cells: the ones that change most
LEAST_STEP = 1.0  # grey levels a frame; a slighter flicker hides no flash
PURITY = 0.6  # share of a place's change that must be one sine wave; a storm's flicker is not
FEWEST_FRAMES, FEWEST_CYCLES = 20, 3  # fewer could be a sine wave by chance
PADDING = 16  # times the length, for a frequency exact enough to stay in phase throughout
CALM = 0.7  # share of the frames to which the wave is fitted, so that flashes do not bend it


def without_flicker(stretch: Stretch) -> Stretch:
    """The stretch, with each cell's share of the beat taken from its cells and rises."""
    if (frequency := _beat(stretch)) is None:
        return stretch
    # With the second harmonic, since neither a lamp nor a camera is linear.
    phases = np.outer(np.arange(len(stretch)), (frequency, 2 * frequency))
    waves = np.hstack([np.cos(phases), np.sin(phases)]).astype(np.float32)
    cells = stretch.cells.reshape(len(stretch), -1).astype(np.float32)
    # Fitted to the steps between frames, which drifting cloud and exposure leave alone.
    steps, wave_steps = np.diff(cells, axis=0), np.diff(waves, axis=0)
    misfit = np.abs(steps - wave_steps @ _fit(wave_steps, steps)).sum(1)
    calm = np.argsort(misfit)[: int(CALM * len(misfit))]
    cells -= waves @ _fit(wave_steps[calm], steps[calm])

    steadied = copy(stretch)
    steadied.cells = np.rint(cells).clip(0, 255).astype(np.uint8).reshape(stretch.cells.shape)
    before = [steadied.cells[0], *steadied.cells[:-1]]
    steadied.rises = np.array(list(map(spread_light, steadied.cells, before)))
    return steadied


def _fit(waves: NDArray[np.float32], steps: NDArray[np.float32]) -> NDArray[np.float32]:
    # The cut-off drops a harmonic that aliases onto the beat itself, or onto a constant.
    return np.asarray(np.linalg.pinv(waves, rcond=0.05) @ steps)


def _beat(stretch: Stretch) -> float | None:
    """In radians a frame, if the most restless place keeps one."""
    if len(stretch) < FEWEST_FRAMES:
        return None
    probes = stretch.rises[1:, ::PROBE, ::PROBE].reshape(len(stretch) - 1, -1)
    usual = np.sort(np.abs(probes), 0)[int(CALM * len(probes))]
    if usual.max() < LEAST_STEP:
        return None
    restless = np.argsort(usual)[-RESTLESS:]
    limit = 1.5 * usual[restless]  # just above a sine wave's crest, and far below a flash
    steps = np.clip(probes[:, restless], -limit, limit)
    power = (np.abs(np.fft.rfft(steps, PADDING * len(steps), axis=0)) ** 2).sum(1)
    peak = int(power.argmax())
    purity = 2 * power[peak] / (len(steps) * (steps**2).sum())
    if purity < PURITY or peak < FEWEST_CYCLES * PADDING:
        return None
    return 2 * np.pi * peak / (PADDING * len(steps))
