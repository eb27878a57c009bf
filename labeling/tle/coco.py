"""Labels in COCO's JSON, as Label Studio, CVAT and scripts write it."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from labeling.tle.opinions import Opinion, around, class_name, corners

Record = dict[str, Any]


def is_coco(document: Any) -> bool:
    return isinstance(document, dict) and all(
        isinstance(document.get(key), list) for key in ("images", "categories")
    )


def read_coco(document: Record) -> list[tuple[Any, Callable[[], list[Opinion]]]]:
    """Each image's address, and a call that reads its annotations, which may fail alone."""
    named = (one for one in document["categories"] if one["name"] not in (None, ""))
    names = {str(one["id"]): class_name(one["name"]) for one in named}
    marks = defaultdict(list)
    for mark in document.get("annotations") or ():
        if mark.get("score") in (None, 1):  # any other is a model's
            marks[str(mark["image_id"])].append(mark)

    def reader(image: Record) -> Callable[[], list[Opinion]]:
        return lambda: [_opinion(image, marks[str(image["id"])], names)]

    return [(image.get("file_name"), reader(image)) for image in document["images"]]


def _opinion(image: Record, marks: list[Record], names: dict[str, str]) -> Opinion:
    known = image.get("width") and image.get("height")
    size = (float(image["width"]), float(image["height"])) if known else None
    boxes = []
    for mark in marks:
        if any(mark.get("bbox") or ()):
            x, y, width, height = box = [float(number) for number in mark["bbox"]]
            degrees = (mark.get("attributes") or {}).get("rotation") or 0  # CVAT's
            turned = corners(box, degrees, (x + width / 2, y + height / 2))
            boxes.append(around(turned, size or (1, 1)))
    classes = dict.fromkeys(names[str(mark["category_id"])] for mark in marks)
    return Opinion(tuple(classes), tuple(boxes), size, in_shares=bool(size))
