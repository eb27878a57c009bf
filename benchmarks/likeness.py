"""Likeness and near-duplicates, beside a plain perceptual hash (64 bits, from a 32x32 DCT).

python -m benchmarks.likeness [--data FOLDER] [--searches 100000]

Precision at 10 is the mean over classes. With --data, a picture's neighbours come only from other
stations, since a station's own sky gives its labels away. Each picture gets one altered copy, and
any other pair that is grouped counts as false, though real folders may hold true copies.
"""

import argparse
import csv
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from benchmarks.fabricated import use_home
from labeling.likeness.distances import distances_from
from labeling.media.image import load_image
from labeling.media.pixels import Pixels
from labeling.simulator import labelled, tle

HASH_BITS_APART = 4  # or fewer, for a copy
ALTERATIONS = {
    "JPEG 60": lambda p: cv2.imdecode(
        cv2.imencode(".jpg", p, [cv2.IMWRITE_JPEG_QUALITY, 60])[1], 1
    ),
    "half size": lambda p: cv2.resize(p, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA),
    "mirrored": lambda p: cv2.flip(p, 1),
    "brightened": lambda p: cv2.convertScaleAbs(p, alpha=1.3, beta=10),
}


@dataclass(frozen=True)
class Shown:
    pixels: Pixels
    label: str
    source: object  # pictures of one source are not each other's neighbours


def one_camera(seeds: range) -> Iterator[Shown]:
    """Every class on each night's sky, so that only the event tells eight pictures apart."""
    for seed in seeds:
        for label in tle.CLASSES:
            yield Shown(tle.photograph(label, seed)[0], label, seed)


def composites(seeds: range) -> Iterator[Shown]:
    for seed in seeds:
        for label in labelled.CLASSES:
            yield Shown(labelled.draw_sample(label, seed), label, seed // labelled.SEEDS_PER_SCENE)


def real(folder: Path) -> Iterator[Shown]:
    with (folder / "labels.csv").open(newline="") as table:
        rows = {row["file"]: row for row in csv.DictReader(table)}
    for name, row in rows.items():
        yield Shown(load_image(folder / name), row["label"], row.get("station") or name)


def perceptual_hash(picture: Pixels) -> np.ndarray:
    grey = cv2.resize(
        cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), (32, 32), None, 0, 0, cv2.INTER_AREA
    )
    low = cv2.dct(grey.astype(np.float32))[:8, :8].ravel()
    return low > np.median(low)


def precision(apart: np.ndarray, labels: np.ndarray, sources: np.ndarray) -> float:
    apart = np.where(sources[:, None] == sources, np.inf, apart)
    ties = np.random.default_rng(0).random(apart.shape)
    hits = (labels[np.lexsort((ties, apart))[:, :10]] == labels[:, None]).mean(axis=1)
    return float(np.mean([hits[labels == label].mean() for label in set(labels)]))


def report(title: str, workflow: str, pictures: Iterator[Shown]) -> None:
    from annotation.similarity.describing import description_of

    labels, sources, described, hashes, spent = [], [], [], [], 0.0
    for number, one in enumerate(pictures):
        labels.append(one.label)
        sources.append(str(one.source))
        alter = list(ALTERATIONS.values())[number % 13 % len(ALTERATIONS)]
        for pixels in (one.pixels, alter(one.pixels)):  # originals get even places, copies odd
            hashes.append(perceptual_hash(pixels))
            spent -= time.process_time()
            described.append(description_of(pixels, workflow == "lightning"))
            spent += time.process_time()
    count, bits = len(labels), np.array(hashes, np.float32)
    kinds = np.array(list(ALTERATIONS))[np.arange(count) % 13 % len(ALTERATIONS)]
    hash_apart = bits @ (1 - bits).T + (1 - bits) @ bits.T
    looks, firsts = np.array([one.look for one in described[::2]]), group(workflow, described)
    methods = {
        "Skysift": (np.array([distances_from(x, looks) for x in looks]), firsts[:, None] == firsts),
        "hash": (hash_apart[::2, ::2], hash_apart <= HASH_BITS_APART),
    }
    for method, (apart, same) in methods.items():
        found, pairs = same[::2, 1::2].diagonal(), np.triu(same[::2, ::2], 1)
        cells = [f"{precision(apart, np.array(labels), np.array(sources)):.2f}"]
        cells += [f"{found[kinds == kind].mean():.0%}" for kind in ALTERATIONS]
        cells += [pairs.sum(), (pairs & (np.array(labels)[:, None] != labels)).sum()]
        print(f"| {title} ({count}) | {method} | {' | '.join(map(str, cells))} |", flush=True)
    chance = 1 / len(set(labels))
    print(f"| {1000 * spent / len(described):.1f} ms of CPU each | chance | {chance:.2f} |")


