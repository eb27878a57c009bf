"""What the TLE paper gains by augmenting before it splits."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice

import torch

from inference.network import augmented
from inference.recipes import Recipe
from inference.studies import published
from inference.studies.bench import Bench, Cell
from inference.studies.cases import Case, Split, draw_split, thinned
from inference.studies.document import UNMEASURED, Section, Table, Value, percent
from labeling.files import write_whole
from labeling.media.encoding import encode
from labeling.media.image import load_image

SHARES = (0.5, 0.25, 0.25)
STARTS = {"scratch": "from scratch", "pretrained": "pretrained"}
BACKBONE = "resnet18"  # it ties for the paper's best accuracy, and is the quicker of the two
STEPS = 1 + 2 * len(STARTS)


@dataclass(frozen=True)
class Size:
    recipe: Recipe
    originals: int  # at most
    copies: int  # shared evenly among the classes


def study(bench: Bench, cases: Sequence[Case], size: Size) -> Section:
    """Both ways get the same copies and the same recipe, so only the split differs."""
    originals = thinned((case for case in cases if not case.by_rule), size.originals)
    copies = _copies(bench, originals, size.copies)
    leaky = draw_split([replace(copy, group=copy.key) for copy in copies], SHARES)
    ways = {"augmented, then split": leaky, "split by group": draw_split(copies, SHARES)}
    recipe = replace(size.recipe, backbone=BACKBONE, augment=False, epoch_size=None, balance=0.0)
    # Copies can make a few pictures look like enough.
    obstacle = draw_split(originals, SHARES).shortage()
    rows = []
    for weights, start in STARTS.items():
        name, shares = f"ResNet18, Adam, {start}", []
        for way, split in ways.items():
            cell = Cell(
                f"{name}, {way}", replace(recipe, weights=weights), split, obstacle=obstacle
            )
            outcome = bench.run(cell)
            shares.append(percent(outcome.report().balanced_accuracy) if outcome else None)
        leaked, clean = shares
        gain = None if leaked is None or clean is None else leaked - clean
        ours: list[Value] = [UNMEASURED if share is None else share for share in shares]
        rows.append([name, *ours, gain, published.TLE_ACCURACY[weights, BACKBONE][0]])
    columns = ["Model", "Augmented, then split", "Split by group", "The leak, in points", "Paper"]
    part = "whole" if recipe.stages == 4 else f"cut to {recipe.stages} stages"
    return Section(
        "What the leak is worth",
        [
            f"Here {len(originals):,} originals were augmented to {len(copies):,} "
            f"copies, in classes of one size. ResNet18, {part}, trained on half of them for "
            f"{recipe.epochs} epochs. Splitting the copies at random, as the paper does, gave "
            f"{_with_twin(leaky):,} of {len(leaky.test):,} test pictures a copy of the same "
            "original in training. Splitting by group keeps an event's copies on one side. Each "
            "figure is one run, so a gap of a few points may be chance.",
            Table("Balanced accuracy (%) with and without the leak", columns, rows, ".2f"),
        ],
    )


def _with_twin(split: Split) -> int:
    taught = {case.path.parent for case in split.train}
    return sum(case.path.parent in taught for case in split.test)


def _copies(bench: Bench, originals: Sequence[Case], count: int) -> list[Case]:
    """Each original's copies lie in a folder of their own. One step."""
    classes = defaultdict(list)
    for case in originals:
        classes[case.label].append(case)
    drawn = [case for own in classes.values() for case in islice(cycle(own), count // len(classes))]
    copies = []
    for number, case in enumerate(drawn):
        bench.reach(number / len(drawn))
        path = bench.scratch / "copies" / case.key / f"{number}.png"
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(number)
            (pixels,) = augmented(torch.tensor(load_image(case.path))[None])
        write_whole(path, encode(pixels.round().byte().numpy(), "png"))
        copies.append(replace(case, key=f"{case.key}-{number}", path=path))
    bench.advance()
    return copies
