"""Running one job: claim its row, beat while it works, and commit only if still its owner."""

import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from annotation.jobs.models import Job
from labeling.media.isolation import sign_of_life

BEAT_SECONDS = 0.5  # also how often progress is written
# The default is longer than a beat can wait for SQLite's write lock.
DEAD_AFTER = timedelta(seconds=float(os.environ.get("SKYSIFT_DEAD_SECONDS", 25)))
MAX_LOST = 3
DIED = f"the process working on it died {MAX_LOST} times"

log = logging.getLogger(__name__)


class JobError(Exception):
    """A failure whose text tells the user its cause. Trying again would not help."""


class Superseded(Exception):
    """This attempt was cancelled, or taken for dead and its job given to another."""


class Run:
    """One attempt at a job. A job's function takes it first, then the job's arguments."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.row = attempt_at(job)
        self.committed = False
        self.share_done = 0.0
        self.current = True

    def progress(self, share: float) -> None:
        """A job that neither calls this nor queries the database for long is taken to hang."""
        sign_of_life()
        if not self.current:
            raise Superseded
        self.share_done = share

    @contextmanager
    def commit(self, refusal: str = "") -> Iterator[None]:
        """The transaction for a job's results: they and its completion land together, once.

        `refusal` tells of a part of its input that was left out.
        """
        with transaction.atomic():
            if not self.row.update(state=Job.State.DONE, progress=1, error=refusal):
                raise Superseded
            yield
        self.committed = True

    @contextmanager
    def beating(self) -> Iterator[None]:
        stop = threading.Event()

        def beat() -> None:
            while not stop.wait(BEAT_SECONDS):
                try:
                    rows = self.row.update(heartbeat=timezone.now(), progress=self.share_done)
                    self.current = bool(rows)
                except (OperationalError, InterfaceError):
                    connection.close()  # the next beat connects again
            connection.close()

        thread = threading.Thread(target=beat, daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()


def attempt_at(job: Job) -> QuerySet[Job]:
    """Its row, for as long as this attempt is the current one."""
    return Job.objects.filter(pk=job.pk, attempt=job.attempt, state=Job.State.RUNNING)


def claim(job: Job) -> bool:
    """Begin an attempt at a queued job, unless someone else has since it was read."""
    unclaimed = Job.objects.filter(pk=job.pk, attempt=job.attempt, state=Job.State.QUEUED)
    job.state, job.attempt, job.started = Job.State.RUNNING, job.attempt + 1, timezone.now()
    return bool(
        unclaimed.update(
            state=job.state, attempt=job.attempt, started=job.started, heartbeat=job.started
        )
    )


def run_claimed(job: Job) -> None:
    run = Run(job)
    try:
        with run.beating(), suppress(Superseded), connection.execute_wrapper(_query):
            function = import_string(job.kind)
            sign_of_life()
            function(run, **job.arguments)
    except (OperationalError, InterfaceError) as error:
        log.warning("job %s lost the database: %s", job.pk, error)
        connection.close()
        give_up_on(run.row, f"the database failed it {MAX_LOST} times: {error}".splitlines()[0])
    except Exception as error:
        if not isinstance(error, JobError | ValidationError | OSError):
            log.exception("job %s failed", job.pk)
        run.row.update(state=Job.State.FAILED, error=_cause(error))
    except BaseException:
        hand_back(job)
        raise
    else:
        if not run.committed:
            run.row.update(state=Job.State.DONE, progress=1)


def _query(execute: Callable[..., Any], *query: Any) -> Any:
    sign_of_life()
    return execute(*query)


def hand_back(job: Job) -> None:
    """It was interrupted, which is no fault of the job's: the next runner starts it at once."""
    attempt_at(job).update(state=Job.State.QUEUED, sent=None, progress=0)


def _cause(error: Exception) -> str:
    if isinstance(error, JobError):
        return str(error)
    if isinstance(error, ValidationError):  # from a function that pages and commands share
        return " ".join(error.messages)
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return f"unexpected {type(error).__name__}: the worker's log has the details"


def give_up_on(attempts: QuerySet[Job], cause: str = DIED) -> None:
    """Queue again the jobs whose attempt died, or fail those that keep dying."""
    running = attempts.filter(state=Job.State.RUNNING)
    running.filter(lost__gte=MAX_LOST - 1).update(state=Job.State.FAILED, error=cause)
    running.update(state=Job.State.QUEUED, lost=F("lost") + 1, sent=None, progress=0)


def revive_dead() -> None:
    dead = Job.objects.filter(state=Job.State.RUNNING, heartbeat__lt=timezone.now() - DEAD_AFTER)
    if dead.exists():  # a read, so that an idle sweep takes no write lock
        give_up_on(dead)
