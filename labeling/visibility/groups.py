"""Visibility as it is written in a METAR: the reportable steps and the group."""

from fractions import Fraction

from labeling.visibility.compass import azimuth_of, octant_of
from labeling.visibility.entries import METRES_IN
from labeling.visibility.records import VisibilityError

UNKNOWN = "////"
TOP = 10_000  # metres: this and more is written 9999
METRE_STEPS = ((800, 50), (5000, 100), (TOP, 1000))  # below the first, in steps of the second
MILE_STEPS = (
    (Fraction(3, 8), Fraction(1, 16)),
    (Fraction(2), Fraction(1, 8)),
    (Fraction(3), Fraction(1, 4)),
    (Fraction(15), Fraction(1)),
)
TOP_MILE_STEP = Fraction(5)


def round_down(metres: float) -> int:
    """The reportable value at or below a distance. From 10 km on, it is 10,000."""
    return next((int(metres // step) * step for end, step in METRE_STEPS if metres < end), TOP)


def group_for(prevailing: int, minimum: int | None = None, direction: str | None = None) -> str:
    """The group for any values, rounded down. A minimum is given only if it is then the lower."""
    if min(prevailing, minimum or 0) < 0:
        raise VisibilityError("a visibility cannot be negative")
    prevailing = round_down(prevailing)
    group = "9999" if prevailing == TOP else f"{prevailing:04d}"
    if minimum is None or round_down(minimum) >= prevailing:
        return group
    group += f" {round_down(minimum):04d}"
    if not direction:
        return group
    if (azimuth := azimuth_of(direction)) is None:
        raise VisibilityError(f"{direction!r} is not a compass point or an azimuth")
    return group + octant_of(azimuth)


def statute_miles(metres: float) -> str:
    """The US reportable value for a human observer, at or below a distance."""
    # Distances are kept to the metre, and a landmark a mile away is entered as 1,609.
    miles = Fraction((metres + 0.5) / METRES_IN["mi"])
    step = next((step for end, step in MILE_STEPS if miles < end), TOP_MILE_STEP)
    whole, part = divmod(miles // step * step, 1)
    return (" ".join(str(number) for number in (whole, part) if number) or "0") + "SM"
