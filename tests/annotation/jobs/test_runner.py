import os
import signal
import time
from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.accounts.models import User
from annotation.jobs.dispatch import enqueue, next_in_turn
from annotation.jobs.models import Job
from annotation.jobs.runner import JobError, claim, revive_dead
from annotation.jobs.waiting import finish
from tests.support.project import run_job

pytestmark = pytest.mark.django_db(transaction=True)


def add_user(run, name):
    with run.commit():
        User.objects.create(username=name)


def refuse(run):
    raise JobError("not a video")


def crash(run):
    os.kill(os.getpid(), signal.SIGKILL)


def hang(run):
    signal.pause()


def query_slowly(run):
    for _ in range(15):
        time.sleep(0.1)
        User.objects.exists()


def be_silent(run):
    time.sleep(1.5)


def note_process(run):
    User.objects.create(username=f"{run.job.pk} {os.getpid()}")


def be_interrupted(run):
    raise KeyboardInterrupt


def stall_and_be_replaced(run):
    if run.job.attempt == 1:
        Job.objects.update(heartbeat=timezone.now() - timedelta(minutes=1))
        revive_dead()
        run_job(run.job.pk)
    add_user(run, f"attempt {run.job.attempt}")


def start(function, **arguments):
    return enqueue(f"{__name__}.{function.__name__}", **arguments)


def test_a_job_delivered_twice_runs_once():
    job = start(add_user, name="ada")
    run_job(job.pk)
    run_job(job.pk)
    job.refresh_from_db()
    assert (job.state, job.attempt, User.objects.count()) == ("done", 1, 1)


def test_an_attempt_taken_for_dead_saves_nothing():
    run_job(start(stall_and_be_replaced).pk)
    assert [user.username for user in User.objects.all()] == ["attempt 2"]


def test_an_interrupted_job_is_queued_again_without_blame():
    job = start(be_interrupted)
    with pytest.raises(KeyboardInterrupt):
        run_job(job.pk)
    job.refresh_from_db()
    assert (job.state, job.lost) == ("queued", 0)


def test_a_crash_or_a_refusal_fails_alone_with_its_cause():
    ids = [job.pk for job in (start(crash), start(refuse), start(add_user, name="ada"))]
    ended = {job.pk: job for job in finish(ids, 2, lambda done: None)}
    assert [(ended[pk].state, ended[pk].attempt, ended[pk].error) for pk in ids] == [
        ("failed", 3, "the process working on it died 3 times (Killed)"),
        ("failed", 1, "not a video"),
        ("done", 1, ""),
    ]


def test_a_job_that_hangs_fails_at_once_and_honestly_long_ones_do_not(settings):
    settings.STALL_SECONDS = 1
    ids = [job.pk for job in (start(hang), start(query_slowly), start(be_silent, queue="gpu"))]
    ended = {job.pk: job for job in finish(ids, 3, lambda done: None)}
    assert [(ended[pk].state, ended[pk].attempt, ended[pk].error) for pk in ids] == [
        ("failed", 1, "it hung, and was stopped: no progress for 1 s"),
        ("done", 1, ""),
        ("done", 1, ""),
    ]


def test_a_backlog_shares_a_process_and_a_model_has_one_to_itself():
    ids = [start(note_process, queue=queue).pk for queue in ("cpu", "cpu", "gpu", "cpu")]
    list(finish(ids, 1, lambda done: None))
    a, b, model, c = (user.username.split()[1] for user in User.objects.order_by("pk"))
    assert a == b
    assert len({b, model, c}) == 3


def test_urgent_jobs_go_first_and_models_one_of_a_kind_at_a_time():
    bulk, urgent = start(refuse), start(refuse, urgent=True)
    first, _ = start(hang, queue="gpu"), start(hang, queue="gpu")
    assert next_in_turn(["cpu", "gpu"], 9) == [urgent, first, bulk]
    claim(first)
    assert next_in_turn(["gpu"], 9) == []
