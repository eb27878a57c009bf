"""How sure a count of errors makes us: one-sided 95% Clopper-Pearson bounds."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import betaincinv

RISK = 0.05
# Testing after every new label would pass by luck sooner or later. So a class is tested only when
# its labels have doubled, and each test has half the risk of the one before: 5% in all.
FIRST_RISK = RISK / 2
# The search begins at this share of the labels. With many, one early error then does not end it;
# and the start depends on no label, so the bound holds.
FIRST_SHARE = 0.5


def labels_needed(budget: float, risk: float = FIRST_RISK) -> int:
    """The fewest that can show an error rate within the budget, if none is wrong."""
    return math.ceil(math.log(risk) / math.log1p(-budget))


def next_test(count: int, budget: float) -> int:
    """How many labels a class will have when it is next tested."""
    return labels_needed(budget) << (count // labels_needed(budget)).bit_length()


def lowest_error(errors: int, count: int) -> float:
    return float(betaincinv(errors, count - errors + 1, RISK)) if errors else 0.0


def threshold(checked: Sequence[tuple[float, bool]], budget: float) -> float | None:
    """The least confidence to accept, from one proposed class's (confidence, was right) pairs.

    They are in the order in which they were labelled. Thresholds are tried from the strictest down,
    and the first that fails ends the search.
    """
    tests = (len(checked) // labels_needed(budget)).bit_length()
    if not tests:
        return None
    checked, risk = checked[: next_test(len(checked), budget) // 2], RISK / 2**tests
    first = max(labels_needed(budget, risk), int(FIRST_SHARE * len(checked)))
    confidence, right = np.array(sorted(checked, reverse=True)).T
    count, errors = np.arange(1, len(checked) + 1), np.cumsum(1 - right)
    # Equal confidences stand or fall together.
    tried = np.flatnonzero((count >= first) & np.append(np.diff(confidence) < 0, True))
    highest = betaincinv(errors[tried] + 1, count[tried] - errors[tried], 1 - risk)
    passed = tried[np.logical_and.accumulate(highest <= budget)]
    return float(confidence[passed[-1]]) if len(passed) else None
