import pytest

from annotation.workflows.lightning.tuning import Labelled, Scores, suggest
from labeling.lightning.settings import Thresholds
from tests.support.project import add, run_jobs
from tests.support.videos import write_video


@pytest.fixture
def video(project, tmp_path):
    project.cameras.create(name="default", audit_percent=0)
    add(
        project, write_video(tmp_path / "a.mkv", {20: 20, 60: 40, 100: 160}, frames=220, local=True)
    )
    return project.videos.get()


def change(admin, video, **changes):
    admin.send("patch", f"cameras/{video.camera_id}/", changes)
    run_jobs()
    samples = admin.get(f"videos/{video.pk}/samples/")
    return {sample["frame"]: sample["label"] for sample in samples if sample["box"]}


def test_thresholds_apply_without_the_video_and_spare_peoples_labels(video, admin):
    weakest, *_ = admin.items()
    admin.label("Weak", weakest)
    tuning = admin.get(f"cameras/{video.camera_id}/tuning/")
    strongest = max(tuning["videos"][0]["pulses"])
    video.asset.path.unlink()

    assert change(admin, video, thresholds={"pulse": strongest}) == {20: "Weak", 100: None}
    assert change(admin, video, thresholds={"fq1": 1e12}) == {20: "Weak"}
    assert admin.get(f"videos/{video.pk}/")["verdict"] == "quiet"
    assert admin.claim() == []
    assert change(admin, video, thresholds=tuning["defaults"]) == {20: "Weak", 60: None, 100: None}
    assert len(admin.items()) == 2


def test_a_label_given_while_its_pulse_was_withdrawn_is_kept(video, admin):
    item, *_ = admin.items()
    assert change(admin, video, thresholds={"pulse": 1e9}) == {}
    admin.label("Weak", item)
    assert admin.get("status/")["classes"]["Weak"] == 1


def test_a_mask_applies_to_earlier_videos_on_request(video, admin):
    left = [[[0, 0], [0.6, 0], [0.6, 1], [0, 1]]]
    assert len(change(admin, video, mask=left)) == 3
    admin.post(f"cameras/{video.camera_id}/screen/", status=202)
    assert change(admin, video) == {}


@pytest.mark.parametrize(
    "changes",
    [
        {"thresholds": {"pulse": "nan"}},
        {"mask": [[[0, 0], [2, 0], [1, 1]]]},
        {"time_zone": "CEST?"},
    ],
)
def test_bad_settings_are_refused(video, admin, changes):
    admin.send("patch", f"cameras/{video.camera_id}/", changes, 400)


def suggestion(flashes, false):
    labelled = [Labelled(0, 1, "", 0, "", score in flashes, score) for score in flashes + false]
    return suggest([Scores(1, 50.0, 0.5)], labelled, Thresholds(0, 0, 8)).thresholds


def test_the_suggestion_sheds_false_pulses_but_no_flash():
    flashes = [30.0 + n for n in range(10)]
    assert suggestion(flashes[:9], [10.0]) is None
    assert suggestion(flashes, []) == Thresholds(0, 0, 8)
    assert suggestion(flashes, [10.0, 20.0, 100.0]) == Thresholds(0, 0, 21)
    assert suggestion([*flashes, 5.0], [10.0]) == Thresholds(0, 0, 4)
