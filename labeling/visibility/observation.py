"""Observation XML: one camera rotation, with what was seen of each landmark."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from labeling.media.xml import XmlError, read_xml
from labeling.visibility.compass import azimuth_of, name_of
from labeling.visibility.entries import BOX_FIELDS, Entry, Roster
from labeling.visibility.field_map import FieldMap
from labeling.visibility.records import (
    OBSCURED,
    QUALITIES,
    VISIBLE,
    Mark,
    Observation,
    View,
    VisibilityError,
)

VERSION = "1"
MAX_VIEWS = 360
ROOT_FIELDS = ("station", "time", "latitude", "longitude")
VIEW_FIELDS = ("direction", "azimuth", "image", "quality")
LANDMARK_FIELDS = ("name", "distance", *BOX_FIELDS, "use", "state")
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def read_observation(path: str | Path, field_map: FieldMap | None = None) -> Observation:
    root = _root(path)
    if field_map is None:
        _check_format(root)
    paths = field_map or FieldMap()
    elements = root.findall(paths.view.lower())
    if not elements:
        raise VisibilityError(f"it has no <{paths.view}> element")
    if len(elements) > MAX_VIEWS:
        raise VisibilityError(f"it has more than {MAX_VIEWS} views")
    views: dict[str, View] = {}
    roster = Roster()
    for number, element in enumerate(elements, 1):
        entry = Entry(f"view {number}", _texts(element, paths, VIEW_FIELDS), decimal_point=True)
        direction, azimuth = _bearing(entry, views)
        marks = tuple(
            _mark(_texts(child, paths, LANDMARK_FIELDS), direction, paths, roster)
            for child in element.findall(paths.landmark.lower())
        )
        quality = entry.choice("quality", QUALITIES, "good")
        views[direction] = View(direction, azimuth, entry.texts["image"], quality, marks)
    head = Entry(f"<{root.tag}>", _texts(root, paths, ROOT_FIELDS), decimal_point=True)
    return Observation(
        head.text("station"),
        _time(head, paths.time_format),
        tuple(views.values()),
        _degrees(head, "latitude", -90, 90),
        _degrees(head, "longitude", -180, 180),
    )


def write_observation(observation: Observation) -> bytes:
    time = _in_utc(observation.time).isoformat().replace("+00:00", "Z") if observation.time else ""
    head = (VERSION, observation.station, time, observation.latitude, observation.longitude)
    root = Element("observation", _attributes(("version", *ROOT_FIELDS), head))
    for view in observation.views:
        values = (view.direction, view.azimuth, view.image, view.quality)
        element = SubElement(root, "view", _attributes(VIEW_FIELDS, values))
        for mark in view.marks:
            landmark = mark.landmark
            box = landmark.box or (None,) * len(BOX_FIELDS)
            entries = (landmark.name, landmark.distance, *box, landmark.use, mark.state)
            SubElement(element, "landmark", _attributes(LANDMARK_FIELDS, entries))
    indent(root)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True)) + b"\n"


def join(observations: Iterable[Observation]) -> list[Observation]:
    """One observation per station and time. Of a repeated view, the last given is kept."""
    joined: dict[object, Observation] = {}
    for number, part in enumerate(observations):
        key = rotation_of(part) or number
        whole = joined.setdefault(key, part)
        views = {view.direction: view for view in (*whole.views, *part.views)}
        placed = part if whole.latitude is None else whole
        joined[key] = replace(placed, station=whole.station, views=tuple(views.values()))
    return list(joined.values())


def rotation_of(observation: Observation) -> tuple[str, datetime] | None:
    """What the files of one rotation share. Without a time, a file belongs with no other."""
    return (observation.station.casefold(), observation.time) if observation.time else None


def _root(path: str | Path) -> Element:
    try:
        root = read_xml(path)
    except XmlError as error:
        raise VisibilityError(str(error)) from error
    for element in root.iter():
        element.tag = element.tag.lower()
        element.attrib = {key.lower(): text for key, text in element.attrib.items()}
    return root


def _check_format(root: Element) -> None:
    if root.tag != "observation":
        raise VisibilityError(
            f"its root is <{root.tag}>, not <observation>: other vendors' XML needs a field map"
        )
    version = root.get("version", VERSION).strip()
    if re.split("[.,]", version)[0] != VERSION:
        raise VisibilityError(f"it is version {version!r}, and Skysift reads version {VERSION}")


def _texts(element: Element, paths: FieldMap, names: Iterable[str]) -> dict[str, str]:
    texts = {}
    for name in names:
        steps, _, attribute = getattr(paths, name).lower().partition("@")
        found = element.find(steps.rstrip("/")) if steps else element
        text = None if found is None else found.get(attribute) if attribute else found.text
        texts[name] = (text or "").strip()
    return texts


def _bearing(entry: Entry, earlier: dict[str, View]) -> tuple[str, float]:
    direction, azimuth = entry.direction(), _degrees(entry, "azimuth", -360, 360)
    if azimuth is None:
        if not direction:
            raise entry.error("it has no direction or azimuth")
        if (azimuth := azimuth_of(direction)) is None:
            raise entry.error(f"direction {direction!r} is no compass point: add an azimuth")
        direction = "" if direction[0].isdigit() else direction
    azimuth %= 360
    if not direction:
        direction = name_of(azimuth)
        if direction in earlier and earlier[direction].azimuth != azimuth:
            direction = f"{azimuth:g}"
    if direction in earlier:
        raise entry.error(f"there are two views of direction {direction}")
    return direction, azimuth


def _mark(texts: dict[str, str], direction: str, paths: FieldMap, roster: Roster) -> Mark:
    texts["direction"] = direction
    word = texts["state"].casefold()
    for state, words in (VISIBLE, paths.visible), (OBSCURED, paths.obscured), ("", paths.unjudged):
        if word in words:
            texts["state"] = state
    entry = Entry(f"view {direction}", texts, decimal_point=True)
    landmark = roster.admit(entry, paths.distance_unit)
    return Mark(landmark, entry.about(landmark.name).state())


def _degrees(entry: Entry, field: str, least: float, most: float) -> float | None:
    degrees = entry.number(field, most, "°")
    if degrees is not None and not least <= degrees <= most:
        raise entry.error(f"{field} is {degrees:g}: it must be from {least} to {most} degrees")
    return degrees


def _time(entry: Entry, pattern: str) -> datetime | None:
    if not (text := entry.text("time")):
        return None
    try:
        if pattern:
            return _in_utc(datetime.strptime(text, pattern))  # noqa: DTZ007
        return _in_utc(datetime.fromisoformat(re.sub(" ?(UTC|GMT)$", "Z", text.upper())))
    except (ValueError, OverflowError, re.error) as error:
        example = pattern or "2019-08-30T01:00:00Z"
        raise entry.error(f"time is {text!r}: write it like {example}") from error


def _in_utc(time: datetime) -> datetime:
    """Aviation keeps UTC, so a time with no zone is taken to be that."""
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def _attributes(names: Iterable[str], values: Iterable[object]) -> dict[str, str]:
    return {
        name: NOT_IN_XML.sub("", value) if isinstance(value, str) else str(value).removesuffix(".0")
        for name, value in zip(names, values, strict=True)
        if value not in (None, "")
    }
