"""Getting jobs to workers. A message is only a hint: the sweeper sends again what was lost."""

import logging
from collections.abc import Callable, Collection
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from annotation.jobs.models import Job
from annotation.jobs.runner import revive_dead

RESEND_AFTER = timedelta(seconds=30)

# Quick checks that workers make every few seconds, to queue work that nobody asked for.
CHORES: list[Callable[[], None]] = []

log = logging.getLogger(__name__)


def enqueue(
    kind: str, *, urgent: bool = False, queue: str = Job.Queue.CPU, **arguments: Any
) -> Job:
    """Record a job. `kind` is a dotted path, so the caller need not import what the job needs."""
    job = Job.objects.create(kind=kind, arguments=arguments, urgent=urgent, queue=queue)
    # Bulk work waits for the sweeper, which keeps the broker's queue short for urgent jobs.
    if urgent and settings.REDIS_URL:
        transaction.on_commit(lambda: _send(job))
    return job


def cancel(job: Job) -> None:
    """A running job stops when it next reports progress."""
    Job.objects.filter(pk=job.pk, state__in=Job.UNFINISHED).update(state=Job.State.CANCELLED)


def resume(job: Job) -> None:
    stopped = Job.objects.filter(pk=job.pk, state__in=[Job.State.FAILED, Job.State.CANCELLED])
    stopped.update(state=Job.State.QUEUED, sent=None, lost=0, error="")


def sweep(queues: Collection[str], ahead: int) -> None:
    """Revive dead jobs, and see that those next in turn have a message on its way."""
    revive_dead()
    queued = Job.objects.filter(state=Job.State.QUEUED).defer("arguments").order_by("-urgent", "id")
    upcoming: list[Job] = []
    if Job.Queue.GPU in queues:
        # One of a kind at a time: models then cannot take every process from screening, and
        # pre-labelling does not wait for hours of training.
        busy = Job.objects.filter(state=Job.State.RUNNING).values("kind")
        waiting = queued.filter(queue=Job.Queue.GPU).exclude(kind__in=busy)[:ahead]
        upcoming += {job.kind: job for job in reversed(waiting)}.values()
    if Job.Queue.CPU in queues:
        upcoming += queued.filter(queue=Job.Queue.CPU)[:ahead]
    for job in upcoming:
        if job.sent is None or job.sent < timezone.now() - RESEND_AFTER:
            _send(job)


def _send(job: Job) -> None:
    from kombu.exceptions import OperationalError

    from annotation.jobs.worker import run

    try:
        run.apply_async([job.pk], queue=job.queue, retry=False)
    except OperationalError as error:
        log.warning("cannot reach the broker, so jobs wait: %s", error)
    else:
        Job.objects.filter(pk=job.pk).update(sent=timezone.now())
