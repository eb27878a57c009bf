"""The Celery worker, and the sweeper that lives in it."""

import gc
import logging
import mmap
import os
import signal
import socket
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from multiprocessing.connection import wait
from pathlib import Path

from celery import Celery, signals
from celery.exceptions import SecurityWarning
from celery.worker.state import reserved_requests
from django.conf import settings
from django.db import Error, connection
from django.utils import timezone

from annotation.jobs.dispatch import CHORES, next_in_turn, sweep
from annotation.jobs.models import Worker
from annotation.jobs.runner import revive_dead
from annotation.jobs.supervisor import Supervisor

SWEEP_SECONDS = 0.2
CHORE_SECONDS = 3
CANDIDATES = 4  # jobs read at once, since another process may claim the first
FORGOTTEN_AFTER = timedelta(days=1)  # a worker that went silent leaves the status page

log = logging.getLogger(__name__)

app = Celery("skysift", broker=settings.REDIS_URL or "memory://localhost/")
app.conf.update(
    task_ignore_result=True,
    broker_connection_max_retries=None,
    broker_transport_options={"socket_connect_timeout": 2, "max_retries": 0}
    if settings.REDIS_URL
    else {"polling_interval": 0.02},
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    # A busy worker must leave messages to a free one. memory:// stalls when its window is full.
    worker_disable_prefetch=bool(settings.REDIS_URL),
    worker_prefetch_multiplier=1 if settings.REDIS_URL else 0,
)

_queues: list[str] = []
_stopping = mmap.mmap(-1, 1)  # shared with the pool's processes


def drain() -> None:
    """Run jobs until none waits, so that a backlog pays neither for messages nor for imports."""
    supervisor, parent = Supervisor(), os.getppid()

    def wanted() -> bool:
        return not _stopping[0] and os.getppid() == parent

    try:
        while wanted() and (jobs := next_in_turn(_queues, CANDIDATES)):
            if any(map(supervisor.start, jobs)):
                while not wait([supervisor.fileno()], SWEEP_SECONDS):
                    if not wanted():
                        return
                supervisor.collect()
    except Error as error:
        log.warning("cannot use the database, so jobs wait: %s", error)
    finally:
        with suppress(Error):
            supervisor.stop()
        connection.close()


wake = app.task(name="skysift.wake")(drain)


def work(queues: list[str], processes: int, parent: int | None) -> None:
    """Serve queues until told to stop, or until the process `parent` is gone."""
    _queues[:] = queues
    host, started = socket.gethostname(), timezone.now()
    myself = Worker.objects.filter(host=host, pid=os.getpid())
    sweeping = threading.Lock()
    # A child forked in mid-sweep would inherit an open connection, which SQLite forbids.
    os.register_at_fork(
        before=sweeping.acquire, after_in_parent=sweeping.release, after_in_child=sweeping.release
    )

    def report() -> None:
        _forget_the_gone(host)
        busy, seen = min(len(reserved_requests), processes), timezone.now()
        facts = {"queues": queues, "processes": processes, "started": started}
        Worker.objects.update_or_create(
            facts | {"busy": busy, "seen": seen}, host=host, pid=os.getpid()
        )

    def send() -> None:
        if (free := processes - len(reserved_requests)) > 0:
            sweep(queues, free)

    duties: dict[Callable[[], None], float] = {
        report: Worker.REPORT_SECONDS,
        **dict.fromkeys([revive_dead, *CHORES], CHORE_SECONDS),
        send: 0,
    }

    def sweeper() -> None:
        due = dict.fromkeys(duties, 0.0)
        while not _stopping[0]:
            if parent not in (None, os.getppid()):
                os.killpg(0, signal.SIGKILL)
            with sweeping:
                for duty in [duty for duty in duties if due[duty] <= time.monotonic()]:
                    due[duty] = time.monotonic() + duties[duty]
                    _attempt(duty)
                # PostgreSQL's is kept, since each new one costs its server milliseconds.
                if connection.vendor == "sqlite":
                    connection.close()
            time.sleep(SWEEP_SECONDS)

    def stop(**_: object) -> None:
        _stopping[0] = 1

    signals.worker_ready.connect(
        lambda **_: threading.Thread(target=sweeper, daemon=True).start(), weak=False
    )
    signals.worker_shutting_down.connect(stop, weak=False)
    connection.close()
    # Run as root, Celery advises an option that Skysift lacks. Its messages carry no data.
    warnings.simplefilter("ignore", SecurityWarning)
    worker = app.Worker(
        queues=queues,
        concurrency=processes,
        pool="prefork",
        quiet=True,
        loglevel="WARNING",
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    gc.freeze()  # or a child's first collection would copy every page that it shares
    worker.start()
    with sweeping, suppress(Error):
        myself.delete()


def _attempt(duty: Callable[[], None]) -> None:
    try:
        duty()
    except Error as error:
        log.warning("cannot use the database, so jobs wait: %s", error)
        connection.close()
        time.sleep(1)  # or an outage would flood the log
    except Exception:
        log.exception("the sweep failed")


def _forget_the_gone(host: str) -> None:
    """A worker on this host has taken their place, or they have been silent for long."""
    long_ago = timezone.now() - FORGOTTEN_AFTER
    for other in Worker.objects.all():
        replaced = other.host == host and not Path(f"/proc/{other.pid}").exists()
        if replaced or other.seen < long_ago:
            other.delete()
