import io
import uuid

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from tests.support.project import add, run_jobs
from tests.support.videos import grey_frames, write_video


def upload(admin, name, data, status):
    file = SimpleUploadedFile(name, data)
    return admin.post("videos/upload/", {"file": file}, status, format="multipart")


def test_static_and_quiet_videos_are_labelled_by_rule(project, admin, tmp_path):
    project.cameras.create(name="default", audit_percent=0)
    add(project, write_video(tmp_path / "static.mkv", noise=0))
    add(project, write_video(tmp_path / "quiet.mkv", noise=6))
    assert [video["verdict"] for video in admin.get("videos/")["results"]] == ["static", "quiet"]
    items = admin.get("items/")["results"]
    assert {(item["label"], item["source"]) for item in items} == {("None", "rule")}
    assert len({item["file"] for item in items}) == 2
    assert admin.claim() == []


def test_none_samples_lie_well_outside_pulses(storm):
    frames = storm.samples.filter(kind="background").values_list("frame", flat=True)
    assert min(abs(frame - flash) for frame in frames for flash in (20, 60, 100, 106)) > 12


def test_the_same_content_twice_is_one_video(storm, admin):
    again = upload(admin, "copy.mkv", storm.asset.path.read_bytes(), 200)
    assert (again["outcome"], again["video"]["id"]) == ("duplicate", storm.pk)


def test_an_unreadable_upload_shows_its_cause_and_its_name_stays_text(admin):
    upload(admin, "<b>bad.avi", b"no pictures here", 201)
    upload(admin, "notes.txt", b"no pictures here either", 400)
    run_jobs()
    (video,) = admin.get("videos/")["results"]
    assert video["job"]["state"] == "failed"
    page = admin.get("/projects/sky/").decode()
    assert "&lt;b&gt;bad.avi" in page
    assert video["job"]["error"][1:20] in page
    assert b"Try again" in admin.get(f"/projects/sky/videos/{video['id']}/")


def test_any_frame_can_be_fetched_exactly(storm, admin):
    frames = grey_frames(storm.asset.path)
    for number in (0, 77, 219):
        picture = Image.open(io.BytesIO(admin.get(f"{storm.pictures}frame-{number}.png")))
        assert np.array_equal(picture.convert("L"), frames[number])
    admin.get(f"{storm.pictures}frame-220.jpg", 404)
    assert "private" in admin.client.get(f"{storm.pictures}tsc-77.jpg")["Cache-Control"]


def test_other_footage_under_the_same_name_is_never_shown(project, storm, admin, tmp_path):
    moved = storm.asset.path.rename(tmp_path / "moved.mkv")
    write_video(storm.asset.path, frames=220, seed=5)
    assert "moved or changed" in admin.get(f"{storm.pictures}frame-150.png", 404)["detail"]
    admin.get(f"{storm.pictures}frame-21.jpg")
    assert add(project, moved)[0].outcome == "duplicate"
    admin.get(f"{storm.pictures}frame-150.png")


def test_a_person_adds_a_missed_flash_once_and_no_rule_says_none_beside_it(storm, ann):
    background = storm.samples.filter(kind="background").first().frame
    flash = {"id": str(uuid.uuid4()), "frame": background + 1, "label": "Weak"}
    for _ in range(2):
        ann.post(f"videos/{storm.pk}/samples/", flash, 201)
    labels = {s["frame"]: s["label"] for s in ann.get(f"videos/{storm.pk}/samples/")}
    assert labels[background + 1] == "Weak"
    assert background not in labels
    assert ann.get("status/")["classes"]["Weak"] == 1
    ann.post(f"videos/{storm.pk}/samples/", flash | {"frame": 220}, 400)


