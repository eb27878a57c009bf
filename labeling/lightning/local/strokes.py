"""From all of a video's sightings to its pulses: one for each stroke, none overlapping."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from labeling.lightning.local.sighting import FIRM, Sighting
from labeling.lightning.measures import Box, Pulse
from labeling.lightning.settings import MOST_DOUBTS, STROKE_GAP

SUPPORT = 2.0  # multiplies a stroke's score beside a sure one in the same place
ANCHOR = SUPPORT * FIRM  # the score of a sure one, above which support lifts nothing
FLICKER = 0.25  # share of a pulse's score below which a rise inside it is no stroke of its own
BEATS = 4  # in a row at one interval; three could be chance in a busy storm
BEAT_SECONDS = (0.4, 10.0)  # the intervals of beacons and key frames; strokes come faster
SAME_PLACE = 0.5  # share of two boxes' joint area that they have in common


def conclude(sightings: Sequence[Sighting], fps: float) -> tuple[list[Pulse], list[Pulse]]:
    """The candidates in frame order, and the doubts from the strongest down."""
    minor = _one_each([s.pulse for s in sightings if s.veto is None and s.minor])
    regular = set(_regular(minor, fps))
    passed = [s.pulse for s in sightings if s.veto is None and not s.minor]
    passed += [pulse for pulse in minor if pulse not in regular]
    candidates = _supported(_one_each(passed), round(STROKE_GAP * fps))

    doubts: list[Pulse] = []
    vetoed = [s.pulse for s in sightings if s.veto is not None]
    for pulse in sorted([*vetoed, *regular], key=lambda pulse: -pulse.score):
        if len(doubts) == MOST_DOUBTS:
            break
        if not any(_gap(pulse, other) <= 1 for other in (*doubts, *candidates)):
            doubts.append(pulse)
    return candidates, doubts


def _one_each(pulses: Sequence[Pulse]) -> list[Pulse]:
    """A stroke is seen at several scales, and at each step of its climb."""
    kept: list[Pulse] = []
    for group in _overlapping(pulses):
        strokes: list[Pulse] = []
        for pulse in sorted(group, key=lambda pulse: -pulse.score):
            at = next((n for n, other in enumerate(strokes) if _is_part(pulse, other)), None)
            if at is None:
                strokes.append(pulse)
            elif pulse.score >= FIRM:
                first, last = min(pulse.first, strokes[at].first), max(pulse.last, strokes[at].last)
                strokes[at] = replace(strokes[at], first=first, last=last)
        for stroke in sorted(strokes, key=lambda stroke: stroke.frame):
            if kept and kept[-1].last >= stroke.first:
                start = max(stroke.first, kept[-1].frame + 1)
                stroke = replace(stroke, first=start)
                kept[-1] = replace(kept[-1], last=start - 1)
            kept.append(stroke)
    return kept


def _overlapping(pulses: Sequence[Pulse]) -> list[list[Pulse]]:
    groups: list[list[Pulse]] = []
    end = -1
    for pulse in sorted(pulses, key=lambda pulse: pulse.first):
        if pulse.first > end:
            groups.append([])
        groups[-1].append(pulse)
        end = max(end, pulse.last)
    return groups


def _is_part(weaker: Pulse, stronger: Pulse) -> bool:
    if weaker.first <= stronger.frame and stronger.first <= weaker.frame:
        return True  # their climbs overlap
    inside = stronger.first <= weaker.frame <= stronger.last
    return inside and weaker.score < max(FLICKER * stronger.score, FIRM)


def _supported(pulses: list[Pulse], gap: int) -> list[Pulse]:
    """Most flashes have several strokes, so beside one, less is needed to believe another."""
    lifted = []
    for at, pulse in enumerate(pulses):
        near = pulses[max(at - gap, 0) : at + gap + 1]
        if pulse.score < ANCHOR and any(
            other.score >= ANCHOR and _gap(pulse, other) <= gap and _shared(pulse.box, other.box)
            for other in near
        ):
            pulse = replace(pulse, score=min(SUPPORT * pulse.score, ANCHOR))
        lifted.append(pulse)
    return lifted


def _regular(pulses: Sequence[Pulse], fps: float) -> Iterator[Pulse]:
    shortest, longest = (seconds * fps for seconds in BEAT_SECONDS)
    series: list[list[Pulse]] = []
    live: list[list[Pulse]] = []
    for pulse in pulses:
        live = [each for each in live if pulse.first - each[-1].first <= longest]
        home = next((each for each in live if _same_place(each[-1].box, pulse.box)), None)
        if home is None:
            live.append(home := [])
            series.append(home)
        home.append(pulse)
    for each in series:
        for start in range(len(each) - BEATS + 1):
            beats = each[start : start + BEATS]
            intervals = [later.first - earlier.first for earlier, later in pairwise(beats)]
            # A beat is timed to a frame, either way.
            if min(intervals) >= shortest and max(intervals) - min(intervals) <= 2:
                yield from beats


def _gap(one: Pulse, other: Pulse) -> int:
    return max(one.first - other.last, other.first - one.last)


def _shared(one: Box, other: Box) -> int:
    width, height = (
        min(one[n] + one[n + 2], other[n] + other[n + 2]) - max(one[n], other[n]) for n in (0, 1)
    )
    return max(width, 0) * max(height, 0)


def _same_place(one: Box, other: Box) -> bool:
    shared = _shared(one, other)
    return shared >= SAME_PLACE * (one[2] * one[3] + other[2] * other[3] - shared)
