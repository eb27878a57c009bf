import io
import zipfile

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.core.projects import create_project
from tests.support.airport import write_scan, write_view
from tests.support.project import Member, add, run_jobs

XML = """<observation version="1" station="LZTT" time="2019-08-30T01:0{minute}:00Z">
  <view direction="{direction}" image="{image}" quality="{quality}">
    <landmark name="Mast" distance="{distance}" x="{x}" y="150" width="48" height="48"
      state="visible"/>
  </view>
</observation>"""


def write_xml(path, **changes):
    fields = {
        "minute": 0,
        "direction": "N",
        "image": "n.png",
        "distance": 300,
        "x": 40,
        "quality": "good",
    } | changes
    path.write_text(XML.format(**fields))
    return path


def views(member, query=""):
    return {view["direction"]: view for view in member.get(f"console/?{query}")["views"]}


def test_a_rotations_pictures_make_one_scan_and_are_prelabelled(airport, observer):
    assert airport.scans.get().proposed_metar == "3000 0300W"
    proposed = [one["proposed"] for one in views(observer)["W"]["landmarks"]]
    assert proposed == ["visible", "obscured", "obscured", "obscured"]
    assert observer.get("status/")["labelled"] == 0


def test_missing_late_repeated_and_frozen_views_are_shown(fog, airport, observer, tmp_path):
    add(fog, write_scan(tmp_path / "second", "1205", "NE"))
    scan = airport.scans.latest("time")
    assert (scan.proposed_metar, views(observer)["S"]["pictures"]) == ("3000", None)
    observer.post(f"scans/{scan.pk}/reports/", {"id": "1" * 32}, 201)

    add(fog, write_scan(tmp_path / "late", "1205", "S"))
    (repeat,) = add(fog, write_scan(tmp_path / "repeat", "1205", "N", N=0))
    frozen = (tmp_path / "scans" / "W_20260714_120030.png").read_bytes()
    (tmp_path / "W_20260714_120530.png").write_bytes(frozen)
    add(fog, tmp_path / "W_20260714_120530.png")

    shown = views(observer)
    assert airport.scans.count() == 2
    assert (shown["S"]["late"], shown["N"]["repeats"], shown["W"]["quality"]) == (True, 1, "frozen")
    assert "already has another picture" in repeat.details["warning"]
    assert shown["N"]["landmarks"][0]["proposed"] == "visible"
    assert {one["proposed"] for one in shown["W"]["landmarks"]} == {""}
    assert b"N repeated, S late, W late, W frozen" in observer.get("/projects/fog/")


def test_importing_again_changes_nothing(fog, airport, tmp_path):
    assert {outcome.outcome for outcome in add(fog, tmp_path / "scans")} == {"duplicate"}
    assert (airport.scans.count(), fog.items.count()) == (1, 16)


def test_xml_brings_its_station_and_labels_and_may_come_before_its_picture(fog, observer, tmp_path):
    add(fog, write_xml(tmp_path / "n.xml"), write_xml(tmp_path / "s.xml", direction="S", image=""))
    (outcome,) = add(fog, write_view(tmp_path / "n.png", "N", 1))
    assert outcome.outcome == "added"
    assert views(observer)["N"]["pictures"]
    assert observer.get("status/")["sources"]["import"] == 2
    (scan,) = fog.stations.get(name="LZTT").scans.all()
    (tmp_path / "n.xml").unlink()
    assert all(b"<observation" in source.path.read_bytes() for source in scan.sources.all())


def test_xml_named_alone_brings_its_picture_or_says_why_not(fog, tmp_path):
    (picture := tmp_path / "n.png").write_text("not a picture")
    for given in write_xml(tmp_path / "n.xml"), tmp_path:
        (refusal,) = (one for one in add(fog, given) if one.error)
        assert (refusal.file, "not a picture" in refusal.error) == (str(picture), True)
    write_view(picture, "N", 1)
    assert [one.outcome for one in add(fog, tmp_path / "n.xml")] == ["duplicate", "added"]


def test_a_moved_landmark_leaves_old_scans_as_they_were(fog, observer, tmp_path):
    add(fog, write_xml(tmp_path / "new.xml", minute=9, x=90, image=""))
    add(fog, write_xml(tmp_path / "old.xml", image=""))
    old, new = fog.stations.get().scans.order_by("time")
    places = [views(observer, f"scan={s.pk}")["N"]["landmarks"][0]["box"][0] for s in (old, new)]
    assert places == [40, 90]
    (landmark,) = observer.get(f"views/{views(observer)['N']['id']}/landmarks/")
    assert landmark["box"][0] == 90


