import cv2
import numpy as np

from labeling.likeness.prints import first_copy, print_of, shrunk

SCENE = cv2.resize(np.random.default_rng(0).uniform(20, 90, (12, 16)), (640, 480))


def composite(seed, *lights):
    noise = np.random.default_rng(seed).normal(0, 3, (480, 640, 3))
    frames = np.dstack([SCENE + light for light in lights]) + noise
    return print_of(shrunk(frames.clip(0, 255).astype(np.uint8)), composite=True)


def channel(x):
    return cv2.line(np.zeros((480, 640)), (x, 100), (x + 30, 200), 150, 2)


def test_a_stroke_is_a_copy_of_itself_a_frame_later_and_of_no_other():
    others = [composite(1, 0, 0, 0), composite(2, 0, channel(400), 0)]
    later = composite(3, channel(200), 0, 0)
    assert first_copy(composite(4, 0, channel(200), 0), [*others, later], composite=True) == 2


def test_a_faint_glow_is_no_copy_of_the_quiet_scene():
    quiet = composite(1, 0, 0, 0)
    assert first_copy(composite(2, 0, 0, 0), [quiet], composite=True) == 0
    assert first_copy(composite(3, 0, 4, 0), [quiet], composite=True) is None
