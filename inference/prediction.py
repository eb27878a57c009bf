"""The one predictor."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import torch

from inference import folders
from inference.hardware import Arrays, Hardware
from inference.model import Finding
from inference.reading import Reader
from inference.records import Guess, Picture, Unreadable


class Predictor:
    """A trained model, from its folder alone. With a `cache`, each keyed picture is read once."""

    def __init__(self, folder: Path, cache: Path | None = None) -> None:
        model, card = folders.load(folder)
        self.classes, self.recipe, self._calibration = card.classes, card.recipe, card.calibration
        self._hardware = Hardware()
        self._model = self._hardware.place(model).requires_grad_(False)
        if not model.cached:
            model.trunk = model.trunk.for_inference(self._hardware.precision)
        self._reader = Reader(model, self._hardware, cache)

    def predict(
        self, pictures: Iterable[Picture], *, explain: bool = False
    ) -> Iterator[Guess | Unreadable]:
        """A result for each picture, in order, as they become ready. `explain` adds heat maps."""
        return self._reader.apply(partial(self._judge, explain=explain), pictures)

    def _judge(self, pictures: Sequence[Arrays], explain: bool) -> list[Guess]:
        parts = self._hardware.in_parts(partial(self._find, explain=explain), pictures)
        return [self._guess(finding) for part in parts for finding in part]

    def _find(self, pictures: Sequence[Arrays], explain: bool) -> list[Finding]:
        with torch.no_grad():
            return self._model.find(self._hardware.stack(pictures), explain)

    def _guess(self, finding: Finding) -> Guess:
        scores = self._calibration.scores(finding.logits)
        named = dict(zip(self.classes, scores.tolist(), strict=True))
        return Guess(self.classes[scores.argmax()], named, finding.box, finding.heat)