def test_a_table_labels_frames_and_their_pulses_are_not_asked_again(project, admin, tmp_path):
    project.cameras.create(name="default", audit_percent=0)
    video = write_video(tmp_path / "a.mkv", {20: 120, 21: 60, 50: 120, 80: 120})
    other = write_video(tmp_path / "b.mkv", seed=1)
    table = tmp_path / "labels.csv"
    table.write_text("File;Frame;Label\nA.MKV;21;blur\na.mkv;50;Clear\nb.mkv;3;Sprite\n")
    for _ in range(2):
        first, second = add(project, video, other, labels=table)
        samples = admin.get(f"videos/{project.videos.get().pk}/samples/")
        labels = {s["frame"]: s["label"] for s in samples if s["label"] != "None"}
        assert labels == {21: "Blur", 50: "Clear", 80: None}
    assert (first.outcome, "line 4" in second.error) == ("duplicate", True)


def test_the_start_comes_from_the_name_else_the_metadata(project, admin, tmp_path):
    add(project, write_video(tmp_path / "14-07-2026_2130.mkv", created="2020-01-02T03:04:05Z"))
    video = project.videos.get()
    assert admin.get(f"videos/{video.pk}/")["started"] == "2020-01-02T03:04:05Z"
    changes = {"name_pattern": "%d-%m-%Y_%H%M", "time_zone": "Asia/Shanghai"}
    admin.send("patch", f"cameras/{video.camera_id}/", changes)
    run_jobs()
    assert admin.get(f"videos/{video.pk}/")["started"] == "2026-07-14T13:30:00Z"


def test_adding_a_flash_within_a_pulse_labels_that_pulse_and_undo_leaves_nothing(
    project, admin, tmp_path
):
    project.cameras.create(name="default", audit_percent=0)
    add(project, write_video(tmp_path / "a.mkv", {20: 120, 21: 60}))
    samples = f"videos/{project.videos.get().pk}/samples/"
    flash = {"id": str(uuid.uuid4()), "frame": 21, "label": "Blur"}
    assert admin.post(samples, flash, 201)["frame"] == 20
    flash = {"id": str(uuid.uuid4()), "frame": 28, "label": "Weak"}
    admin.post(samples, flash, 201)
    admin.undo(flash["id"])
    assert 28 not in {sample["frame"] for sample in admin.get(samples)}
    assert admin.claim() == []


@pytest.mark.parametrize("set_aside", [0, 1], ids=["growing", "size set aside"])
def test_a_file_imported_half_copied_is_completed_and_keeps_its_labels(
    project, admin, tmp_path, set_aside, monkeypatch
):
    monkeypatch.setattr("annotation.core.assets.CHUNK", 1000)
    project.cameras.create(name="default", audit_percent=0)
    whole = (path := write_video(tmp_path / "a.mkv", [20, 80])).read_bytes()
    path.write_bytes(whole[: len(whole) // 2].ljust(set_aside * len(whole), b"\0"))
    add(project, path)
    admin.label("Clear", *admin.items())
    path.write_bytes(whole)
    assert add(project, path)[0].outcome == "added"
    video = project.videos.get()
    samples = admin.get(f"videos/{video.pk}/samples/")
    assert {s["frame"]: s["label"] for s in samples if s["box"]} == {20: "Clear", 80: None}
    assert (video.frames, len({item.group for item in project.items.all()})) == (100, 1)
    assert (video.asset.derived / "tsc-20.png").exists()


def test_other_footage_under_an_old_name_is_another_video(project, tmp_path):
    path = write_video(tmp_path / "a.mkv", [20], frames=40)
    path.write_bytes(path.read_bytes() + bytes(5000))
    add(project, path)
    add(project, write_video(path, [20], seed=1))
    assert sorted(project.videos.values_list("frames", flat=True)) == [40, 100]


def test_a_labelled_frame_past_the_end_is_refused_alone(project, admin, tmp_path):
    (tmp_path / "labels.csv").write_text("file,frame,label\na.mkv,20,Clear\na.mkv,600,Blur")
    add(project, write_video(tmp_path / "a.mkv", [20]), labels=tmp_path / "labels.csv")
    assert "frame 600" in admin.get("videos/")["results"][0]["job"]["error"]
    assert admin.get("status/")["classes"]["Clear"] == 1
