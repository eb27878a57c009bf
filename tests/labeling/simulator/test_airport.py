from collections import Counter
from itertools import combinations

import numpy as np

from labeling.simulator.aerodrome.layout import overlap, sites_of
from labeling.simulator.airport import DIRECTIONS, airport_landmarks, draw_view
from labeling.visibility.landmarks import check_inside
from labeling.visibility.matching import contrast_in


def test_the_landmarks_are_distinct_and_one_direction_is_poorly_covered():
    landmarks = airport_landmarks()
    assert len({landmark.name for landmark in landmarks}) == len(landmarks) == 153
    assert {landmark.use for landmark in landmarks} == {"day", "night", "both"}
    check_inside(landmarks, 1280, 720)
    bands = Counter(
        (landmark.direction, int(np.searchsorted([600, 1500, 5000], landmark.distance)))
        for landmark in landmarks
    )
    assert [(d, n) for d in DIRECTIONS for n in range(4) if not bands[d, n]] == [("SW", 2)]
    for direction in DIRECTIONS:
        assert not any(overlap(a.frame, b.frame) for a, b in combinations(sites_of(direction), 2))


def test_fog_by_day_hides_what_lies_beyond_the_optical_range():
    picture, states = draw_view("N", 1000)
    for landmark in airport_landmarks():
        if landmark.direction == "N" and not 500 < landmark.distance < 2000:
            shown = contrast_in(picture[..., 1], landmark.box) > 0.6
            assert shown == (states[landmark.name] == "visible") == (landmark.distance < 1000)


def test_lamps_are_seen_beyond_the_optical_range():
    states = draw_view("N", 1000, "night")[1]
    seen = [mark for mark in airport_landmarks() if states.get(mark.name) == "visible"]
    assert 1000 < max(mark.distance for mark in seen) < 3000
    assert all(mark.use != "day" for mark in seen)


def test_a_seed_gives_one_picture():
    first, again, other = (draw_view("N", 2000, seed=seed)[0] for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
