import numpy as np

from labeling.tle.bilateral import denoise


def test_grain_goes_and_a_thin_streamer_stays() -> None:
    levels = np.random.default_rng(0).normal(40, 4, (64, 64, 1)).repeat(3, axis=2)
    levels[:, 48] += 50
    filtered = denoise(levels.round().astype(np.uint8))
    assert filtered[:, :40].std() < 2
    assert filtered[:, 48].mean() - filtered[:, 47].mean() > 47
