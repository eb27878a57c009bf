"""For commands that wait: run their own jobs, whether or not a worker takes some of them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from multiprocessing.connection import wait
from typing import Any

from django.db import OperationalError

from annotation.jobs.models import Job
from annotation.jobs.runner import revive_dead
from annotation.jobs.supervisor import Supervisor

WINDOW = 8  # further jobs looked at in one round, so that a long import costs no more per file


def finish(
    job_ids: Iterable[int], processes: int, progress: Callable[[float], None]
) -> Iterator[Job]:
    """Yield each job as it ends."""
    later = iter(job_ids)
    pending: set[int] = set()
    supervisors: list[Any] = [Supervisor() for _ in range(processes)]
    ended = 0
    with ExitStack() as stack:
        for supervisor in supervisors:
            stack.callback(supervisor.stop)
        while pending := pending | set(islice(later, WINDOW + processes - len(pending))):
            jobs = list(Job.objects.filter(pk__in=pending).order_by("pk"))
            free = [supervisor for supervisor in supervisors if not supervisor.job]
            for job in jobs:
                if free and job.state == Job.State.QUEUED and free[-1].start(job):
                    free.pop()
            # One that has committed may still be tidying up.
            ours = {supervisor.job.pk for supervisor in supervisors if supervisor.job}
            over = [job for job in jobs if not job.unfinished and job.pk not in ours]
            pending -= {job.pk for job in over}
            ended += len(over)
            yield from over
            progress(ended + sum(job.progress for job in jobs if job.pk in pending))
            busy = [supervisor for supervisor in supervisors if supervisor.job]
            ready: list[Any] = wait(busy, timeout=0 if over and free else 0.2)
            for supervisor in ready:
                supervisor.collect()
            if not ready:
                with suppress(OperationalError):  # another writer is slow: the next round will do
                    revive_dead()
