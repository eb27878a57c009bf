"""The examples as the trainer takes them: checked once, then served in batches."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from inference.hardware import Arrays
from inference.reading import Reader, digest
from inference.recipes import Recipe
from inference.records import Example, ModelError, Picture, Unreadable
from labeling.batches import batches

MEMORY = 256 * 2**20  # bytes of examples kept at hand; the rest are read again when drawn


@dataclass(frozen=True)
class Lesson:
    arrays: Arrays
    label: str  # the model's class


def classes_of(recipe: Recipe, examples: Sequence[Example]) -> tuple[str, ...]:
    classes = sorted({recipe.class_of(each.label) for each in examples if each.split == "train"})
    if len(classes) < 2:
        has = f"only {classes[0]}" if classes else "none"
        raise ModelError(
            f"Training needs readable examples of at least two classes, and has {has}. "
            "Label more items, then train again."
        )
    return tuple(classes)


def identified(picture: Picture) -> Picture:
    """With a key: its own, or one that changes when the file does."""
    if picture.key:
        return picture
    try:
        status = picture.path.stat()
    except OSError:
        return picture
    facts = (picture.path.resolve(), status.st_size, status.st_mtime_ns)
    return replace(picture, key=digest(repr(facts).encode()))


class Lessons:
    def __init__(
        self, examples: Sequence[Example], reader: Reader, reach: Callable[[float], None]
    ) -> None:
        self.reader, self.recipe = reader, reader.model.recipe
        self.labels = [self.recipe.class_of(each.label) for each in examples]
        self.pictures = [identified(each.picture) for each in examples]
        self.boxes = [each.boxes for each in examples]
        self.left_out: list[tuple[Picture, str]] = []
        self._kept: dict[int, Arrays] = {}
        readable, room = [], MEMORY
        for at, arrays in enumerate(reader.read(self.pictures)):
            reach((at + 1) / len(examples))
            if isinstance(arrays, Unreadable):
                self.left_out.append((examples[at].picture, arrays.cause))
                continue
            readable.append(at)
            room -= sum(each.nbytes for each in arrays.values())
            if room >= 0:
                self._kept[at] = arrays
        self.classes = classes_of(self.recipe, [examples[at] for at in readable])
        self.train, self.val = (
            [at for at in readable if examples[at].split == s and self.labels[at] in self.classes]
            for s in ("train", "val")
        )

    def draw(self, rng: np.random.Generator) -> list[int]:
        """One epoch's examples, in order."""
        labels = [self.labels[at] for at in self.train]
        _, which, counts = np.unique(labels, return_inverse=True, return_counts=True)
        weights = counts[which] ** -float(self.recipe.balance)
        size = self.recipe.epoch_size or len(self.train)
        # At even steps through the weights: each example is drawn as often as is its due.
        order = rng.permutation(len(self.train))
        edges = np.cumsum(weights[order]) / weights.sum()
        drawn = order[np.searchsorted(edges[:-1], (np.arange(size) + rng.random()) / size)]
        return [self.train[at] for at in rng.permutation(drawn)]

    def batches(self, order: Sequence[int], size: int) -> Iterator[list[Lesson]]:
        return batches(self._serve(order), size)

    def _serve(self, order: Sequence[int]) -> Iterator[Lesson]:
        fresh = self.reader.read(self.pictures[at] for at in order if at not in self._kept)
        for at in order:
            arrays = self._kept.get(at) or next(fresh)
            if not isinstance(arrays, Unreadable):  # a file may go while training runs
                boxes = np.array(self.boxes[at] or [(0, 0, 0, 0)], np.float32)
                yield Lesson({**arrays, "boxes": boxes}, self.labels[at])
