"""`skysift restore`: fill an empty home, on either database, from a backup."""

import signal
from argparse import ArgumentParser, Namespace
from pathlib import Path

from annotation.site.commands.backup import report_backup
from annotation.site.console import UsageError, progress
from annotation.site.home import set_up


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="from `skysift backup`")


def run(args: Namespace) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it is all undone
    if not args.file.is_file():
        raise UsageError(f"there is no file {args.file}")
    set_up()
    from annotation.site.backup.restoring import restore

    with progress("Restoring", 1) as advance:
        summary = restore(args.file, advance)
    return report_backup(args, summary)
