"""For commands that wait: run their own jobs, whether or not a worker takes some of them."""

import multiprocessing
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from django.db import connection

from annotation.jobs.cores import SCREENING, give_way
from annotation.jobs.models import Job
from annotation.jobs.runner import give_up_on, revive_dead, run_job
from labeling.media.isolation import interrupts_held

WINDOW = 32  # jobs looked at in one round, so that a long import costs no more per file


def finish(
    job_ids: Iterable[int], processes: int, progress: Callable[[float], None]
) -> Iterator[Job]:
    """Yield each job as it ends. Each runs in its own process, so a crash takes only that job."""
    later = iter(job_ids)
    pending: set[int] = set()
    children: dict[int, tuple[BaseProcess, int]] = {}
    ended = 0
    try:
        while pending := pending | set(islice(later, WINDOW + processes - len(pending))):
            _reap(children)
            revive_dead()
            jobs = list(Job.objects.filter(pk__in=pending).order_by("pk"))
            connection.close()  # not to be shared with a child
            for job in jobs:
                if not job.unfinished:
                    pending.remove(job.pk)
                    ended += 1
                    yield job
                elif job.state == Job.State.QUEUED and len(children) < processes:
                    _start(job, children)
            progress(ended + sum(job.progress for job in jobs if job.unfinished))
            if pending:
                wait([child.sentinel for child, _ in children.values()], timeout=0.2)
    except BaseException:
        for child, _ in children.values():
            child.terminate()
        raise
    finally:
        for job_id, (child, attempt) in children.items():
            child.join()
            # One that was stopped just as it claimed its job could not hand that back itself.
            claimed = Job.objects.filter(pk=job_id, attempt=attempt, state=Job.State.RUNNING)
            claimed.update(state=Job.State.QUEUED, sent=None)


def _start(job: Job, children: dict[int, tuple[BaseProcess, int]]) -> None:
    if job.pk not in children:
        connection.close()
        child = multiprocessing.get_context("fork").Process(target=_run, args=(job.pk,))
        with interrupts_held():
            child.start()
            children[job.pk] = child, job.attempt + 1


def _run(job_id: int) -> None:
    # The parent passes Ctrl-C on as this signal, and the job is handed back.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    give_way(SCREENING)
    with suppress(KeyboardInterrupt):
        run_job(job_id)
    connection.close()


def _reap(children: dict[int, tuple[BaseProcess, int]]) -> None:
    for job_id, (child, attempt) in list(children.items()):
        if child.exitcode is not None:
            del children[job_id]
            if child.exitcode:
                give_up_on(Job.objects.filter(pk=job_id, attempt=attempt))
