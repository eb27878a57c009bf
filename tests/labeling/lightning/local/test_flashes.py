"""Each kind of flash that the mean of a frame misses."""

import cv2
import numpy as np
import pytest

from tests.labeling.footage import H264, MJPEG, RAW, XVID, Format, glow, hairline, sky
from tests.labeling.lightning.local.scenes import mains_flicker, rain, shake, snow


def spans(pulses):
    return [(pulse.first, pulse.frame, pulse.last) for pulse in pulses]


@pytest.mark.parametrize("form", [H264, MJPEG, XVID], ids=lambda form: form.codec)
def test_a_channel_one_pixel_wide_at_full_size(pulses_in, form):
    light = sky(16, (1280, 1024))
    light[9] += 70 * (line := hairline(light))
    (pulse,) = pulses_in(light, form)
    x, y, width, height = pulse.box
    assert pulse.frame == 9
    assert line[y : y + height, x : x + width].sum() > 0.8 * line.sum()
    assert width < 300


def test_a_channel_that_a_coarse_codec_rings_around(pulses_in):
    light = sky(20, level=150)
    light[9] += 45 * hairline(light)
    coarse = Format("avi", "mjpeg", "yuvj420p", {"qmin": "9", "qmax": "9"})
    assert spans(pulses_in(light, coarse)) == [(9, 9, 9)]


def test_a_channel_in_front_of_a_busy_scene(pulses_in):
    light = sky(20, level=60)
    light += cv2.resize(np.random.default_rng(0).uniform(0, 110, (80, 107)), (320, 240))
    light[9] += 65 * hairline(light)
    assert spans(pulses_in(light)) == [(9, 9, 9)]


def test_a_thick_channel_in_rain(pulses_in):
    light = rain(rain(sky(40)))
    light[20] += 120 * cv2.dilate(hairline(light), np.ones((1, 3), np.uint8))
    assert 20 in [pulse.frame for pulse in pulses_in(light)]


def test_a_channel_that_is_fading_when_the_video_begins(pulses_in):
    light = sky(60)
    light[:10] += np.multiply.outer(160 * 0.75 ** np.arange(10), hairline(light))
    assert [pulse.frame for pulse in pulses_in(light, fps=60)] == [0]


@pytest.mark.parametrize("moth", [0, 150], ids=["alone", "with a moth"])
def test_a_glow_that_the_skyline_cuts_in_half(pulses_in, moth):
    light = sky(40)
    rows, columns = np.ogrid[:240, :320]
    light[20, :192] += 30 * np.exp(-(((columns - 230) / 35) ** 2) - ((rows - 192) / 12) ** 2)[:192]
    light[20, 30:42, 30:42] += moth
    assert spans(pulses_in(light)) == [(20, 20, 20)]


@pytest.mark.parametrize(
    "course",
    [np.exp(-np.arange(30) / 6), np.exp(-np.arange(40) / 14), np.ones(14)],
    ids=["decay", "slow decay", "plateau"],
)
def test_lasting_sheet_lightning_is_not_taken_for_exposure(pulses_in, course):
    light = sky(70, level=70)
    light[20 : 20 + len(course)] += 30 * course[:, None, None]
    assert [pulse.first for pulse in pulses_in(light)] == [20]


@pytest.mark.parametrize("top", [40, 150], ids=["long", "short"])
def test_a_bright_channel_that_glare_has_widened(pulses_in, top):
    light, rows = sky(20), np.arange(top, 195, 6)
    points = np.c_[160 + np.arange(len(rows)) % 2 * 2, rows]
    line = cv2.polylines(np.zeros((240, 320), np.uint8), [points.astype(np.int32)], False, 1)
    light[9] += 120.0 * cv2.dilate(line, np.ones((1, 4), np.uint8))
    assert spans(pulses_in(light)) == [(9, 9, 9)]


def test_a_glow_that_swells_through_a_cloud(pulses_in):
    light = sky(50)
    light[20:30] += np.multiply.outer([12, 25, 38, 50, 38, 29, 22, 16, 12, 9], glow(light))
    assert [pulse.frame for pulse in pulses_in(light)] == [23]


