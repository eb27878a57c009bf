"""TLE or not, on stations that the model has never seen.

Each station is held out in turn, and the default recipe trains on the others. An event counts as
found only if the centre of its predicted box is within 32 pixels of a true box. The mean is over
the stations that have both classes.
"""

from __future__ import annotations

import argparse
import csv
import math
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median

from benchmarks.trials import VAL_EVERY, fit, guess, keyed, overlap, parse
from inference.recipes import recipe_for
from inference.records import Box, Example

BACKGROUND = "No TLE"
TOLERANCE = 32  # pixels


def read_examples(folder: Path) -> list[Example]:
    """From the folder's labels.csv, each with its station as its group."""
    rows = defaultdict(list)
    with (folder / "labels.csv").open(newline="") as table:
        for row in csv.DictReader(table):
            rows[row["file"]].append(row)
    examples = []
    for at, (name, own) in enumerate(rows.items()):
        boxes = tuple(
            (int(row["x"]), int(row["y"]), int(row["width"]), int(row["height"]))
            for row in own
            if row["width"]
        )
        split = "train" if at % VAL_EVERY else "val"
        picture = keyed(folder / name)
        examples.append(Example(picture, own[0]["label"], split, boxes, own[0]["station"]))
    return examples


def is_placed(found: Box | None, truths: Sequence[Box]) -> bool:
    if not found:
        return False
    x, y = found[0] + found[2] / 2, found[1] + found[3] / 2
    return any(
        math.hypot(max(left - x, x - left - wide, 0), max(top - y, y - top - tall, 0)) <= TOLERANCE
        for left, top, wide, tall in truths
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with labels.csv")
    parser.add_argument("--seeds", type=int, default=3, help="trainings for each station")
    options = parse(parser)
    examples, features = read_examples(options.data), options.cache / "station-features"
    if features.exists():
        print(f"Features are cached already. To time a first training, remove {features}")
    with tempfile.TemporaryDirectory() as name:
        scratch, recipe = Path(name), recipe_for("tle")
        for turn in ("Training", "Retraining"):
            seconds = fit(recipe, examples, BACKGROUND, scratch / turn, features)
            print(f"{turn} on all {len(examples)} images, imports aside: {seconds:.1f} s")
        print("| Held out | Seed | Events found | Empty, called so | Balanced | Median IoU |")
        print("|---|---|---|---|---|---|")
        balanced = []
        for station in sorted({each.group for each in examples}):
            held = [each for each in examples if each.group == station]
            rest = [each for each in examples if each.group != station]
            for seed in range(options.seeds):
                folder = scratch / f"held-{station}-{seed}"
                fit(replace(recipe, seed=seed), rest, BACKGROUND, folder, features)
                pairs = list(zip(held, guess(folder, held, features), strict=True))
                events = [(g.box, e.boxes) for e, g in pairs if e.label != BACKGROUND]
                found = [is_placed(*each) for each in events]
                empty = [g.label == BACKGROUND for e, g in pairs if e.label == BACKGROUND]
                score = "-"
                if found and empty:
                    balanced.append((fmean(found) + fmean(empty)) / 2)
                    score = f"{balanced[-1]:.3f}"
                iou = median([overlap(*each) for each in events if is_placed(*each)] or [0])
                counts = f"{sum(found)}/{len(found)} | {sum(empty)}/{len(empty)}"
                print(f"| {station} | {seed} | {counts} | {score} | {iou:.2f} |", flush=True)
        print(f"Mean balanced accuracy: {fmean(balanced):.3f}")


if __name__ == "__main__":
    main()
