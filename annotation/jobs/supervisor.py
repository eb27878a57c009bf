"""Running jobs in a process apart, so that one that crashes or hangs takes no other with it."""

from contextlib import suppress

from django.conf import settings
from django.db import Error, connection

from annotation.jobs.cores import SCREENING, give_way
from annotation.jobs.models import Job
from annotation.jobs.runner import DIED, attempt_at, claim, give_up_on, hand_back, run_claimed
from labeling.media.isolation import Crash, Isolated, Report

# Downloading weights, fitting and testing are long steps that report nothing.
MODEL_PATIENCE = 12
JOBS_A_PROCESS = 2000  # so that a leak in a decoder cannot grow for a season


class Supervisor:
    """It runs one job at a time. The process is kept for the next, with the modules it loaded."""

    def __init__(self) -> None:
        self.job: Job | None = None
        self._child: Isolated | None = None
        self._served = 0

    def start(self, job: Job) -> bool:
        """False if someone else has claimed it."""
        is_model = job.queue == Job.Queue.GPU
        if is_model or self._served >= JOBS_A_PROCESS:
            self.stop()
        self.job = job  # before the claim, so that an interruption hands it back
        if not claim(job):
            self.job = None
            return False
        if self._child is None:
            connection.close()  # not to be shared with a child
            patience = MODEL_PATIENCE if is_model else 1
            self._child = Isolated(_run, settings.STALL_SECONDS * patience)
        self._served += 1
        with suppress(ConnectionError):  # it has died, which `collect` will find
            self._child.pipe.send(job)
        return True

    def fileno(self) -> int:
        """It becomes readable when the job has ended."""
        assert self._child
        return self._child.fileno()

    def collect(self) -> None:
        """Wait for the job's end, and record it if the process could not."""
        assert self._child and self.job
        _, crash = self._child.receive()
        job, self.job = self.job, None
        # A process that has run a model holds torch, and has lowered its priority for good.
        if crash or job.queue == Job.Queue.GPU:
            self.stop()
        if isinstance(crash, Crash) and crash.hung:
            cause = f"it hung, and was stopped: {crash.cause}"
            attempt_at(job).update(state=Job.State.FAILED, error=cause)
        elif isinstance(crash, Crash):
            give_up_on(attempt_at(job), f"{DIED} ({crash.cause})")

    def stop(self) -> None:
        """End the process, which frees all that it loaded. A job under way is queued again."""
        child, job = self._child, self.job
        self._child, self.job, self._served = None, None, 0
        if child:
            child.stop()
        if job:
            hand_back(job)


def _run(job: Job, report: Report) -> None:
    give_way(SCREENING)
    try:
        run_claimed(job)
    except Error:
        connection.close()  # its end could not be recorded, so it will be taken for dead