def fill(workflow: str, described: list):
    """A project with an item for each description, and the items' ids."""
    from annotation.core.decisions import add_items
    from annotation.core.models import Item, Project
    from annotation.core.projects import create_project
    from annotation.similarity.describing import save
    from labeling.batches import batches

    project = create_project(f"likeness-{Project.objects.count()}", workflow)
    asset, unit = project.assets.create(size=0, modified_ns=0), project.units.create()
    ids = [
        i.pk for i in add_items(Item(project=project, unit=unit, asset=asset) for _ in described)
    ]
    for batch in batches(zip(ids, described, strict=True), 2000):
        save(project, dict(batch))
    return project, ids


def group(workflow: str, described: list) -> np.ndarray:
    """For each description, the first item of its group."""
    from annotation.similarity.comparing import compare_new
    from annotation.similarity.search import copies

    project, ids = fill(workflow, described)
    compare_new(project, lambda _: None)
    firsts = {item: own[0] for own in copies(project, ids) for item in own}
    return np.array([firsts.get(item, item) for item in ids])


def time_searches(count: int) -> None:
    """One simulated sky, with a few random specks in each picture. Every other one is a copy."""
    from annotation.similarity.comparing import compare_new
    from annotation.similarity.describing import Description, description_of
    from annotation.similarity.index import ensure
    from annotation.similarity.search import copies, most_like

    rng, sky = np.random.default_rng(0), description_of(tle.draw_tle(tle.NO_TLE, 0)[0], False)
    described = []
    for _ in range(count // 2):
        cells = sky.cells.astype(np.int16)
        cells[rng.integers(768, size=3)] += 90
        for _ in range(2):
            noisy = (cells + rng.integers(-3, 4, len(cells))).clip(0, 255).astype(np.uint8)
            described.append(Description(noisy, sky.look + rng.normal(0, 0.3, len(sky.look))))
    project, ids = fill("tle", described)
    for name, call in {
        "Comparing them all, in the job": lambda: compare_new(project, lambda _: None),
        "ensure": lambda: ensure(project),
        "most_like": lambda: most_like(project, ids[7], ids),
        "copies": lambda: copies(project, ids),
    }.items():
        start, result = time.process_time(), call()
        print(f"{name}: {1000 * (time.process_time() - start):.0f} ms of CPU for {count:,} items")
    found = sum((own[0] - ids[0]) % 2 == 0 and own[0] + 1 in own for own in result)
    print(f"{found:,} of the {count // 2:,} pairs were found")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of real pictures, with labels.csv")
    parser.add_argument("--each", type=int, default=24, help="simulated pictures of each class")
    parser.add_argument("--searches", type=int, default=0, help="also time this many items")
    args = parser.parse_args()
    seeds = range(2_000_000, 2_000_000 + args.each)
    with tempfile.TemporaryDirectory() as home:
        use_home(Path(home))
        print(f"| Pictures | Method | Precision at 10 | {' | '.join(ALTERATIONS)} ", end="")
        print(f"| False pairs | Of two classes |\n{'|---' * (5 + len(ALTERATIONS))}|")
        if seeds:
            report("Simulated TLEs", "tle", one_camera(seeds))
            report("Simulated lightning", "lightning", composites(seeds))
        if args.data:
            report(args.data.name, "tle", real(args.data))
        if args.searches:
            time_searches(args.searches)


if __name__ == "__main__":
    main()
