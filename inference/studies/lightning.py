"""The lightning paper's study: what composites, backbones, Weak flashes and lenses are worth."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from inference.recipes import LIGHTNING, RECIPES, Recipe
from inference.studies import published
from inference.studies.bench import Bench, Cell, Outcome
from inference.studies.cases import Case, draw_split, thinned
from inference.studies.detection import Contingency, recall_at, recalls
from inference.studies.document import UNMEASURED, Line, Plot, Section, Table, Value, percent
from inference.studies.findings import Findings, census, curve, settings
from inference.studies.shrinking import shrunk

NAMES = {
    "resnet152": "ResNet152",
    "resnext101-64x4d": "ResNeXt101",
    "wide-resnet101-2": "WideResNet101-2",
    "densenet161": "DenseNet161",
}
INPUTS = {"tsc": "composites", "frame": "single frames"}
SHARES = (0.7, 0.1, 0.2)
PAPER = RECIPES["lightning-paper-strong"]


@dataclass(frozen=True)
class Size:
    recipe: Recipe
    most: int  # samples
    backbones: Sequence[str] = tuple(NAMES)  # the first compares cameras, and the last tries Weak


FULL = Size(PAPER, 40_000)
QUICK = Size(
    replace(
        PAPER,
        size=48,
        stages=2,
        batch=16,
        epochs=6,
        epoch_size=320,
        sgd_rate=0.05,
        decay=0.6,
        decay_epochs=1,
        checkpoint_epochs=2,
    ),
    most=800,
)


@dataclass(frozen=True)
class Trial:
    """A cell, with how to draw it and what the paper found for it."""

    name: str
    outcome: Outcome | None
    colour: int
    dashed: bool = False
    rates: Sequence[Value] = (None, None)
    best: Sequence[Value] = (None, None, None)


def study(bench: Bench, cases: Sequence[Case], size: Size, all_sky: Collection[str]) -> Findings:
    bench.steps = 1 + len(size.backbones) * len(INPUTS) + 3
    recipe = size.recipe
    used = shrunk(bench, thinned(cases, size.most), recipe.size)
    split = draw_split(used, SHARES)

    grid = []
    for colour, backbone in enumerate(size.backbones):
        for view, seen in INPUTS.items():
            name, key = f"{NAMES[backbone]}, {seen}", (backbone, view)
            outcome = bench.run(Cell(name, replace(recipe, backbone=backbone, input=view), split))
            paper = published.LIGHTNING_RATES[key], published.LIGHTNING_BEST[key]
            grid.append(Trial(name, outcome, colour, view == "frame", *paper))

    last = size.backbones[-1]
    tolerant = Cell("Weak is lightning", replace(recipe, backbone=last, task="any"), split)
    weak = [
        replace(grid[-len(INPUTS)], name="Weak is not lightning", colour=0),
        Trial(tolerant.title, bench.run(tolerant), 1, best=published.WEAK_BEST),
    ]

    lenses, first = [], replace(recipe, backbone=size.backbones[0])
    for wide, name in ((False, "Directional cameras"), (True, "All-sky cameras")):
        own = [case for case in used if (case.camera in all_sky) == wide]
        obstacle = ""
        if not own:
            which = "No camera" if wide else "Every camera"
            obstacle = f"{which} with labels is marked as all-sky. Name them with --all-sky."
        # A lone kind of camera draws the same split as the grid, and so is not trained again.
        cell = Cell(name, first, draw_split(own, SHARES), obstacle=obstacle)
        lenses.append(Trial(name, bench.run(cell), int(wide)))

    cameras = sorted({case.camera for case in cases})
    kinds = [(name, "all-sky" if name in all_sky else "directional") for name in cameras]
    return Findings(
        [
            census(cases, used, split, published.LIGHTNING_LABELS),
            Table("Cameras", ["Camera", "Lens"], kinds),
        ],
        [
            settings(
                recipe,
                PAPER,
                Checkpoints=(f"every {recipe.checkpoint_epochs} epochs", "every 25 epochs"),
                Samples=(f"at most {size.most:,}", "31,455"),
                Split=("70/10/20, by video", "by sample: 80/20, and 50/50 for None"),
            )
        ],
        [
            _composites(grid),
            _checkpoints(grid),
            _weak(weak, NAMES[last]),
            _lenses(lenses, NAMES[first.backbone]),
        ],
    )


def _composites(grid: Sequence[Trial]) -> Section:
    return Section(
        "Composites against single frames",
        [
            "Clear and Blur are lightning here, and all else is not. These are the models of the "
            "last epoch; the paper took epoch 175 for composites and 100 for single frames.",
            _rates("Each backbone at a threshold of 0.5", grid),
            _roc("ROC of each backbone", grid),
            _loss("Training loss of each backbone", grid),
        ],
    )


def _checkpoints(grid: Sequence[Trial]) -> Section:
    plots = [
        Plot(
            f"{trial.name}: ROC at each checkpoint",
            "False detections",
            "Recall (%)",
            [
                Line(f"Epoch {epoch}", _corners(outcome, epoch), colour)
                for colour, epoch in enumerate(outcome.scores)
            ],
            log_x=True,
        )
        for trial in grid
        if (outcome := trial.outcome) and not trial.dashed
    ]
    return Section(
        "Recall at a fixed number of false detections",
        [
            "The paper's best model raises 16 false detections in 12,354 samples. The same share "
            "is allowed here, and at least one. As in the paper, each threshold is set on the "
            "test samples, so these recalls, and the best of them most of all, flatter a model.",
            _recalls("Recall (%) of each backbone, checkpoint by checkpoint", grid),
            *plots,
        ],
    )


def _weak(trials: Sequence[Trial], backbone: str) -> Section:
    return Section(
        "Weak as lightning or not",
        [
            f"{backbone} on composites, with the same split.",
            _rates("Both tasks at a threshold of 0.5", trials),
            _recalls("Recall (%) in both tasks, checkpoint by checkpoint", trials),
            _roc("ROC of both tasks", trials),
            _loss("Training loss of both tasks", trials),
        ],
    )


def _lenses(trials: Sequence[Trial], backbone: str) -> Section:
    return Section(
        "Directional against all-sky cameras",
        [
            f"{backbone} on composites, trained and tested on each kind of camera alone. The paper "
            "gives curves but no figures: its all-sky camera did slightly better.",
            _rates("Each kind of camera at a threshold of 0.5", trials),
            _roc("ROC of each kind of camera", trials),
            _loss("Training loss of each kind of camera", trials),
        ],
    )


def _truth(outcome: Outcome) -> list[bool]:
    return [name == LIGHTNING for name in outcome.truth]


def _corners(outcome: Outcome, epoch: int) -> list[tuple[int, float]]:
    points = recalls(_truth(outcome), outcome.chances(LIGHTNING, epoch))
    # Of each level stretch, only its two ends.
    return [
        (count, 100 * recall)
        for at, (count, recall) in enumerate(points)
        if not 0 < at < len(points) - 1 or points[at - 1][1] != points[at + 1][1]
    ]


def _rates(title: str, trials: Sequence[Trial]) -> Table:
    rows = []
    for trial in trials:
        ours: list[Value] = [None, None, UNMEASURED, None, None]
        if outcome := trial.outcome:
            table = Contingency.of(_truth(outcome), outcome.chances(LIGHTNING), 0.5)
            ours = [table.tp + table.fn, table.fp + table.tn]
            ours += map(percent, (table.tpr, table.fpr, outcome.report().per_class[0].auc))
        rows.append([trial.name, *ours, *trial.rates])
    columns = ["Model", "Lightning tested", "Others tested", "Recall (%)", "False positives (%)"]
    columns += ["AUC (%)", "Paper: recall (%)", "Paper: false positives (%)"]
    return Table(title, columns, rows)


def _recalls(title: str, trials: Sequence[Trial]) -> Table:
    epochs = sorted({epoch for one in trials if one.outcome for epoch in one.outcome.scores})
    rows = []
    for trial in trials:
        ours: list[Value] = [UNMEASURED, *(None for _ in epochs)]
        if outcome := trial.outcome:
            truth = _truth(outcome)
            share = published.FALSE_DETECTIONS / published.NOT_LIGHTNING_TESTED
            allowed = max(1, round(share * truth.count(False)))
            found = (recall_at(truth, outcome.chances(LIGHTNING, at), allowed) for at in epochs)
            ours = [allowed, *map(percent, found)]
        rows.append([trial.name, *ours, *trial.best])
    columns = ["Model", "False detections allowed", *(f"Epoch {epoch}" for epoch in epochs)]
    columns += ["Paper: best recall", "Paper: false detections", "Paper: epoch"]
    return Table(title, columns, rows)


def _roc(title: str, trials: Sequence[Trial]) -> Plot:
    lines = [
        Line(one.name, one.outcome.report().per_class[0].roc, one.colour, one.dashed)
        for one in trials
        if one.outcome
    ]
    return Plot(title, "False positive rate", "Recall", lines)


def _loss(title: str, trials: Sequence[Trial]) -> Plot:
    lines = [
        curve(one.name, one.outcome, "train_loss", one.colour, one.dashed)
        for one in trials
        if one.outcome
    ]
    return Plot(title, "Epoch", "Cross-entropy", lines, whole_x=True)
