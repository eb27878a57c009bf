"""A suite for scoring a detector: one clip a seed, with the cases dealt out in turn."""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from labeling.simulator.clip import (
    FLASH_KINDS,
    NUISANCES,
    Clip,
    Codec,
    FlashKind,
    Light,
    spread,
)
from labeling.simulator.encoding import FORMATS
from labeling.simulator.recording import write_clip

LIGHTS: tuple[Light, ...] = ("night", "day", "night", "dusk", "night")
NOISE: dict[Light, tuple[float, float]] = {"night": (1.2, 5), "dusk": (1, 3.5), "day": (0.6, 2)}
SIZES = ((640, 360), (640, 480), (720, 576), (960, 540))
HIGH_SPEED_SIZE = (480, 320)
SECONDS = {25: 7.0, 60: 4.0, 1000: 0.6}
FLASHES_PER_CLIP = 3


def suite_clip(seed: int, codec: Codec = "h264") -> Clip:
    """Any 20 seeds in a row hold every kind of flash, nuisance, light, lens and frame rate."""
    rng, light = Clip(seed).random("suite"), LIGHTS[seed % len(LIGHTS)]
    fps = 1000 if seed % 9 == 8 else (25, 60)[int(rng.integers(2))]
    width, height = HIGH_SPEED_SIZE if fps == 1000 else SIZES[int(rng.integers(len(SIZES)))]
    # The cycles' lengths share no factor, so in time every case meets every other.
    turn = seed % (len(NUISANCES) + 1)
    nuisances = list(NUISANCES[turn : turn + 1])
    nuisances += [NUISANCES[n] for n in rng.integers(len(NUISANCES), size=rng.integers(3))]
    return Clip(
        seed=seed,
        width=width,
        height=height,
        fps=fps,
        seconds=SECONDS[fps],
        codec=codec,
        light=light,
        lens="all_sky" if seed % 7 == 5 else "directional",
        flashes=_flashes(seed, light),
        nuisances=tuple(dict.fromkeys(nuisances)),
        noise=spread(rng, *NOISE[light]),
    )


def _flashes(seed: int, light: Light) -> tuple[FlashKind, ...]:
    if seed % 4 == 3:
        return ()
    dealt = FLASHES_PER_CLIP * (seed - seed // 4)
    kinds = [FLASH_KINDS[(dealt + n) % len(FLASH_KINDS)] for n in range(FLASHES_PER_CLIP)]
    if light == "day" and "weak" not in kinds:
        kinds.append("weak")
    return tuple(sorted(kinds, key=lambda kind: (kind == "last_frames") - (kind == "first_frames")))


def write_suite(folder: Path, clips: Iterable[Clip]) -> dict[str, Any]:
    """Write the clips and, last, their truth.json, whose content is returned."""
    folder.mkdir(parents=True, exist_ok=True)
    truths = {}
    for clip in clips:
        name = f"storm_{clip.seed:04}_{clip.codec}.{FORMATS[clip.codec].container}"
        truths[name] = write_clip(folder / name, clip).as_json()
    lines = [f" {json.dumps(name)}: {json.dumps(truth)}" for name, truth in truths.items()]
    (folder / "truth.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    return truths


def seed_range(text: str) -> range:
    """Seeds from a command line's `7` or `0-19`."""
    first, _, last = text.partition("-")
    if first.isdecimal() and (last or first).isdecimal() and int(first) <= int(last or first):
        return range(int(first), int(last or first) + 1)
    raise argparse.ArgumentTypeError(f"{text!r} is not a seed or a range such as 0-19")
