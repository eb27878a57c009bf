"""A study's labelled pictures, and the splits that it draws from them."""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import TypeVar

Shares = tuple[float, float, float]  # of training, validation and test
SPLITS = TRAIN, VAL, TEST = range(3)
FEWEST = 3  # training examples of a class, below which a score would say nothing


@dataclass(frozen=True)
class Case:
    key: str  # names its content, safely as a file name
    path: Path
    label: str
    group: str
    camera: str = ""
    by_rule: bool = False  # then it only ever trains


@dataclass(frozen=True)
class Split:
    train: Sequence[Case]
    val: Sequence[Case]
    test: Sequence[Case]

    def only(self, keep: Callable[[Case], bool]) -> Split:
        return Split(*([case for case in part if keep(case)] for part in self.parts))

    @property
    def parts(self) -> tuple[Sequence[Case], ...]:
        return self.train, self.val, self.test

    def shortage(self, class_of: Callable[[str], str] = str) -> str:
        """Why nothing can be measured on it, if so."""
        taught, tested = (
            Counter(class_of(case.label) for case in part) for part in (self.train, self.test)
        )
        if sum(taught[name] >= FEWEST for name in tested) >= 2:
            return ""
        has = ", ".join(f"{name} {taught[name]} and {tested[name]}" for name in taught | tested)
        return (
            f"Too few labels. Two classes each need {FEWEST} to train and, in other groups, "
            f"1 to test. There are {has or 'none'}."
        )


AnyCase = TypeVar("AnyCase", bound=Case)


def thinned(cases: Iterable[AnyCase], most: int) -> list[AnyCase]:
    """At most so many, at random from each class in turn, so that rare classes stay whole."""
    ordered = sorted(cases, key=lambda case: case.key)
    random.Random(0).shuffle(ordered)
    kinds = defaultdict(list)
    for case in ordered:
        kinds[case.label, case.by_rule].append(case)
    in_turn = filter(None, chain.from_iterable(zip_longest(*kinds.values())))
    return sorted(islice(in_turn, most), key=lambda case: case.key)


def draw_split(cases: Sequence[Case], shares: Shares, seed: int = 0) -> Split:
    """Whole groups, in a random order, each to the part that has least of its due of their classes.

    So a class that lies in only two groups is both trained and tested.
    """
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for case in cases:
        if not case.by_rule:
            groups[case.group][case.label] += 1
    totals = Counter(case.label for case in cases if not case.by_rule)
    placed = [Counter[str]() for _ in SPLITS]

    def filled(classes: Counter[str], part: int) -> float:
        held = sum(n * placed[part][name] / totals[name] ** 2 for name, n in classes.items())
        return held / shares[part]

    order = list(groups)
    random.Random(seed).shuffle(order)
    part_of = {}
    for group in order:
        part_of[group] = part = min((TRAIN, TEST, VAL), key=lambda at: filled(groups[group], at))
        placed[part].update(groups[group])
    parts: list[list[Case]] = [[] for _ in SPLITS]
    for case in cases:
        part = part_of.get(case.group, TRAIN)
        if part == TRAIN or not case.by_rule:
            parts[part].append(case)
    return Split(*parts)
