"""What every report has: its data, its settings and its curves."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from inference.recipes import Recipe
from inference.studies.bench import Outcome
from inference.studies.cases import Case, Split
from inference.studies.document import Block, Line, Section, Table, Value


@dataclass(frozen=True)
class Findings:
    data: Sequence[Block]
    settings: Sequence[Block]
    sections: Sequence[Section]


def census(
    cases: Sequence[Case], used: Sequence[Case], split: Split, published: Mapping[str, int]
) -> Table:
    """How many of each class there are, and where they went."""
    parts = [cases, [case for case in cases if case.by_rule], used, *split.parts]
    counts = [Counter(case.label for case in part) for part in parts]
    rows: list[list[Value]] = [
        [name, *(count[name] for count in counts), published.get(name)]
        for name in [*published, *sorted(counts[0].keys() - published.keys())]
    ]
    rows.append(["All", *map(len, parts), sum(published.values())])
    rows.append(["Groups", *(len({case.group for case in part}) for part in parts), None])
    columns = ["Class", "Labels", "Made by a rule", "Used", "Training", "Validation", "Test"]
    return Table("Labels", [*columns, "In the paper"], rows)


def _rates(recipe: Recipe) -> str:
    rates = {"adam": f"Adam {recipe.adam_rate:g}", "sgd": f"SGD {recipe.sgd_rate:g}"}
    chosen = ", ".join(rates.values()) if recipe.workflow == "tle" else rates[recipe.optimiser]
    if recipe.decay == 1:
        return chosen
    every = "epoch" if recipe.decay_epochs == 1 else f"{recipe.decay_epochs} epochs"
    return f"{chosen}, times {recipe.decay:g} every {every}"


SETTINGS: dict[str, Callable[[Recipe], str]] = {
    "Backbone": lambda r: "whole" if r.stages == 4 else f"the first {r.stages} of its 4 stages",
    "Input": lambda r: f"{r.size} x {r.size} pixels",
    "Epochs": lambda r: str(r.epochs),
    "Examples to an epoch": lambda r: str(r.epoch_size or "as many as train"),
    "Batch": lambda r: str(r.batch),
    "Learning rate": _rates,
}


def settings(recipe: Recipe, paper: Recipe, **others: tuple[str, str]) -> Table:
    """`others` add to the recipes' own settings, or say them better."""
    both = {name: (told(recipe), told(paper)) for name, told in SETTINGS.items()} | others
    rows = [(name, *pair) for name, pair in both.items()]
    return Table("How it was trained", ["Setting", "Here", "In the paper"], rows)


def curve(name: str, outcome: Outcome, measure: str, colour: int, dashed: bool = False) -> Line:
    """`measure` is a field of an epoch."""
    points = [(epoch.number, getattr(epoch, measure)) for epoch in outcome.epochs]
    return Line(name, [(x, y) for x, y in points if y is not None], colour, dashed)
