"""Simulated files for all three workflows, in any amount."""

import os
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from benchmarks.clips import numbered
from labeling.simulator.airport import DIRECTIONS, airport_landmarks, draw_view
from labeling.simulator.clip import Clip
from labeling.simulator.recording import write_clip
from labeling.simulator.tle import CLASSES, draw_tle
from labeling.visibility.observation import write_observation
from labeling.visibility.records import Mark, Observation, View

VIDEOS, IMAGES, SCANS, OBSERVATIONS = 4, 200, 2, 30  # at a scale of 1
SKIES = 40  # drawn by the simulator. Each image is one of them, shifted and brightened its own way.
LABELLED = 0.8  # of the images
SEED = 7000  # no detector or model was tuned near it
FOG_METRES = 3000
FIRST_SCAN = datetime.fromisoformat("2026-07-14T06:00Z")


@dataclass(frozen=True)
class Workload:
    videos: Path
    images: Path
    labels: Path
    scans: Path
    landmarks: Path
    references: list[Path]
    north: Path  # the pictures towards it
    north_landmarks: Path
    observations: Path


def workload(folder: Path, scale: int) -> Workload:
    images = simulated_skies(folder, IMAGES * scale)
    labelled = sorted(images.iterdir())[: int(LABELLED * IMAGES * scale)]
    rows = (
        f"{images.name}/{one.name},{CLASSES[n % len(CLASSES)]}" for n, one in enumerate(labelled)
    )
    (labels := folder / f"labels-{scale}.csv").write_text("\n".join(["file,label", *rows]))
    scans = _scans(folder, scale)
    (north := folder / f"north-{scale}").mkdir()
    for picture in scans.glob("N_*"):
        (north / picture.name).hardlink_to(picture)
    return Workload(
        videos=_videos(folder, scale),
        images=images,
        labels=labels,
        scans=scans,
        landmarks=_landmarks(folder / "landmarks.csv", DIRECTIONS),
        references=[_write(folder / "clear" / f"{d}.jpg", _view(d, 40_000)) for d in DIRECTIONS],
        north=north,
        north_landmarks=_landmarks(folder / "north.csv", ["N"]),
        observations=_observations(folder, scale),
    )


def simulated_skies(cache: Path, count: int) -> Path:
    """A folder of 640x480 JPEGs, all different."""
    folder, draft = cache / f"skies-{count}", cache / "skies-draft"
    if folder.exists():
        return folder
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)

    def write(number: int) -> None:
        turn = number // SKIES
        picture = np.roll(skies[number % SKIES], turn % 640, axis=1)
        picture = cv2.convertScaleAbs(picture, beta=turn // 640)
        cv2.imwrite(str(draft / f"{number:07}.jpg"), picture, [cv2.IMWRITE_JPEG_QUALITY, 85])

    with ThreadPoolExecutor(os.cpu_count()) as threads:
        skies = list(threads.map(lambda n: draw_tle(CLASSES[n % len(CLASSES)], n)[0], range(SKIES)))
        list(threads.map(write, range(count)))
    return draft.rename(folder)


def _landmarks(path: Path, directions: Sequence[str]) -> Path:
    rows = [
        ",".join(map(str, (one.name, one.distance, one.direction, *one.box)))
        for one in airport_landmarks()
        if one.direction in directions
    ]
    path.write_text("\n".join(["name,distance,direction,x,y,width,height", *rows]))
    return path


def _observations(folder: Path, scale: int) -> Path:
    (observations := folder / f"observations-{scale}").mkdir()
    for number in range(OBSERVATIONS * scale):
        marks = {direction: [] for direction in DIRECTIONS}
        for one in airport_landmarks():
            state = "visible" if one.distance < 50 * number else "obscured"
            marks[one.direction].append(Mark(one, state))
        views = tuple(View(d, 45 * at, marks=tuple(marks[d])) for at, d in enumerate(DIRECTIONS))
        text = write_observation(Observation("SIMA", FIRST_SCAN, views))
        (observations / f"{number}.xml").write_bytes(text)
    return observations


def _videos(folder: Path, scale: int) -> Path:
    (videos := folder / f"videos-{scale}").mkdir()
    for number in range(VIDEOS * scale):
        source = folder / f"clip-{number % VIDEOS}.mp4"
        if not source.exists():
            flashes = ("branched", "in_cloud")[: number % 3]
            write_clip(
                source, Clip(seed=SEED + number, width=640, height=480, seconds=4, flashes=flashes)
            )
        (videos / f"{number:03}.mp4").write_bytes(numbered(source.read_bytes(), number))
    return videos


def _scans(folder: Path, scale: int) -> Path:
    scans, rng = folder / f"scans-{scale}", np.random.default_rng(SEED)
    for number in range(SCANS * scale):
        time = FIRST_SCAN + timedelta(minutes=5 * number)
        for direction in DIRECTIONS:
            view = _view(direction, FOG_METRES)
            grainy = cv2.add(view, rng.integers(0, 5, view.shape, np.uint8))
            _write(scans / f"{direction}_{time:%Y%m%d_%H%M%S}.jpg", grainy)
    return scans


@cache
def _view(direction: str, metres: float) -> np.ndarray:
    return draw_view(direction, metres, seed=SEED)[0]


def _write(path: Path, picture: np.ndarray) -> Path:
    path.parent.mkdir(exist_ok=True)
    cv2.imwrite(str(path), picture)
    return path
