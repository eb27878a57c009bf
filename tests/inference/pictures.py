"""Tiny labelled pictures, and a short way to train on them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from inference.prediction import Predictor
from inference.recipes import Recipe, recipe_for
from inference.records import Box, Epoch, Example, Guess, Picture
from inference.training import train

WIDTH, HEIGHT = 160, 120
PROBE = replace(recipe_for("lightning"), size=96, epochs=4, epoch_size=512)
FINDER = replace(recipe_for("tle"), epochs=5, epoch_size=256)
NETWORK = replace(
    recipe_for("tle", "tle-paper", backbone="resnet18", epochs=3),
    size=32,
    stages=1,
    batch=4,
    adam_rate=1e-2,
    checkpoint_epochs=2,
)


def draw(label: str, seed: int) -> tuple[np.ndarray, tuple[Box, ...]]:
    """A noisy sky with stars, and for some labels a light in the middle (green) channel."""
    rng = np.random.default_rng([seed, *label.encode()])
    picture = rng.normal(30, 2, (HEIGHT, WIDTH, 3))
    picture[rng.integers(HEIGHT, size=6), rng.integers(WIDTH, size=6)] = 200
    x, y = int(rng.integers(10, WIDTH - 50)), int(rng.integers(10, HEIGHT - 50))
    light = np.zeros((HEIGHT, WIDTH))
    if label == "Streaks":
        light[y : y + 36, x : x + 36 : 7] = 170
    if label == "Disc":
        cv2.circle(light, (x + 18, y + 18), 17, 120, cv2.FILLED)
    picture[..., 1] += cv2.GaussianBlur(light, (0, 0), 1)
    return picture.clip(0, 255).astype(np.uint8), ((x, y, 36, 36),) if light.any() else ()


def examples_of(
    folder: Path, labels: Sequence[str], seeds: range, split: str = "train"
) -> list[Example]:
    folder.mkdir(exist_ok=True)
    examples = []
    for seed in seeds:
        for label in labels:
            pixels, boxes = draw(label, seed)
            path = folder / f"{label}-{seed}.png"
            cv2.imwrite(str(path), pixels)
            examples.append(Example(Picture(path, path.stem), label, split, boxes))
    return examples


def fit(recipe: Recipe, examples: Sequence[Example], folder: Path, **options) -> list[Epoch]:
    """Trains into `folder`, with the cache beside it, and returns the epochs."""
    reports = []
    defaults = {
        "background": "Empty",
        "cache": folder.with_name("cache"),
        "progress": lambda share, epochs: reports.append(epochs),
    }
    train(recipe, examples, folder=folder, **defaults | options)
    return list(reports[-1]) if reports else []


def guesses(folder: Path, examples: Sequence[Example], cache: Path | None = None) -> list[Guess]:
    pictures = (each.picture for each in examples)
    return list(Predictor(folder, cache).predict(pictures, explain=True))


def hottest(guess: Guess) -> tuple[float, float]:
    row, column = np.unravel_index(guess.heat.argmax(), guess.heat.shape)
    return (column + 0.5) / guess.heat.shape[1] * WIDTH, (row + 0.5) / guess.heat.shape[0] * HEIGHT


def is_near(point: tuple[float, float], box: Box, margin: float = 0) -> bool:
    return all(box[k] - margin <= point[k] <= box[k] + box[k + 2] + margin for k in (0, 1))
