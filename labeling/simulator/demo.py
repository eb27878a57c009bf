"""The demo's videos: one simulated storm, seen from an evening to the next day by three cameras."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from labeling.simulator.clip import Clip
from labeling.simulator.recording import write_clip

NORTH = Clip(width=960, height=540, seconds=3, noise=1.5, site=2)
WEST = replace(NORTH, site=1)
ALL_SKY = replace(NORTH, width=720, height=720, lens="all_sky", site=4)

DEMO: dict[str, Clip] = {
    "north_20260714_213005.mp4": replace(NORTH, seed=28, flashes=("branched", "in_cloud")),
    "north_20260714_213412.mp4": replace(NORTH, seed=102, flashes=("multi_stroke", "horizon_glow")),
    "west_20260714_201548.mp4": replace(WEST, seed=3, light="dusk", flashes=("branched", "weak")),
    "west_20260714_214127.mp4": replace(
        WEST, seed=104, flashes=("multi_stroke", "branched"), nuisances=("rain",)
    ),
    "allsky_20260714_214650.mp4": replace(ALL_SKY, seed=106, flashes=("branched", "in_cloud")),
    "north_20260714_220233.mp4": replace(
        NORTH, seed=101, flashes=("weak", "long_decay"), nuisances=("insects",)
    ),
    "north_20260714_231904.mp4": replace(NORTH, seed=7, seconds=2, nuisances=("headlights",)),
    "west_20260715_004511.mp4": replace(WEST, seed=8, seconds=2, nuisances=("rain", "shake")),
    "west_20260715_031020.mp4": replace(WEST, seed=9, seconds=2, noise=0, drift=0),
    "north_20260715_091536.mp4": replace(
        NORTH, seed=10, seconds=2, light="day", nuisances=("birds", "exposure")
    ),
}


def write_demo(folder: Path, progress: Callable[[float], None] | None = None) -> Iterator[Path]:
    """Yield each video once it is whole. `progress` is told the share done, up to 1."""
    folder.mkdir(parents=True, exist_ok=True)
    total, done = sum(clip.frames for clip in DEMO.values()), 0
    for name, clip in DEMO.items():
        write_clip(folder / name, clip)
        done += clip.frames
        if progress:
            progress(done / total)
        yield folder / name
