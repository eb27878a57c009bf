"""The visibility paper's study: a threshold against its CNN at each size of patch, and matching."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from inference.recipes import RECIPES, Recipe
from inference.studies import published, sightings
from inference.studies.bench import Bench, Cell
from inference.studies.cases import Case, Split, draw_split, thinned
from inference.studies.detection import Contingency, best_threshold
from inference.studies.findings import Findings, census, settings
from inference.studies.patches import VIEWS, Light, Patches
from inference.studies.sightings import USUAL_SIDE, VISIBLE, Explained, Measured
from labeling.visibility.settings import DEFAULT_THRESHOLDS

SHARES = (0.8, 0.1, 0.1)
PAPER = RECIPES["visibility-paper"]
SIDES = tuple(sorted({*range(30, 451, 30), USUAL_SIDE}))


@dataclass(frozen=True)
class Size:
    recipe: Recipe  # a patch wider than its input is shrunk to that
    most: int  # landmarks in scans
    sides: Sequence[int] = SIDES  # all even, so that they share a centre
    draws: int = 5


FULL = Size(replace(PAPER, size=max(SIDES), balance=1.0), 7000)
QUICK = Size(replace(PAPER, size=48, balance=1.0, epochs=4, epoch_size=320, adam_rate=3e-3), 260)


def study(bench: Bench, lights: Sequence[Light], size: Size) -> Findings:
    bench.steps = 1 + len(size.sides) * len(VIEWS) * size.draws
    patches = Patches(bench, thinned(lights, size.most), max(size.sides))
    splits = [draw_split(patches.lights, SHARES, seed) for seed in range(size.draws)]
    measured = [_at_side(patches, splits, size.recipe, side) for side in size.sides]

    matched, level = [], DEFAULT_THRESHOLDS["reference"]
    matches = {key: score for key, score in patches.matches.items() if score is not None}
    for split in splits:
        test = [case for case in split.test if case.key in matches]
        scored = len({case.label for case in test}) > 1
        matched.append(_judge(test, matches, level) if scored else None)
    if not any(matched):
        bench.unmeasured["Reference matching"] = (
            "No draw tests both states in views that have a usable clear reference."
            if matches
            else "No view has a usable clear reference. Add one on each view's page."
        )
    shown = size.recipe.size
    return Findings(
        [
            census(lights, patches.lights, splits[0], published.VISIBILITY_LABELS),
            "Training, validation and test are those of the first draw.",
        ],
        [
            settings(
                size.recipe,
                PAPER,
                Input=(
                    "the patch"
                    + f", shrunk to {shown} pixels if wider" * (shown < max(size.sides)),
                    "the patch",
                ),
                Epochs=(str(size.recipe.epochs), "up to 10, with early stopping"),
                Landmarks=(f"at most {size.most:,}, by day and night", "6,892, at night"),
                Classes=("drawn alike in training, weighed alike in tests", "sampled 1:1"),
                Draws=(f"{size.draws} of 80/10/10, each night whole", "5 of 80/10/10, by patch"),
                Threshold=("fitted to each draw's training part", "fitted and scored on all"),
            )
        ],
        sightings.sections(measured, matched, patches),
    )


def _at_side(patches: Patches, splits: Sequence[Split], recipe: Recipe, side: int) -> Measured:
    bench, recipe = patches.bench, replace(recipe, size=min(side, recipe.size))
    cut = cache(lambda: patches.cut(side, recipe.size))
    peaks: dict[str, float] = bench.remember(f"peaks-{side}", cut)
    tables: dict[str, list[Contingency | None]] = {method: [] for method in ("threshold", *VIEWS)}
    thresholds = []
    explained: list[Explained] = []
    for draw, split in enumerate(splits):
        by_threshold = None
        if not split.shortage():
            levels = [peaks[case.key] for case in split.train]
            thresholds.append(best_threshold(_truth(split.train), levels))
            by_threshold = _judge(split.test, peaks, thresholds[-1])
        tables["threshold"].append(by_threshold)
        for view in VIEWS:
            cell = Cell(
                f"CNN, {view}, {side} pixels, draw {draw + 1}",
                replace(recipe, seed=draw),
                Split(*(patches.at(part, side, view) for part in split.parts)),
                explain=(side, view) == (USUAL_SIDE, "original"),
            )
            outcome = bench.run(cell, prepare=cut)
            chances = outcome.chances(VISIBLE) if outcome else []
            tables[view].append(
                Contingency.of(_truth(split.test), chances, 0.5) if outcome else None
            )
            if outcome and cell.explain:
                explained += map(Explained, split.test, chances, outcome.heats)
    patches.discard(side)
    return Measured(side, peaks, thresholds, tables, explained)


def _truth(cases: Sequence[Case]) -> list[bool]:
    return [case.label == VISIBLE for case in cases]


def _judge(cases: Sequence[Case], scores: Mapping[str, float], threshold: float) -> Contingency:
    return Contingency.of(_truth(cases), (scores[case.key] for case in cases), threshold)
