"""Landmark tables, and tables of observers' decisions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from labeling.media.tables import TableError, read_table
from labeling.visibility.entries import BOX_FIELDS, Entry, Roster
from labeling.visibility.field_map import FieldMap
from labeling.visibility.observation import read_observation
from labeling.visibility.records import Landmark, VisibilityError

SUM_ROWS = ("total", "totals", "grand total", "sum")


@dataclass(frozen=True)
class StateRow:
    line: int
    file: str  # as written, relative to the table
    landmark: str
    state: str  # "" if the row leaves it blank, or has an error
    error: str = ""  # begins with the line


def read_landmarks(path: str | Path, field_map: FieldMap | None = None) -> list[Landmark]:
    """The landmarks of a table, or of an observation if the file's name ends in `.xml`."""
    if Path(path).suffix.lower() == ".xml":
        views = read_observation(path, field_map).views
        landmarks = [mark.landmark for view in views for mark in view.marks]
    else:
        roster = Roster()
        rows = _rows(path, ("name", "distance"), (*BOX_FIELDS, "direction", "use"))
        if rows and rows[-1][1].texts["name"].strip(" :").casefold() in SUM_ROWS:
            del rows[-1]  # a spreadsheet's, whose summed distance would pass for a far landmark
        landmarks = [roster.admit(entry) for _, entry in rows]
    if not landmarks:
        raise VisibilityError("it lists no landmarks")
    return landmarks


def check_inside(landmarks: Iterable[Landmark], width: int, height: int) -> None:
    """Refuse a landmark whose box is not wholly in the picture. One with no box passes."""
    for landmark in landmarks:
        if landmark.box is None:
            continue
        x, y, box_width, box_height = landmark.box
        if min(x, y) < 0 or x + box_width > width or y + box_height > height:
            raise VisibilityError(
                f"landmark {landmark.name!r} lies outside the picture: its box runs from {x}, {y} "
                f"to {x + box_width}, {y + box_height}, and the picture is {width} x {height}"
            )


def read_states(path: str | Path) -> list[StateRow]:
    """Each row of a `file,landmark,state` table. Only a table unreadable as a whole raises."""
    states = []
    first: dict[tuple[str, str], StateRow] = {}
    for line, entry in _rows(path, ("file", "landmark", "state")):
        file, name = entry.texts["file"], entry.text("landmark")
        try:
            if not (file and name):
                raise entry.error(f"it names no {'landmark' if file else 'file'}")
            row = StateRow(line, file, name, entry.state())
            earlier = first.setdefault((file, name.casefold()), row) if row.state else row
            if earlier.state != row.state:
                raise entry.error(
                    f"{name!r} is {row.state}, but {earlier.state} on line {earlier.line}"
                )
        except VisibilityError as error:
            row = StateRow(line, file, name, "", str(error))
        states.append(row)
    return states


def _rows(
    path: str | Path, required: Sequence[str], optional: Sequence[str] = ()
) -> list[tuple[int, Entry]]:
    try:
        rows = read_table(path, required, optional)
    except TableError as error:
        raise VisibilityError(str(error)) from error
    return [(row.line, Entry(f"line {row.line}", row.cells)) for row in rows]
