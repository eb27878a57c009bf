"""How good a model's scores are, against the truth. No torch."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import auc, roc_curve

ROC_POINTS = 100


@dataclass(frozen=True)
class ClassReport:
    """One class against all others. A rate with nothing to divide by is None."""

    name: str
    support: int
    precision: float | None
    recall: float | None
    specificity: float | None
    f1: float | None
    auc: float | None
    roc: list[list[float]]  # false and true positive rates


@dataclass(frozen=True)
class Report:
    count: int
    accuracy: float | None
    balanced_accuracy: float | None  # both means are over the classes that the truth holds
    macro_f1: float | None
    classes: list[str]  # the model's, then any others in the truth
    confusion: list[list[int]]  # a row for each true class
    per_class: list[ClassReport]


def evaluate(
    classes: Sequence[str], truth: Sequence[str], scores: Sequence[Mapping[str, float]]
) -> Report:
    names = [*classes, *sorted(set(truth) - set(classes))]
    place = {name: at for at, name in enumerate(names)}
    table = np.zeros((len(truth), len(names)))
    confusion = np.zeros((len(names), len(names)), int)
    for row, label, given in zip(table, truth, scores, strict=True):
        row[: len(classes)] = [given.get(name, 0.0) for name in classes]
        confusion[place[label], row.argmax()] += 1
    actual = np.array([place[label] for label in truth], int)
    per_class = [
        _against_rest(name, confusion, at, actual == at, table[:, at]) for name, at in place.items()
    ]
    present = [each for each in per_class if each.support]
    return Report(
        count=len(truth),
        accuracy=_rate(confusion.trace(), len(truth)),
        balanced_accuracy=fmean(each.recall or 0 for each in present) if present else None,
        macro_f1=fmean(each.f1 or 0 for each in present) if present else None,
        classes=names,
        confusion=confusion.tolist(),
        per_class=per_class,
    )


def _against_rest(
    name: str,
    confusion: NDArray[np.int_],
    at: int,
    is_it: NDArray[np.bool_],
    scores: NDArray[np.float64],
) -> ClassReport:
    right, support, called = confusion[at, at], int(confusion[at].sum()), confusion[:, at].sum()
    others = len(is_it) - support
    area, curve = _roc(is_it, scores) if support and others else (None, [])
    return ClassReport(
        name=name,
        support=support,
        precision=_rate(right, called),
        recall=_rate(right, support),
        specificity=_rate(others - (called - right), others),
        f1=_rate(2 * right, support + called),
        auc=area,
        roc=curve,
    )


def _roc(is_it: NDArray[np.bool_], scores: NDArray[np.float64]) -> tuple[float, list[list[float]]]:
    false, true, _ = roc_curve(is_it, scores)
    points = np.column_stack([false, true])
    if len(points) > ROC_POINTS:
        # Evenly along the curve's length, which keeps its steep start.
        points = points[np.unique(np.searchsorted(false + true, np.linspace(0, 2, ROC_POINTS)))]
    return float(auc(false, true)), points.round(5).tolist()


def _rate(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None
