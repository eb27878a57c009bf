"""The TLE paper's study: architectures, optimisers and pretraining, on a split by event."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

from inference.metrics import Report
from inference.recipes import RECIPES, Recipe
from inference.studies import leak, published
from inference.studies.bench import Bench, Cell, Outcome
from inference.studies.cases import Case, draw_split, thinned
from inference.studies.document import (
    UNMEASURED,
    Block,
    Details,
    Plot,
    Section,
    Table,
    Value,
    percent,
)
from inference.studies.findings import Findings, census, curve, settings
from inference.studies.shrinking import shrunk
from labeling.tle.bilateral import denoise

NAMES = {
    "resnet50": "ResNet50",
    "resnet18": "ResNet18",
    "googlenet": "GoogLeNet",
    "squeezenet": "SqueezeNet",
    "vit": "ViT",
}
OPTIMISERS = {"adam": "Adam", "sgd": "SGD"}
# The pictures are filtered once, before they are shrunk. The paper trains on 250 of each of 7.
PAPER = replace(
    RECIPES["tle-paper"], input="picture", epoch_size=1750, balance=1.0, checkpoint_epochs=None
)


@dataclass(frozen=True)
class Size:
    recipe: Recipe
    most: int  # pictures
    leak: leak.Size
    backbones: Sequence[str] = tuple(NAMES)


FULL = Size(PAPER, 20_000, leak.Size(PAPER, originals=529, copies=3500))
_TRIAL = replace(
    PAPER,
    size=48,
    stages=2,
    batch=16,
    epochs=6,
    epoch_size=256,
    adam_rate=1e-3,
    sgd_rate=1e-2,
    decay=0.75,
)
QUICK = Size(
    _TRIAL, 600, leak.Size(replace(_TRIAL, stages=3, epochs=8), originals=160, copies=1050)
)


@dataclass(frozen=True)
class Trial:
    cell: Cell
    outcome: Outcome | None
    accuracy: float  # the paper's
    seconds: int | None


def study(bench: Bench, cases: Sequence[Case], size: Size) -> Findings:
    grid = [key for key in published.TLE_ACCURACY if key[1] in size.backbones]
    bench.steps = 1 + len(grid) * len(OPTIMISERS) + leak.STEPS
    used = shrunk(bench, thinned(cases, size.most), size.recipe.size, denoise)
    split = draw_split(used, leak.SHARES)
    trials = []
    for key, (at, optimiser) in product(grid, enumerate(OPTIMISERS)):
        weights, backbone = key
        recipe = replace(size.recipe, backbone=backbone, weights=weights, optimiser=optimiser)
        cell = Cell(
            f"{NAMES[backbone]}, {OPTIMISERS[optimiser]}, {leak.STARTS[weights]}", recipe, split
        )
        seconds = published.TLE_SECONDS.get(key, (None, None))[at]
        trials.append(Trial(cell, bench.run(cell), published.TLE_ACCURACY[key][at], seconds))
    reports = {one.cell.title: one.outcome.report() for one in trials if one.outcome}
    return Findings(
        [census(cases, used, split, published.TLE_LABELS)],
        [
            settings(
                size.recipe,
                PAPER,
                Pictures=(f"at most {size.most:,}, filtered", "529, filtered"),
                Split=("50/25/25 by group, then augmented", "augmented, then 50/25/25"),
                Augmented=("afresh in each epoch, all classes alike", "once, to 500 a class"),
            )
        ],
        [
            _architectures(trials, reports),
            leak.study(bench, used, size.leak),
            Section("Loss and accuracy", _curves(trials)),
            _classes(reports),
        ],
    )


def _architectures(trials: Sequence[Trial], reports: dict[str, Report]) -> Section:
    rows = []
    for trial in trials:
        ours: list[Value] = [UNMEASURED, None, None, None]
        if trial.outcome:
            report = reports[trial.cell.title]
            ours = [*map(percent, (report.balanced_accuracy, report.accuracy, report.macro_f1))]
            ours.append(trial.outcome.seconds)
        rows.append([trial.cell.title, *ours, trial.accuracy, trial.seconds])
    columns = ["Model", "Balanced accuracy (%)", "Accuracy (%)", "Macro F1 (%)", "Training (s)"]
    columns += ["Paper: accuracy (%)", "Paper: training (s)"]
    return Section(
        "Architectures",
        [
            "No test picture here shares a group with a training picture. The paper's test set has "
            "classes of one size, so its accuracy is a balanced accuracy. Training time is by the "
            "clock, and includes whatever else the machine was doing.",
            Table("Accuracy and training time", columns, rows, ".2f"),
        ],
    )


def _curves(trials: Sequence[Trial]) -> list[Block]:
    plots: list[Block] = ["Solid lines are of training, and dashed ones of validation."]
    for weights, optimiser, measure in product(leak.STARTS, OPTIMISERS, ("loss", "accuracy")):
        lines = [
            curve(
                f"{NAMES[recipe.backbone]}, {part}",
                trial.outcome,
                f"{prefix}_{measure}",
                list(NAMES).index(recipe.backbone),
                dashed=prefix == "val",
            )
            for prefix, part in (("train", "training"), ("val", "validation"))
            for trial in trials
            if trial.outcome
            and ((recipe := trial.cell.recipe).weights, recipe.optimiser) == (weights, optimiser)
        ]
        title = f"{measure.capitalize()}: {OPTIMISERS[optimiser]}, {leak.STARTS[weights]}"
        drawn = [line for line in lines if line.points]
        plots.append(Plot(title, "Epoch", measure.capitalize(), drawn, whole_x=True))
    return plots


def _classes(reports: dict[str, Report]) -> Section:
    names = sorted({name for report in reports.values() for name in report.classes})
    rows: list[list[Value]] = []
    for title, report in reports.items():
        recall = {one.name: percent(one.recall) for one in report.per_class}
        rows.append([title, *map(recall.get, names)])
    if published.TLE_RECALL.keys() & set(names):
        rows.append(["Paper: ResNet50, Adam, from scratch", *map(published.TLE_RECALL.get, names)])
    return Section(
        "Class by class",
        [
            "A dash marks a rate with nothing to divide by, such as the recall of a class that "
            "has no test picture. Open a model for its measures and its confusion matrix.",
            Table("Recall (%) of each class", ["Model", *names], rows),
            *(Details(title, _tables(title, report)) for title, report in reports.items()),
        ],
    )


def _tables(title: str, report: Report) -> list[Block]:
    measures: list[list[Value]] = []
    for at, one in enumerate(report.per_class):
        tp = report.confusion[at][at]
        fp, fn = sum(row[at] for row in report.confusion) - tp, one.support - tp
        error = (fp + fn) / report.count
        rates = one.specificity, one.recall, one.precision, one.f1, error, 1 - error
        measures.append([one.name, tp, report.count - tp - fp - fn, fp, fn, *map(percent, rates)])
    columns = ["Class", "TP", "TN", "FP", "FN", "Specificity", "Recall", "Precision", "F1"]
    matrix: list[list[Value]] = [
        [name, *row] for name, row in zip(report.classes, report.confusion, strict=True)
    ]
    return [
        Table(f"{title}: counts, and rates in %", [*columns, "Error rate", "Accuracy"], measures),
        Table(f"{title}: confusion", ["True, and called", *report.classes], matrix, shaded=True),
    ]
