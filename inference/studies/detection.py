"""How well scores part two classes, at one threshold and at all of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass

import numpy as np
from sklearn.metrics import roc_curve


@dataclass(frozen=True)
class Contingency:
    tp: int = 0
    fn: int = 0
    fp: int = 0
    tn: int = 0

    @classmethod
    def of(cls, truth: Iterable[bool], scores: Iterable[float], threshold: float) -> Contingency:
        """A score that reaches the threshold is positive."""
        pairs = Counter(zip(truth, (score >= threshold for score in scores), strict=True))
        return cls(pairs[True, True], pairs[True, False], pairs[False, True], pairs[False, False])

    def __add__(self, other: Contingency) -> Contingency:
        return Contingency(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    @property
    def tpr(self) -> float:
        return self.tp / (self.tp + self.fn)

    @property
    def fpr(self) -> float:
        return self.fp / (self.fp + self.tn)

    @property
    def balanced_accuracy(self) -> float:
        return (self.tpr + 1 - self.fpr) / 2


def recalls(truth: Sequence[bool], scores: Sequence[float]) -> list[tuple[int, float]]:
    """The ROC's corners, as the number of false detections and the best recall at that number."""
    false, true, _ = roc_curve(truth, scores, drop_intermediate=False)
    counts = np.rint(false * (len(truth) - sum(truth))).astype(int)
    return list(dict(zip(counts.tolist(), true.tolist(), strict=True)).items())


def recall_at(truth: Sequence[bool], scores: Sequence[float], false_detections: int) -> float:
    """At the lowest threshold that gives no more false detections. Tied scores pass together."""
    return max(recall for count, recall in recalls(truth, scores) if count <= false_detections)


def best_threshold(truth: Sequence[bool], scores: Sequence[float]) -> float:
    """By balanced accuracy. It lies midway between two scores, to leave room on both sides."""
    false, true, levels = roc_curve(truth, scores, drop_intermediate=False)
    best = 1 + int(np.argmax((true - false)[1:]))  # the first level is infinite
    return float(levels[best : best + 2].mean())
