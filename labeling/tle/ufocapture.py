"""Where and when an image was taken, from what UFOCapture leaves beside it.

A clip is named `M<date>_<time>_<location>_<camera>`. Its record is that name with `.xml`, and its
stills add a letter: P for the peak hold, T for the thumbnail, M for the map.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from xml.etree.ElementTree import Element

from labeling.media.xml import XmlError, read_xml

RECORDS = ("ufocapture_record", "ufoanalyzer_record")
ENDINGS = (".xml", ".XML", "A.XML", "A.xml")  # A is UFOAnalyzer's record, with the same fields
STILL = re.compile(r"[PTM]$|_\d+$")  # people number the single frames that they save
CLIP_NAME = re.compile(r"M(?P<time>\d{8}_\d{6})_(?P<site>.+)")
ZONE_STEP, FARTHEST_ZONE = 900, 14 * 3600  # seconds


@dataclass(frozen=True)
class Capture:
    station: str = ""  # the location, without the camera: its cameras see the same events
    time: datetime | None = None  # UTC
    warning: str = ""


def has_records(folder: str) -> bool:
    """One look at a folder, which spares a search beside each of its images if it has no XML."""
    with os.scandir(folder) as entries:
        return any(entry.name.lower().endswith(".xml") for entry in entries)


def capture_of(image_path: Path, recorded: bool = True) -> Capture:
    """From the record if there is one, else from a clip's name, else empty. Never raises."""
    named, fault = _from_name(image_path.stem), ""
    for path in _sidecars(image_path) if recorded else ():
        try:
            record = read_xml(path)
        except XmlError as error:
            fault = fault or f"{path.name}: {error}"
            continue
        if record.tag.lower() not in RECORDS:
            continue  # some other program's notes on the image
        fields = _fields(record)
        station = fields.get("lid") or named.station
        try:
            return Capture(station, _time(fields))
        except XmlError as error:
            return Capture(station, None, f"{path.name}: {error}")
    return replace(named, warning="; ".join(filter(None, (fault, named.warning))))


def _sidecars(image_path: Path) -> Iterator[Path]:
    """The few names that the record can have are tried, so the folder is never listed."""
    for stem in dict.fromkeys((image_path.stem, STILL.sub("", image_path.stem))):
        for ending in ENDINGS:
            path = image_path.parent / (stem + ending)
            if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a name too long
                yield path


def _fields(record: Element) -> dict[str, str]:
    return {name.lower(): value.strip() for name, value in record.items()}


def _time(fields: dict[str, str]) -> datetime:
    """The fields are the station's clock, which is `tz` seconds ahead of UTC."""
    try:
        year, month, day, hour, minute = (int(fields[name]) for name in ("y", "mo", "d", "h", "m"))
        seconds, ahead = (float(fields[name].replace(",", ".")) for name in ("s", "tz"))
        if ahead % ZONE_STEP or abs(ahead) > FARTHEST_ZONE:
            raise XmlError(f"tz is {fields['tz']!r}, which is not a time zone in seconds")
        if not (0 <= seconds < 61 and year > 1900):
            raise ValueError
        clock = datetime(year, month, day, hour, minute, tzinfo=UTC)
        return clock + timedelta(seconds=seconds - ahead)
    except KeyError as error:
        raise XmlError(f"its time has no {error.args[0]} attribute") from error
    except (ValueError, OverflowError) as error:
        raise XmlError("its y, mo, d, h, m, s and tz are not a real time") from error


def _from_name(stem: str) -> Capture:
    if not (match := CLIP_NAME.fullmatch(stem)):
        return Capture()
    try:
        time = datetime.strptime(match["time"], "%Y%m%d_%H%M%S").replace(tzinfo=UTC)
    except ValueError:
        return Capture()
    # A location may hold underscores, so it is whatever precedes the camera and any frame number.
    parts = match["site"].split("_")
    numbered = len(parts) > 2 and parts[-1].isdecimal()
    station = "_".join(parts[: -2 if numbered else -1])
    return Capture(station, time, "its name gives no time zone, so its time is taken as UTC")
