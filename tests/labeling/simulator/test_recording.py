import tracemalloc
from dataclasses import replace

import av
import numpy as np
import pytest

from labeling.simulator.clip import NUISANCES, Clip
from labeling.simulator.recording import write_clip

TINY = Clip(seed=1, width=160, height=120, seconds=1)


def test_a_seed_decides_every_frame(film):
    clip = replace(TINY, flashes=("multi_stroke",), nuisances=NUISANCES)
    (frames, truth), (again, same_truth) = film(clip), film(clip)
    assert np.array_equal(frames, again)
    assert truth == same_truth
    assert not np.array_equal(frames, film(replace(clip, seed=2))[0])


@pytest.mark.parametrize(
    ("codec", "decoder"),
    [("h264", "h264"), ("mjpeg", "mjpeg"), ("xvid", "mpeg4"), ("raw", "rawvideo")],
)
def test_each_codec_keeps_an_odd_size_the_rate_and_every_frame(tmp_path, codec, decoder):
    clip = replace(TINY, width=101, height=75, fps=1000, seconds=0.02, codec=codec)
    write_clip(tmp_path / "clip", clip)
    with av.open(tmp_path / "clip") as container:
        stream = container.streams.video[0]
        assert (stream.codec_context.name, stream.average_rate) == (decoder, 1000)
        assert [(f.width, f.height) for f in container.decode(stream)] == [(101, 75)] * 20


@pytest.mark.parametrize("nuisance", NUISANCES)
def test_a_nuisance_changes_the_picture_and_is_no_flash(film, nuisance):
    still = replace(TINY, codec="raw", light="dusk", noise=0, drift=0, seconds=1.6)
    frames, truth = film(replace(still, nuisances=(nuisance,)))
    assert np.ptp(frames, axis=0).max() >= 3
    assert not truth.strokes
    assert bool(truth.living) == (nuisance in ("birds", "insects"))


def test_without_noise_or_drift_nothing_moves(film):
    frames, _ = film(replace(TINY, codec="raw", noise=0, drift=0))
    assert not np.ptp(frames, axis=0).any()


def test_the_sensor_has_the_stated_noise(film):
    frames, _ = film(replace(TINY, codec="raw", light="day", noise=4, drift=0))
    assert frames[:, :60].std(axis=0, ddof=1).mean() == pytest.approx(4, rel=0.1)


def test_an_all_sky_picture_is_a_bright_disc(film):
    frames, _ = film(replace(TINY, lens="all_sky", light="day"))
    assert frames[0, :, :10].mean() < 3
    assert frames[0, 40:80, 60:100].mean() > 80


def test_memory_does_not_grow_with_length(tmp_path):
    def peak(repeats: int) -> int:
        tracemalloc.start()
        clip = replace(TINY, seconds=repeats, codec="mjpeg", flashes=("branched",) * repeats)
        write_clip(tmp_path / "clip", clip)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(12) < 1.1 * peak(2)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"width": 8}, "64 pixels"),
        ({"seconds": 0}, "one frame"),
        ({"nuisances": ("hail",)}, "hail"),
        ({"flashes": ("weak", "first_frames")}, "must be the first"),
    ],
)
def test_an_impossible_clip_is_refused_with_its_cause(change, cause):
    with pytest.raises(ValueError, match=cause):
        Clip(**change)
