"""Runs a study's cells, and keeps each one's outcome so that none is ever run twice."""

from __future__ import annotations

import json
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import torch

from inference.folders import CARD
from inference.metrics import Report, evaluate
from inference.prediction import Predictor
from inference.reading import digest
from inference.recipes import Recipe
from inference.records import Epoch, Example, Guess, ModelError, Picture
from inference.studies.cases import Split
from inference.threads import in_parallel
from inference.training import train
from labeling.files import write_whole

Item = TypeVar("Item")
Result = TypeVar("Result")
TRAINING_SHARE = 0.9  # of a cell's progress; testing is the rest


@dataclass(frozen=True)
class Cell:
    title: str
    recipe: Recipe
    split: Split
    explain: bool = False  # keep the test pictures' heat maps
    obstacle: str = ""  # why it cannot be run, if its study knows


@dataclass(frozen=True)
class Outcome:
    """A cell's model on its test pictures."""

    classes: list[str]
    truth: list[str]
    scores: dict[int, list[dict[str, float]]]  # for each epoch at which a model was kept
    epochs: list[Epoch]
    seconds: float  # of training, over all attempts
    heats: list[list[list[int]]] = field(default_factory=list)

    def report(self) -> Report:
        return evaluate(self.classes, self.truth, self.scores[len(self.epochs)])

    def chances(self, name: str, epoch: int | None = None) -> list[float]:
        return [each[name] for each in self.scores[epoch or len(self.epochs)]]


class Bench:
    """`progress` is told the share done, at least every few seconds, and may raise to cancel."""

    def __init__(self, folder: Path, progress: Callable[[float], None]) -> None:
        self.outcomes, self.scratch = folder / "cells", folder / "scratch"
        self.progress = progress
        self.steps = 1  # the study says how many: one for each `run` and `advance`
        self.unmeasured: dict[str, str] = {}  # each cell's title, with the reason
        self.measured = 0
        self.unreadable = 0  # labelled pictures
        self._done = 0

    def run(self, cell: Cell, prepare: Callable[[], object] = lambda: None) -> Outcome | None:
        """None if it is unmeasured. `prepare` makes its pictures, and is called only if need be."""
        parts = [[(case.key, case.label) for case in part] for part in cell.split.parts]
        name = digest(repr((cell.recipe, parts, cell.explain)).encode())
        path, folder = self.outcomes / f"{name}.json", self.scratch / name
        reason = cell.obstacle or cell.split.shortage(cell.recipe.class_of)
        if not (reason or path.exists()):
            prepare()
            try:
                write_whole(path, json.dumps(asdict(self._measure(cell, folder))).encode())
                shutil.rmtree(folder)
            except ModelError as error:
                reason = str(error)
        self.advance()
        if reason:
            self.unmeasured[cell.title] = reason
            return None
        self.measured += 1
        fields = json.loads(path.read_bytes())
        fields["scores"] = {int(epoch): each for epoch, each in fields["scores"].items()}
        return Outcome(**fields | {"epochs": [Epoch(**each) for each in fields["epochs"]]})

    def each(self, work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """Work on pictures, on all cores and in order."""
        for result in in_parallel(work, items, torch.get_num_threads()):
            self.reach(0)
            yield result

    def advance(self) -> None:
        self._done += 1
        self.reach(0)

    def remember(self, name: str, work: Callable[[], Any]) -> Any:
        """What `work` returns, which must suit JSON, kept until the study ends."""
        path = self.scratch / f"{name}.json"
        if not path.exists():
            write_whole(path, json.dumps(work()).encode())
        return json.loads(path.read_bytes())

    def clear(self) -> None:
        """Only the outcomes stay."""
        shutil.rmtree(self.scratch, ignore_errors=True)

    def reach(self, share: float) -> None:
        """Of the present step."""
        self.progress(min((self._done + share) / self.steps, 1))

    def _measure(self, cell: Cell, folder: Path) -> Outcome:
        epochs, seconds = self._train(cell, folder)
        models = {int(card.parent.name[6:]): card.parent for card in folder.glob(f"epoch-*/{CARD}")}
        pictures = [Picture(case.path) for case in cell.split.test]
        scores = {}
        for epoch, model in sorted((models | {len(epochs): folder}).items()):
            predictor, guesses = Predictor(model), []
            for guess in predictor.predict(pictures, explain=cell.explain):
                self.reach(TRAINING_SHARE)
                if not isinstance(guess, Guess):
                    raise ModelError(f"A test picture can no longer be read: {guess.cause}")
                guesses.append(guess)
            scores[epoch] = [guess.scores for guess in guesses]
        truth = [cell.recipe.class_of(case.label) for case in cell.split.test]
        heats = [guess.heat.tolist() for guess in guesses if guess.heat is not None]
        return Outcome(list(predictor.classes), truth, scores, epochs, seconds, heats)

    def _train(self, cell: Cell, folder: Path) -> tuple[list[Epoch], float]:
        clock = folder / "seconds"
        earlier = float(clock.read_text()) if clock.exists() else 0.0
        start = time.monotonic() - earlier
        done: list[Epoch] = []

        def progress(share: float, epochs: Sequence[Epoch]) -> None:
            if len(epochs) != len(done):
                done[:] = epochs
                write_whole(clock, str(time.monotonic() - start).encode())
            self.reach(TRAINING_SHARE * share)

        examples = [
            Example(Picture(case.path, case.key), case.label, name)
            for name, part in (("train", cell.split.train), ("val", cell.split.val))
            for case in part
        ]
        train(
            cell.recipe, examples, background=None, folder=folder, cache=folder, progress=progress
        )
        return done, time.monotonic() - start
