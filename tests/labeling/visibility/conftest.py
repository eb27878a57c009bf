from functools import cache

import pytest

from labeling.simulator.airport import airport_landmarks, draw_view
from labeling.visibility.sighting import Reference


@pytest.fixture(scope="session")
def landmarks():
    return [landmark for landmark in airport_landmarks() if landmark.direction == "N"]


@pytest.fixture(scope="session")
def reference(landmarks):
    """The simulated airport's north view in clear air, in a given light."""
    return cache(lambda light="day": Reference(draw_view("N", 50_000, light)[0], landmarks))
