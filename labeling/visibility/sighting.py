"""Proposals for one view: registered against its references, checked for faults, and judged."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from labeling.visibility.landmarks import check_inside
from labeling.visibility.matching import Template, contrast_in
from labeling.visibility.patches import box_of, brightest_spot, eroded, patch
from labeling.visibility.planes import Picture, Plane, Shift, grey_of, overview_of
from labeling.visibility.quality import fault_of
from labeling.visibility.records import OBSCURED, VISIBLE, Landmark, VisibilityError
from labeling.visibility.registration import Anchor, structure_of
from labeling.visibility.settings import DEFAULT_THRESHOLDS, METHODS

__all__ = [
    "Reference",
    "Sighted",
    "Sighting",
    "clarity",
    "eroded",
    "patch",
    "picture_quality",
    "sight",
]

DOUBT = {"reference": 0.15, "threshold": 8.0}  # how near its threshold a score is doubtful
SAME_SHAPE = 0.01  # relative difference of aspect ratios that rounding explains
MIN_SIDE = 32  # pixels


@dataclass(frozen=True)
class Sighting:
    name: str
    state: str
    score: float
    doubtful: bool


@dataclass(frozen=True)
class Sighted:
    quality: str
    shift: Shift  # in the reference's pixels: add it to a box to find the landmark
    landmarks: tuple[Sighting, ...]
    reference: int  # the index of the one that fitted best


class Reference:
    """A clear picture of a view with its landmarks, prepared once for any number of sightings."""

    def __init__(self, picture: Picture, landmarks: Sequence[Landmark]) -> None:
        grey = grey_of(picture)
        height, width = grey.shape
        if min(width, height) < MIN_SIDE:
            raise VisibilityError(f"the picture is only {width} x {height} pixels")
        check_inside(landmarks, width, height)
        overview = overview_of(grey)
        self.size = width, height
        self.landmarks = tuple(landmarks)
        self.anchor = Anchor(grey, overview)
        self.templates = tuple(Template(grey, box_of(landmark)) for landmark in landmarks)


def sight(
    picture: Picture,
    references: Sequence[Reference],
    method: str = "reference",
    threshold: float | None = None,
    previous: Picture | None = None,
) -> Sighted:
    """Every landmark's state, whatever the quality. `previous` is the view's last picture."""
    if method not in METHODS:
        raise VisibilityError(f"the method must be one of {', '.join(METHODS)}")
    check_alike(references)
    original = grey_of(picture)
    grey = _scaled(original, references[0].size)
    overview = overview_of(grey)
    structure = structure_of(overview)
    alignments = [reference.anchor.align(grey, structure) for reference in references]
    best = max(range(len(references)), key=lambda index: alignments[index].fit)
    reference, shift = references[best], alignments[best].shift

    if method == "threshold":
        scores = [brightest_spot(grey, landmark, shift) for landmark in reference.landmarks]
    else:
        scores = [template.score(grey, shift) for template in reference.templates]
    level = DEFAULT_THRESHOLDS[method] if threshold is None else threshold
    sightings = tuple(
        Sighting(
            landmark.name,
            VISIBLE if score >= level else OBSCURED,
            round(score, 4),
            abs(score - level) < DOUBT[method],
        )
        for landmark, score in zip(reference.landmarks, scores, strict=True)
    )
    quality = fault_of(original, overview, None if previous is None else grey_of(previous))
    return Sighted(quality, shift, sightings, best)


def check_alike(references: Sequence[Reference]) -> None:
    if not references:
        raise VisibilityError("the view has no clear reference picture")
    if len({(reference.size, reference.landmarks) for reference in references}) > 1:
        raise VisibilityError("a view's references must all have the same size and landmarks")


def picture_quality(picture: Picture, previous: Picture | None = None) -> str:
    """The faults that can be told without a reference."""
    grey = grey_of(picture)
    return fault_of(grey, overview_of(grey), None if previous is None else grey_of(previous))


def clarity(picture: Picture, landmarks: Sequence[Landmark]) -> float:
    """Higher is clearer: the geometric mean of the landmarks' contrast, so none may be hidden."""
    grey = grey_of(picture)
    whole = (0, 0, grey.shape[1], grey.shape[0])
    boxes = [landmark.box for landmark in landmarks if landmark.box] or [whole]
    return float(np.expm1(np.mean(np.log1p([contrast_in(grey, box) for box in boxes]))))


def _scaled(grey: Plane, size: tuple[int, int]) -> Plane:
    height, width = grey.shape
    if (width, height) == size:
        return grey
    if abs(width * size[1] / (height * size[0]) - 1) > SAME_SHAPE:
        raise VisibilityError(
            f"the picture is {width} x {height}, another shape than its reference's "
            f"{size[0]} x {size[1]}"
        )
    return cv2.resize(
        grey, size, interpolation=cv2.INTER_AREA if width > size[0] else cv2.INTER_CUBIC
    )
