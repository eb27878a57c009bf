from datetime import timedelta

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from knox.models import get_token_model
from prometheus_client.parser import text_string_to_metric_families
from rest_framework.test import APIClient

from annotation.jobs.models import Job, Worker
from tests.support.project import add, run_jobs
from tests.support.videos import write_video


def add_broken(project, folder, *names):
    for name in names:
        (folder / name).write_text(name)
        add(project, folder / name, camera="north")


def test_it_shows_workers_queues_and_each_camera_s_lag(project, boss, storm):
    now, hour_ago = timezone.now(), timezone.now() - timedelta(hours=1)
    for pid, queue, seen in [(1, "cpu", now), (2, "gpu", hour_ago)]:
        Worker.objects.create(
            host="a", pid=pid, queues=[queue], processes=2, started=seen, seen=seen
        )
    Job.objects.update(state="queued", created=hour_ago)
    status = boss.get("/api/v1/status/")
    assert [worker["alive"] for worker in status["workers"]] == [True, False]
    assert [(q["name"], q["workers"], q["queued"]) for q in status["queues"]] == [
        ("cpu", 1, 1),
        ("gpu", 0, 0),
    ]
    (feed,) = status["feeds"]
    assert (feed["project"], feed["name"], feed["behind"]) == ("sky", "default", 1)
    assert 3600 <= feed["lag_seconds"] < 3900
    assert 0 < status["disk"]["free"] <= status["disk"]["total"]
    assert b"60 min behind" in boss.get("/status/")


def test_a_failed_job_names_its_file_and_cause_and_can_be_retried(project, boss, tmp_path):
    video = write_video(tmp_path / "a.mkv", [20])
    add(project, video)
    project.videos.get().measures_path.unlink()
    Job.objects.update(state="queued")
    video.rename(tmp_path / "away")
    run_jobs()
    add_broken(project, tmp_path, "b.avi")
    broken, moved = boss.get("/api/v1/failures/")["results"]
    assert (broken["kind"], broken["project"]) == ("screen video", "sky")
    assert (broken["file"], broken["cause"][:11]) == (str(tmp_path / "b.avi"), "not a video")
    (tmp_path / "away").rename(video)
    assert boss.post(f"/api/v1/failures/{moved['id']}/retry/") == {"retried": 1}
    run_jobs()
    boss.post(f"/api/v1/failures/{moved['id']}/retry/", status=404)
    assert boss.post("/api/v1/failures/retry/") == {"retried": 1}
    run_jobs()
    add_broken(project, tmp_path, "b.avi")  # its new job takes the old one's place
    (failure,) = boss.get("/api/v1/failures/")["results"]
    boss.send("delete", f"/api/v1/failures/{failure['id']}/", status=204)
    assert boss.get("/api/v1/failures/")["results"] == []
    assert not any(queue["failed"] for queue in boss.get("/api/v1/status/")["queues"])


def test_a_failed_scan_names_its_project(airport, boss):
    Job.objects.filter(scan__isnull=False).update(state="failed")
    assert boss.get("/api/v1/failures/")["results"][0]["project"] == "fog"


def test_prometheus_reads_the_metrics_with_a_token(project, boss, storm):
    project.cameras.create(name='a "b"\n')
    token = get_token_model().objects.create(boss.user)[1]
    headers = {"Authorization": f"Token {token}", "Accept": "application/openmetrics-text"}
    text = APIClient().get("/metrics", headers=headers).content.decode()
    values = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert values["skysift_items", "sky", "waiting"] == 4
    assert values["skysift_feed_behind", 'a "b"\n', "sky"] == 0
    assert values["skysift_jobs", "cpu", "failed"] == 0
    assert values["skysift_feed_last_file_timestamp_seconds", "default", "sky"] == (
        storm.asset.added.timestamp()
    )


def test_only_a_site_s_admins_see_it(admin):
    for method, path in [
        *(("get", path) for path in ("/metrics", "/api/v1/status/", "/api/v1/failures/")),
        *(("post", path) for path in ("/api/v1/failures/retry/", "/api/v1/failures/1/retry/")),
        ("delete", "/api/v1/failures/1/"),
    ]:
        admin.send(method, path, status=403)
        assert getattr(APIClient(), method)(path).status_code == 401
    admin.get("/status/", 403)


def test_the_pages_queries_do_not_grow(project, boss, root, look):
    def queries(folder, *names):
        (root / folder).mkdir()
        for name in names:
            (root / folder / name).write_text(name)
        boss.post("folders/", {"path": str(root / folder), "feed": folder}, 201)
        look()
        with CaptureQueriesContext(connection) as made:
            for page in ("/status/", "/projects/sky/folders/", "folders/"):
                boss.get(page)
        return len(made)

    assert queries("east", "a.avi") == queries("west", "b.avi", "c.avi")
