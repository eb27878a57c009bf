"""How far looks are from each other. It needs no decoder, since the server runs it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

SAMPLE = 2000  # looks from which their spread is judged
LEAST_SPREAD, LEAST_VARIANCE = 0.05, 0.1  # so that a measure which hardly varies is not blown up


def distances_from(
    look: NDArray[Any], looks: NDArray[Any], steps: float = 1
) -> NDArray[np.float32]:
    """Each measure counts by its spread among `looks`, and those that say the same count less.

    `steps` is what the looks were multiplied by, to be stored.
    """
    sample = looks[:: len(looks) // SAMPLE + 1].astype(np.float64)
    spread = sample.std(axis=0) + LEAST_SPREAD * steps
    sample = (sample - sample.mean(axis=0)) / spread
    variances, axes = np.linalg.eigh(sample.T @ sample / len(sample))
    weights = (axes / spread[:, None] / (variances + LEAST_VARIANCE) ** 0.25).astype(np.float32)
    apart = np.subtract(looks, look, dtype=np.float32) @ weights
    return np.asarray(np.einsum("ij,ij->i", apart, apart))
