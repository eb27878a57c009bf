"""The sighting methods and their operating points. Light enough for a web server to import."""

from collections.abc import Sequence

METHODS = ("reference", "threshold")
DEFAULT_THRESHOLDS = {
    "reference": 0.5,  # correlation with the clear reference
    "threshold": 21.0,  # grey levels left after the paper's erosion, at its best setting
}
MIN_LABELS = 20  # of each state: with fewer, one label moves a rate by over 5 points


def operating_threshold(
    scores: Sequence[float], visible: Sequence[bool], miss_rate: float
) -> float | None:
    """The threshold with the fewest false "visible" that misses at most this share of the visible.

    A score that reaches it is visible. Of equally good thresholds it is one that misses fewest,
    midway between two scores, to leave room on both sides. None with too few labels.
    """
    seen = sorted(score for score, state in zip(scores, visible, strict=True) if state)
    hidden = sorted(score for score, state in zip(scores, visible, strict=True) if not state)
    if min(len(seen), len(hidden)) < MIN_LABELS:
        return None
    must_pass = seen[min(int(miss_rate * len(seen) + 1e-9), len(seen) - 1)]
    refused = [score for score in hidden if score < must_pass]
    if not refused:
        return seen[0]
    return (refused[-1] + next(score for score in seen if score > refused[-1])) / 2
