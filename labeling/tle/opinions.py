"""What people said of an image in another tool, and the one entry that comes of it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from labeling.tle.labels import Entry, Extent

Point = tuple[float, float]


@dataclass(frozen=True)
class Opinion:
    """One annotation. Its boxes are shares of the picture's width and height, if `in_shares`."""

    classes: tuple[str, ...] = ()
    boxes: tuple[Extent, ...] = ()
    size: tuple[float, float] | None = None  # of the picture, as the tool saw it
    in_shares: bool = True
    final: bool = False  # marked as the truth, which overrules the others


def entry_from(file: str, opinions: Sequence[Opinion]) -> Entry:
    """`opinions` come oldest first. Where they give no one class, the image waits for a person."""
    given = [one for one in opinions if one.classes]
    given = [one for one in given if one.final] or given
    names = {name.casefold(): name for one in given for name in one.classes}
    if not names:
        return Entry(file)
    if len(names) > 1:
        alike = len({frozenset(one.classes) for one in given}) == 1
        why = "it has several classes" if alike else "its annotators disagree"
        return Entry(file, doubt=f"{why} ({', '.join(sorted(names.values()))}), so it waits")
    last = next((one for one in reversed(given) if one.boxes), given[-1])
    extents = tuple(dict.fromkeys(last.boxes))
    return Entry(file, last.classes[0], extents=extents, size=last.size, in_shares=last.in_shares)


def class_name(written: object) -> str:
    return " ".join(str(written).encode(errors="replace").decode().split())


def around(points: Iterable[Point], size: Point = (1, 1)) -> Extent:
    """The upright box that holds the points, as shares of `size`. Raises ValueError."""
    across, down = zip(*((float(x) / size[0], float(y) / size[1]) for x, y in points), strict=True)
    if not math.isfinite(sum(across) + sum(down)):
        raise ValueError("not a number")
    return min(across), min(down), max(across), max(down)


def corners(box: Sequence[float], degrees: float, pivot: Point) -> list[Point]:
    """Of a box of x, y, width and height that is turned clockwise about `pivot`."""
    x, y, width, height = box
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return [
        (pivot[0] + across * cos - down * sin, pivot[1] + across * sin + down * cos)
        for across in (x - pivot[0], x + width - pivot[0])
        for down in (y - pivot[1], y + height - pivot[1])
    ]
