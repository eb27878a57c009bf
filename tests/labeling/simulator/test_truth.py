from dataclasses import replace

import cv2
import numpy as np
import pytest

from labeling.simulator.clip import CODECS, FLASH_KINDS, Clip
from labeling.simulator.truth import Sighting, conclude, sight

SMALL = Clip(seed=3, width=256, height=160, seconds=1.2)


def rise(change: np.ndarray) -> float:
    """The most that a patch, or a short line, grew brighter."""
    return max(cv2.blur(change, (15, 15)).max(), np.sort(change, axis=None)[-30] / 4)


@pytest.mark.parametrize("kind", FLASH_KINDS)
def test_the_encoded_video_is_lit_in_the_truths_frames_and_no_others(film, kind):
    turn = FLASH_KINDS.index(kind)
    calm = replace(SMALL, seed=turn, codec=CODECS[turn % 4], light=("night", "dusk")[turn % 2])
    frames, truth = film(replace(calm, flashes=(kind,)))
    rises = np.array([rise(change) for change in frames - film(calm)[0]])

    lit = [n for stroke in truth.strokes for n in range(stroke.first, stroke.last + 1)]
    unsure = [n for first, last in truth.unsure for n in range(first, last + 1)]
    assert {stroke.kind for stroke in truth.strokes} == {kind}
    assert rises[lit].min() > 3
    assert np.delete(rises, lit + unsure).max() < 3


@pytest.mark.parametrize(
    ("kind", "label"), [("branched", "Clear"), ("in_cloud", "Blur"), ("weak", "Weak")]
)
def test_a_stroke_is_classed_by_what_shows(film, kind, label):
    _, truth = film(replace(SMALL, light="day", flashes=(kind,)))
    assert truth.strokes[0].label == label


def test_flashes_reach_both_ends_of_the_clip(film):
    frames, truth = film(replace(SMALL, flashes=("first_frames", "last_frames")))
    assert truth.strokes[0].first <= 1
    assert truth.strokes[-1].last >= len(frames) - 2


def test_a_plateau_lasts_as_many_seconds_at_any_frame_rate(film):
    def seconds(fps: int) -> float:
        clip = replace(SMALL, width=96, height=64, fps=fps, seconds=0.6, flashes=("plateau",))
        return sum(stroke.last - stroke.first + 1 for stroke in film(clip)[1].strokes) / fps

    assert 0.1 < seconds(1000) == pytest.approx(seconds(60), abs=0.06)


def test_a_rolling_shutter_lights_the_bottom_of_one_frame_and_the_top_of_the_next(film):
    clip = replace(SMALL, codec="raw", noise=0, drift=0, flashes=("rolling_shutter",))
    frames, truth = film(clip)
    cut = truth.strokes[0].last
    before, after = (frames[cut - 1 : cut + 1] - frames[0]).mean(axis=2)
    assert before[:10].max() < 0.5 < 5 < before.max()
    assert after[:10].min() > 5


def test_a_thin_channel_is_one_pixel_wide(film):
    frames, truth = film(replace(SMALL, codec="raw", noise=0, drift=0, flashes=("thin_channel",)))
    line = (frames[truth.strokes[0].peak] - frames[0] > 10).astype(np.uint8)
    assert line.sum() > 30
    assert not cv2.erode(line, np.ones((3, 3), np.uint8)).any()


def test_faint_frames_are_unsure_and_never_flashes():
    glows = {4: 0.3, 5: 9.0, 6: 1.1, 7: 0.5, 8: 0.01, 20: 1.2}
    sightings = [Sighting(frame, 0, glow, 0) for frame, glow in glows.items()]
    truth = conclude(Clip(flashes=("in_cloud",)), sightings, living=[])
    assert [(stroke.first, stroke.last, stroke.peak) for stroke in truth.strokes] == [(5, 6, 5)]
    assert truth.unsure == ((4, 4), (7, 7), (20, 20))


def test_flicker_as_large_as_a_glow_hides_it():
    glow = np.full((64, 64), 8, np.float32)
    assert sight(0, 0, glow, 0 * glow, noise=2, has_channel=False).contrast > 1
    assert sight(0, 0, glow, 2 * glow, noise=2, has_channel=False).contrast < 1
