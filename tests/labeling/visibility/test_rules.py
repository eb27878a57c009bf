import json
from dataclasses import asdict, replace

import pytest

from labeling.visibility.compass import OCTANTS, azimuth_of, name_of
from labeling.visibility.groups import group_for, statute_miles
from labeling.visibility.records import Landmark, Mark, View, VisibilityError
from labeling.visibility.rules import FLAGS, crossings, report


def view(azimuth, visible=(), obscured=(), **more):
    states = [(d, "visible") for d in visible] + [(d, "obscured") for d in obscured]
    marks = tuple(Mark(Landmark(f"{state} {d}", d), state) for d, state in states)
    return View(name_of(azimuth), azimuth, marks=marks, **more)


def rotation(*metres):
    return [view(45 * n, [d], [d + 5000]) for n, d in enumerate(metres)]


@pytest.mark.parametrize(
    ("metres", "group"),
    [
        (range(1000, 8001, 1000), "5000 1000N"),
        ([10000] * 4 + [200, 300, 400, 500], "9999 0200S"),
        ([10000] * 3 + [600, 200, 300, 400, 500], "0600 0200S"),
        ([6000] * 7 + [3000], "6000"),
        ([6000] * 7 + [2900], "6000 2900NW"),
        ([2000] * 7 + [1500], "2000"),
        ([2000] * 7 + [1499], "2000 1400NW"),
        ([20000] * 7 + [5000], "9999"),
        ([20000] * 7 + [4999], "9999 4900NW"),
        ([1240] * 7 + [1210], "1200"),
        ([3000, 800, 3000, 3000, 3000, 800, 3000, 3000], "3000 0800NE"),
        ([9999] * 8, "9000"),
        ([799] * 8, "0750"),
        ([49] * 8, "0000"),
    ],
)
def test_groups(metres, group):
    result = report(rotation(*metres))
    assert (result.metar, result.flags) == (group, ())


@pytest.mark.parametrize(
    ("visible", "obscured", "at_least", "below", "second_look"),
    [
        ([300, 1000], [2000, 4000], 1000, 2000, ()),
        ([], [300], 0, 300, ()),
        ([300, 1000], [], 1000, None, ()),
        ([300, 4000], [1000], 300, 1000, ("N",)),
        ([300, 1000], [1000], 300, 1000, ()),
    ],
)
def test_one_direction(visible, obscured, at_least, below, second_look):
    result = report([view(0, visible, obscured)])
    assert result.directions == {"N": {"at_least": at_least, "below": below}}
    assert result.second_look == second_look
    assert ("visible_beyond_obscured" in result.flags) == bool(second_look)


def test_only_judged_landmarks_for_the_light_count():
    marks = (
        Mark(Landmark("Unjudged", 100)),
        Mark(Landmark("Hut", 200), "visible"),
        Mark(Landmark("Wood", 900, use="day"), "obscured"),
        Mark(Landmark("Lamp", 2000, use="night"), "visible"),
        Mark(Landmark("Beacon", 3000, use="night"), "obscured"),
    )
    found = {
        light: tuple(report([View("N", 0, marks=marks)], light).directions["N"].values())
        for light in ("day", "twilight", "night", None)
    }
    assert found == {
        "day": (200, 900),
        "twilight": (200, 900),
        "night": (2000, 3000),
        None: (200, 900),
    }


def test_a_clear_day_has_no_minimum_and_is_a_lower_bound():
    result = report([view(45 * n, [8000 if n else 400]) for n in range(8)])
    assert (result.metar, result.at_least, result.flags) == ("8000", True, ("at_least",))


def test_the_observer_chooses_only_among_tied_directions():
    views = rotation(3000, 800, 3000, 3000, 3000, 840, 900, 3000)
    assert report(views).minimum_choices == ("NE", "SW")
    assert report(views, minimum_direction="SW").metar == "3000 0800SW"
    assert report(views, minimum_direction="W").metar == "3000 0800NE"


def test_missing_sectors_count_as_nothing_but_are_never_the_minimum():
    views = rotation(2000, 3000, 3000, 3000, 5000, 5000, 5000, 5000)
    views[7] = replace(views[7], quality="unusable")
    result = report(views)
    assert (result.metar, result.missing, result.flags) == ("3000", ("NW",), ("missing_sectors",))
    assert json.loads(json.dumps(asdict(result)))["directions"]["NW"]["at_least"] is None
    assert report([*rotation(*[3000] * 7), view(315)]).flags == ()


@pytest.mark.parametrize("blanks", [True, False])
@pytest.mark.parametrize(("count", "group"), [(0, "////"), (1, "////"), (3, "////"), (4, "3000")])
def test_half_the_horizon_must_be_observed(count, group, blanks):
    rest = [view(45 * n) for n in range(count, 8) if blanks]
    result = report([*rotation(*[3000] * count), *rest])
    assert result.metar == group
    assert set(result.flags) <= FLAGS.keys()
    assert ("too_little_observed" in result.flags) == (result.prevailing is None)


def test_sectors_reach_halfway_to_their_neighbours():
    views = [view(a, [d], [9000]) for a, d in ((0, 6000), (22.5, 500), (45, 700), (200, 7000))]
    result = report(views)
    assert result.sectors["N"] == (280, 11.25)
    assert result.sectors["SSW"] == (122.5, 280)
    assert (result.metar, result.minimum_direction) == ("6000 0500NE", "NNE")


@pytest.mark.parametrize(
    ("metres", "miles"),
    [(0, "0"), (110, "1/16"), (550, "5/16"), (800, "3/8"), (1609, "1"), (2500, "1 1/2"),
     (3500, "2"), (4500, "2 3/4"), (6400, "3"), (30_000, "15"), (41_000, "25")],
)  # fmt: skip
def test_statute_miles(metres, miles):
    assert statute_miles(metres) == f"{miles}SM"


def test_overrides_are_written_in_reportable_steps():
    assert group_for(12_000, 1499, "south-west") == "9999 1400SW"
    assert group_for(1240, 1210, "N") == "1200"
    with pytest.raises(VisibilityError, match="negative"):
        group_for(-1)
    with pytest.raises(VisibilityError, match="compass"):
        group_for(5000, 100, "up")


def test_alerts():
    assert crossings(5000, 1400) == [1500, 3000, 5000]
    assert crossings(750, 800) == [800]
    assert crossings(800, 1400) == crossings(None, 100) == []


def test_compass():
    texts = ("N", "nne", "North-East", "S.W.", "135", "22,5°", "360")
    assert [azimuth_of(text) for text in texts] == [0, 22.5, 45, 225, 135, 22.5, 0]
    assert {azimuth_of(text) for text in ("", "nan", "NS", "400", "-5")} == {None}
    assert tuple(name_of(45 * n - 10) for n in range(8)) == OCTANTS
