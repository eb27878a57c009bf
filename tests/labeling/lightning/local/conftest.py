import pytest

from labeling.lightning.screening import judge, measure
from labeling.lightning.settings import DEFAULT_THRESHOLDS
from tests.labeling.footage import MJPEG, write


@pytest.fixture
def pulses_in(tmp_path):
    """The pulses that the defaults find in those frames, once they are a video file."""

    def screen(light, form=MJPEG, fps=25):
        measures = measure(write(tmp_path / "video", light, form, fps))
        return judge(measures, DEFAULT_THRESHOLDS["local"]).pulses

    return screen
