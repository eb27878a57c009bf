"""Temperature scaling: one number that makes scores match how often the model is right."""

import numpy as np
from numpy.typing import NDArray

TEMPERATURES = np.geomspace(0.2, 20, 201)
# The pull towards 1, in examples' worth of loss: a handful of labels should move it little.
CAUTION = 1.0


def log_scores(logits: NDArray[np.float32], temperature: float) -> NDArray[np.float64]:
    scaled = logits.astype(np.float64) / temperature
    return np.asarray(scaled - np.logaddexp.reduce(scaled, axis=-1, keepdims=True))


def fit_temperature(logits: NDArray[np.float32], targets: NDArray[np.int64]) -> float:
    """From held-out examples; 1 without any."""
    if not len(targets):
        return 1.0

    def cost(temperature: float) -> float:
        logs = log_scores(logits, temperature)
        return float(CAUTION * np.log(temperature) ** 2 - logs[range(len(targets)), targets].sum())

    return float(min(TEMPERATURES, key=cost))
