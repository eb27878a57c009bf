"""`skysift backup`: the database and the home's files in one file, while people work."""

import signal
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from annotation.site.console import UsageError, progress, report
from annotation.site.home import home, set_up

if TYPE_CHECKING:
    from annotation.site.backup.saving import Summary


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a new file, or an earlier backup")


def run(args: Namespace) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the draft is removed
    set_up()  # no migration: a backup is often made so as to be able to undo an upgrade
    from django.db import Error

    from annotation.site.backup.files import kept_files
    from annotation.site.backup.saving import save

    try:
        with progress("Backing up", sum(1 for _ in kept_files(home()))) as advance:
            summary = save(args.file, advance)
    except OSError as error:
        raise UsageError(f"no backup was written: {error}") from error
    except Error as error:
        raise UsageError(f"no backup was written. Cannot read the database: {error}") from error
    return report_backup(args, summary)


def report_backup(args: Namespace, summary: "Summary") -> int:
    size = args.file.stat().st_size
    return report(
        [{"file": str(args.file), "bytes": size, **asdict(summary)}],
        as_json=args.json,
        columns=["Backup", "Made", "Rows", "Files", "MB"],
        cells=lambda _: [args.file, summary.made, summary.rows, summary.files, f"{size / 1e6:.1f}"],
    )
