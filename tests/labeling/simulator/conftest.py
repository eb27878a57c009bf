from collections.abc import Callable
from pathlib import Path

import av
import numpy as np
import pytest

from labeling.simulator.clip import Clip
from labeling.simulator.recording import write_clip
from labeling.simulator.truth import Truth


@pytest.fixture
def film(tmp_path: Path) -> Callable[[Clip], tuple[np.ndarray, Truth]]:
    """Writes a clip and gives the grey frames that a decoder reads back, with its truth."""

    def write_and_read(clip: Clip) -> tuple[np.ndarray, Truth]:
        truth = write_clip(tmp_path / "clip", clip)
        with av.open(tmp_path / "clip") as container:
            frames = [frame.to_ndarray(format="gray") for frame in container.decode(video=0)]
        return np.array(frames, np.float32), truth

    return write_and_read
