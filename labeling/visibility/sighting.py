"""Proposals for one view: registered against its references, checked for faults, and judged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from labeling.visibility.landmarks import check_inside
from labeling.visibility.lens import Comparison, layers_of
from labeling.visibility.matching import Template, contrast_in
from labeling.visibility.patches import box_of, brightest_spot
from labeling.visibility.planes import Picture, Plane, Shift, grey_of, overview_of, reduction_of
from labeling.visibility.quality import is_blank, is_dazzled, is_frozen
from labeling.visibility.records import OBSCURED, VISIBLE, Landmark, VisibilityError
from labeling.visibility.registration import Anchor, structure_of
from labeling.visibility.settings import DEFAULT_THRESHOLDS, METHODS

DOUBT_CORRELATION, DOUBT_LEVELS = 0.15, 8.0  # how near its threshold a score is doubtful
ALIKE_FIT = 0.5  # of the best reference's fit: others this good are asked about each landmark too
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
        self.layers = layers_of(overview)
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
    grey = scaled(original, references[0].size)
    overview = overview_of(grey)
    structure = structure_of(overview)
    alignments = [reference.anchor.align(grey, structure) for reference in references]
    best = max(range(len(references)), key=lambda index: alignments[index].fit)
    reference, alignment = references[best], alignments[best]

    level = DEFAULT_THRESHOLDS[method] if threshold is None else threshold
    if method == "threshold":
        sightings = [
            _judge(landmark, brightest_spot(grey, landmark, alignment.shift), level, DOUBT_LEVELS)
            for landmark in reference.landmarks
        ]
    else:
        alike = [
            (other, placed.shift)
            for other, placed in zip(references, alignments, strict=True)
            if other is reference or (placed.sure and placed.fit >= ALIKE_FIT * alignment.fit)
        ]
        sightings = [
            _recognise(
                landmark, [(other.templates[n], shift) for other, shift in alike], grey, level
            )
            for n, landmark in enumerate(reference.landmarks)
        ]

    quality = _own_quality(original, overview, previous, recognised=alignment.sure)
    if quality == "good":
        x, y = (round(pixels / reduction_of(grey)) for pixels in alignment.shift)
        lens = Comparison(layers_of(overview), reference.layers, (x, y))
        quality = "glare" if lens.has_glare() else "obstructed" if lens.is_obstructed() else "good"
    return Sighted(quality, alignment.shift, tuple(sightings), best)


def check_alike(references: Sequence[Reference]) -> None:
    if not references:
        raise VisibilityError("the view has no clear reference picture")
    if len({(reference.size, reference.landmarks) for reference in references}) > 1:
        raise VisibilityError("a view's references must all have the same size and landmarks")


def picture_quality(picture: Picture, previous: Picture | None = None) -> str:
    """The faults that can be told without a reference."""
    grey = grey_of(picture)
    return _own_quality(grey, overview_of(grey), previous, recognised=False)


def clarity(picture: Picture, landmarks: Sequence[Landmark]) -> float:
    """Higher is clearer: the geometric mean of the landmarks' contrast, so none may be hidden."""
    grey = grey_of(picture)
    whole = (0, 0, grey.shape[1], grey.shape[0])
    boxes = [landmark.box for landmark in landmarks if landmark.box] or [whole]
    return float(np.expm1(np.mean(np.log1p([contrast_in(grey, box) for box in boxes]))))


def _recognise(
    landmark: Landmark, looks: list[tuple[Template, Shift]], grey: Plane, level: float
) -> Sighting:
    match = max((look.match(grey, shift) for look, shift in looks), key=lambda found: found.score)
    sighting = _judge(landmark, match.score, level, DOUBT_CORRELATION)
    unexplained = sighting.state == OBSCURED and not match.empty
    return replace(sighting, doubtful=True) if unexplained else sighting


def _judge(landmark: Landmark, score: float, level: float, doubt: float) -> Sighting:
    score = round(score, 4)
    state = VISIBLE if score >= level else OBSCURED
    return Sighting(landmark.name, state, score, abs(score - level) < doubt)


def _own_quality(grey: Plane, overview: Plane, previous: Picture | None, recognised: bool) -> str:
    if not recognised and is_blank(overview):
        return "blank"
    if previous is not None and is_frozen(grey, grey_of(previous)):
        return "frozen"
    return "glare" if is_dazzled(overview) else "good"


def scaled(picture: Plane, size: tuple[int, int]) -> Plane:
    """The picture at its reference's size, in which boxes and shifts are given."""
    height, width = picture.shape[:2]
    if (width, height) == size:
        return picture
    if abs(width * size[1] / (height * size[0]) - 1) > SAME_SHAPE:
        raise VisibilityError(
            f"the picture is {width} x {height}, another shape than its reference's "
            f"{size[0]} x {size[1]}"
        )
    return cv2.resize(
        picture, size, interpolation=cv2.INTER_AREA if width > size[0] else cv2.INTER_CUBIC
    )
