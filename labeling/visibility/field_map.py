"""Where an observation's values lie in its XML. The defaults describe Skysift's own."""

import re
import tomllib
from dataclasses import dataclass, fields
from pathlib import Path

from labeling.media.text import TextError, read_text
from labeling.visibility.entries import METRES_IN
from labeling.visibility.records import VisibilityError

MAX_BYTES = 1_000_000
NAME = r"[^\W\d][\w.-]*"
ELEMENTS = re.compile(rf"\.|{NAME}(//?{NAME})*|\.//{NAME}")
VALUE = re.compile(rf"{ELEMENTS.pattern}|({NAME}//?)*@{NAME}")


@dataclass(frozen=True)
class FieldMap:
    # From the root element.
    station: str = "@station"
    time: str = "@time"
    latitude: str = "@latitude"
    longitude: str = "@longitude"
    view: str = "view"
    # From each view.
    direction: str = "@direction"
    azimuth: str = "@azimuth"
    image: str = "@image"
    quality: str = "@quality"
    landmark: str = "landmark"
    # From each landmark.
    name: str = "@name"
    distance: str = "@distance"
    x: str = "@x"
    y: str = "@y"
    width: str = "@width"
    height: str = "@height"
    use: str = "@use"
    state: str = "@state"
    # How values are written.
    distance_unit: str = "m"
    time_format: str = ""  # for strptime; blank is ISO 8601
    visible: tuple[str, ...] = ()  # the vendor's words for each state
    obscured: tuple[str, ...] = ()
    unjudged: tuple[str, ...] = ()


def read_field_map(path: str | Path) -> FieldMap:
    """A TOML file that sets any of `FieldMap`'s fields."""
    try:
        settings = tomllib.loads(read_text(path, MAX_BYTES))
    except TextError as error:
        raise VisibilityError(str(error)) from error
    except (ValueError, RecursionError) as error:
        raise VisibilityError(f"it is not valid TOML: {error}") from error
    return FieldMap(**{key: _checked(key, value) for key, value in settings.items()})  # type: ignore[arg-type]


def _checked(key: str, value: object) -> str | tuple[str, ...]:
    defaults = {field.name: field.default for field in fields(FieldMap)}
    if key not in defaults:
        raise VisibilityError(f"{key!r} is not a field: the fields are {', '.join(defaults)}")
    if isinstance(defaults[key], tuple):
        words = value if isinstance(value, list) else [value]
        return tuple(str(word).strip().casefold() for word in words)
    if not isinstance(value, str):
        raise VisibilityError(f"{key} must be text in quotation marks")
    if key == "distance_unit":
        if value not in METRES_IN:
            raise VisibilityError(f"{key} is {value!r}: write one of {', '.join(METRES_IN)}")
    elif key in ("view", "landmark"):
        if not ELEMENTS.fullmatch(value):
            raise VisibilityError(f"{key} is {value!r}: write a path of elements, like a/b")
    elif key != "time_format" and not VALUE.fullmatch(value):
        raise VisibilityError(f"{key} is {value!r}: write a path like a/b, a/@b or @b")
    return value
