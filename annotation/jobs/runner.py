"""Running one job: claim its row, beat while it works, and commit only if still its owner."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from annotation.jobs.models import Job

BEAT_SECONDS = 0.5  # also how often progress is written
DEAD_AFTER = timedelta(seconds=25)  # longer than a beat can wait for SQLite's write lock
MAX_LOST = 3

log = logging.getLogger(__name__)


class JobError(Exception):
    """A failure whose text tells the user its cause. Trying again would not help."""


class Superseded(Exception):
    """This attempt was cancelled, or taken for dead and its job given to another."""


class Run:
    """One attempt at a job. A job's function takes it first, then the job's arguments."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.row = Job.objects.filter(pk=job.pk, attempt=job.attempt, state=Job.State.RUNNING)
        self.share_done = 0.0
        self.current = True

    def progress(self, share: float) -> None:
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


def run_job(job_id: int) -> None:
    """Run the job, unless someone else has claimed it."""
    now = timezone.now()
    with transaction.atomic():
        if not Job.objects.filter(pk=job_id, state=Job.State.QUEUED).update(
            state=Job.State.RUNNING, attempt=F("attempt") + 1, started=now, heartbeat=now
        ):
            return
        job = Job.objects.get(pk=job_id)
    run = Run(job)
    try:
        with run.beating(), suppress(Superseded):
            import_string(job.kind)(run, **job.arguments)
    except (OperationalError, InterfaceError):
        log.exception("job %s lost the database", job_id)
        connection.close()
        give_up_on(run.row)
    except Exception as error:
        if not isinstance(error, JobError | OSError):
            log.exception("job %s failed", job_id)
        run.row.update(state=Job.State.FAILED, error=_cause(error))
    except BaseException:
        # Interrupted, which is no fault of the job's: the next runner starts it at once.
        run.row.update(state=Job.State.QUEUED, sent=None, progress=0)
        raise
    else:
        run.row.update(state=Job.State.DONE, progress=1)


def _cause(error: Exception) -> str:
    if isinstance(error, JobError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return f"unexpected {type(error).__name__}: the worker's log has the details"


def give_up_on(attempts: QuerySet[Job]) -> None:
    """Queue again the jobs whose attempt died, or fail those that keep dying."""
    running = attempts.filter(state=Job.State.RUNNING)
    running.filter(lost__gte=MAX_LOST - 1).update(
        state=Job.State.FAILED, error=f"the process working on it died {MAX_LOST} times"
    )
    running.update(state=Job.State.QUEUED, lost=F("lost") + 1, sent=None, progress=0)


def revive_dead() -> None:
    dead = Job.objects.filter(state=Job.State.RUNNING, heartbeat__lt=timezone.now() - DEAD_AFTER)
    if dead.exists():  # a read, so that an idle sweep takes no write lock
        give_up_on(dead)
