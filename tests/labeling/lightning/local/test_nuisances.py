import numpy as np
import pytest

from labeling.lightning.screening import measure
from labeling.lightning.settings import DEFAULT_THRESHOLDS
from tests.labeling.footage import LOSSLESS, MJPEG, glow, hairline, sky, storm, write
from tests.labeling.lightning.local.scenes import NUISANCES, beacon_in_fog, strobe

THRESHOLD = DEFAULT_THRESHOLDS["local"].pulse


@pytest.mark.parametrize("nuisance", NUISANCES)
def test_a_nuisance_raises_no_pulse_and_hides_no_flash(pulses_in, nuisance):
    light = sky(100)
    light[77] += 45 * glow(light, x=0.7)
    assert [pulse.frame for pulse in pulses_in(nuisance(light))] == [77]


def test_a_glow_like_a_beacons_is_kept_when_it_keeps_no_beat(pulses_in):
    light, frames = sky(100), [9, 25, 52, 69, 94]
    light[frames] += beacon_in_fog(0 * light)[9]
    assert [pulse.frame for pulse in pulses_in(light)] == frames


@pytest.mark.parametrize(("grain", "frames"), [(0, [20]), (0.005, [])], ids=["alone", "in grain"])
def test_a_faint_line_is_not_believed_where_grain_is_redrawn(pulses_in, grain, frames):
    light = sky(40, noise=0)
    specks = np.random.default_rng(0).random(light[20].shape) < grain
    light[20] += 9 * np.maximum(hairline(light), specks)
    assert [pulse.frame for pulse in pulses_in(light, LOSSLESS)] == frames


def test_the_strongest_vetoed_rise_is_a_doubt(tmp_path):
    measures = measure(write(tmp_path / "a.avi", strobe(sky(100)), MJPEG))
    assert [(doubt.frame, doubt.score > THRESHOLD) for doubt in measures.doubts] == [(40, True)]


def test_a_video_with_nothing_but_clear_flashes_still_has_a_doubt(tmp_path):
    (doubt,) = measure(write(tmp_path / "a.avi", storm(), LOSSLESS)).doubts
    assert doubt.frame not in (11, 29)
    assert doubt.score < THRESHOLD / 4


def test_a_glow_below_the_threshold_is_still_a_candidate(tmp_path):
    light = sky(60)
    light[30] += 2 * glow(light)
    (candidate,) = measure(write(tmp_path / "a.avi", light, MJPEG)).candidates
    assert candidate.frame == 30
    assert THRESHOLD / 4 <= candidate.score < THRESHOLD
