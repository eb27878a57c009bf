"""All that one pass learns of a video: enough to judge it again without decoding."""

import json
from dataclasses import astuple, dataclass
from datetime import datetime
from io import BytesIO
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from labeling.media.index import FrameIndex

FORMAT_VERSION = 1
PLAIN_FIELDS = ("method", "frames", "fps", "width", "height", "static", "heads", "fq1", "fq2")

Box = tuple[int, int, int, int]  # x, y, width, height


@dataclass(frozen=True)
class Pulse:
    frame: int  # the brightest
    first: int  # first to last are lit
    last: int
    score: float
    box: Box  # where it was seen, in pixels as displayed


@dataclass(frozen=True)
class Findings:
    """What a method makes of the pictures that it was given, in their own numbers and pixels."""

    static: bool
    heads: int
    fq1: float
    fq2: float
    candidates: list[Pulse]
    doubts: list[Pulse]  # from the strongest down


@dataclass(frozen=True, eq=False)
class Measures:
    method: str
    frames: int
    fps: float
    width: int
    height: int
    created: datetime | None  # from the file's metadata
    warnings: tuple[str, ...]
    times: NDArray[np.float64]  # seconds from the first frame
    brightness: NDArray[np.float32]  # each frame's mean grey, 0 to 255, outside the mask
    index: FrameIndex
    static: bool
    heads: int  # how many HEAD frames the pre-screen found
    fq1: float
    fq2: float
    candidates: tuple[Pulse, ...]  # in frame order, including those far below the threshold
    doubts: tuple[Pulse, ...]  # the most flash-like moments that are not candidates

    def save(self, path: Path) -> None:
        facts = {name: getattr(self, name) for name in PLAIN_FIELDS} | {
            "version": FORMAT_VERSION,
            "created": self.created and self.created.isoformat(),
            "warnings": self.warnings,
            "candidates": [astuple(pulse) for pulse in self.candidates],
            "doubts": [astuple(pulse) for pulse in self.doubts],
        }
        # Given a name, NumPy would add its own suffix.
        with path.open("wb") as file:
            np.savez_compressed(
                file,
                facts=np.frombuffer(json.dumps(facts).encode(), np.uint8),
                times=self.times,
                brightness=self.brightness,
                positions=self.index.positions,
                keys=self.index.keys,
                key_stamps=self.index.key_stamps,
            )

    @classmethod
    def load(cls, path: Path) -> Self:
        """Raises ValueError if the file is not one that this version saved."""
        content = BytesIO(path.read_bytes())
        try:
            saved = dict(np.load(content, allow_pickle=False))
            facts = json.loads(saved["facts"].tobytes())
            if facts["version"] == FORMAT_VERSION:
                return cls(
                    **{name: facts[name] for name in PLAIN_FIELDS},
                    created=facts["created"] and datetime.fromisoformat(facts["created"]),
                    warnings=tuple(facts["warnings"]),
                    times=saved["times"],
                    brightness=saved["brightness"],
                    index=FrameIndex(saved["positions"], saved["keys"], saved["key_stamps"]),
                    candidates=_pulses(facts["candidates"]),
                    doubts=_pulses(facts["doubts"]),
                )
        except Exception as error:  # a damaged file fails in many ways
            raise ValueError("the saved measures are damaged: screen it again") from error
        raise ValueError(f"measures of format {facts['version']}: screen it again")


def _pulses(rows: list[tuple[int, int, int, float, Box]]) -> tuple[Pulse, ...]:
    return tuple(
        Pulse(frame, first, last, score, (x, y, width, height))
        for frame, first, last, score, (x, y, width, height) in rows
    )
