"""Each view's share of the horizon, and the value that prevails over half of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

HALF = 180.0  # degrees
SLACK = 1e-6  # degrees: seven views give sectors that do not add up exactly
# Where more than half the horizon has no view, the two views at the ends of the gap cannot speak
# for it. They reach as far into it as a view of an eight-point rotation reaches.
REACH_INTO_GAP = 22.5  # degrees


@dataclass(frozen=True)
class Sector:
    start: float  # degrees; it runs clockwise from here
    width: float


def sectors_of(azimuths: Sequence[float]) -> list[Sector]:
    """A sector for each azimuth, in the order given, reaching halfway to its neighbours."""
    order = sorted(range(len(azimuths)), key=lambda index: azimuths[index] % 360)
    around = [azimuths[index] % 360 for index in order]
    following = [*around[1:], *(first + 360 for first in around[:1])]
    gaps = [after - azimuth for azimuth, after in zip(around, following, strict=True)]
    reaches = [gap / 2 if gap <= HALF + SLACK else REACH_INTO_GAP for gap in gaps]
    sectors = {
        index: Sector((around[n] - reaches[n - 1]) % 360, reaches[n - 1] + reaches[n])
        for n, index in enumerate(order)
    }
    return [sectors[index] for index in range(len(azimuths))]


def prevailing_of(shares: Iterable[tuple[float, float]]) -> float | None:
    """The greatest value reached over half the horizon, from (metres, degrees) pairs."""
    covered = 0.0
    for metres, degrees in sorted(shares, reverse=True):
        covered += degrees
        if covered >= HALF - SLACK:
            return metres
    return None
