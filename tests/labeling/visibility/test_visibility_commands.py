import json
import sys

import cv2
import pytest

from annotation.site.cli import main
from labeling.simulator.airport import draw_view
from labeling.visibility.compass import OCTANTS

SIGHT = ("sight", "--landmarks", "marks.csv", "--reference", "clear.jpg")


@pytest.fixture
def skysift(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["skysift", *words])
        status, (out, err) = main(), capsys.readouterr()
        return status, list(map(json.loads, out.splitlines())) if "--json" in words else out + err

    return run


@pytest.fixture
def marks(tmp_path, landmarks):
    cv2.imwrite(tmp_path / "clear.jpg", draw_view("N", 50_000)[0])
    cv2.imwrite(tmp_path / "fog.jpg", draw_view("N", 900, seed=1, shift=(7, -3))[0])
    boxes = [",".join(map(str, landmarks[n].box)) for n in (0, -1)]
    path = tmp_path / "marks.csv"
    path.write_text(
        f"name,distance,x,y,width,height,direction\nSign,100,{boxes[0]},N\nFar,15000,{boxes[1]},N\n"
    )
    return path


def write(path, metres_by_direction, root='station="A" time="2020-06-01T12:00Z"'):
    views = "".join(
        f'<view direction="{direction}"><landmark name="a" distance="{metres}" state="visible"/>'
        f'<landmark name="b" distance="9000" use="night" state="obscured"/></view>'
        for direction, metres in metres_by_direction.items()
    )
    path.write_text(f"<observation {root}>{views}</observation>")


def test_sight_goes_on_past_a_refused_file(skysift, marks):
    status, rows = skysift(*SIGHT, "--json", "gone.jpg", "fog.jpg", "marks.csv", "fog.jpg")
    assert (status, ["error" in row for row in rows]) == (1, [True, False, True, False])
    assert (rows[1]["file"], rows[1]["quality"], rows[1]["shift"]) == ("fog.jpg", "good", [7, -3])
    states = {mark["name"]: mark["state"] for mark in rows[1]["landmarks"]}
    assert states == {"Sign": "visible", "Far": "obscured"}
    assert rows[3]["quality"] == "frozen"


def test_sight_needs_a_direction_among_several(skysift, marks):
    marks.write_text(marks.read_text() + "Lost,100,5000,5,9,9,E\n")
    status, text = skysift(*SIGHT, "fog.jpg")
    assert status == 2 and "--direction" in text
    status, text = skysift(*SIGHT, "fog.jpg", "--direction", "north")
    assert status == 0 and "1 of 2" in text
    status, [row] = skysift(*SIGHT, "fog.jpg", "--direction", "90", "--json")
    assert (status, row["file"]) == (1, "marks.csv")
    assert "'Lost' lies outside the picture" in row["error"]


def test_report_keeps_whole_rotations_apart(skysift, tmp_path):
    write(tmp_path / "a.xml", dict(zip(OCTANTS, range(1000, 8001, 1000), strict=True)))
    write(tmp_path / "b.xml", {"N": -1})
    write(tmp_path / "c.xml", dict.fromkeys(OCTANTS, 700))
    (tmp_path / "notes.txt").write_text("not an observation")
    status, (a, b, c) = skysift("report", ".", "--json")
    assert (status, a["metar"], c["metar"]) == (1, "5000 1000N", "0700")
    assert (a["prevailing"], a["minimum"], a["minimum_direction"]) == (5000, 1000, "N")
    assert (a["directions"]["N"], a["flags"]) == ({"at_least": 1000, "below": 9000}, [])
    assert b["file"] == "./b.xml" and "negative" in b["error"]


def test_report_joins_files_of_one_view(skysift, tmp_path):
    for n, direction in enumerate(OCTANTS, 1):
        write(tmp_path / f"{direction}.xml", {direction: 1000 * n})
    assert [row["metar"] for row in skysift("report", ".", "--json")[1]] == ["5000 1000N"] * 8
    assert "////" in skysift("report", "N.xml")[1]


def test_report_takes_the_light_from_the_sun(skysift, tmp_path):
    root = 'time="2020-06-01T12:00Z" latitude="49" longitude="20"'
    write(tmp_path / "a.xml", dict.fromkeys(OCTANTS, 700), root)
    assert skysift("report", "a.xml", "--json")[1][0]["flags"] == ["at_least"]
    assert skysift("report", "a.xml", "--json", "--light", "night")[1][0]["flags"] == []


def test_report_reads_a_field_map(skysift, tmp_path):
    write(tmp_path / "a.xml", dict.fromkeys(OCTANTS, 5000))
    (tmp_path / "map.toml").write_text('distance_unit = "ft"')
    assert skysift("report", "a.xml", "--field-map", "map.toml", "--json")[1][0]["metar"] == "1500"
    assert skysift("report", "a.xml", "--field-map", "gone.toml")[0] == 2
