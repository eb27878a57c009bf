import hashlib
import shutil
import time
from collections import Counter
from xml.etree import ElementTree

import pytest

from annotation.core.labels import add_label, change_label
from annotation.core.projects import change_project, create_project
from annotation.datasets import manifest
from annotation.datasets.formats import formats_of
from annotation.datasets.models import Export
from annotation.workflows.visibility.models import ScanImage
from tests.support.airport import write_scan
from tests.support.datasets import attempt, card, export, freeze, rows, unpacked
from tests.support.images import write_image
from tests.support.project import Member, add, run_jobs


@pytest.fixture
def every_format(monkeypatch):
    """Each call is made a day after the last, by the clock that archives read."""

    def every_format(admin, project):
        now = time.time() + 86_400
        monkeypatch.setattr(time, "time", lambda: now)
        return {
            name: hashlib.sha256(export(admin, name, dataset="v1")).hexdigest()
            for name in formats_of(project)
        }

    return every_format


def test_a_version_gives_the_same_bytes_whatever_happens_later(
    night, tle, owner, tmp_path, every_format
):
    dataset = freeze(owner)
    before, live = every_format(owner, tle), rows(owner)
    assert before["jsonl"] == dataset.checksum
    run_jobs()  # its card is finished
    owner.label("Halo", night[2])
    change_label(tle.labels.get(name="Sprite"), {"name": "Red sprite"})
    add_label(tle, "Ghost")
    change_project(tle, {"name": "Another name"})
    shutil.copytree(tmp_path / "in", tmp_path / "moved", copy_function=shutil.copyfile)
    shutil.rmtree(tmp_path / "in")
    add(tle, tmp_path / "moved", write_image(tmp_path / "Halo" / "new.png", 40, "disc"))
    assert every_format(owner, tle) == before
    assert rows(owner, dataset="v1") == live != rows(owner)


def test_a_lightning_version_outlasts_its_cameras_name_and_its_video(
    storm, project, admin, every_format
):
    admin.label("Blur", *admin.items())
    freeze(admin)
    before = every_format(admin, project)
    admin.send("patch", f"cameras/{storm.camera_id}/", {"name": "roof"})
    storm.asset.path.unlink()
    assert {row["camera"] for row in rows(admin)} == {"roof"}
    assert every_format(admin, project) == before


def test_a_visibility_version_outlasts_sighting_again(airport, fog, chief, publish, every_format):
    states = publish(airport.scans.get())
    dataset = freeze(chief)
    before = every_format(chief, fog)
    keys = [picture.key for _, picture in manifest.entries(dataset)]
    ScanImage.objects.update(shift=[3, -2], quality="glare")
    fog.stations.update(name="OTHER", latitude=49, longitude=20)
    chief.label("Obscured", *states["visible"])
    shutil.rmtree(fog.assets.first().derived.parent.parent)
    assert every_format(chief, fog) == before
    assert [picture.key for _, picture in manifest.entries(freeze(chief, "v2"))] != keys


def test_xml_leaves_unjudged_what_the_filter_left_out(airport, chief, publish, tmp_path):
    states = publish(airport.scans.get())
    folder = unpacked(chief, "xml", tmp_path, filter={"label": "Obscured"})
    (document,) = folder.glob("TEST/*/observation.xml")
    found = Counter(one.get("state") for one in ElementTree.parse(document).iter("landmark"))
    assert found == {"obscured": len(states["obscured"]), None: len(states["visible"])}
    next((tmp_path / "scans").glob("W_*")).unlink()
    assert "W_20260714_120030.png: the original" in attempt(chief, "xml")["job"]["error"]


def test_rule_labels_are_marked_and_can_be_left_out(storm, admin, tmp_path):
    first, *_ = admin.items()
    admin.label("Clear", first)
    by_rule = storm.samples.filter(kind="background").count()
    whole = card(admin, freeze(admin))
    assert whole["sources"] == {"person": 1, "rule": by_rule, "model": 0, "import": 0}
    assert [one["items"] for one in whole["classes"]] == [1, 0, 0, 0, by_rule]
    readme = (unpacked(admin, "yolo", tmp_path, dataset="v1") / "README.md").read_text()
    assert f"Labelled by a rule, and checked by no person: {by_rule} of {by_rule + 1}" in readme
    freeze(admin, "people", filter={"source": ["person", "import"]})
    assert [row["id"] for row in rows(admin, dataset="people")] == [first]


