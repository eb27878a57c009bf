"""A labels table: each image's class, station, event group and boxes.

The names in it are only ever looked up. No file that a table names is opened.
"""

import posixpath
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PureWindowsPath

from labeling.media.tables import Row, TableError, read_table

Box = tuple[int, int, int, int]  # x, y, width, height

TEXT_COLUMNS = ("label", "station", "group")
BOX_COLUMNS = ("x", "y", "width", "height")
MAX_COORDINATE = 20_000  # pixels: beyond any camera's sensor


@dataclass(frozen=True)
class Entry:
    file: str  # as written
    label: str = ""
    station: str = ""
    group: str = ""
    boxes: tuple[Box, ...] = ()
    error: str = ""  # why this file's rows cannot be used; the fields above are then blank


@dataclass(frozen=True)
class LabelsTable:
    entries: dict[str, Entry]  # by `key_of` each file
    problems: list[str]  # rows that belong to no file

    def entry_for(self, relative_path: str) -> Entry | None:
        """Tables typed on Windows get the letter case wrong, so a sole match in any case counts."""
        key = key_of(relative_path)
        if key in self.entries:
            return self.entries[key]
        alike = self._by_folded_key.get(key.casefold(), [])
        return alike[0] if len(alike) == 1 else None

    @cached_property
    def _by_folded_key(self) -> dict[str, list[Entry]]:
        index = defaultdict(list)
        for key, entry in self.entries.items():
            index[key.casefold()].append(entry)
        return index


def key_of(relative_path: str) -> str:
    """One spelling for a path, whichever system wrote it."""
    return posixpath.normpath(unicodedata.normalize("NFC", relative_path).replace("\\", "/"))


def read_labels(path: str | Path) -> LabelsTable:
    """Raises `TableError` only if the table as a whole cannot be read."""
    by_file, problems = defaultdict(list), []
    for row in read_table(path, ("file", "label"), ("station", "group", *BOX_COLUMNS)):
        file = row.cells["file"]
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
        boxes = dict.fromkeys(box for row in rows if (box := _box(row)))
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


def _box(row: Row) -> Box | None:
    numbers = {column: row.number(column, MAX_COORDINATE) for column in BOX_COLUMNS}
    if not any(numbers.values()):  # blanks, or the zeros that scripts write for no box
        return None
    if missing := [column for column, number in numbers.items() if number is None]:
        raise TableError(f"line {row.line}: the box has no {' or '.join(missing)}")
    x, y, width, height = (number or 0 for number in numbers.values())
    if min(width, height) < 1:
        raise TableError(f"line {row.line}: the box's width and height must be 1 pixel or more")
    if min(round(x), round(y)) < 0 or max(x + width, y + height) > MAX_COORDINATE:
        raise TableError(f"line {row.line}: the box reaches outside the picture")
    return round(x), round(y), round(width), round(height)
