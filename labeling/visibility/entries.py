"""A landmark's values as written in a table or in XML, checked in one place for both."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from labeling.media.tables import TableError, read_number
from labeling.visibility.compass import point_of
from labeling.visibility.records import OBSCURED, USES, VISIBLE, Box, Landmark, VisibilityError

BOX_FIELDS = ("x", "y", "width", "height")
MAX_DISTANCE = 300_000  # metres: mountains are seldom seen from farther
MAX_COORDINATE = 20_000  # pixels: beyond any camera's sensor
MAX_LANDMARKS = 5_000  # a large airport has under 200
MAX_NAME = 100  # characters
THREE_DECIMALS = re.compile(r"-?[0-9]{1,3}\.[0-9]{3}")
METRES_IN = {"m": 1.0, "km": 1000.0, "ft": 0.3048, "mi": 1609.344}


@dataclass(frozen=True)
class Entry:
    """The texts of one row or element, by field."""

    where: str  # begins each message: "line 3", or "view N"
    texts: Mapping[str, str]
    decimal_point: bool = False  # as in XML, where 1.500 can only be one and a half

    def about(self, name: str) -> "Entry":
        return Entry(f"{self.where}, landmark {name!r}", self.texts, self.decimal_point)

    def error(self, cause: str) -> VisibilityError:
        return VisibilityError(f"{self.where}: {cause}")

    def text(self, field: str) -> str:
        return " ".join(unicodedata.normalize("NFC", self.texts.get(field, "")).split())

    def number(self, field: str, most: float, unit: str = "") -> float | None:
        text = self.text(field).removesuffix(unit).strip()
        if self.decimal_point and THREE_DECIMALS.fullmatch(text):
            return float(text)
        try:
            return read_number(text, f"{self.where}: {field}", most)
        except TableError as error:
            raise VisibilityError(str(error)) from error

    def choice(self, field: str, words: Iterable[str], default: str) -> str:
        word = self.text(field).casefold()
        if word and word not in words:
            raise self.error(f"{field} is {self.text(field)!r}: write one of {', '.join(words)}")
        return word or default

    def state(self) -> str:
        return self.choice("state", (VISIBLE, OBSCURED), "")

    def direction(self) -> str:
        return point_of(self.text("direction")) or self.text("direction")

    def landmark(self, unit: str = "m") -> Landmark:
        name = self.text("name")
        if not name:
            raise self.error("a landmark has no name")
        if len(name) > MAX_NAME:
            raise self.error(f"a landmark's name is longer than {MAX_NAME} characters")
        named = self.about(name)
        use = named.choice("use", USES, "both")
        return Landmark(name, named._distance(unit), named._box(), self.direction(), use)

    def _distance(self, unit: str) -> float:
        distance = self.number("distance", MAX_DISTANCE / METRES_IN[unit], unit)
        if distance is None:
            raise self.error("it has no distance")
        if distance <= 0:
            sign = "negative" if distance else "zero"
            raise self.error(f"the distance is {sign} ({distance:g}): it must be above 0")
        # Without rounding, 4.1 km would be a hair under 4,100 m and be reported as 4,000.
        metres = distance if unit == "m" else round(distance * METRES_IN[unit], 3)
        if metres > MAX_DISTANCE:
            raise self.error(f"the distance is over {MAX_DISTANCE // 1000} km: check its unit")
        return metres

    def _box(self) -> Box | None:
        numbers = {field: self.number(field, MAX_COORDINATE, "px") for field in BOX_FIELDS}
        given = [round(number) for number in numbers.values() if number is not None]
        if not given:
            return None
        if missing := [field for field, number in numbers.items() if number is None]:
            raise self.error(f"its box has no {' or '.join(missing)}")
        x, y, width, height = given
        if min(width, height) < 1:
            raise self.error("its box must be at least 1 pixel wide and high")
        if min(x, y) < 0 or max(x + width, y + height) > MAX_COORDINATE:
            raise self.error(f"its box, at {x}, {y}, lies outside the picture")
        return x, y, width, height


class Roster:
    """The landmarks met so far in one file. Decisions go by name, so a view has each name once."""

    def __init__(self) -> None:
        self._seen: set[tuple[str, str]] = set()

    def admit(self, entry: Entry, unit: str = "m") -> Landmark:
        landmark = entry.landmark(unit)
        key = landmark.direction, landmark.name.casefold()
        if key in self._seen:
            raise entry.error(f"there are two landmarks named {landmark.name!r}: rename one")
        self._seen.add(key)
        if len(self._seen) > MAX_LANDMARKS:
            raise VisibilityError(f"it has more than {MAX_LANDMARKS:,} landmarks")
        return landmark
