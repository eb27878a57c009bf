"""The papers' studies at the quick size, as in docs/experiments.md, through the real commands.

    python benchmarks/experiments.py FOLDER [RUN...] [--data DATA]

FOLDER gets a home, the simulated files, and each run's report and numbers. The runs `amos` and
`torbole` need DATA, which holds `tle/amos` and `visibility/torbole`. Running it again goes on.
"""

import argparse
import csv
import itertools
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from pathlib import Path

import cv2
import numpy as np

from benchmarks.sighting import TORBOLE_REFERENCE
from inference.studies.published import TLE_LABELS
from labeling.simulator import airport, labelled
from labeling.simulator.clip import Clip
from labeling.simulator.encoding import encode
from labeling.simulator.tle import draw_tle
from labeling.visibility import rules

Import = list[object]  # what follows `skysift import WORKFLOW`

SCENES = {"directional": 20, "all_sky": 10}  # each is one video, with four samples of each class
FILMED = (320, 240)
NIGHTS, MOST_SHIFT = 40, 10


def write_table(path: Path, header: str, rows: Iterable[Iterable[object]]) -> Path:
    """The rows write their files as they come, so a table that exists has all of its own."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        whole = [header.split(","), *rows]
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(whole)
    return path


def storm(folder: Path, data: Path) -> Iterator[Import]:
    def film(lens: str) -> Iterator[tuple[str, int, str]]:
        scenes = (scene for scene in itertools.count() if labelled.lens_of(scene) == lens)
        for scene in itertools.islice(scenes, SCENES[lens]):
            first, name, frames = scene * labelled.SEEDS_PER_SCENE, f"scene-{scene}.avi", []
            for seed in range(first, first + labelled.SEEDS_PER_SCENE):
                for label in labelled.CLASSES:
                    yield name, len(frames) + 1, label
                    composite = labelled.draw_sample(label, seed)
                    small = cv2.resize(composite, FILMED, interpolation=cv2.INTER_AREA)
                    frames += [np.dstack([frame] * 3) for frame in cv2.split(small)]
            encode(folder / lens / name, Clip(scene, *FILMED, codec="raw"), iter(frames))

    for lens in SCENES:
        table = write_table(folder / lens / "labels.csv", "file,frame,label", film(lens))
        yield [table.parent, "--labels", table, "--camera", lens]


def events(folder: Path, data: Path) -> Iterator[Import]:
    def photograph() -> Iterator[tuple[str, str, str]]:
        for label, count in TLE_LABELS.items():
            for seed in range(count):
                name = f"{label}-{seed}.jpg"
                cv2.imwrite(str(folder / name), draw_tle(label, seed)[0])
                yield name, label, name

    yield [folder, "--labels", write_table(folder / "labels.csv", "file,label,group", photograph())]


def fog(folder: Path, data: Path) -> Iterator[Import]:
    lights = [one for one in airport.airport_landmarks() if rules.counts(one.use, "night")]
    lights = [one for one in lights if one.direction == "N"]
    clear, scans = folder / "N.png", folder / "scans"

    def watch() -> Iterator[tuple[str, str, str]]:
        rng = np.random.default_rng(0)
        cv2.imwrite(str(clear), airport.draw_view("N", 50_000, "night")[0])
        for night in range(NIGHTS):
            metres = np.exp(rng.uniform(np.log(100), np.log(10_000)))
            x, y = map(int, rng.integers(-MOST_SHIFT, MOST_SHIFT + 1, 2))
            picture, states = airport.draw_view("N", metres, "night", seed=night + 1, shift=(x, y))
            name = f"N_{date(2026, 1, 1) + timedelta(night):%Y%m%d}_010000.jpg"
            cv2.imwrite(str(scans / name), picture)
            yield from ((name, one.name, states[one.name]) for one in lights)

    labels = write_table(scans / "labels.csv", "file,landmark,state", watch())
    landmarks = write_table(
        folder / "landmarks.csv",
        "name,distance,direction,x,y,width,height",
        ((one.name, one.distance, one.direction, *(one.box or ())) for one in lights),
    )
    yield station(scans, labels, landmarks, clear)


def amos(folder: Path, data: Path) -> Iterator[Import]:
    yield [data / "tle/amos", "--labels", data / "tle/amos/labels.csv", "--add-classes"]


def torbole(folder: Path, data: Path) -> Iterator[Import]:
    scans = data / "visibility/torbole"
    yield station(scans, scans / "labels.csv", scans / "landmarks.csv", scans / TORBOLE_REFERENCE)


def station(scans: Path, labels: Path, landmarks: Path, clear: Path) -> Import:
    options = ["--labels", labels, "--landmarks", landmarks, "--reference", clear]
    return [scans, "--station", "STATION", *options]


RUNS: dict[str, tuple[str, Callable[[Path, Path], Iterator[Import]]]] = {
    "simulated-storm": ("lightning", storm),
    "simulated-events": ("tle", events),
    "simulated-fog": ("visibility", fog),
    "amos": ("tle", amos),
    "torbole": ("visibility", torbole),
}


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("runs", nargs="*", metavar="RUN", help=f"any of {', '.join(RUNS)}")
    parser.add_argument("--data", type=Path)
    parser.add_argument("--set-up", action="store_true", help="only make the projects")
    args = parser.parse_args()
    possible = [name for name in RUNS if args.data or name.startswith("simulated")]
    if unknown := set(args.runs) - set(possible):
        parser.error(f"{', '.join(unknown)}: no such run, or it needs --data")

    def skysift(*words: object, quiet: bool = False) -> None:
        subprocess.run(
            [sys.executable, "-m", "annotation.site", *map(str, words)],
            env=os.environ | {"SKYSIFT_HOME": str(args.folder / "home")},
            stdout=subprocess.DEVNULL if quiet else None,
            check=True,
        )

    for name in args.runs or possible:
        study, imports = RUNS[name]
        for words in imports(args.folder / name, args.data):
            skysift("import", study, *words, "--project", name, quiet=True)
        if not args.set_up:
            start, used = time.monotonic(), cpu_seconds()
            skysift("experiment", study, name, "--quick", "--output", args.folder / f"{name}.html")
            print(f"{name}: {time.monotonic() - start:.0f} s, {cpu_seconds() - used:.0f} s of CPU")


if __name__ == "__main__":
    main()
