import os
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest
from django.core.files.uploadedfile import TemporaryUploadedFile

from annotation.core.models import Upload
from annotation.jobs.dispatch import enqueue
from annotation.jobs.models import Job
from annotation.operations import tidying
from labeling.files import writing
from tests.support.project import run_jobs
from tests.support.site import until


def put(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("content")
    return path


def leave_leftovers(home):
    with writing(home / "exports" / "1.zip") as draft:
        put(draft)
    with TemporaryUploadedFile("storm.mkv", "", 0, None) as arriving:
        name = arriving.temporary_file_path()
    return [put(draft), put(Path(name)), put(Path(tempfile.mkdtemp(dir=home / "scratch"), "a/b"))]


@pytest.fixture
def home(settings, tmp_path, db):
    settings.HOME = tmp_path / "tidy"
    settings.FILE_UPLOAD_TEMP_DIR = settings.HOME / "scratch"
    put(settings.HOME / "secret-key")
    settings.FILE_UPLOAD_TEMP_DIR.mkdir()
    return settings.HOME


def tidy():
    job = enqueue("annotation.operations.tidying.tidy_home")
    run_jobs()
    job.refresh_from_db()
    assert job.state == "done"


def test_old_leftovers_go_and_all_else_stays(home, project, monkeypatch):
    leftovers = leave_leftovers(home)
    jobs = [Job.objects.create(state=state) for state in ("done", "failed", "running")]
    dismissed = Job.objects.create(state="failed", dismissed=True)
    uploads = [Upload.objects.create(project=project, job=job) for job in (None, dismissed, *jobs)]
    abandoned, *over = uploads[:3]
    waiting = uploads[3:]
    leftovers += [put(upload.folder / "a.png") for upload in (abandoned, *over)]
    kept = [put(upload.folder / leftovers[0].name) for upload in waiting]
    kept += [put(home / name) for name in ("uploads/ab/" + "ab" * 32, "scratch/mine", "mine/.a")]
    kept += [home / "exports" / "1.zip", home / "secret-key"]
    os.utime(leftovers[0], (0, 0))
    tidy()
    assert all(path.exists() for path in leftovers)
    monkeypatch.setattr(tidying, "UNTOUCHED_SECONDS", -1)
    tidy()
    assert {path for path in home.rglob("*") if path.is_file()} == set(kept)
    assert set(Upload.objects.all()) == {*over, *waiting}


def test_it_is_queued_once_a_day(home):
    def queued():
        for _ in range(2):
            tidying.queue_tidying()
        return Job.objects.count()

    assert queued() == 0
    for count in (1, 2):
        os.utime(home / "tidied", (0, time.time() - 1.1 * tidying.DAY))
        assert queued() == count


def test_a_worker_does_it(site):
    site.start("worker", "--jobs", 1)
    until((site.home / "tidied").exists)
    os.utime(site.home / "tidied", (0, 0))
    with closing(sqlite3.connect(site.home / "skysift.db")) as database:
        done = "SELECT kind FROM jobs_job WHERE state = 'done'"
        assert until(lambda: database.execute(done).fetchone())[0].endswith("tidy_home")
