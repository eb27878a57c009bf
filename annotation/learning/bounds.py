"""How sure a count of errors makes us: one-sided 95% Clopper-Pearson bounds."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import betaincinv

RISK = 0.05
# The search begins no stricter than this share of a class's labels. With many labels, one early
# error then does not end it; and the start depends on no label, so the bound holds.
FIRST_SHARE = 0.25


def labels_needed(budget: float) -> int:
    """The fewest that can show an error rate within the budget, if none is wrong."""
    return math.ceil(math.log(RISK) / math.log1p(-budget))


def lowest_error(errors: int, count: int) -> float:
    return float(betaincinv(errors, count - errors + 1, RISK)) if errors else 0.0


def threshold(checked: Sequence[tuple[float, bool]], budget: float) -> float | None:
    """The least confidence to accept, from one proposed class's (confidence, was right) pairs.

    Thresholds are tried from the strictest down, and the first that fails ends the search.
    """
    first = max(labels_needed(budget), int(FIRST_SHARE * len(checked)))
    if len(checked) < first:
        return None
    confidence, right = np.array(sorted(checked, reverse=True)).T
    count, errors = np.arange(1, len(checked) + 1), np.cumsum(1 - right)
    # Equal confidences stand or fall together.
    tried = np.flatnonzero((count >= first) & np.append(np.diff(confidence) < 0, True))
    highest = betaincinv(errors[tried] + 1, count[tried] - errors[tried], 1 - RISK)
    passed = tried[np.logical_and.accumulate(highest <= budget)]
    return float(confidence[passed[-1]]) if len(passed) else None
