"""The one trainer."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from inference import folders
from inference.calibration import Calibration, cross_entropy
from inference.checkpoints import Checkpoint
from inference.hardware import Batch, Hardware
from inference.lessons import Lesson, Lessons, classes_of
from inference.reading import Reader, digest
from inference.recipes import Recipe
from inference.records import Epoch, Example, ModelError, Picture
from inference.threads import use_one_core
from inference.watch import Progress, Watch

SAMPLE = 512  # training examples from which features are standardised
WATCHED = 1000  # validation examples scored after each epoch; a model that is saved sees them all
READING_SHARE = 0.8  # of the work, about, when features are cached and the epochs are quick

OPTIMISERS: dict[str, Callable[[list[nn.Parameter], Recipe], torch.optim.Optimizer]] = {
    "adam": lambda parameters, recipe: torch.optim.AdamW(
        parameters, recipe.adam_rate, weight_decay=recipe.weight_decay
    ),
    "sgd": lambda parameters, recipe: torch.optim.SGD(
        parameters, recipe.sgd_rate, recipe.momentum, weight_decay=recipe.weight_decay
    ),
}


def train(
    recipe: Recipe,
    examples: Sequence[Example],
    *,
    background: str | None,
    folder: Path,
    cache: Path,
    progress: Progress,
) -> list[tuple[Picture, str]]:
    """Writes a model into `folder`, or goes on with the one that was being trained there.

    `background` is the label for pictures with no event. `progress` is given the share done and
    the epochs so far, twice a second, and may raise to cancel. Returns the pictures that were
    left out as unreadable, each with its cause.
    """
    card = folders.Card(
        recipe, classes_of(recipe, examples), background and recipe.class_of(background)
    )
    watch = Watch(progress)
    watch.report()
    with torch.random.fork_rng(range(torch.cuda.device_count())):
        trainer = watch.run(lambda: _Trainer(card, examples, folder, cache, watch))
        while len(watch.epochs) < recipe.epochs:
            watch.run(trainer.next_epoch)
    watch.progress(1.0, tuple(watch.epochs))
    return trainer.lessons.left_out


class _Trainer:
    def __init__(
        self,
        card: folders.Card,
        examples: Sequence[Example],
        folder: Path,
        cache: Path,
        watch: Watch,
    ) -> None:
        self.recipe = recipe = card.recipe
        self.folder, self.watch, self.hardware = folder, watch, Hardware()
        torch.manual_seed(recipe.seed)
        model = self.hardware.place(folders.build(card, pretrained=recipe.weights != "scratch"))
        self.reading_share = READING_SHARE if model.cached else 0.5 / (recipe.epochs + 1)
        self.lessons = lessons = Lessons(
            examples,
            Reader(model, self.hardware, cache),
            lambda share: watch.reach(share * self.reading_share),
        )
        model.classes = lessons.classes  # less any whose pictures were all unreadable
        model.build_head()
        self.model = self.hardware.place(model)
        if model.cached:
            sample = np.random.default_rng(recipe.seed).permutation(lessons.train)[:SAMPLE]
            model.adapt(self._stack(next(lessons.batches(sample.tolist(), SAMPLE))))
        learning = [each for each in model.parameters() if each.requires_grad]
        self.optimiser = OPTIMISERS[recipe.optimiser](learning, recipe)
        # It skips steps until it has found its scale, so it is used only where it must be.
        halved = self.hardware.precision == torch.float16 and not model.cached
        self.scaler = torch.amp.GradScaler(self.hardware.device.type, enabled=halved)
        facts = (
            card,
            model.version,
            lessons.pictures,
            lessons.boxes,
            lessons.labels,
            lessons.train,
            lessons.val,
        )
        run = digest(repr(facts).encode())
        self.checkpoint = Checkpoint(folder, run, model, self.optimiser, self.scaler)
        watch.epochs = self.checkpoint.restore()

    def next_epoch(self) -> None:
        recipe, number = self.recipe, len(self.watch.epochs) + 1
        if self.model.cached:
            use_one_core()  # a head's layers are too small to share out
        finished = number == recipe.epochs
        kept = recipe.checkpoint_epochs and number % recipe.checkpoint_epochs == 0
        train_loss, train_accuracy = self._learn(number)
        val = self.lessons.val
        logits, targets = self._score(val if finished or kept else val[:: len(val) // WATCHED + 1])
        if not (math.isfinite(train_loss) and np.isfinite(logits).all()):
            raise ModelError(
                f"Training diverged in epoch {number}. Try the other optimiser, or another recipe."
            )
        val_loss = val_accuracy = None
        if len(targets):
            val_loss = float(cross_entropy(logits, targets).mean())
            val_accuracy = float(np.mean(logits.argmax(1) == targets))
        epochs = [
            *self.watch.epochs,
            Epoch(number, train_loss, train_accuracy, val_loss, val_accuracy),
        ]
        if kept:
            folder = self.folder / f"epoch-{number:03}"
            folders.save(folder, self.model, Calibration.fit(logits, targets))
        if finished:
            folders.save(self.folder, self.model, Calibration.fit(logits, targets))
        if finished or not self.model.cached:  # cached features are checkpoint enough
            self.checkpoint.save(epochs, finished=finished)
        self.watch.epochs = epochs

    def _learn(self, number: int) -> tuple[float, float]:
        """One pass, which depends only on the state and the epoch's number: so it resumes."""
        recipe = self.recipe
        rng = np.random.default_rng((recipe.seed, number))
        torch.manual_seed(rng.integers(2**62))
        slowing = recipe.decay ** ((number - 1) // recipe.decay_epochs)
        self.optimiser.param_groups[0]["lr"] = self.optimiser.defaults["lr"] * slowing
        self.model.train()
        order, seen = self.lessons.draw(rng), 0
        totals = torch.zeros(2, device=self.hardware.device)
        for batch in self.lessons.batches(order, recipe.batch):
            done = (number - 1 + seen / len(order)) / recipe.epochs
            self.watch.reach(self.reading_share + (1 - self.reading_share) * done)
            self.optimiser.zero_grad()
            # Parts of a batch add up their gradients, so that the recipe's batch size holds.
            step = partial(self._backward, out_of=len(batch))
            for part in self.hardware.in_parts(step, batch, self.optimiser.zero_grad):
                totals += part
            self.scaler.step(self.optimiser)
            self.scaler.update()
            seen += len(batch)
        if not seen:
            raise ModelError("The pictures can no longer be read. Check their disk and try again.")
        loss, accuracy = (totals / seen).tolist()
        return loss, accuracy

    def _backward(self, part: Sequence[Lesson], out_of: int) -> Tensor:
        targets = self.hardware.send(self._targets(part))
        with self.hardware.mixed_precision(not self.model.cached):
            losses, logits = self.model.loss(self._stack(part), targets)
        self.scaler.scale(losses.sum() / out_of).backward()  # type: ignore[no-untyped-call]
        # Reported as validation's is, without a design's further terms, so that the curves compare.
        loss = nn.functional.cross_entropy(logits.detach(), targets, reduction="sum")
        return torch.stack([loss, (logits.argmax(1) == targets).sum()])

    def _score(self, order: Sequence[int]) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
        self.model.eval()
        logits = [np.zeros((0, len(self.model.classes)), np.float32)]
        targets = [np.zeros(0, np.int64)]
        for batch in self.lessons.batches(order, self.recipe.batch):
            self.watch.reach(0)
            parts = self.hardware.in_parts(self._logits, batch)
            logits.append(torch.cat(parts).float().cpu().numpy())
            targets.append(self._targets(batch))
        return np.concatenate(logits), np.concatenate(targets)

    def _logits(self, part: Sequence[Lesson]) -> Tensor:
        with torch.no_grad(), self.hardware.mixed_precision(not self.model.cached):
            logits: Tensor = self.model(self._stack(part))
        return logits

    def _stack(self, lessons: Sequence[Lesson]) -> Batch:
        return self.hardware.stack([each.arrays for each in lessons])

    def _targets(self, lessons: Sequence[Lesson]) -> NDArray[np.int64]:
        return np.array([self.model.classes.index(each.label) for each in lessons], np.int64)
