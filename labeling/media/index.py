"""What a sequential decode saw, kept so that a later seek can be checked against it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

UNKNOWN = -(2**63)  # a position or a timestamp that the file does not give


@dataclass(frozen=True, eq=False)
class FrameIndex:
    """A picture is known by where its packet lies in the file: unlike a timestamp, that is the
    same however the reader got there."""

    positions: NDArray[np.int64]  # in bytes, for each frame
    keys: NDArray[np.int64]  # the frames at which decoding can start, ascending
    key_stamps: NDArray[np.int64]  # for each of those, the timestamp to seek to

    def __len__(self) -> int:
        return len(self.positions)

    def entry(self, number: int) -> tuple[int, int]:
        """The last key frame at or before a frame, and its timestamp; else the first frame."""
        at = int(np.searchsorted(self.keys, number, side="right")) - 1
        return (int(self.keys[at]), int(self.key_stamps[at])) if at >= 0 else (0, UNKNOWN)