def test_a_channel_alone_keeps_a_video_from_being_static(pulses_in):
    light = sky(20, noise=0)
    light[9] += 60 * hairline(light)
    assert spans(pulses_in(light)) == [(9, 9, 9)]


def test_a_distant_glow_on_the_horizon_is_boxed(pulses_in):
    light = sky(40)
    light[20] += 14 * glow(light, x=0.7, y=0.78, reach=0.05)
    (pulse,) = pulses_in(light)
    x, y, width, height = pulse.box
    assert pulse.frame == 20
    assert (x + width / 2, y + height / 2) == pytest.approx((224, 187), abs=8)
    assert width < 60


@pytest.mark.parametrize(
    "weather",
    [lambda light: light, shake, snow, mains_flicker],
    ids=["calm", "wind", "snow", "mains"],
)
def test_a_weak_flash_by_day(pulses_in, weather):
    light = sky(40, level=170)
    light[20] += 7 * glow(light, x=0.5, reach=0.25)
    assert spans(pulses_in(weather(light))) == [(20, 20, 20)]


def test_a_flash_cut_by_a_rolling_shutter(pulses_in):
    light = sky(40)
    light[20, 150:] += 40
    light[21, :150] += 40
    assert {n for p in pulses_in(light) for n in range(p.first, p.last + 1)} == {20, 21}


def test_a_flash_that_sets_off_automatic_exposure(pulses_in):
    light = sky(60, level=80)
    light[20:24] += 60 * glow(light, reach=0.12)
    light[24:] *= 0.7
    assert [(pulse.first, pulse.last) for pulse in pulses_in(light)] == [(20, 23)]


def test_a_plateau_is_one_pulse(pulses_in):
    light = sky(60)
    light[20:35] += 50 * glow(light)
    assert [(pulse.first, pulse.last) for pulse in pulses_in(light)] == [(20, 34)]


def test_strokes_are_separate_pulses_and_a_faint_one_is_believed_beside_them(pulses_in):
    light = sky(60)
    light[[20, 22, 27, 50]] += np.multiply.outer([90, 40, 2.2, 2.2], glow(light))
    assert [pulse.frame for pulse in pulses_in(light)] == [20, 22, 27]


@pytest.mark.parametrize("lit", [[0], [0, 1, 2], [39], [37, 38, 39]])
@pytest.mark.parametrize("shape", [glow, hairline])
def test_a_flash_at_either_end_of_the_video(pulses_in, lit, shape):
    light = sky(40)
    light[lit] += 70 * shape(light)
    assert [(pulse.first, pulse.last) for pulse in pulses_in(light)] == [(lit[0], lit[-1])]


@pytest.mark.parametrize("fps", [25, 60, 240, 1000])
def test_a_decay_lasts_the_same_time_at_every_rate(pulses_in, fps):
    light, start = sky(fps, (96, 72)), int(0.3 * fps) + 1
    light[start:] += np.multiply.outer(
        100 * np.exp(-np.arange(fps - start) / fps / 0.1), glow(light)
    )
    (pulse,) = pulses_in(light, RAW, fps)
    assert (pulse.first, pulse.frame) == (start, start)
    assert (pulse.last - start) / fps == pytest.approx(0.19, abs=0.04)


def test_one_frame_of_high_speed_video_is_enough(pulses_in):
    light = sky(500, (160, 120))
    light[301] += 60 * hairline(light)
    assert spans(pulses_in(light, RAW, 1000)) == [(301, 301, 301)]


@pytest.mark.parametrize("fps", [25, 120])
def test_no_flash_is_lost_or_doubled_where_stretches_meet(pulses_in, fps):
    light = sky(8 * fps, (96, 72))
    for shift in (-2, -1, 0, 1):
        frames = [round(seconds * fps) + shift for seconds in (3.5, 5, 6.5)]
        lit = light.copy()
        lit[frames] += 60 * glow(light)
        assert [pulse.frame for pulse in pulses_in(lit, RAW, fps)] == frames
