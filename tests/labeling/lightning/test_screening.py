import tracemalloc
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from labeling.lightning.measures import Measures, Pulse
from labeling.lightning.screening import MOST_STROKES, flashes, judge, measure
from labeling.lightning.settings import DEFAULT_THRESHOLDS, METHODS, Options, Thresholds
from labeling.media.frames import read_frames
from labeling.media.video import VideoError
from tests.labeling.footage import (
    H264,
    LOSSLESS,
    MJPEG,
    RAW,
    XVID,
    glow,
    hairline,
    sky,
    storm,
    write,
)

both_methods = pytest.mark.parametrize("method", METHODS)


def found(path, method, **options):
    screening = judge(measure(path, Options(method, **options)), DEFAULT_THRESHOLDS[method])
    return [pulse.frame for pulse in screening.pulses]


@pytest.fixture(scope="module")
def measures(tmp_path_factory) -> Measures:
    return measure(write(tmp_path_factory.mktemp("storm") / "a.mp4", storm(100)))


@both_methods
@pytest.mark.parametrize("form", [H264, MJPEG, XVID, RAW], ids=lambda form: form.codec)
def test_flashes_are_found_at_their_frames_and_read_back_in_full(tmp_path, method, form):
    path = write(tmp_path / "a", storm(24, [1, 13, 22], (640, 480)), form)
    measures = measure(path, Options(method))
    pulses = judge(measures, DEFAULT_THRESHOLDS[method]).pulses
    assert [(p.first, p.frame, p.last) for p in pulses] == [(n, n, n) for n in (1, 13, 22)]
    pictures = dict(read_frames(path, [12, 13], measures.index))
    assert pictures[13].shape == (480, 640, 3)
    assert pictures[13][120, 160, 0] > 150 > 60 > pictures[12][120, 160, 0]


@both_methods
@pytest.mark.parametrize("size", [(320, 240), (640, 480)])
def test_a_flash_in_one_field_is_found(tmp_path, method, size):
    light = sky(20, size)
    light[6, ::2] += 60 * glow(light)[::2]
    light[14, 1::2] += 60 * glow(light)[1::2]
    assert found(write(tmp_path / "a.avi", light, RAW), method) == [6, 14]


@both_methods
def test_a_still_picture_is_static_and_a_noisy_one_quiet(tmp_path, method):
    for noise, verdict, doubts in ((0, "static", 0), (2, "quiet", 1)):
        measures = measure(write(tmp_path / "a", sky(20, noise=noise), LOSSLESS), Options(method))
        assert judge(measures, DEFAULT_THRESHOLDS[method]).verdict == verdict
        assert len(measures.doubts) == doubts


