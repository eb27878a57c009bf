from dataclasses import replace

from hypothesis import assume, given, settings
from hypothesis import strategies as st
from metar.Metar import Metar

from labeling.visibility.compass import octant_of
from labeling.visibility.groups import group_for, round_down, statute_miles
from labeling.visibility.records import Landmark, Mark, View
from labeling.visibility.rules import decisive, report

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=80)
distances = st.integers(1, 1600) | st.integers(1, 30_000)
sightings = st.lists(
    st.tuples(distances, st.sampled_from(["visible"] * 4 + ["obscured", ""])), max_size=4
)


@st.composite
def rotations(draw):
    uneven = st.lists(st.integers(0, 359), min_size=1, max_size=9, unique=True)
    return [
        View(
            f"at {azimuth}",
            azimuth,
            marks=tuple(Mark(Landmark(str(n), d), s) for n, (d, s) in enumerate(draw(sightings))),
        )
        for azimuth in draw(st.just(range(0, 360, 45)) | uneven)
    ]


def flips(views):
    for i, view in enumerate(views):
        for j, mark in enumerate(view.marks):
            if mark.state:
                other = replace(mark, state="visible" if mark.state == "obscured" else "obscured")
                changed = replace(view, marks=(*view.marks[:j], other, *view.marks[j + 1 :]))
                yield view, mark, [*views[:i], changed, *views[i + 1 :]]


def decoded(group):
    return Metar(f"METAR LZTT 010100Z 27005KT {group} BKN010 10/09 Q1013", month=1, year=2020)


@seeded
@given(rotations())
def test_prevailing_is_the_greatest_value_over_half_the_horizon(views):
    result = report(views)
    azimuths = sorted(view.azimuth for view in views)
    gaps = [
        (b - a) % 360 or 360 for a, b in zip(azimuths, azimuths[1:] + azimuths[:1], strict=True)
    ]
    values = []
    for quarter in range(4 * 360):
        bearing = (quarter + 0.5) / 4
        away, name = min((abs((bearing - v.azimuth + 180) % 360 - 180), v.direction) for v in views)
        _, gap = min(((bearing - a) % 360, gap) for a, gap in zip(azimuths, gaps, strict=True))
        value = result.directions[name]["at_least"]
        if value is not None and (gap <= 180 or away < 22.5):
            values.append(value)
    expected = round_down(sorted(values)[-720]) if len(values) >= 720 else None
    assert result.prevailing == expected


@seeded
@given(rotations(), st.integers(0, 359))
def test_turning_or_reordering_the_views_keeps_the_values(views, turn):
    before = report(views)
    after = report([replace(view, azimuth=(view.azimuth + turn) % 360) for view in views])
    assert (after.prevailing, after.minimum) == (before.prevailing, before.minimum)
    assert report(views[::-1]).metar == before.metar


@seeded
@given(rotations())
def test_hiding_a_landmark_never_raises_the_prevailing_value(views):
    before = report(views).prevailing or 0
    for _, mark, changed in flips(views):
        if mark.state == "visible":
            assert (report(changed).prevailing or 0) <= before


@seeded
@given(rotations())
def test_decisive_landmarks_are_those_that_change_the_group(views):
    group = report(views).metar
    assert decisive(views, None) == {
        (view.direction, mark.landmark.name)
        for view, mark, changed in flips(views)
        if report(changed).metar != group
    }


@seeded
@given(rotations())
def test_an_independent_decoder_reads_the_report_back(views):
    result = report(views)
    assume(result.metar != "////")  # which that decoder takes for 10 km
    read = decoded(result.metar)
    assert read.vis.value("M") == result.prevailing
    assert (read.max_vis and read.max_vis.value("M")) == result.minimum
    if result.minimum is not None:
        [azimuth] = [view.azimuth for view in views if view.direction == result.minimum_direction]
        assert read.max_vis_dir.compass() == octant_of(azimuth)
        assert result.minimum < min(result.prevailing, 5000)
        assert result.minimum < max(1500, result.prevailing / 2)


def test_every_reportable_value_reads_back_and_is_never_too_high():
    for metres in [*range(0, 10_100, 50), 25_000, 60_000]:
        assert decoded(group_for(metres)).vis.value("M") == round_down(metres) <= metres
        miles = decoded(statute_miles(metres)).vis.value("SM")
        assert 0.75 * metres - 101 < miles * 1609.344 <= metres + 0.5
