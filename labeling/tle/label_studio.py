"""Labels in Label Studio's JSON and JSON-MIN."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from labeling.tle.labels import BOX_COLUMNS
from labeling.tle.opinions import Opinion, around, class_name, corners

Record = dict[str, Any]
Region = tuple[str, Record]  # its control's name, and its value with the picture's size

# JSON-MIN puts a task's data first, then its id, then what each control holds, and then these.
BOOKKEEPING = {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time"}
PICTURE_KEYS = ("image", "img", "image_url", "url", "$undefined$")
PICTURE_ENDINGS = (".jp", ".png", ".tif", ".bmp", ".webp", ".gif", ".avif")


def is_label_studio(document: Any) -> bool:
    first = document[0] if isinstance(document, list) and document else None
    return isinstance(first, dict) and ("annotator" in first or isinstance(first.get("data"), dict))


def read_label_studio(
    tasks: list[Record], is_class: Callable[[str], bool]
) -> list[tuple[Any, Callable[[], list[Opinion]]]]:
    """Each task's address, and a call that reads its annotations, which may fail alone."""
    full = "annotator" not in tasks[0]
    annotations = [list(_of_task(task) if full else _of_row(task)) for task in tasks]
    # A form may also ask for quality or a note. Such controls never name one of the classes.
    said = {
        (control, name)
        for own in annotations
        for regions, _ in own
        for control, value in regions
        for name in (*_choices(value), *_labels(value))
    }
    controls = {control for control, name in said if is_class(name)} or {one for one, _ in said}
    return [
        (_address(task["data"] if full else task), partial(_opinions, own, controls))
        for task, own in zip(tasks, annotations, strict=True)
    ]


def _address(data: Record) -> str | None:
    texts = {key: value for key, value in data.items() if isinstance(value, str)}
    usual = (texts[key] for key in PICTURE_KEYS if key in texts)
    likely = (text for text in texts.values() if any(e in text.lower() for e in PICTURE_ENDINGS))
    return next(usual, None) or next(likely, None)


def _of_task(task: Record) -> Iterator[tuple[list[Region], bool]]:
    """Predictions and drafts lie under other keys, and are not labels."""
    annotations = task.get("annotations") or task.get("completions") or ()
    for one in sorted(annotations, key=lambda one: str(one.get("updated_at") or "")):
        if not (one.get("was_cancelled") or one.get("skipped")):
            results = [result for result in one.get("result") or () if "value" in result]
            regions = [
                (result.get("from_name", ""), result | result["value"]) for result in results
            ]
            yield regions, bool(one.get("ground_truth"))


def _of_row(row: Record) -> Iterator[tuple[list[Region], bool]]:
    keys, address = list(row), _address(row)
    if "id" in row and "annotator" in keys[keys.index("id") :]:
        keys = keys[keys.index("id") :]
    regions = []
    for key in keys:
        if key not in BOOKKEEPING and row[key] != address:
            for value in row[key] if isinstance(row[key], list) else [row[key]]:
                if isinstance(value, str | dict):
                    regions.append((key, {"choices": [value]} if isinstance(value, str) else value))
    if row.get("annotation_id", 0) not in ("", None):
        yield regions, False


def _opinions(annotations: list[tuple[list[Region], bool]], controls: set[str]) -> list[Opinion]:
    opinions = []
    for regions, final in annotations:
        values = [value for control, value in regions if control in controls]
        # A choice about the whole picture goes before its boxes' own labels.
        whole = [name for value in values if "x" not in value for name in _choices(value)]
        names = whole or [name for value in values for name in (*_labels(value), *_choices(value))]
        boxes, size = [], None
        for _, value in regions:
            if value.get("original_width") and value.get("original_height"):
                size = float(value["original_width"]), float(value["original_height"])
            if "points" in value:
                boxes.append(around(value["points"], (100, 100)))
            elif "height" in value:
                wide, high = size or (1, 1)
                x, y, width, height = (float(value[key]) for key in BOX_COLUMNS)
                box = [x * wide, y * high, width * wide, height * high]
                turned = corners(box, value.get("rotation") or 0, (box[0], box[1]))
                boxes.append(around(turned, (100 * wide, 100 * high)))
        opinions.append(Opinion(tuple(dict.fromkeys(names)), tuple(boxes), size, final=final))
    return opinions


def _choices(value: Record) -> list[str]:
    given = value.get("choices") or value.get("taxonomy") or ()
    # A taxonomy, or a nested choice, gives the path down to its name.
    return [class_name(one[-1] if isinstance(one, list) else one) for one in given]


def _labels(value: Record) -> list[str]:
    return [class_name(name) for key in value if key.endswith("labels") for name in value[key]]
