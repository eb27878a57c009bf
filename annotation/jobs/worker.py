"""The Celery worker, and the sweeper that lives in it."""

import itertools
import logging
import os
import signal
import threading
import time

from celery import Celery, signals
from django.conf import settings
from django.db import connection

from annotation.jobs.dispatch import CHORES, sweep
from annotation.jobs.runner import run_job

SWEEP_SECONDS = 0.2
SWEEPS_A_CHORE = 15
AHEAD_PER_PROCESS = 4  # enough to keep a process busy from one sweep to the next

log = logging.getLogger(__name__)

app = Celery("skysift", broker=settings.REDIS_URL or "memory://localhost/")
app.conf.update(
    # In kB. A process that has run a model is replaced, so an idle home has no torch in memory.
    worker_max_memory_per_child=220_000,
    task_ignore_result=True,
    broker_connection_max_retries=None,
    broker_transport_options={"socket_connect_timeout": 2, "max_retries": 0}
    if settings.REDIS_URL
    else {"polling_interval": 0.02},
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    # Messages are few and small, and memory:// stalls for seconds when its window is full.
    worker_prefetch_multiplier=1 if settings.REDIS_URL else 0,
)
run = app.task(name="skysift.run")(run_job)


def work(queues: list[str], processes: int, parent: int | None) -> None:
    """Serve queues until told to stop, or until the process `parent` is gone."""
    sweeping = threading.Lock()
    # A child forked in mid-sweep would inherit an open connection, which SQLite forbids.
    os.register_at_fork(
        before=sweeping.acquire, after_in_parent=sweeping.release, after_in_child=sweeping.release
    )

    def sweeper() -> None:
        for turn in itertools.count():
            if parent not in (None, os.getppid()):
                os.killpg(0, signal.SIGKILL)
            with sweeping:
                try:
                    sweep(queues, processes * AHEAD_PER_PROCESS)
                    for chore in CHORES if turn % SWEEPS_A_CHORE == 0 else ():
                        chore()
                except Exception:
                    log.exception("the sweep failed")
                connection.close()
            time.sleep(SWEEP_SECONDS)

    signals.worker_ready.connect(
        lambda **_: threading.Thread(target=sweeper, daemon=True).start(), weak=False
    )
    connection.close()
    app.Worker(
        queues=queues,
        concurrency=processes,
        pool="prefork",
        quiet=True,
        loglevel="WARNING",
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()
