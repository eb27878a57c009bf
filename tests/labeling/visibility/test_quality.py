import cv2
import numpy as np
import pytest

from labeling.simulator.airport import draw_view
from labeling.visibility.sighting import picture_quality, sight


def saved(picture, quality=92):
    return cv2.imdecode(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 1)


def wet(picture):
    picture[:, 300:] = cv2.GaussianBlur(picture[:, 300:], (0, 0), 4)
    return picture


def half_covered(picture):
    picture[:, :600] = 6
    return picture


def sunlit(picture):
    rows, columns = np.indices(picture.shape[:2])
    sun = 600 * np.exp(-((rows - 250) ** 2 + (columns - 700) ** 2) / (2 * 130**2))
    return cv2.convertScaleAbs(picture + sun[..., None])


def no_signal(picture):
    picture[:] = (160, 0, 0)
    return cv2.putText(picture, "NO SIGNAL", (560, 370), cv2.FONT_HERSHEY_SIMPLEX, 1, (255,) * 3)


def black(picture):
    return np.random.default_rng(0).integers(0, 8, picture.shape, np.uint8)


def overexposed(picture):
    return cv2.convertScaleAbs(picture, alpha=4)


def overcast(picture):
    picture[:170] = 255
    return picture


def dull(picture):
    return picture // 2


@pytest.mark.parametrize(
    ("spoil", "quality"),
    [(wet, "obstructed"), (half_covered, "obstructed"), (sunlit, "glare"), (overexposed, "glare"),
     (no_signal, "blank"), (black, "blank"), (overcast, "good"), (dull, "good")],
)  # fmt: skip
def test_faults_are_named_and_every_landmark_is_still_judged(reference, landmarks, spoil, quality):
    result = sight(saved(spoil(draw_view("N", 30_000, seed=1)[0])), [reference()])
    assert (result.quality, len(result.landmarks)) == (quality, len(landmarks))


@pytest.mark.parametrize("light", ["day", "night"])
@pytest.mark.parametrize("metres", [120, 400, 1500])
def test_fog_is_no_fault_even_when_it_stays(reference, light, metres):
    before, now = (saved(draw_view("N", metres, light, seed=seed)[0]) for seed in (1, 2))
    assert sight(now, [reference(light)], previous=before).quality == "good"
    assert picture_quality(now, before) == "good"


def test_a_picture_is_frozen_though_its_clock_runs():
    before = saved(draw_view("N", 3000)[0])
    now = cv2.putText(
        before.copy(), "12:05:00", (900, 600), cv2.FONT_HERSHEY_SIMPLEX, 1, (255,) * 3
    )
    assert picture_quality(now, before) == picture_quality(saved(now, 95), before) == "frozen"
    assert picture_quality(now) == picture_quality(now, before[:100]) == "good"
