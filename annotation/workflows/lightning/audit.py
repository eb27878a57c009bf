"""The random draw of what screening passed over, for people to check."""

import random
from collections.abc import Iterator

from labeling.lightning.measures import Measures, Pulse
from labeling.lightning.settings import DEFAULT_THRESHOLDS

LEAST_WEIGHT = 0.02  # a dull moment keeps some chance, or the estimate could not speak for it
MOST_WEIGHT_A_VIDEO = 3  # a rainy video has dozens of near misses, all alike


def draw(measures: Measures, percent: float, seed: str) -> Iterator[tuple[Pulse, float]]:
    """The moments drawn, each with its chance.

    Neither depends on the camera's thresholds, and each moment keeps its random number, so
    retuning leaves the draw as it was and a higher percentage only adds to it.
    """
    moments = (*measures.candidates, *measures.doubts)
    scale = DEFAULT_THRESHOLDS[measures.method].pulse
    weights = [max(LEAST_WEIGHT, min(1, moment.score / scale) ** 2) for moment in moments]
    crowding = max(1, sum(weights) / MOST_WEIGHT_A_VIDEO)
    for moment, weight in zip(moments, weights, strict=True):
        chance = percent / 100 * weight / crowding
        if random.Random(f"{seed} {moment.frame}").random() < chance:
            yield moment, chance
