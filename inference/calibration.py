"""Turns logits into scores that match how often the model is right. The top class stays."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

TEMPERATURES = np.geomspace(0.2, 20, 201)
# The pull towards a temperature of 1, in examples' worth of loss: a handful should move it little.
CAUTION = 1.0


@dataclass(frozen=True)
class Calibration:
    temperature: float = 1.0  # logits are divided by it
    examples: int = 0  # held out, to fit it

    @classmethod
    def fit(cls, logits: NDArray[np.float32], targets: NDArray[np.int64]) -> Calibration:
        def cost(temperature: float) -> float:
            losses = cross_entropy(logits / temperature, targets)
            return float(CAUTION * np.log(temperature) ** 2 + losses.sum())

        return cls(float(min(TEMPERATURES, key=cost)), len(targets)) if len(targets) else cls()

    def scores(self, logits: NDArray[np.float32]) -> NDArray[np.float64]:
        """A share is spread evenly: ten right answers out of ten are no ground for 99.99%."""
        doubt = 1 / (self.examples + 2)
        return (1 - doubt) * np.exp(_log_softmax(logits / self.temperature)) + doubt / len(logits)


def cross_entropy(logits: NDArray[np.floating], targets: NDArray[np.int64]) -> NDArray[np.float64]:
    return -_log_softmax(logits)[range(len(targets)), targets]


def _log_softmax(logits: NDArray[np.floating]) -> NDArray[np.float64]:
    exact = logits.astype(np.float64)
    return np.asarray(exact - np.logaddexp.reduce(exact, axis=-1, keepdims=True))