def test_balance_draws_by_content_and_not_by_id(night, owner, tmp_path):
    other = create_project("other", "tle")
    for path in sorted((tmp_path / "in").glob("??.*"), reverse=True):
        add(other, path, labels=tmp_path / "in" / "labels.csv")
    drawn = []
    for admin in (owner, Member(other, "admin")):
        (stratum,) = card(admin, freeze(admin, balance="class"))["balancing"]
        assert (dict(stratum["available"])["Sprite"], stratum["kept_each"]) == (6, 3)
        drawn.append(sorted((row["label"], row["file"]) for row in rows(admin, dataset="v1")))
    assert drawn[0] == drawn[1]
    assert list(Counter(label for label, _ in drawn[0]).values()) == [3, 3, 3]


def test_visibility_is_drawn_one_to_one_in_each_month(airport, fog, chief, publish, tmp_path):
    for day, seen in (("20260801", 1), ("20250802", 2), ("20260901", 4)):
        for path in list(
            write_scan(tmp_path / day, day[-4:], **dict.fromkeys("NESW", seen)).iterdir()
        ):
            path.rename(path.with_name(path.name.replace("20260714", day)))
        add(fog, tmp_path / day, station="TEST")
    for scan in airport.scans.all():
        publish(scan)
    strata = card(chief, freeze(chief, balance="month"))["balancing"]
    assert [one["kept_each"] for one in strata] == [6, 12, 0]
    assert Counter((row["time"][5:7], row["label"]) for row in rows(chief, dataset="v1")) == {
        (month, label): count
        for month, count in (("07", 6), ("08", 12))
        for label in ("Visible", "Obscured")
    }


def test_two_versions_are_compared_by_class_id(night, tle, owner):
    owner.press("flag", night[3])
    first = freeze(owner)
    nothing = tle.labels.get(background=True).name
    owner.label(nothing, night[3])
    owner.press("flag", night[5])
    owner.label("Halo", night[0])
    owner.press("label", night[2], label="Sprite", boxes=[[1, 2, 30, 40]])
    change_label(tle.labels.get(name="Sprite"), {"name": "Red"})
    second = freeze(owner, "v2")
    found = owner.get(f"datasets/{second.pk}/changes/?against={first.pk}")
    assert [
        (one["kind"], one["before"], one["after"], one["examples"]) for one in found["changes"]
    ] == [
        ("added", "", nothing, [night[3]]),
        ("removed", "Halo", "", [night[5]]),
        ("relabelled", "Sprite", "Halo", [night[0]]),
        ("boxes", "Sprite", "Red", [night[2]]),
        ("source", "import", "person", [night[0], night[2]]),
    ]
    assert (found["unchanged"], found["counts"]["split"]) == (8, 0)
    assert b"Relabelled" in owner.get(
        f"/projects/tle/exports/versions/{second.pk}/against/{first.pk}/"
    )


def test_refusals_name_the_cause(night, owner):
    def refusal(path, **body):
        return str(owner.post(path, body, 400))

    freeze(owner)
    assert "already a version" in refusal("datasets/", name="v1")
    assert "No labelled item passes" in refusal("datasets/", name="a", filter={"source": "rule"})
    assert "No such filter" in refusal("datasets/", name="a", filter={"colour": "red"})
    assert "balances by class" in refusal("datasets/", name="a", balance="month")
    assert "There are: v1" in refusal("exports/", format="csv", dataset="v9")
    assert "not both" in refusal("exports/", format="csv", dataset="v1", filter={"label": "Halo"})
    assert "exports as csv" in refusal("exports/", format="xml")
    failed = freeze(owner, "one", filter={"label": "Halo"}, balance="class")
    assert "two classes" in refusal("exports/", format="csv", dataset="one")
    assert b"two classes" in owner.get(f"/projects/tle/exports/versions/{failed.pk}/")
    assert freeze(owner, "one", filter={"since": None, "label": "Halo"}).items == 3
    assert b"not one of the classes" in owner.get("/projects/tle/exports/?label=Nope")


def test_deleting_a_version_takes_its_files_and_no_label(night, tle, owner):
    dataset = freeze(owner)
    path = Export.objects.get(pk=attempt(owner, "csv", dataset="v1")["id"]).path
    assert path.exists() and dataset.folder.exists()
    owner.send("delete", f"datasets/{dataset.pk}/", status=204)
    run_jobs()
    assert not path.exists() and not dataset.folder.exists()
    assert owner.get("datasets/")["results"] == []
    assert len(rows(owner)) == 12


def test_a_class_renamed_while_the_job_waits_fails_it_in_words(night, tle, owner):
    started = owner.post("datasets/", {"name": "v1", "filter": {"label": "Halo"}}, 201)
    change_label(tle.labels.get(name="Halo"), {"name": "Ring"})
    run_jobs()
    assert owner.get(f"datasets/{started['id']}/")["job"]["error"].startswith("'Halo' is not one")
