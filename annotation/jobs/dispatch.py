"""Getting jobs to workers. A message is only a hint: the sweeper sends again what was lost."""

import logging
from collections.abc import Callable, Collection
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.jobs.models import Job

RESEND_AFTER = timedelta(seconds=3)

# Quick checks that workers make every few seconds, to queue work that nobody asked for.
CHORES: list[Callable[[], None]] = []

log = logging.getLogger(__name__)


def enqueue(
    kind: str, *, urgent: bool = False, queue: str = Job.Queue.CPU, **arguments: Any
) -> Job:
    """Record a job. `kind` is a dotted path, so the caller need not import what the job needs."""
    job = Job.objects.create(kind=kind, arguments=arguments, urgent=urgent, queue=queue)
    # Bulk work waits for the sweeper, which sends no more messages than there are free processes.
    if urgent and settings.REDIS_URL:
        transaction.on_commit(lambda: _send(job))
    return job


def enqueue_many(kind: str, count: int) -> list[Job]:
    """Bulk jobs with no arguments: each finds its work by the row that points to it."""
    return Job.objects.bulk_create(Job(kind=kind) for _ in range(count))


def cancel(job: Job) -> None:
    """A running job stops when it next reports progress."""
    Job.objects.filter(pk=job.pk, state__in=Job.UNFINISHED).update(state=Job.State.CANCELLED)


def resume(job: Job) -> None:
    resume_all(Job.objects.filter(pk=job.pk))


def resume_all(jobs: QuerySet[Job]) -> int:
    stopped = jobs.filter(state__in=[Job.State.FAILED, Job.State.CANCELLED])
    return stopped.update(
        state=Job.State.QUEUED, sent=None, lost=0, error="", progress=0, dismissed=False
    )


def next_in_turn(queues: Collection[str], count: int) -> list[Job]:
    """Urgent jobs, then models, then the rest."""
    queued = Job.objects.filter(state=Job.State.QUEUED).order_by("-urgent", "id")
    upcoming: list[Job] = []
    if Job.Queue.GPU in queues:
        # One of a kind at a time: models then cannot take every process from screening, and
        # pre-labelling does not wait for hours of training.
        models = queued.filter(queue=Job.Queue.GPU)
        if models.exists():
            busy = Job.objects.filter(state=Job.State.RUNNING).values("kind")
            waiting = models.exclude(kind__in=busy)[: 4 * count]
            upcoming += {job.kind: job for job in reversed(waiting)}.values()
    if Job.Queue.CPU in queues:
        upcoming += queued.filter(queue=Job.Queue.CPU)[:count]
    return sorted(upcoming, key=lambda job: not job.urgent)[:count]


def sweep(queues: Collection[str], free: int) -> None:
    """See that a message is on its way for as many jobs as there are free processes."""
    for job in next_in_turn(queues, free):
        if job.sent is None or job.sent < timezone.now() - RESEND_AFTER:
            _send(job)


def _send(job: Job) -> None:
    from kombu.exceptions import OperationalError

    from annotation.jobs.worker import wake

    try:
        wake.apply_async(queue=job.queue, retry=False)
    except OperationalError as error:
        log.warning("cannot reach the broker, so jobs wait: %s", error)
    # Also after a failure, so that the next try, and its warning, come after a pause.
    Job.objects.filter(pk=job.pk).update(sent=timezone.now())
