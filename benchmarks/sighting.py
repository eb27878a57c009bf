"""Accuracy and speed of landmark sighting and of the picture quality flags.

    python benchmarks/sighting.py --data FOLDER

FOLDER holds `torbole`, `debilt` and `bad_lens`. Without it, only the simulated airport is measured.
"""

import argparse
import csv
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

import cv2
import numpy as np

from labeling.media.image import load_image
from labeling.simulator.airport import DIRECTIONS, airport_landmarks, draw_view
from labeling.visibility import rules
from labeling.visibility.landmarks import read_landmarks, read_states
from labeling.visibility.planes import Picture, Shift
from labeling.visibility.records import OBSCURED, VISIBLE, Landmark, Mark, View
from labeling.visibility.sighting import Reference, Sighting, sight
from labeling.visibility.sun import light_at

MAX_SHIFT = 40  # pixels, along each axis
FULL_HD = (1920, 1080)
TORBOLE_REFERENCE = "2020-12-17T012750.jpg"
DEBILT_POSITION = (52.10, 5.18)
DEBILT_NOON, DEBILT_DAWN = "Meetterrein_20151009_1200.jpg", "Meetterrein_20151009_0610.jpg"
CLEAN_LENSES = ("EHTW_201508251300.jpg", "EHTW_201509170600.jpg")


@dataclass
class Tally:
    pairs: Counter[tuple[str, str]] = field(default_factory=Counter)  # truth, proposal
    undoubted: int = 0  # errors that were not marked doubtful

    def add(self, truth: str, sighting: Sighting) -> None:
        self.pairs[truth, sighting.state] += 1
        self.undoubted += truth != sighting.state and not sighting.doubtful

    def __str__(self) -> str:
        false, missed = self.pairs[OBSCURED, VISIBLE], self.pairs[VISIBLE, OBSCURED]
        hidden, seen = false + self.pairs[OBSCURED, OBSCURED], missed + self.pairs[VISIBLE, VISIBLE]
        return (
            f"balanced accuracy {1 - (false / hidden + missed / seen) / 2:.3f}, "
            f"false visible {false}/{hidden}, missed {missed}/{seen}, "
            f"errors not marked doubtful {self.undoubted}"
        )


def show(title: str, results: Iterable[tuple[str, object]]) -> None:
    print(title)
    for name, result in results:
        print(f"  {name}: {result}", flush=True)


def moved(picture: Picture, shift: Shift) -> Picture:
    matrix = np.array([[1, 0, shift[0]], [0, 1, shift[1]]], np.float32)
    return np.asarray(cv2.warpAffine(picture, matrix, picture.shape[1::-1]))


def torbole(folder: Path) -> None:
    landmarks = read_landmarks(folder / "landmarks.csv")
    truth = {(row.file, row.landmark): row.state for row in read_states(folder / "labels.csv")}
    references = [Reference(load_image(folder / TORBOLE_REFERENCE), landmarks)]
    rng = np.random.default_rng(0)
    tallies: dict[str, Tally] = defaultdict(Tally)
    qualities: Counter[str] = Counter()
    errors, previous = [], None
    for path in sorted(folder.glob("*.jpg")):
        if path.name == TORBOLE_REFERENCE:
            continue
        picture = load_image(path)
        x, y = map(int, rng.integers(-MAX_SHIFT, MAX_SHIFT + 1, 2))
        plain = sight(picture, references, previous=previous)
        shifted = sight(moved(picture, (x, y)), references)
        paper = sight(picture, references, "threshold")
        for name, result in (
            ("reference", plain),
            ("shifted", shifted),
            ("paper's threshold", paper),
        ):
            for sighting in result.landmarks:
                tallies[name].add(truth[path.name, sighting.name], sighting)
        errors.append(np.abs(np.subtract(shifted.shift, plain.shift) - (x, y)).max())
        qualities.update([plain.quality, f"{shifted.quality} when shifted"])
        previous = picture
    rest = {"worst error of a shift": f"{max(errors)} px", "quality": dict(qualities)}
    show("torbole, night, one reference (model-labelled)", [*tallies.items(), *rest.items()])


