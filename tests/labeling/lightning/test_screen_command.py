import json
import subprocess
import sys

import pytest

from tests.labeling.footage import MJPEG, sky, storm, write


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    write(folder / "a storm.avi", storm(), MJPEG)
    (folder / "b.avi").touch()
    write(folder / "c.mp4", sky(10, noise=0))
    (folder / "notes.txt").write_text("The camera faces north.\n")
    return folder


def screen(folder, *words, python=()):
    command = [sys.executable, "-P", *python, "-m", "annotation.site", "screen", *map(str, words)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)


def rows(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_folder_gives_a_line_for_each_video_and_a_refusal_stops_nothing(folder):
    done = screen(folder, ".", "gone.avi", "notes.txt", "--json", "--jobs", 2)
    flashing, empty, still, gone, notes = rows(done)
    assert (done.returncode, done.stderr) == (1, "")
    assert [(p["first"], p["frame"], p["last"]) for p in flashing.pop("pulses")] == [
        (11, 11, 11),
        (29, 29, 29),
    ]
    assert flashing == {
        "file": "./a storm.avi",
        "frames": 40,
        "fps": 25,
        "width": 320,
        "height": 240,
        "verdict": "review",
        "warnings": [],
    }
    assert empty == {"file": "./b.avi", "error": "the file is empty"}
    assert (still["verdict"], still["pulses"]) == ("static", [])
    assert "no such file" in gone["error"]
    assert "not a video" in notes["error"]


def test_the_paper_method_adds_its_measures_and_takes_thresholds(folder):
    done = screen(folder, "a storm.avi", "--json", "--method", "paper", "--fq2", 1)
    (row,) = rows(done)
    assert (done.returncode, row["verdict"]) == (0, "quiet")
    assert row["heads"] > 1
    assert row["fq1"] > 1 > row["fq2"] > 0


def test_a_mask_is_read_from_a_file(folder, tmp_path):
    (mask := tmp_path / "mask.json").write_text("[[[0, 0], [0.5, 0], [0.5, 1], [0, 1]]]")
    (row,) = rows(screen(folder, "a storm.avi", "--json", "--mask", mask))
    assert min(pulse["box"][0] for pulse in row["pulses"]) >= 156


def test_people_get_a_table_and_django_is_never_loaded(folder):
    done = screen(folder, "a storm.avi", python=("-X", "importtime"))
    assert done.stdout.splitlines()[1].split()[2:] == ["40", "review", "11,", "29"]
    assert "labeling.lightning.screening" in done.stderr
    assert "django" not in done.stderr


@pytest.mark.parametrize(
    "words",
    [("--pulse", "nan"), ("--merge-to-fps", 0), ("--mask", "notes.txt"), ("--mask", "gone")],
)
def test_wrong_usage_exits_2_without_a_traceback(folder, words):
    done = screen(folder, "a storm.avi", *words)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Traceback" not in done.stderr
