from datetime import UTC, datetime
from pathlib import Path

import pytest

from labeling.tle.ufocapture import Capture, capture_of

CLIP = "M20240801_063005_Hill_Top_N1"
RECORD = (
    '<ufocapture_record y="2024" mo="08" d="01" h="06" m="30" s="5.25" tz="32400"'
    ' lid="Hilltop" sid="N1"/>'
)
RECORDED = Capture("Hilltop", datetime(2024, 7, 31, 21, 30, 5, 250_000, UTC))
NAMED = datetime(2024, 8, 1, 6, 30, 5, tzinfo=UTC)


@pytest.mark.parametrize("still", ["P.jpg", "T.jpg", "M.bmp", ".png", "_2.png"])
@pytest.mark.parametrize("ending", [".xml", ".XML", "A.XML"])
def test_every_still_finds_its_record(tmp_path: Path, still: str, ending: str) -> None:
    record = RECORD.replace("ufocapture", "ufoanalyzer") if ending == "A.XML" else RECORD
    (tmp_path / (CLIP + ending)).write_text(record)
    assert capture_of(tmp_path / (CLIP + still)) == RECORDED


@pytest.mark.parametrize("still", ["P.jpg", ".png", "_2.png"])
def test_a_name_alone_gives_station_and_a_doubted_time(tmp_path: Path, still: str) -> None:
    capture = capture_of(tmp_path / (CLIP + still))
    assert (capture.station, capture.time) == ("Hill_Top", NAMED)
    assert "taken as UTC" in capture.warning


@pytest.mark.parametrize("name", ["sprite.jpg", "M20241341_063005_A_1P.jpg", "x" * 253 + ".j"])
def test_other_names_and_other_programs_xml_give_nothing(tmp_path: Path, name: str) -> None:
    (tmp_path / "sprite.xml").write_text("<annotation/>")
    assert capture_of(tmp_path / name) == Capture()


def test_a_broken_record_warns_and_leaves_the_name(tmp_path: Path) -> None:
    (tmp_path / f"{CLIP}.xml").write_text(RECORD[:40])
    capture = capture_of(tmp_path / f"{CLIP}P.jpg")
    assert (capture.station, capture.time) == ("Hill_Top", NAMED)
    assert capture.warning.startswith(f"{CLIP}.xml: line 1: it is not valid XML")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('mo="08"', 'mo="13"', "not a real time"),
        ('s="5.25"', 's="nan"', "not a real time"),
        ('tz="32400"', 'tz="9"', "not a time zone"),
        ('h="06"', "", "no h attribute"),
    ],
)
def test_a_bad_time_warns_and_keeps_the_station(
    tmp_path: Path, old: str, new: str, cause: str
) -> None:
    (tmp_path / f"{CLIP}.xml").write_text(RECORD.replace(old, new))
    capture = capture_of(tmp_path / f"{CLIP}P.jpg")
    assert (capture.station, capture.time) == ("Hilltop", None)
    assert cause in capture.warning
