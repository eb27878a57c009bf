"""A labels table: each image's class, station, event group and boxes.

The names in it are only ever looked up. No file that a table names is opened.
"""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from labeling.media.listings import key_of
from labeling.media.tables import Row, TableError, read_table

Box = tuple[int, int, int, int]  # x, y, width, height
Extent = tuple[float, float, float, float]  # left, top, right, bottom

TEXT_COLUMNS = ("label", "station", "group")
BOX_COLUMNS = ("x", "y", "width", "height")
# In the table of one of Skysift's exports, `file` is where the original lay.
EXPORTED = {"image", "label_id", "sha256", "boxes"}
EXPORTED_BOX = re.compile(r"\[(\d{1,5}), (\d{1,5}), ([1-9]\d{0,4}), ([1-9]\d{0,4})\]")
MAX_COORDINATE = 20_000  # pixels: beyond any camera's sensor
SAME_SHAPE = 0.02  # by which a resized picture's aspect may differ


@dataclass(frozen=True)
class Entry:
    file: str  # as written
    label: str = ""
    station: str = ""
    group: str = ""
    boxes: tuple[Box, ...] = ()
    error: str = ""  # why this file's rows cannot be used; the fields above are then blank
    doubt: str = ""  # why it has no label, though it was annotated
    # Another tool's boxes, which `placed` turns into `boxes`.
    extents: tuple[Extent, ...] = ()
    in_shares: bool = False  # of the picture's width and height, and not in pixels
    size: tuple[float, float] | None = None  # of the picture that they were drawn on

    def placed(self, width: int, height: int) -> "Entry":
        """With its extents as boxes in a picture of this size, cut off at its edges."""
        if not self.extents:
            return self
        if self.size and abs(self.size[0] * height / (self.size[1] * width) - 1) > SAME_SHAPE:
            drawn = f"its boxes were drawn on a {self.size[0]:g}x{self.size[1]:g} picture"
            return Entry(self.file, error=f"{drawn}, and this one is {width}x{height}")
        across, down = (width, height) if self.in_shares else (1, 1)
        boxes = []
        for left, top, right, bottom in self.extents:
            left, top, right, bottom = left * across, top * down, right * across, bottom * down
            if left >= width or top >= height or min(right, bottom) <= 0:
                return Entry(self.file, error="a box lies outside the picture")
            x, y = min(round(max(left, 0)), width - 1), min(round(max(top, 0)), height - 1)
            wide, high = round(min(right, width)) - x, round(min(bottom, height)) - y
            boxes.append((x, y, max(wide, 1), max(high, 1)))
        return replace(self, boxes=tuple(dict.fromkeys(boxes)))


@dataclass(frozen=True)
class LabelsTable:
    entries: dict[str, Entry]  # by `key_of` each file
    problems: list[str]  # rows that belong to no file


def read_labels(path: str | Path) -> LabelsTable:
    """Raises `TableError` only if the table as a whole cannot be read."""
    by_file, problems = defaultdict(list), []
    for row in read_table(path, ("file", "label"), ("station", "group", *BOX_COLUMNS)):
        exported = row.cells.keys() >= EXPORTED
        file = row.cells["file"] = row.cells["image" if exported else "file"]
        if not file:
            problems.append(f"line {row.line}: it names no file")
        elif PureWindowsPath(file).root:
            problems.append(f"line {row.line}: write {file} relative to the table")
        else:
            by_file[key_of(file)].append(row)
    return LabelsTable({key: _entry(rows) for key, rows in by_file.items()}, problems)


def _entry(rows: list[Row]) -> Entry:
    file = rows[0].cells["file"]
    try:
        label, station, group = (_agreed(rows, column) for column in TEXT_COLUMNS)
        boxes = dict.fromkeys(box for row in rows for box in _boxes(row))
    except TableError as error:
        return Entry(file, error=str(error))
    return Entry(file, label, station, group, tuple(boxes))


def _agreed(rows: list[Row], column: str) -> str:
    """The one value that a file's rows give. Those after the first may leave it blank."""
    first, line = "", 0
    for row in rows:
        value = " ".join(unicodedata.normalize("NFKC", row.cells.get(column, "")).split())
        if not first:
            first, line = value, row.line
        elif value and value.casefold() != first.casefold():
            raise TableError(
                f"line {row.line}: {column} is {value!r}, but {first!r} on line {line}"
            )
    return first


def _boxes(row: Row) -> list[Box]:
    if row.cells.keys() >= EXPORTED:
        found = EXPORTED_BOX.findall(row.cells["boxes"])
        return [(int(x), int(y), int(width), int(height)) for x, y, width, height in found]
    numbers = {column: row.number(column, MAX_COORDINATE) for column in BOX_COLUMNS}
    if not any(numbers.values()):  # blanks, or the zeros that scripts write for no box
        return []
    if missing := [column for column, number in numbers.items() if number is None]:
        raise TableError(f"line {row.line}: the box has no {' or '.join(missing)}")
    x, y, width, height = (number or 0 for number in numbers.values())
    if min(width, height) < 1:
        raise TableError(f"line {row.line}: the box's width and height must be 1 pixel or more")
    if min(round(x), round(y)) < 0 or max(x + width, y + height) > MAX_COORDINATE:
        raise TableError(f"line {row.line}: the box reaches outside the picture")
    return [(round(x), round(y), round(width), round(height))]
