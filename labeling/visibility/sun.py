"""The light at a station, which decides the landmarks that count."""

from datetime import datetime

from astral import Observer
from astral.sun import elevation

LIGHTS = ("day", "twilight", "night")
CIVIL_TWILIGHT = -6.0  # degrees of the sun's centre: below it only lights can be made out


def light_at(latitude: float, longitude: float, time: datetime) -> str:
    """Day, twilight or night. A time with no zone is UTC."""
    degrees = elevation(Observer(latitude, longitude), time, with_refraction=False)
    if degrees > 0:
        return "day"
    return "night" if degrees < CIVIL_TWILIGHT else "twilight"
