"""What the readers produce and the rules consume."""

from dataclasses import dataclass, replace
from datetime import datetime

Box = tuple[int, int, int, int]  # x, y, width, height

VISIBLE, OBSCURED = "visible", "obscured"
USES = ("day", "night", "both")
UNUSABLE = "unusable"  # an observer struck the view out
QUALITIES = ("good", "obstructed", "glare", "blank", "frozen", UNUSABLE)


class VisibilityError(Exception):
    """What is wrong, and with which line or landmark, in a user's words. It names no file."""


@dataclass(frozen=True)
class Landmark:
    name: str
    distance: float  # metres
    box: Box | None = None
    direction: str = ""
    use: str = "both"


@dataclass(frozen=True)
class Mark:
    landmark: Landmark
    state: str = ""  # visible, obscured, or "" when not yet judged


@dataclass(frozen=True)
class View:
    """One direction of a rotation. Its landmarks take its direction."""

    direction: str
    azimuth: float
    image: str = ""
    quality: str = "good"
    marks: tuple[Mark, ...] = ()

    def __post_init__(self) -> None:
        marks = tuple(
            mark
            if mark.landmark.direction == self.direction
            else Mark(replace(mark.landmark, direction=self.direction), mark.state)
            for mark in self.marks
        )
        object.__setattr__(self, "marks", marks)


@dataclass(frozen=True)
class Observation:
    station: str
    time: datetime | None
    views: tuple[View, ...]
    latitude: float | None = None
    longitude: float | None = None
