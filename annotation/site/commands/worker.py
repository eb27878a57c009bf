"""`skysift worker`: run background jobs."""

import os
from argparse import SUPPRESS, ArgumentParser, Namespace

from annotation.jobs.cores import SCREENING, cores, give_way, give_way_to_other_sessions
from annotation.site.console import positive
from annotation.site.home import open_home

QUEUES = ["cpu", "gpu"]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--queue", choices=QUEUES, help="gpu runs models (default: both)")
    parser.add_argument("--jobs", type=positive, metavar="N", help="at once (default: one a core)")
    parser.add_argument("--parent", type=int, help=SUPPRESS)


def run(args: Namespace) -> int:
    open_home()
    serve_queues(args.queue, args.jobs, args.parent)
    from django.db import connections

    connections.close_all()
    # If its pool got the signal too, as under systemd, Celery's exit hook waits for ever on a lock.
    os._exit(0)


def serve_queues(
    queue: str | None = None, jobs: int | None = None, parent: int | None = None
) -> None:
    give_way(SCREENING)
    give_way_to_other_sessions()
    os.environ.setdefault("CELERY_SKIP_CHECKS", "1")  # they would load every view
    from annotation.jobs.worker import work

    # One more than the cores, so that screening keeps them all while a model trains.
    processes = {"cpu": cores(), "gpu": 2, None: cores() + 1}[queue]
    work([queue] if queue else QUEUES, jobs or processes, parent)