@both_methods
@pytest.mark.parametrize("frames", [1, 2, 3, 9])
@pytest.mark.parametrize("size", [(1, 1), (2, 3), (17, 9), (3000, 2), (4, 2100), (9000, 16)])
def test_any_shape_of_video_is_measured(tmp_path, method, frames, size):
    light = np.random.default_rng(0).uniform(0, 60, (frames, size[1], size[0]))
    light[frames // 2] += 100
    measures = measure(write(tmp_path / "a.avi", light, LOSSLESS), Options(method))
    assert (measures.frames, measures.width, measures.height) == (frames, *size)
    if frames == 9 and min(size) > 8:
        assert 4 in [pulse.frame for pulse in measures.candidates]


@both_methods
def test_the_mask_applies_to_the_picture_as_displayed(tmp_path, method):
    light = sky(30)
    light[8] += 90 * glow(light, x=0.15, reach=0.08)
    light[20] += 90 * glow(light, x=0.85, reach=0.08)
    path = write(tmp_path / "a.mp4", np.rot90(light, axes=(1, 2)), turn=-90)
    left, middle = (((x, 0), (x + 0.4, 0), (x + 0.4, 1), (x, 1)) for x in (0, 0.1))
    assert found(path, method) == [8, 20]
    assert found(path, method, mask=(left, middle)) == [20]


def test_a_mask_over_everything_is_refused(tmp_path):
    with pytest.raises(VideoError, match="whole picture"):
        measure(write(tmp_path / "a", sky(3)), Options(mask=(((0, 0), (1, 0), (1, 1), (0, 1)),)))


@both_methods
def test_merging_keeps_the_frame_numbers_of_the_file(tmp_path, method):
    path = write(tmp_path / "a.avi", storm(203, [57, 143], (96, 64)), LOSSLESS, fps=500)
    measures = measure(path, Options(method, merge_to_fps=50))
    pulses = judge(measures, DEFAULT_THRESHOLDS[method]).pulses
    assert [(p.first, p.frame, p.last) for p in pulses] == [(50, 57, 59), (140, 143, 149)]
    assert measures.frames == len(measures.brightness) == len(measures.times) == 203


@both_methods
def test_memory_does_not_grow_with_the_pictures(tmp_path, method):
    peaks = []
    for frames in (300, 1200):
        path = write(tmp_path / "a.avi", sky(frames, (128, 96)), LOSSLESS)
        tracemalloc.start()
        measure(path, Options(method), lambda done: done < 0.1 and tracemalloc.reset_peak())
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 900 * 128 * 96 / 20


@both_methods
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(12))
def test_pulses_are_well_formed_in_any_turmoil(tmp_path, method, seed):
    rng = np.random.default_rng(seed)
    light = sky(150, (130, 98), level=rng.choice([0, 40, 250]), noise=rng.choice([0, 3]))
    for first, length in rng.integers((0, 1), (150, 12), (40, 2)):
        shape = glow(light, *rng.random(2), rng.uniform(0.02, 0.5)) + hairline(light, first)
        light[first : first + length] += rng.uniform(-30, 90) * shape
    fps = int(rng.choice([1, 25, 200, 5000]))
    path = write(tmp_path / "a.nut", light, replace(LOSSLESS, container="nut"), fps)
    measures = measure(path, Options(method))
    assert measures.candidates or measures.doubts
    assert all(one.last < other.first for one, other in pairwise(measures.candidates))
    for pulse in (*measures.candidates, *measures.doubts):
        x, y, width, height = pulse.box
        assert 0 <= pulse.first <= pulse.frame <= pulse.last < 150
        assert 0 <= x < x + width <= 130
        assert 0 <= y < y + height <= 98
        assert 0 <= pulse.score < np.inf


def test_progress_climbs_to_one(tmp_path):
    reports = []
    measure(write(tmp_path / "a.avi", sky(200, (96, 64)), MJPEG), progress=reports.append)
    assert reports == sorted(reports)
    assert 0 <= reports[0] < reports[2] < reports[-1] == 1


def test_thresholds_are_met_at_equality_and_each_can_make_a_video_quiet(measures):
    best = max(measures.candidates, key=lambda pulse: pulse.score)
    exact = Thresholds(measures.fq1, measures.fq2, best.score)
    assert judge(measures, exact).pulses == (best,)
    assert judge(replace(measures, static=True), exact).verdict == "static"
    for name, value in vars(exact).items():
        assert judge(measures, replace(exact, **{name: value * 1.01})).verdict == "quiet"


def test_strokes_are_grouped_by_the_dark_between_them(measures):
    def sizes(*spans):
        pulses = [Pulse(first, first, last, 10, (0, 0, 1, 1)) for first, last in spans]
        return [len(group) for group in flashes(pulses, measures)]

    assert sizes() == []
    assert sizes((70, 70), (5, 30), (40, 40), (42, 43)) == [3, 1]
    assert sizes(*((n, n) for n in range(MOST_STROKES + 2))) == [MOST_STROKES, 2]


@pytest.mark.parametrize(
    "wrong",
    [
        {"method": "best"},
        {"merge_to_fps": 0},
        {"mask": (((0, 0), (1, 1)),)},
        {"mask": (((0, 0), (1, 1), (9, 0)),)},
    ],
)
def test_senseless_options_are_refused(wrong):
    with pytest.raises(ValueError, match=r"method|rate|mask"):
        Options(**wrong)
