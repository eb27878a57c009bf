"""What to film: the description from which a whole video follows."""

from __future__ import annotations

import zlib
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

Light = Literal["night", "dusk", "day"]
Lens = Literal["directional", "all_sky"]
Codec = Literal["h264", "mjpeg", "xvid", "raw"]
FlashKind = Literal[
    "branched",
    "in_cloud",
    "multi_stroke",
    "thin_channel",
    "horizon_glow",
    "weak",
    "rolling_shutter",
    "plateau",
    "long_decay",
    "first_frames",
    "last_frames",
]
Nuisance = Literal[
    "shake",
    "rain",
    "snow",
    "water",
    "birds",
    "insects",
    "headlights",
    "beacons",
    "flicker",
    "exposure",
    "keyframes",
    "clock",
]

CODECS: tuple[Codec, ...] = get_args(Codec)
FLASH_KINDS: tuple[FlashKind, ...] = get_args(FlashKind)
NUISANCES: tuple[Nuisance, ...] = get_args(Nuisance)

SMALLEST_SIDE = 64  # pixels; below this a skyline and a channel no longer fit


@dataclass(frozen=True)
class Clip:
    """One video. Whatever is not stated here is drawn from the seed."""

    seed: int = 0
    width: int = 640
    height: int = 360
    fps: int = 25
    seconds: float = 4.0
    codec: Codec = "h264"
    light: Light = "night"
    lens: Lens = "directional"
    flashes: tuple[FlashKind, ...] = ()  # in order, each in an equal share of the clip
    nuisances: tuple[Nuisance, ...] = ()
    noise: float = 2.0  # the sensor's standard deviation, in grey levels
    drift: float = 1.0  # the clouds' speed as a multiple of the usual; 0 holds them still
    site: int | None = None  # clips of one site share a skyline

    def __post_init__(self) -> None:
        if min(self.width, self.height) < SMALLEST_SIDE:
            raise ValueError(f"a picture needs at least {SMALLEST_SIDE} pixels a side")
        if self.fps < 1 or self.frames < 1:
            raise ValueError("a clip needs at least one frame")
        known = {*CODECS, *FLASH_KINDS, *NUISANCES, *get_args(Light), *get_args(Lens)}
        if unknown := {self.codec, self.light, self.lens, *self.flashes, *self.nuisances} - known:
            raise ValueError(f"the simulator does not know {', '.join(sorted(unknown))}")
        if "first_frames" in self.flashes[1:] or "last_frames" in self.flashes[:-1]:
            raise ValueError("first_frames must be the first flash, and last_frames the last")

    @property
    def frames(self) -> int:
        return round(self.seconds * self.fps)

    @property
    def unit(self) -> float:
        """Pixels per pixel of a 540-line picture, in which sizes are stated."""
        return min(self.width, self.height) / 540

    def random(self, purpose: str) -> np.random.Generator:
        """A stream of its own for each purpose, so adding rain does not move the lightning."""
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode())])


def spread(rng: np.random.Generator, low: float, high: float) -> float:
    """A draw that is even in the logarithm, for quantities that range over decades."""
    return float(low * (high / low) ** rng.random())
