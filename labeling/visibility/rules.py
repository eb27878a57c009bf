"""From judged landmarks to the report: the one implementation of the rules."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from labeling.visibility.compass import octant_of
from labeling.visibility.groups import UNKNOWN, group_for, round_down, statute_miles
from labeling.visibility.horizon import Sector, prevailing_of, sectors_of
from labeling.visibility.records import UNUSABLE, VISIBLE, Mark, View

ALERTS = (800, 1500, 3000, 5000)  # metres: crossing one calls for a special report
MINIMUM_ALWAYS_BELOW = 1500  # metres
MINIMUM_ONLY_BELOW = 5000  # metres, and then only if under half the prevailing value
FLAGS = {
    "at_least": "The prevailing visibility may be greater: there are no farther landmarks.",
    "missing_sectors": "Unobserved sectors count as 0, and could raise the prevailing visibility.",
    "too_little_observed": "Less than half the horizon is observed, so there is no value.",
    "visible_beyond_obscured": "A landmark is visible beyond an obscured one: look again.",
}


@dataclass(frozen=True)
class Report:
    metar: str
    prevailing: int | None  # metres, as the group says: rounded down, and 10,000 for 9999
    at_least: bool
    minimum: int | None  # None unless the group gives one
    minimum_direction: str | None  # the view's name; the group has the nearest of 8 points
    minimum_choices: tuple[str, ...]
    directions: dict[str, dict[str, float | None]]  # not rounded; both None in a missing sector
    sectors: dict[str, tuple[float, float]]  # clockwise, from 0 to under 360
    flags: tuple[str, ...]  # keys of FLAGS
    statute_miles: str
    missing: tuple[str, ...]
    second_look: tuple[str, ...]  # directions with a landmark visible beyond an obscured one


class Bounds(NamedTuple):
    """What one direction's landmarks say of its visibility, in metres."""

    at_least: float
    below: float  # infinite when nothing is obscured


class Outcome(NamedTuple):
    metar: str
    reached: float | None = None  # the prevailing visibility before rounding
    minimum: int | None = None
    tied: tuple[str, ...] = ()
    chosen: str | None = None


def counts(use: str, light: str | None) -> bool:
    """Whether a landmark of this use is judged in this light."""
    return light in (None, "twilight") or use in ("both", light)


def report(
    views: Sequence[View], light: str | None = None, minimum_direction: str | None = None
) -> Report:
    """`minimum_direction` is the observer's choice, heeded if it is among the tied directions."""
    judged = [_sightings(_judged(view, light)) for view in views]
    bounds = [_bounds(sightings) for sightings in judged]
    sectors = sectors_of([view.azimuth for view in views])
    outcome = _outcome(views, sectors, bounds, minimum_direction)
    second_look = tuple(
        view.direction
        for view, sightings, found in zip(views, judged, bounds, strict=True)
        if found and any(seen and distance > found.below for distance, seen in sightings)
    )
    flags = _limits(outcome.reached, sectors, bounds)
    if second_look:
        flags.append("visible_beyond_obscured")
    names = [view.direction for view in views]
    return Report(
        metar=outcome.metar,
        prevailing=None if outcome.reached is None else round_down(outcome.reached),
        at_least="at_least" in flags,
        minimum=outcome.minimum,
        minimum_direction=outcome.chosen,
        minimum_choices=outcome.tied,
        directions={name: _shown(found) for name, found in zip(names, bounds, strict=True)},
        sectors={
            name: (sector.start, (sector.start + sector.width) % 360)
            for name, sector in zip(names, sectors, strict=True)
        },
        flags=tuple(flags),
        statute_miles=f"{UNKNOWN}SM" if outcome.reached is None else statute_miles(outcome.reached),
        missing=tuple(name for name, found in zip(names, bounds, strict=True) if not found),
        second_look=second_look,
    )


