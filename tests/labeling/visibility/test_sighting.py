import cv2
import numpy as np
import pytest

from labeling.simulator.airport import draw_view
from labeling.visibility.patches import eroded, patch
from labeling.visibility.records import Landmark, VisibilityError
from labeling.visibility.rules import counts
from labeling.visibility.settings import operating_threshold
from labeling.visibility.sighting import Reference, clarity, sight

LAMP = Landmark("Lamp", 900, (148, 108, 24, 24))


def night(*lamps, level=200, seed=0):
    picture = np.zeros((240, 320), np.float32)
    for x, y in lamps:
        picture[y, x] = 14 * level
    noise = np.random.default_rng(seed).normal(20, 2, picture.shape)
    grey = cv2.convertScaleAbs(cv2.GaussianBlur(picture, (0, 0), 1.5) + noise)
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)


@pytest.mark.parametrize("light", ["day", "night"])
@pytest.mark.parametrize(("metres", "shift"), [(400, (-40, 33)), (2500, (40, -40)), (9000, (0, 0))])
def test_landmarks_are_judged_in_a_shifted_view(reference, landmarks, light, metres, shift):
    picture, truth = draw_view("N", metres, light, seed=1, shift=shift)
    result = sight(picture, [reference(light)])
    assert (result.quality, result.shift) == ("good", shift)
    wrong = [
        sighting
        for landmark, sighting in zip(landmarks, result.landmarks, strict=True)
        if counts(landmark.use, light) and sighting.state != truth[landmark.name]
    ]
    assert len(wrong) <= 2
    assert all(sighting.doubtful for sighting in wrong if sighting.state == "visible")


def test_thick_fog_keeps_the_nominal_position_despite_the_caption(reference):
    result = sight(draw_view("N", 30, seed=1, shift=(20, 20))[0], [reference()])
    assert result.shift == (0, 0)
    assert {sighting.state for sighting in result.landmarks} == {"obscured"}


def test_the_reference_in_the_same_light_fits_best(reference):
    references = [reference("day"), reference("night")]
    pictures = [draw_view("N", 3000, light, seed=1)[0] for light in ("day", "night")]
    assert [sight(picture, references).reference for picture in pictures] == [0, 1]


def test_a_neighbouring_lamp_does_not_pass_for_a_hidden_one():
    others = [(174, 120), (40, 60), (250, 180), (90, 170)]
    references = [Reference(night((160, 120), *others), [LAMP])]
    assert sight(night(*others, seed=1), references).landmarks[0].state == "obscured"


@pytest.mark.parametrize("method", ["reference", "threshold"])
def test_a_dim_lamp_is_visible_and_noise_is_not(method):
    references = [Reference(night((160, 120)), [LAMP])]
    pictures = [night((160, 120), level=40, seed=1), *(night(seed=seed) for seed in range(2, 12))]
    states = [sight(picture, references, method).landmarks[0].state for picture in pictures]
    assert states == ["visible"] + ["obscured"] * 10
    assert sight(pictures[0], references, method, threshold=99).landmarks[0].state == "obscured"


def test_a_landmark_that_cannot_be_checked_is_doubtful():
    others = [(140, 60), (250, 180), (190, 170), (100, 100)]
    marks = [Landmark("Edge", 500, (0, 108, 24, 24)), Landmark("Nothing", 500, (200, 40, 24, 24))]
    references = [Reference(night((12, 120), *others) // 2, marks)]
    result = sight(night(*((x - 30, y) for x, y in others), seed=1) // 2, references)
    assert result.shift == (-30, 0)
    assert [(s.state, s.doubtful) for s in result.landmarks] == [("obscured", True)] * 2


def test_another_size_is_scaled_and_another_shape_refused(reference):
    picture = draw_view("N", 50_000, seed=1)[0]
    result = sight(cv2.resize(picture, (1920, 1080)), [reference()])
    assert {sighting.state for sighting in result.landmarks} == {"visible"}
    with pytest.raises(VisibilityError, match="another shape"):
        sight(picture[:, :900], [reference()])


@pytest.mark.parametrize("shape", [(32, 32), (32, 4000), (4000, 33)])
def test_odd_shapes_are_judged(shape):
    picture = np.random.default_rng(0).integers(0, 240, (*shape, 3), np.uint8)
    result = sight(picture, [Reference(picture, [Landmark("Dot", 5, (0, 0, 1, 1))])])
    assert (result.shift, result.landmarks[0].state) == ((0, 0), "visible")


def test_clearer_air_has_more_clarity(landmarks):
    found = [clarity(draw_view("N", metres)[0], landmarks) for metres in (300, 3000, 30_000)]
    assert found[0] < found[1] < found[2]


def test_patches_are_centred_padded_and_lose_their_background():
    picture = night((160, 120))
    picture[:, :60] = 150
    spots = eroded(patch(picture, LAMP, side=256))
    assert spots.shape == (256, 256, 3)
    assert cv2.minMaxLoc(spots[..., 0])[3] == (128, 128)
    assert spots[:, :25].max() == 0


def test_the_operating_point_spends_misses_only_to_avoid_false_sightings():
    scores = [0.1] * 19 + [0.5] + [0.4] + [0.9] * 19
    visible = [False] * 20 + [True] * 20
    assert operating_threshold(scores, visible, 0.0) == pytest.approx(0.25)
    assert operating_threshold(scores, visible, 0.05) == pytest.approx(0.7)
    assert operating_threshold(scores, visible, 0.9) == pytest.approx(0.7)
    assert operating_threshold(scores[5:], visible[5:], 0.05) is None
