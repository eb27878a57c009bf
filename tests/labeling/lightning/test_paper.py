import numpy as np
import pytest

from benchmarks.plain_paper import plain_measures
from labeling.lightning import quantities
from labeling.lightning.screening import judge, measure
from labeling.lightning.settings import DEFAULT_THRESHOLDS, Options, Thresholds
from tests.labeling.footage import LOSSLESS, as_bytes, glow, sky, write

PAPER = Options("paper")


def measured(tmp_path, light, options=PAPER):
    return measure(write(tmp_path / "a.avi", light, LOSSLESS), options)


def restless(size, seed):
    """Still for a while, then drifting, with flashes of many strengths and places."""
    rng = np.random.default_rng(seed)
    light = (
        sky(24, size, noise=0.3, seed=seed) + np.maximum(np.arange(24) - 8, 0)[:, None, None] / 5
    )
    for frame in rng.choice(24, 6):
        light[frame] += rng.uniform(1, 60) * glow(light, *rng.random(2))
    return light


def assert_agree(measures, plain):
    assert measures.heads == plain.heads
    assert measures.fq1 == pytest.approx(plain.fq1, rel=1e-9)
    assert measures.fq2 == pytest.approx(plain.fq2, rel=1e-9)
    assert measures.brightness == pytest.approx(plain.means, rel=1e-6)
    for threshold in (0.25, 1, 3):
        pulses = judge(measures, Thresholds(0, 0, threshold)).pulses
        assert [pulse.frame for pulse in pulses] == plain.pulses(threshold)


@pytest.mark.parametrize("size", [(512, 384), (401, 259), (256, 256), (300, 90), (37, 21)])
@pytest.mark.parametrize("seed", range(3))
def test_each_measure_equals_its_plain_statement(tmp_path, monkeypatch, size, seed):
    monkeypatch.setattr(quantities, "BATCH_FRAMES", 7)  # so that runs straddle batches
    light = restless(size, seed)
    plain = plain_measures(as_bytes(light))
    assert 1 < plain.heads < len(light)
    assert plain.fq2 > 0
    assert_agree(measured(tmp_path, light), plain)


def test_masked_pixels_are_left_out_of_every_measure(tmp_path):
    light = restless((640, 300), 0)
    watched = np.ones((300, 640), bool)
    watched[:, :321] = False  # a polygon takes in the pixels that its edge touches
    left_half = ((0, 0), (0.501, 0), (0.501, 1), (0, 1))
    measures = measured(tmp_path, light, Options("paper", mask=(left_half,)))
    assert_agree(measures, plain_measures(as_bytes(light), watched))


def uniform(*levels):
    return np.ones((1, 16, 16), np.float32) * np.array(levels, np.float32)[:, None, None]


@pytest.mark.parametrize(
    ("levels", "fq2"),
    [
        ((10, 20, 50, 20, 10), 1),
        ((10, 50, 11, 10, 11), 1),
        ((10, 20, 30, 40, 50), 0),
        ((50, 20, 10, 20, 50), 0),
        ((10, 50, 10, 50, 10), 0),
        ((10, 50, 10), 0),
    ],
)
def test_fq2_needs_five_frames_that_rise_then_fall(tmp_path, levels, fq2):
    assert measured(tmp_path, uniform(*levels)).fq2 == fq2


def test_a_slow_drift_makes_head_frames_though_no_step_would(tmp_path):
    light = np.zeros((10, 10, 10), np.float32)
    for frame in range(10):
        light[frame, : frame + 1, :3] = 1  # 0.03 grey levels more in each
    assert measured(tmp_path, light).static
    assert measured(tmp_path, light * 10).heads == 5


def test_a_pulse_spans_its_lit_frames(tmp_path):
    (pulse,) = measured(tmp_path, uniform(10, 10, 30, 90, 50, 20, 10, 10)).candidates
    assert (pulse.first, pulse.frame, pulse.last, pulse.score) == (2, 3, 5, 40)


def test_a_flash_that_stays_lit_is_missed_but_doubted(tmp_path):
    measures = measured(tmp_path, uniform(10, 10, 10, 80, 80, 80, 10, 10))
    assert judge(measures, DEFAULT_THRESHOLDS["paper"]).verdict == "quiet"
    assert [(doubt.frame, doubt.score) for doubt in measures.doubts] == [(3, 70)]
