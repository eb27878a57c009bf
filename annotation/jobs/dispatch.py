"""Getting jobs to workers. A message is only a hint: the sweeper sends again what was lost."""

import logging
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotation.jobs.models import Job
from annotation.jobs.runner import revive_dead

RESEND_AFTER = timedelta(seconds=30)

log = logging.getLogger(__name__)


def enqueue(kind: str, *, urgent: bool = False, **arguments: Any) -> Job:
    """Record a job. `kind` is a dotted path, so the caller need not import what the job needs."""
    job = Job.objects.create(kind=kind, arguments=arguments, urgent=urgent)
    # Bulk work waits for the sweeper, which keeps the broker's queue short for urgent jobs.
    if urgent and settings.REDIS_URL:
        transaction.on_commit(lambda: _send(job.pk))
    return job


def sweep(ahead: int) -> None:
    """Revive dead jobs, and see that the next `ahead` queued ones have a message on its way."""
    revive_dead()
    upcoming = Job.objects.filter(state=Job.State.QUEUED).order_by("-urgent", "id")[:ahead]
    unsent = Q(sent=None) | Q(sent__lt=timezone.now() - RESEND_AFTER)
    for job_id in (
        Job.objects.filter(unsent, pk__in=upcoming)
        .order_by("-urgent", "id")
        .values_list("pk", flat=True)
    ):
        _send(job_id)


def _send(job_id: int) -> None:
    from kombu.exceptions import OperationalError

    from annotation.jobs.worker import run

    try:
        run.apply_async([job_id], retry=False)
    except OperationalError as error:
        log.warning("cannot reach the broker, so jobs wait: %s", error)
    else:
        Job.objects.filter(pk=job_id).update(sent=timezone.now())
