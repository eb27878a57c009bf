import json
import shutil

import cv2
import pytest

from annotation.core.models import Source
from annotation.experiments.models import Experiment
from annotation.jobs.models import Job
from tests.inference.pictures import draw
from tests.support.airport import DIRECTIONS, DISTANCES, set_up, write_view
from tests.support.project import Member, add, run_jobs
from tests.support.studies import by_place, shrink_studies


@pytest.fixture(autouse=True)
def small(monkeypatch, tmp_path, settings):
    shrink_studies(monkeypatch, tmp_path / "weights")
    yield
    shutil.rmtree(settings.HOME / "experiments", ignore_errors=True)


def write_events(folder, count):
    for drawn, label in (("Disc", "Halo"), ("Empty", "No TLE")):
        (folder / label).mkdir(parents=True)
        for seed in range(count):
            cv2.imwrite(str(folder / label / f"{seed}.png"), draw(drawn, seed)[0])
    return folder


@pytest.fixture
def events(tle, tmp_path):
    add(tle, write_events(tmp_path / "events", 9))


def test_an_admin_runs_a_study_and_a_reviewer_reads_it(tle, events, owner):
    tle.labels.filter(name="Halo").update(name="=Halo")
    tle.items.filter(pk=tle.items.filter(label__name="=Halo").first().pk).update(
        source=Source.MODEL
    )
    started = owner.post("experiments/", {"quick": True}, 201)
    here = f"experiments/{started['id']}/"
    assert started["report"] is None
    owner.get(f"{here}report/", 404)
    assert owner.post(f"{here}cancel/")["job"]["state"] == "cancelled"
    assert owner.post("experiments/", {"quick": True}, 201) == started
    assert Job.objects.get(experiment=started["id"]).queue == "gpu"
    run_jobs()

    reviewer = Member(tle, "reviewer")
    (done,) = reviewer.get("experiments/")["results"]
    assert (done["job"]["state"], done["measured"], len(done["unmeasured"])) == ("done", 4, 4)
    numbers = by_place(reviewer.get(done["numbers"]))
    assert numbers["Labels", "'=Halo", "Labels"] == "8"
    report = reviewer.client.get(done["report"])
    assert report["Content-Security-Policy"].startswith("sandbox; default-src 'none'")
    assert done["dataset"].encode() in report.getvalue()
    assert b"4 measured, 4 not" in reviewer.get("/projects/tle/models/experiments/")
    assert owner.post(f"{here}resume/")["job"]["state"] == "queued"

    experiment = Experiment.objects.get()
    experiment.dataset.delete()
    assert not experiment.folder.exists()
    assert Job.objects.get(pk=experiment.job_id).state == "cancelled"


def test_other_labels_make_another_version(tle, events, owner):
    first = owner.post("experiments/", {}, 201)
    owner.post(f"experiments/{first['id']}/cancel/")
    run_jobs()
    owner.label("Sprite", tle.items.first().pk)
    assert owner.post("experiments/", {}, 201)["dataset"] != first["dataset"]
    assert owner.post("experiments/", {"dataset": first["dataset"]}, 201)["id"] == first["id"]


def test_mistakes_are_refused_in_words(project, storm, admin):
    def refusal(**asked):
        return json.dumps(admin.post("experiments/", asked, 400))

    admin.label("Blur", *admin.items())
    assert "it has no tle study" in refusal(study="tle")
    assert "No version is named v9" in refusal(dataset="v9")
    assert "No camera is named dome. There are: default" in refusal(all_sky="dome")
    project.items.update(camera="Roof all-sky")
    assert admin.post("experiments/", {}, 201)["all_sky"] == ["Roof all-sky"]
    assert "Cancel it first" in refusal(all_sky="")


def test_the_visibility_study_reads_scans_and_references(fog, chief, tmp_path):
    rows = ["file,landmark,state"]
    for day in range(6):
        for place, direction in enumerate(DIRECTIONS[:2]):
            name, seen = f"{direction}_2026070{day + 1}_1200{place}0.png", 1 + (day + place) % 3
            write_view(tmp_path / "scans" / name, direction, seen, day + 1)
            rows += [
                f"{name},{direction} {metres},{'visible' if at < seen else 'obscured'}"
                for at, metres in enumerate(DISTANCES)
            ]
    (tmp_path / "scans/labels.csv").write_text("\n".join(rows))
    add(fog, tmp_path / "scans", labels=tmp_path / "scans/labels.csv", **set_up(tmp_path))
    started = chief.post("experiments/", {"quick": True}, 201)
    run_jobs()
    done = chief.get(f"experiments/{started['id']}/")
    assert (done["measured"], done["unmeasured"]) == (8, {})
    numbers = by_place(chief.get(done["numbers"]))
    means = "Means over the draws, on 256-pixel patches"
    assert numbers["Labels", "All", "Used"] == "48"
    assert float(numbers[means, "Reference matching", "Accuracy (%)"]) == 100
    assert float(numbers[means, "Paper: Threshold, eroded", "Accuracy (%)"]) == pytest.approx(70)
    # Only the small patch holds no neighbouring landmark.
    sizes = "Accuracy (%) at each size, as means over the draws"
    small, large = (float(numbers[sizes, side, "Threshold, eroded"]) for side in ("60", "256"))
    assert small > large
    pair = "CNN, eroded against Threshold, eroded"
    assert 0 < float(numbers["Differences across patch sizes", pair, "p"]) <= 1
    assert b"data:image/jpeg" in chief.get(done["report"])


def test_the_command_writes_a_report_that_says_why_nothing_was_measured(site, tmp_path):
    site.run("import", "tle", write_events(tmp_path / "events", 1), "--project", "sky")
    refused = site.run("experiment", "lightning", "sky", status=2)
    assert "sky is a tle project" in refused.stderr
    (row,) = site.rows("experiment", "tle", "sky", "--quick", "--output", "out", status=1)
    assert (row["measured"], len(row["unmeasured"])) == (0, 22)
    assert row["report"] == "out/sky-experiment-quick.html"
    assert "Too few labels" in (tmp_path / row["report"]).read_text()
    assert by_place((tmp_path / row["numbers"]).read_bytes())["Labels", "Halo", "Used"] == "1"
