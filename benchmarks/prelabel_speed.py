"""Pre-labelling, from files to saved predictions, beside a plain PyTorch loop.

The plain loop is a tutorial's: Pillow, torchvision's transforms, batches of 32, single precision,
every core. Skysift also makes and saves a heat map for each picture, and starts with an empty
feature cache. Both use CUDA if there is one, and both are warmed up first. The pictures are
simulated composites. The backbones' weights are nearly untrained, which does not affect speed.
"""

from __future__ import annotations

import argparse
import json
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import timm
import torch
import torchvision
from PIL import Image
from torchvision import transforms

from benchmarks.trials import fit, guess, keyed, parse, simulated
from inference import folders
from inference.catalogue import CATALOGUE, IMAGENET_MEAN, IMAGENET_STD
from inference.prediction import Predictor
from inference.recipes import BACKBONES, recipe_for
from inference.records import Example, Guess
from inference.trunks import OPTIONS
from labeling.batches import batches
from labeling.media.image import load_image
from labeling.simulator.labelled import CLASSES

BATCH = 32
BASELINE = "densenet161"
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
TRANSFORM = transforms.Compose(
    [
        transforms.Resize((224, 224)),
        transforms.ToTensor(),
        transforms.Normalize(IMAGENET_MEAN, IMAGENET_STD),
    ]
)


def plain_network(name: str) -> torch.nn.Module:
    backbone = CATALOGUE[name]
    create = timm.create_model if backbone.repository else torchvision.models.get_model
    options = OPTIONS.get(backbone.architecture, {})
    return create(backbone.architecture, num_classes=len(CLASSES), **options).to(DEVICE).eval()


def plain_batches(examples: Sequence[Example]) -> Iterator[tuple[torch.Tensor, list[Example]]]:
    for batch in batches(examples, BATCH):
        pixels = [TRANSFORM(Image.open(each.picture.path).convert("RGB")) for each in batch]
        yield torch.stack(pixels).to(DEVICE), batch


@torch.no_grad()
def plain_prediction(network: torch.nn.Module, saved: Path, examples: Sequence[Example]) -> None:
    with saved.open("w") as file:
        for pixels, _ in plain_batches(examples):
            file.writelines(json.dumps(row) + "\n" for row in network(pixels).softmax(1).tolist())


def plain_training(network: torch.nn.Module, epochs: int, examples: Sequence[Example]) -> None:
    optimiser = torch.optim.SGD(network.train().parameters(), 0.01)
    for pixels, batch in (each for _ in range(epochs) for each in plain_batches(examples)):
        targets = torch.tensor([CLASSES.index(each.label) for each in batch], device=DEVICE)
        optimiser.zero_grad()
        loss = torch.nn.functional.cross_entropy(network(pixels), targets)
        loss.backward()
        optimiser.step()
        loss.item()


def prelabel(predictor: Predictor, saved: Path, examples: Sequence[Example]) -> None:
    with saved.open("w") as file:
        for each in predictor.predict((e.picture for e in examples), explain=True):
            assert isinstance(each, Guess) and each.heat is not None
            file.write(json.dumps([each.label, each.scores, each.heat.tobytes().hex()]) + "\n")


def rate(work: Callable[[Sequence[Example]], object], examples: Sequence[Example]) -> float:
    """Pictures a second, after a first batch that is not timed."""
    work(examples[:BATCH])
    start = time.perf_counter()
    work(examples[BATCH:])
    return (len(examples) - BATCH) / (time.perf_counter() - start)


def enlarged(example: Example, size: Sequence[int], folder: Path) -> Example:
    """With fresh grain, since a PNG's size and its time to decode are mostly those of its noise."""
    pixels = cv2.resize(load_image(example.picture.path), size)
    grain = np.random.default_rng(0).integers(0, 5, pixels.shape, np.uint8)
    cv2.imwrite(str(folder / example.picture.path.name), cv2.add(pixels, grain))
    return replace(example, picture=keyed(folder / example.picture.path.name))


def row(name: str, plain: float, ours: float) -> None:
    print(f"| {name} | {plain:.1f} | {ours:.1f} | {ours / plain:.1f} |", flush=True)


def compare_training(name: str, examples: Sequence[Example], scratch: Path) -> None:
    """Also how often the fast path picks the class that single precision picks."""
    examples, epochs = [replace(each, split="train") for each in examples], 5
    recipe = replace(recipe_for("lightning", "lightning-paper", backbone=name), sgd_rate=0.01)
    folder, network = scratch / "trained", plain_network(name)
    fit(replace(recipe, epochs=1), examples[:BATCH], None, folder, scratch)
    seconds = fit(replace(recipe, epochs=epochs), examples, None, folder, scratch)
    plain = epochs * rate(partial(plain_training, network, epochs), examples)
    row(f"{name}, training", plain, epochs * len(examples) / seconds)
    model, same = folders.load(folder)[0].to(DEVICE), 0
    for example, fast in zip(examples, guess(folder, examples, scratch), strict=True):
        pixels = torch.from_numpy(model.look(load_image(example.picture.path))["pixels"])
        with torch.no_grad():
            same += model.classes[model({"pixels": pixels[None].to(DEVICE)}).argmax()] == fast.label
    print(f"The same top class as in single precision: {same} of {len(examples)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backbones", nargs="*", choices=BACKBONES, default=BACKBONES)
    parser.add_argument("--pictures", type=int, default=BATCH, help="timed, for each backbone")
    parser.add_argument("--size", type=int, nargs=2, metavar=("W", "H"), help="default: 640 480")
    parser.add_argument("--train", choices=BACKBONES, help="also time training, with this one")
    options = parse(parser)
    seeds = range(max(100, (options.pictures + BATCH) // len(CLASSES) + 1))
    examples = simulated("lightning", CLASSES, seeds, options.cache)
    with tempfile.TemporaryDirectory() as name:
        scratch, saved = Path(name), Path(name, "predictions.jsonl")
        if options.size:
            examples = [enlarged(each, options.size, scratch) for each in examples]
        few = examples[: BATCH + options.pictures]
        print(f"On the {DEVICE}, with {torch.get_num_threads()} threads; pictures a second")
        print("| Model | Plain loop | Skysift | Ratio |\n|---|---|---|---|")
        fit(recipe_for("lightning"), few, None, scratch / "default", scratch / "taught")
        default = partial(prelabel, Predictor(scratch / "default", scratch / "fresh"), saved)
        baseline = rate(partial(plain_prediction, plain_network(BASELINE), saved), few)
        row(f"Default, against {BASELINE}", baseline, rate(default, examples))
        row("The same, features cached", baseline, rate(default, examples))
        for backbone in options.backbones:
            recipe = recipe_for("lightning", "lightning-paper", backbone=backbone, epochs=1)
            fit(replace(recipe, sgd_rate=1e-4), few[:2], None, scratch / "network", scratch)
            ours = rate(partial(prelabel, Predictor(scratch / "network"), saved), few)
            row(
                backbone, rate(partial(plain_prediction, plain_network(backbone), saved), few), ours
            )
        if options.train:
            compare_training(options.train, examples, scratch)


if __name__ == "__main__":
    main()
