"""The visibility study's tables and plots."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from statistics import fmean, median, pstdev

from scipy.stats import mannwhitneyu

from inference.studies import published
from inference.studies.cases import Case
from inference.studies.detection import Contingency
from inference.studies.document import UNMEASURED, Gallery, Line, Plot, Section, Table, Value
from inference.studies.patches import Patches

VISIBLE = "Visible"
USUAL_SIDE = 256
METHODS = {
    "threshold": "Threshold, eroded",
    "eroded": "CNN, eroded",
    "original": "CNN, original",
    "reference": "Reference matching",
}
# Which methods the U test compares, with what the paper found.
PAIRS = {
    ("eroded", "threshold"): "significant",
    ("original", "eroded"): "not significant",
    ("original", "threshold"): None,
}
SWEPT_SIDES = (30, 60, 120, USUAL_SIDE, 450)
VERDICTS = {
    (True, True): "True positives: visible, and called so",
    (False, True): "False positives: obscured, but called visible",
    (True, False): "False negatives: visible, but called obscured",
    (False, False): "True negatives: obscured, and called so",
}
EXAMPLES, BIN_LEVELS, SIGNIFICANCE = 3, 8, 0.05

Draws = Sequence[Contingency | None]  # None where a draw is unmeasured


@dataclass(frozen=True)
class Explained:
    case: Case
    chance: float  # of being visible
    heat: Sequence[Sequence[int]]


@dataclass(frozen=True)
class Measured:
    """At one size of patch."""

    side: int
    peaks: Mapping[str, float]  # each eroded patch's brightest level
    thresholds: Sequence[float]  # fitted in each draw
    tables: Mapping[str, Draws]  # by method
    explained: Sequence[Explained]


def sections(measured: Sequence[Measured], matched: Draws, patches: Patches) -> list[Section]:
    usual = next(each for each in measured if each.side == USUAL_SIDE)
    return [
        _methods({**usual.tables, "reference": matched}),
        _sweep(measured, usual, patches.lights),
        _sides(measured),
        _u_test(measured),
        _grad_cam(usual.explained, patches),
    ]


def _accuracies(draws: Draws) -> list[float]:
    return [100 * table.balanced_accuracy for table in draws if table]


def _accuracy(draws: Draws) -> Value:
    return fmean(_accuracies(draws)) if any(draws) else UNMEASURED


def _methods(tables: Mapping[str, Draws]) -> Section:
    def row(name: str, draws: Draws) -> list[Value]:
        if not (some := [table for table in draws if table]):
            return [name, UNMEASURED, *[None] * 9]
        tpr, fpr = 100 * fmean(one.tpr for one in some), 100 * fmean(one.fpr for one in some)
        spread = pstdev(_accuracies(some)) if len(some) > 1 else None
        counts = map(fmean, zip(*map(astuple, some), strict=True))
        return [name, _accuracy(some), spread, fpr, 100 - tpr, tpr, 100 - fpr, *counts]

    rows = [row(METHODS[method], draws) for method, draws in tables.items()]
    for method, counts in published.VISIBILITY_COUNTS.items():
        rows.append(row(f"Paper: {METHODS[method]}", [Contingency(*counts)]))
    columns = ["Method", "Accuracy (%)", "Spread", "FPR (%)", "FNR (%)", "TPR (%)", "TNR (%)"]
    each: list[list[Value]] = [
        [METHODS[method], *(_accuracy([table]) for table in draws)]
        for method, draws in tables.items()
    ]
    draws = [f"Draw {number + 1}" for number in range(len(tables["threshold"]))]
    return Section(
        "Threshold, CNN and reference matching",
        [
            "Accuracy is balanced, which on the paper's 1:1 data is plain accuracy, and its spread "
            "is the standard deviation over the draws. A false positive calls a hidden light "
            "visible: that is the dangerous error. Reference matching is not in the paper; it is "
            "not trained, and looks only at the landmark's box.",
            Table(
                f"Means over the draws, on {USUAL_SIDE}-pixel patches",
                [*columns, "TP", "FN", "FP", "TN"],
                rows,
            ),
            "The paper's rates are worked out from its counts. It prints an FPR of 33% and an FNR "
            "of 25% for the threshold, which do not follow from them.",
            Table("Accuracy (%) in each draw", ["Method", *draws], each),
        ],
    )


def _sweep(measured: Sequence[Measured], usual: Measured, lights: Sequence[Case]) -> Section:
    truth, sweeps = [light.label == VISIBLE for light in lights], []
    swept = [each for each in measured if each.side in SWEPT_SIDES] if len(set(truth)) > 1 else []
    for colour, each in enumerate(swept):
        peaks = [each.peaks[light.key] for light in lights]
        tables = (Contingency.of(truth, peaks, level) for level in range(256))
        points = [(level, 100 * table.balanced_accuracy) for level, table in enumerate(tables)]
        sweeps.append(Line(f"{each.side} pixels", points, colour))
    spreads = []
    for colour, label in enumerate(sorted({light.label for light in lights})):
        bins = Counter(usual.peaks[one.key] // BIN_LEVELS for one in lights if one.label == label)
        counts = [((at + 0.5) * BIN_LEVELS, bins[at]) for at in range(256 // BIN_LEVELS)]
        spreads.append(Line(label, counts, colour))
    return Section(
        "Threshold sweep",
        [
            "A light is called visible if the brightest level of its eroded patch reaches the "
            "threshold. These curves are of all the landmarks used. The paper's best is an "
            "accuracy of about 81%, on 60-pixel patches with a threshold near 21.",
            Plot("Accuracy at each threshold", "Threshold (grey levels)", "Accuracy (%)", sweeps),
            Plot(
                f"Brightest level of eroded {USUAL_SIDE}-pixel patches",
                "Grey level",
                "Patches",
                spreads,
            ),
        ],
    )


def _by_side(measured: Sequence[Measured], method: str) -> dict[int, float]:
    tables = {each.side: each.tables[method] for each in measured}
    return {side: fmean(_accuracies(draws)) for side, draws in tables.items() if any(draws)}


def _sides(measured: Sequence[Measured]) -> Section:
    methods = list(measured[0].tables)
    fitted = {each.side: median(each.thresholds) for each in measured if each.thresholds}
    rows: list[list[Value]] = [
        [each.side, *(_accuracy(each.tables[method]) for method in methods), fitted.get(each.side)]
        for each in measured
    ]
    lines = [
        Line(METHODS[method], list(points.items()), colour)
        for colour, method in enumerate(methods)
        if (points := _by_side(measured, method))
    ]
    return Section(
        "Patch sizes, original and eroded",
        [
            "In the paper, the threshold does worse as patches grow beyond 60 pixels, and averages "
            "72%. Its CNN does better as they grow, and slightly better on original patches.",
            Plot("Accuracy at each size", "Side of the patch (pixels)", "Accuracy (%)", lines),
            Plot(
                "Fitted threshold at each size",
                "Side of the patch (pixels)",
                "Grey levels",
                [Line("Median of the draws", list(fitted.items()))] if fitted else [],
            ),
            Table(
                "Accuracy (%) at each size, as means over the draws",
                ["Side (pixels)", *map(METHODS.__getitem__, methods), "Fitted threshold"],
                rows,
            ),
        ],
    )


def _u_test(measured: Sequence[Measured]) -> Section:
    rows = []
    for pair, paper in PAIRS.items():
        one, other = (list(_by_side(measured, method).values()) for method in pair)
        ours: list[Value] = [None, None, None, None, UNMEASURED]
        if one and other:
            u, p = map(float, mannwhitneyu(one, other))
            verdict = "significant" if p < SIGNIFICANCE else "not significant"
            ours = [median(one), median(other), u, p, verdict]
        rows.append([" against ".join(METHODS[method] for method in pair), *ours, paper])
    columns = ["Methods", "First's median (%)", "Second's median (%)", "U", "p", "At 5%", "Paper"]
    return Section(
        "Mann-Whitney U test",
        [
            "Two-sided, with each size's mean accuracy as one observation, as in the paper. All "
            "sizes share their pictures, so they are not independent and p is too small.",
            Table("Differences across patch sizes", columns, rows, ".4g"),
        ],
    )


def _grad_cam(explained: Sequence[Explained], patches: Patches) -> Section:
    names = {light.key: light.landmark.name for light in patches.lights}
    surest = sorted(explained, key=lambda one: -abs(one.chance - 0.5))
    galleries = []
    for verdict, title in VERDICTS.items():
        own = [one for one in surest if (one.case.label == VISIBLE, one.chance >= 0.5) == verdict]
        distinct = list({one.case.key: one for one in own}.values())  # draws may overlap
        pictures = [
            (
                f"{names[one.case.key]}: {one.chance:.0%} visible",
                patches.heated(one.case, USUAL_SIDE, one.heat),
            )
            for one in distinct[:EXAMPLES]
        ]
        galleries.append(Gallery(title, pictures))
    about = (
        f"The surest test patches of each kind, from the CNN on original {USUAL_SIDE}-pixel "
        "patches. The landmark is in the middle. Bright places spoke for the CNN's answer."
    )
    return Section("Grad-CAM", [about, *galleries] if explained else ["Unmeasured."])
