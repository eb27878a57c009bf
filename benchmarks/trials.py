"""What the model benchmarks share: labelled pictures, and a timed run of the trainer."""

from __future__ import annotations

import argparse
import hashlib
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import cv2
import torch
from torchvision.ops import box_convert, box_iou

import labeling.simulator
from inference.prediction import Predictor
from inference.recipes import Recipe
from inference.records import Box, Example, Guess, Picture
from inference.training import train
from labeling.media.pixels import Pixels
from labeling.simulator.labelled import draw_sample
from labeling.simulator.tle import draw_tle

Draw = Callable[[str, int], tuple[Pixels, tuple[Box, ...]]]
DRAW: dict[str, Draw] = {
    "lightning": lambda label, seed: (draw_sample(label, seed), ()),
    "tle": draw_tle,
}
VAL_EVERY = 6  # the application's 15 to 70, about


def parse(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Adds the options that all share, and applies them."""
    parser.add_argument(
        "--cache",
        type=Path,
        default=Path(tempfile.gettempdir(), "skysift-benchmarks"),
        help="where simulated pictures and features are kept between runs",
    )
    parser.add_argument("--threads", type=int, help="default: one for each core")
    options = parser.parse_args()
    if options.threads:
        torch.set_num_threads(options.threads)
        cv2.setNumThreads(options.threads)
    return options


def keyed(path: Path) -> Picture:
    return Picture(path, hashlib.sha256(path.read_bytes()).hexdigest())


def simulated(workflow: str, labels: Sequence[str], seeds: range, cache: Path) -> list[Example]:
    """A picture for each label and seed, drawn once for each version of the simulator."""
    sources = sorted(Path(labeling.simulator.__file__).parent.glob("*.py"))
    version = hashlib.sha256(b"".join(each.read_bytes() for each in sources)).hexdigest()[:12]
    folder = cache / f"{workflow}-{version}"
    folder.mkdir(parents=True, exist_ok=True)
    wanted = [(label, seed) for seed in seeds for label in labels]
    missing = [one for one in wanted if not (folder / f"{one[0]}-{one[1]}.boxes").exists()]
    if missing:
        with ProcessPoolExecutor() as pool:
            list(pool.map(partial(_draw, workflow, folder), *zip(*missing, strict=True)))
    examples = []
    for label, seed in wanted:
        path, note = (folder / f"{label}-{seed}.{end}" for end in ("png", "boxes"))
        rows = (map(int, line.split()) for line in note.read_text().splitlines())
        boxes = tuple((x, y, width, height) for x, y, width, height in rows)
        split = "val" if seed % VAL_EVERY == VAL_EVERY - 1 else "train"
        examples.append(Example(keyed(path), label, split, boxes))
    return examples


def _draw(workflow: str, folder: Path, label: str, seed: int) -> None:
    pixels, boxes = DRAW[workflow](label, seed)
    cv2.imwrite(str(folder / f"{label}-{seed}.png"), pixels)
    lines = (" ".join(map(str, box)) + "\n" for box in boxes)
    (folder / f"{label}-{seed}.boxes").write_text("".join(lines))


def fit(
    recipe: Recipe, examples: Sequence[Example], background: str | None, folder: Path, cache: Path
) -> float:
    """Trains, and returns the seconds that it took."""
    start = time.perf_counter()
    left_out = train(
        recipe,
        examples,
        background=background,
        folder=folder,
        cache=cache,
        progress=lambda *_: None,
    )
    if left_out:
        raise SystemExit(f"{left_out[0][0].path}: {left_out[0][1]}")
    return time.perf_counter() - start


def guess(folder: Path, examples: Sequence[Example], cache: Path) -> list[Guess]:
    guesses = []
    results = Predictor(folder, cache).predict(each.picture for each in examples)
    for example, result in zip(examples, results, strict=True):
        if not isinstance(result, Guess):
            raise SystemExit(f"{example.picture.path}: {result.cause}")
        guesses.append(result)
    return guesses


def overlap(found: Box | None, truths: Sequence[Box]) -> float:
    """The best intersection over union with any true box."""
    if not (found and truths):
        return 0.0
    boxes = box_convert(torch.tensor([found, *truths]), "xywh", "xyxy")
    return float(box_iou(boxes[:1], boxes[1:]).max())
