import subprocess
import sys
from datetime import UTC, datetime

import pytest

from labeling.visibility.field_map import read_field_map
from labeling.visibility.observation import join, read_observation, write_observation
from labeling.visibility.records import Landmark, Mark, Observation, View, VisibilityError
from labeling.visibility.sun import light_at

TIME = datetime(2019, 8, 30, 1, tzinfo=UTC)
CLEAN = """<observation version="1" station="LZTT" time="2019-08-30T01:00:00Z">
  <view direction="N" azimuth="0" image="north.jpg" quality="good">
    <landmark name="Café" distance="310.5" x="8" y="5" width="24" height="24" state="visible"/>
  </view>
</observation>"""
NORTH = View("N", 0, "north.jpg", marks=(Mark(Landmark("Café", 310.5, (8, 5, 24, 24)), "visible"),))


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", field_map=None):
        (tmp_path / "a.xml").write_text(text, encoding)
        if field_map is not None:
            (tmp_path / "map.toml").write_text(field_map)
            field_map = read_field_map(tmp_path / "map.toml")
        return read_observation(tmp_path / "a.xml", field_map)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("old", "new"),
    [("310.5", "310,5"), ("310.5", " 310.5 m"), ("visible", "Visible"), ("view", "VIEW"),
     ("distance", "Distance"), ('"N"', '"north"'), ('direction="N"', ""), ('azimuth="0"', ""),
     ("01:00:00Z", "03:00+02:00"), ("T01:00:00Z", " 01:00"), ("version", 'xmlns="urn:x" version')],
)  # fmt: skip
def test_spellings_read_alike(read, old, new, encoding):
    assert read(CLEAN.replace(old, new), encoding) == Observation("LZTT", TIME, (NORTH,))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("310.5", "-3", "view N, landmark 'Café': the distance is negative"),
        ("310.5", "nan", "no distance"),
        ("310.5", "1,500", "ambiguous"),
        ("visible", "maybe", "'Café': state is 'maybe'"),
        ('x="8"', 'x="-8"', "outside the picture"),
        ('y="5"', "", "no y"),
        ('direction="N" azimuth="0"', "", "view 1: it has no direction"),
        ('"N" azimuth="0"', '"up"', "no compass point"),
        ("</view>", '</view><view direction="n"/>', "two views"),
        ("</view>", '<landmark name="café" distance="5"/></view>', "two landmarks"),
        ("2019-08-30T", "30/08/19 ", "write it like"),
        ('version="1"', 'version="2"', "version"),
        ('version="1"', 'latitude="91"', "latitude"),
        ("observation", "scan", "field map"),
        ("<observation", '<!DOCTYPE a [<!ENTITY b "c">]><observation', "entities"),
        ("</observation>", "", "not valid XML"),
    ],
)
def test_refusals_name_the_cause(read, old, new, cause):
    with pytest.raises(VisibilityError, match=cause):
        read(CLEAN.replace(old, new))


def test_what_is_written_reads_back_equal(read):
    marks = (Mark(Landmark('<Věž> & "co"', 120.125, use="night")), Mark(Landmark("B", 15_000)))
    views = (NORTH, View("Runway 27", 268.125, quality="unusable", marks=marks), View("S", 180))
    for observation in Observation("LZTT", TIME, views, 49.073, 0.0), Observation("", None, views):
        assert read(write_observation(observation).decode()) == observation


def test_close_azimuths_get_different_names(read):
    views = read('<observation><view azimuth="0"/><view azimuth="10"/></observation>').views
    assert [view.direction for view in views] == ["N", "10"]


def test_a_vendors_xml_is_read_through_a_field_map(read):
    xml = """<Scan><Head icao="LZTT"><At>30.08.2019 01:00</At></Head><Cams><Cam az="90">
      <Point seen="1"><Label>Mast</Label><Range>4.1</Range></Point>
      <Point seen="?"><Label>Hill</Label><Range>9</Range></Point></Cam></Cams></Scan>"""
    field_map = """station = "Head/@icao"\ntime = "Head/At"\ntime_format = "%d.%m.%Y %H:%M"
      view = "Cams/Cam"\nazimuth = "@az"\nlandmark = "Point"\nname = "Label"\ndistance = "Range"
      distance_unit = "km"\nstate = "@seen"\nvisible = [1]\nunjudged = "?" """
    marks = (Mark(Landmark("Mast", 4100), "visible"), Mark(Landmark("Hill", 9000)))
    assert read(xml, field_map=field_map) == Observation(
        "LZTT", TIME, (View("E", 90, marks=marks),)
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [("veiw = 'a'", "not a field"), ("view = '/a['", "path"), ("name = 3", "text"), ("=", "TOML")],
)
def test_bad_field_maps(read, text, cause):
    with pytest.raises(VisibilityError, match=cause):
        read(CLEAN, field_map=text)


def test_views_join_by_station_and_time():
    south, again = View("S", 180), View("N", 0, "again.jpg")
    parts = [("A", TIME, NORTH), ("B", TIME, NORTH), ("a", TIME, south), ("A", TIME, again)]
    parts += [("A", None, NORTH), ("A", None, south)]
    joined = join(Observation(station, time, (view,)) for station, time, view in parts)
    assert [o.views for o in joined] == [(again, south), (NORTH,), (NORTH,), (south,)]


def test_light_follows_the_sun():
    # On the equator at the equinox, the sun sets near 18:07 and sinks 6 degrees in 24 minutes.
    times = [datetime(2024, 3, 20, 18, minute, tzinfo=UTC) for minute in (4, 11, 28, 35)]
    assert [light_at(0, 0, time) for time in times] == ["day", "twilight", "twilight", "night"]


def test_readers_and_rules_load_no_array_library():
    modules = "compass, landmarks, observation, rules, settings, sun"
    code = f"import sys; from labeling.visibility import {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "cv2"} & set(loaded)
