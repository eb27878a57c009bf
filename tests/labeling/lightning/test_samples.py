from dataclasses import replace

import numpy as np
import pytest

from labeling.lightning.measures import Measures, Pulse
from labeling.lightning.samples import none_frames, tsc
from labeling.lightning.screening import measure
from tests.labeling.footage import sky, write


@pytest.fixture(scope="module")
def still(tmp_path_factory) -> Measures:
    return measure(write(tmp_path_factory.mktemp("sky") / "a.mp4", sky(100, (64, 48), noise=0)))


def span(first, last):
    return Pulse(first, first, last, 2.0, (0, 0, 1, 1))


def test_tsc_shows_before_at_and_after_as_blue_green_and_red():
    before, at, after = (np.full((2, 3, 3), level, np.uint8) for level in (10, 200, 30))
    assert tsc(before, at, after).tolist() == [[[10, 200, 30]] * 3] * 2


def test_a_static_video_gives_one_none_frame_fixed_by_its_seed(still):
    draws = [none_frames(still, str(seed)) for seed in range(300)]
    assert draws[7] == none_frames(still, "7")
    assert len({frame for (frame,) in draws}) > 50
    assert all(1 <= frame <= 98 for (frame,) in draws)


def test_none_frames_keep_clear_of_candidates_and_doubts(still):
    lively = replace(still, static=False, candidates=(span(10, 30),), doubts=(span(70, 70),))
    draws = [none_frames(lively, str(seed)) for seed in range(300)]
    assert all(len(set(draw)) == 2 for draw in draws)
    assert {frame for draw in draws for frame in draw} == {*range(45, 56), *range(85, 99)}


def test_a_video_lit_throughout_gives_none(still):
    assert none_frames(replace(still, static=False, candidates=(span(5, 90),)), "a") == []