def debilt(folder: Path) -> None:
    """A landmark is taken as visible if the sensor's optical range reaches it."""
    landmarks = read_landmarks(folder / "landmarks.csv")
    with (folder / "sensor.csv").open() as file:
        ranges = {row["file"]: float(row["mor_metres"]) for row in csv.DictReader(file)}
    noon, dawn = (Reference(load_image(folder / n), landmarks) for n in (DEBILT_NOON, DEBILT_DAWN))
    tallies: dict[str, Tally] = defaultdict(Tally)
    qualities: Counter[str] = Counter()
    previous = None
    for name, reach in sorted(ranges.items()):
        picture = load_image(folder / name)
        alone = sight(picture, [noon], previous=previous)
        qualities[alone.quality] += 1
        previous = picture
        taken = datetime.strptime(name, "Meetterrein_%Y%m%d_%H%M.jpg").replace(tzinfo=UTC)
        if light_at(*DEBILT_POSITION, taken) != "day" or name in (DEBILT_NOON, DEBILT_DAWN):
            continue
        for label, result in (
            ("noon reference", alone),
            ("noon and dawn references", sight(picture, [noon, dawn])),
            ("paper's threshold", sight(picture, [noon], "threshold")),
        ):
            for landmark, sighting in zip(landmarks, result.landmarks, strict=True):
                tallies[label].add(VISIBLE if landmark.distance <= reach else OBSCURED, sighting)
    rest = ("quality, day and night", dict(qualities))
    show("debilt, daylight, against its sensor", [*tallies.items(), rest])


def bad_lens(folder: Path) -> None:
    pictures = {path.name: load_image(path) for path in sorted(folder.glob("*.jpg"))}
    results = []
    for clean in CLEAN_LENSES:
        references = [Reference(pictures[clean], [])]
        flagged = {n for n, p in pictures.items() if sight(p, references).quality != "good"}
        bad = pictures.keys() - CLEAN_LENSES
        counts = (
            f"{len(flagged & bad)}/{len(bad)} bad flagged, {len(flagged - bad)}/2 clean flagged"
        )
        results.append((f"reference {clean}", counts))
    show("bad_lens (model-labelled)", results)


def landmarks_of(direction: str, size: tuple[int, int]) -> list[Landmark]:
    return [landmark for landmark in airport_landmarks(size) if landmark.direction == direction]


def airport() -> None:
    rng = np.random.default_rng(0)
    tallies: dict[str, Tally] = defaultdict(Tally)
    qualities: Counter[str] = Counter()
    for light in ("day", "night"):
        for direction in DIRECTIONS:
            landmarks = landmarks_of(direction, (1280, 720))
            references = [Reference(draw_view(direction, 50_000, light)[0], landmarks)]
            for metres in np.exp(rng.uniform(np.log(150), np.log(30_000), 8)):
                x, y = map(int, rng.integers(-MAX_SHIFT, MAX_SHIFT + 1, 2))
                picture, truth = draw_view(direction, metres, light, seed=1, shift=(x, y))
                result = sight(picture, references)
                qualities[result.quality] += 1
                for landmark, sighting in zip(landmarks, result.landmarks, strict=True):
                    if rules.counts(landmark.use, light):
                        tallies[light].add(truth[landmark.name], sighting)
    show("simulated airport, shifted", [*tallies.items(), ("quality", dict(qualities))])


def cpu_ms(work: Callable[[], object]) -> str:
    times = []
    for _ in range(5):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return f"{1000 * median(times):.1f} ms"


def speed(folder: Path) -> None:
    landmarks = {direction: landmarks_of(direction, FULL_HD) for direction in DIRECTIONS}
    views = []
    for n, direction in enumerate(DIRECTIONS):
        for seed, (name, metres) in enumerate((("clear", 50_000), ("last", 3500), ("now", 3000))):
            picture, truth = draw_view(direction, metres, size=FULL_HD, seed=seed)
            cv2.imwrite(str(folder / f"{direction}-{name}.jpg"), picture)
        marks = tuple(Mark(landmark, truth[landmark.name]) for landmark in landmarks[direction])
        views.append(View(direction, 45 * n, marks=marks))

    def load(direction: str, name: str) -> Picture:
        return load_image(folder / f"{direction}-{name}.jpg")

    def prepare() -> dict[str, Reference]:
        return {d: Reference(load(d, "clear"), landmarks[d]) for d in DIRECTIONS}

    def scan(references: dict[str, Reference], last: bool = False) -> None:
        for d in DIRECTIONS:
            sight(load(d, "now"), [references[d]], previous=load(d, "last") if last else None)

    ready = prepare()
    tasks: dict[str, Callable[[], object]] = {
        "decoding alone": lambda: [load(d, "now").shape for d in DIRECTIONS],
        "references prepared": lambda: scan(ready),
        "prepared, reading the previous scan too": lambda: scan(ready, last=True),
        "references read and prepared too": lambda: scan(prepare()),
        "report and decisive landmarks": lambda: (rules.report(views), rules.decisive(views, None)),
    }
    title = "8 simulated full-HD JPEG views, 153 landmarks: CPU time on one thread, median of 5"
    show(title, ((name, cpu_ms(work)) for name, work in tasks.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, metavar="FOLDER")
    data = parser.parse_args().data
    cv2.setNumThreads(1)
    if data:
        torbole(data / "torbole")
        debilt(data / "debilt")
        bad_lens(data / "bad_lens")
    airport()
    with tempfile.TemporaryDirectory() as folder:
        speed(Path(folder))


if __name__ == "__main__":
    main()
