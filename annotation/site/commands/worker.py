"""`skysift worker`: run background jobs."""

import os
from argparse import SUPPRESS, ArgumentParser, Namespace

from annotation.site.console import positive
from annotation.site.cores import cores
from annotation.site.home import open_home


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--queue", choices=["cpu"], default="cpu")
    parser.add_argument("--jobs", type=positive, metavar="N", help="at once (default: one a core)")
    parser.add_argument("--parent", type=int, help=SUPPRESS)


def run(args: Namespace) -> int:
    os.nice(5)  # people labelling come before screening
    os.environ.setdefault("CELERY_SKIP_CHECKS", "1")  # they would load every view
    open_home()
    from annotation.jobs.worker import work

    work(args.queue, args.jobs or cores(), args.parent)
    return 0