@pytest.mark.parametrize(
    ("changes", "cause"),
    [({"distance": -5}, "distance"), ({"x": 470}, "Mast"), ({"image": "../n.png"}, "outside")],
)
def test_a_bad_observation_is_refused_by_name_and_leaves_nothing(fog, tmp_path, changes, cause):
    write_view(tmp_path / "n.png", "N", 1)
    outcome, *_ = add(fog, write_xml(tmp_path / "bad.xml", **changes))
    assert (outcome.file.endswith("bad.xml"), cause in outcome.error) == (True, True)
    assert not fog.items.exists()


def test_a_landmarks_table_that_does_not_fit_names_its_file(fog, airport, tmp_path):
    table = tmp_path / "more.csv"
    table.write_text("name;distance;x;y;width;height;direction\nFar;9000,5;470;0;20;20;north")
    with pytest.raises(ValidationError, match=r"more\.csv.*Far"):
        add(fog, landmarks=table)


def test_a_table_of_states_and_a_name_pattern(fog, airport, observer, tmp_path):
    picture = write_view(tmp_path / "in" / "test-090-14.07.2026-1300.png", "E", 1)
    (refused,) = add(fog, picture)
    assert "name pattern" in refused.error
    (tmp_path / "labels.csv").write_text(f"file,landmark,state\nin/{picture.name},e 1200,Visible")
    add(
        fog,
        picture,
        labels=tmp_path / "labels.csv",
        name_pattern="{station}-{direction}-%d.%m.%Y-%H%M",
    )
    assert [one["label"] for one in views(observer)["E"]["landmarks"]] == ["", "visible", "", ""]


def test_a_camera_can_post_its_pictures(airport, chief, tmp_path):
    file = SimpleUploadedFile("x.png", write_view(tmp_path / "x.png", "E", 2, 7).read_bytes())
    body = {"file": file, "direction": "east", "time": "2026-07-14T15:00:00+02:00"}
    chief.post(f"stations/{airport.pk}/pictures/", body, format="multipart")
    run_jobs()
    assert chief.get("console/")["time"] == "2026-07-14T13:00:00Z"
    assert views(chief)["E"]["landmarks"][2]["proposed"] == "obscured"


def test_exported_xml_imports_back_to_the_same_result(airport, chief, tmp_path):
    shown = views(chief)
    states = {"visible": [], "obscured": []}
    for one in (one for view in shown.values() for one in view["landmarks"]):
        states[one["proposed"]].append(one["item"])
    body = {"id": "1" * 32, "unusable": [shown["E"]["id"]], **states}
    report = chief.post(f"scans/{airport.scans.get().pk}/reports/", body, 201)

    def exported(member):
        export = member.post("exports/", {"format": "xml"}, 201)
        run_jobs()
        archive = zipfile.ZipFile(io.BytesIO(member.get(f"exports/{export['id']}/download/")))
        (tmp_path / "export.zip").write_bytes(archive.fp.getvalue())
        return {name: archive.read(name) for name in archive.namelist() if "/" in name}

    first, copy = exported(chief), create_project("copy", "visibility")
    assert not any(outcome.error for outcome in add(copy, tmp_path / "export.zip"))
    assert copy.stations.get().scans.get().proposed_metar == report["metar"] == "3000 0300W"
    assert exported(Member(copy, "admin")) == first


def test_set_up_goes_to_the_station_that_the_files_name_and_a_stated_fault_stands(
    fog, observer, tmp_path
):
    reference = write_view(tmp_path / "clear" / "N.png", "N", 4)
    write_view(tmp_path / "N.PNG", "N", 4, seed=1)
    add(fog, write_xml(tmp_path / "n.xml", quality="obstructed"), reference=[reference])
    reference.unlink()
    assert [station.name for station in fog.stations.all()] == ["LZTT"]
    view = views(observer)["N"]
    assert (view["quality"], view["landmarks"][0]["proposed"]) == ("obstructed", "")
    observer.get(f"{view['reference']}picture.png")


@pytest.mark.parametrize(
    ("name", "cause"), [("N_20990101_1200.png", "time zone"), ("NNE_20260714_1300.png", "no view")]
)
def test_a_stray_picture_cannot_take_over_the_console(fog, airport, tmp_path, name, cause):
    (outcome,) = add(fog, write_view(tmp_path / name, "N", 1))
    assert cause in outcome.error
    assert (airport.scans.count(), airport.views.count()) == (1, 4)


def test_a_view_sent_again_seconds_later_does_not_split_its_rotation(fog, airport, tmp_path):
    write_view(tmp_path / "next" / "E_20260714_120515.png", "E", 1, seed=9)
    add(fog, write_scan(tmp_path / "next", "1205"))
    assert [scan.images.count() for scan in airport.scans.all()] == [4, 4]


def test_an_observation_cannot_name_a_link_to_a_picture_elsewhere(fog, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "n.png").symlink_to(write_view(tmp_path / "private.png", "N", 1))
    (outcome,) = add(fog, write_xml(tmp_path / "in" / "scan.xml", image="n.png"))
    assert "leads outside its folder" in outcome.error