def decisive(views: Sequence[View], light: str | None) -> set[tuple[str, str]]:
    """The direction and name of each judged landmark whose flip alone would change the group."""
    judged = [_judged(view, light) for view in views]
    bounds = [_bounds(_sightings(marks)) for marks in judged]
    sectors = sectors_of([view.azimuth for view in views])
    group = _outcome(views, sectors, bounds).metar
    found = set()
    for index, (view, marks) in enumerate(zip(views, judged, strict=True)):
        sightings = _sightings(marks)
        for n, (distance, seen) in enumerate(sightings):
            flipped = _bounds([*sightings[:n], (distance, not seen), *sightings[n + 1 :]])
            changed = [*bounds[:index], flipped, *bounds[index + 1 :]]
            if changed != bounds and _outcome(views, sectors, changed).metar != group:
                found.add((view.direction, marks[n].landmark.name))
    return found


def crossings(before: int | None, after: int | None) -> list[int]:
    """The alert values that prevailing visibility fell below or rose to, in ascending order."""
    if before is None or after is None:
        return []
    return [alert for alert in ALERTS if (before < alert) != (after < alert)]


def _judged(view: View, light: str | None) -> list[Mark]:
    if view.quality == UNUSABLE:
        return []
    return [mark for mark in view.marks if mark.state and counts(mark.landmark.use, light)]


def _sightings(marks: list[Mark]) -> list[tuple[float, bool]]:
    return [(mark.landmark.distance, mark.state == VISIBLE) for mark in marks]


def _bounds(sightings: list[tuple[float, bool]]) -> Bounds | None:
    if not sightings:
        return None
    below = min((distance for distance, seen in sightings if not seen), default=math.inf)
    return Bounds(
        max((distance for distance, _ in sightings if distance < below), default=0), below
    )


def _outcome(
    views: Sequence[View],
    sectors: list[Sector],
    bounds: list[Bounds | None],
    wanted: str | None = None,
) -> Outcome:
    reached = prevailing_of((found.at_least, width) for found, width in _observed(sectors, bounds))
    if reached is None:
        return Outcome(UNKNOWN)
    prevailing = round_down(reached)
    # Only where something is obscured, or a clear day's farthest landmark would be a minimum.
    limited = sorted(
        (round_down(found.at_least), view.azimuth % 360, view.direction)
        for view, found in zip(views, bounds, strict=True)
        if found and found.below < math.inf
    )
    lowest = limited[0][0] if limited else prevailing
    if lowest >= prevailing or not (
        lowest < MINIMUM_ALWAYS_BELOW or lowest < min(prevailing / 2, MINIMUM_ONLY_BELOW)
    ):
        return Outcome(group_for(prevailing), reached)
    tied = {name: azimuth for metres, azimuth, name in limited if metres == lowest}
    chosen = wanted if wanted is not None and wanted in tied else next(iter(tied))
    group = group_for(prevailing, lowest, octant_of(tied[chosen]))
    return Outcome(group, reached, lowest, tuple(tied), chosen)


def _observed(sectors: list[Sector], bounds: list[Bounds | None]) -> list[tuple[Bounds, float]]:
    return [(found, sector.width) for found, sector in zip(bounds, sectors, strict=True) if found]


def _limits(reached: float | None, sectors: list[Sector], bounds: list[Bounds | None]) -> list[str]:
    """Flags for what holds the prevailing value down other than the weather."""
    if reached is None:
        return ["too_little_observed"]
    observed = _observed(sectors, bounds)
    unlimited = prevailing_of(
        (found.at_least if found.below < math.inf else math.inf, width) for found, width in observed
    )
    unobserved = (math.inf, 360 - sum(width for _, width in observed))
    at_best = prevailing_of([unobserved, *((found.at_least, width) for found, width in observed)])
    raised = {
        "at_least": (unlimited or 0) > reached,
        "missing_sectors": round_down(at_best or 0) > round_down(reached),
    }
    return [flag for flag, holds in raised.items() if holds]


def _shown(bounds: Bounds | None) -> dict[str, float | None]:
    return {
        name: None if metres == math.inf else int(metres) if metres % 1 == 0 else metres
        for name, metres in (bounds or Bounds(math.inf, math.inf))._asdict().items()
    }
