import cv2
import numpy as np
import pytest

from labeling.simulator import labelled, tle


@pytest.mark.parametrize("label", [label for label in tle.CLASSES if label != tle.NO_TLE])
def test_only_the_boxed_event_tells_the_class(label: str) -> None:
    for night in range(3):
        empty, none = tle.photograph(tle.NO_TLE, night)
        picture, [(x, y, width, height)] = tle.photograph(label, night)
        added = cv2.absdiff(picture, empty)
        assert none == () and picture.shape == (480, 640, 3)
        assert added[y : y + height, x : x + width].max() > 20
        added[y : y + height, x : x + width] = 0
        assert added.max() <= tle.VISIBLE


def test_shapes_have_their_proportions() -> None:
    for seed in range(3):
        elve, jet = (tle.draw_tle(label, seed)[1][0] for label in ("Elve", "Gigantic Jet"))
        assert elve[2] > 2.5 * elve[3] and jet[3] > 1.2 * jet[2]


def test_a_seed_gives_one_picture() -> None:
    for draw in (
        lambda seed: tle.draw_tle("Sprite", seed)[0],
        lambda seed: labelled.draw_sample("Blur", seed),
    ):
        first, other, again = map(draw, (1, 2, 1))
        assert np.array_equal(first, again) and not np.array_equal(first, other)


@pytest.mark.parametrize("seed", [0, 5, 21])
def test_lightning_classes_show_in_the_composite(seed: int) -> None:
    rise = {}
    for label in labelled.CLASSES:
        picture = labelled.draw_sample(label, seed)
        assert (picture.shape, picture.dtype) == ((480, 640, 3), np.uint8)
        rise[label] = picture[..., 1].astype(np.float32) - picture[..., 0]
    glow = {label: cv2.blur(added, (21, 21)).max() for label, added in rise.items()}
    assert glow["Blur"] > 1.5 * glow["Weak"] > 9
    narrow = cv2.morphologyEx(rise["Clear"], cv2.MORPH_TOPHAT, np.ones((11, 11)))
    assert np.count_nonzero(narrow > 25) > 50
    assert np.count_nonzero(np.abs(rise["Living"]) > 20) > 30


def test_an_unknown_class_is_refused() -> None:
    for draw in (tle.draw_tle, labelled.draw_sample):
        with pytest.raises(ValueError, match="Aurora"):
            draw("Aurora", 0)
