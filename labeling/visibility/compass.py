"""Compass points and azimuths, in degrees clockwise from north."""

import re
import unicodedata
from functools import lru_cache

POINTS = (
    *("N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE"),
    *("S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW"),
)
OCTANTS = POINTS[::2]


def azimuth_of(text: str) -> float | None:
    """The azimuth of "N", "nne", "north-east" or "135". None if the text is none of these."""
    if point := point_of(text):
        return POINTS.index(point) * 360 / len(POINTS)
    degrees = re.fullmatch(r"([0-9]{1,3}(?:[.,][0-9]+)?)\s*(?:°|deg)?", text.strip().lower())
    if degrees and (azimuth := float(degrees[1].replace(",", "."))) <= 360:
        return azimuth % 360
    return None


@lru_cache  # every landmark of a view asks about the same word
def point_of(text: str) -> str:
    """The usual abbreviation of a compass point, however it is spelled. "" for other text."""
    letters = re.sub(r"[\s._-]", "", unicodedata.normalize("NFKC", text).upper())
    letters = re.sub("NORTH|EAST|SOUTH|WEST", lambda word: word[0][0], letters)
    return letters if letters in POINTS else ""


def name_of(azimuth: float) -> str:
    """The nearest of the 16 points."""
    return _nearest(POINTS, azimuth)


def octant_of(azimuth: float) -> str:
    """The nearest of the 8 points that a METAR may name."""
    return _nearest(OCTANTS, azimuth)


def _nearest(points: tuple[str, ...], azimuth: float) -> str:
    return points[int(azimuth % 360 * len(points) / 360 + 0.5) % len(points)]
