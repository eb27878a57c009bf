"""`skysift import`: add files to a project where they lie, and wait for the work on them."""

from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

from annotation.site.console import Row, UsageError, add_json_option, positive, progress, report
from annotation.site.cores import cores
from annotation.site.home import open_home
from annotation.site.lookups import as_usage_errors
from labeling.media.folders import Found, find_files

if TYPE_CHECKING:
    from annotation.core.assets import Original
    from annotation.core.models import Project


def add_arguments(parser: ArgumentParser) -> None:
    open_home()  # workflows bring their own options
    from annotation.core.workflow import WORKFLOWS

    workflows = parser.add_subparsers(dest="workflow", required=True)
    for name, workflow in WORKFLOWS.items():
        own = workflows.add_parser(name, help=f"add files to a {name} project")
        own.add_argument("paths", nargs="+", metavar="PATH", help="a file or a folder")
        own.add_argument("--project", required=True, metavar="SLUG", help="made if it is new")
        own.add_argument("--no-wait", action="store_true", help="leave the work to a worker")
        own.add_argument("--jobs", type=positive, metavar="N", help="at once (default: one a core)")
        add_json_option(own)
        workflow.add_import_arguments(own)


def run(args: Namespace) -> int:
    from django.db import transaction

    from annotation.core.models import Project
    from annotation.core.projects import create_project
    from annotation.core.workflow import WORKFLOWS

    with as_usage_errors(), transaction.atomic():
        project = Project.objects.filter(slug=args.project).first()
        project = project or create_project(args.project, args.workflow)
        if project.workflow != args.workflow:
            raise UsageError(f"{project.slug} is a {project.workflow} project")
        prepared = WORKFLOWS[args.workflow].prepare_import(project, vars(args))
    return report(
        _import(project, prepared, args),
        as_json=args.json,
        columns=["File", "Outcome", "Note"],
        cells=lambda row: [row["file"], row.get("outcome", "refused"), row.get("error", "")],
    )


def _import(project: "Project", prepared: Any, args: Namespace) -> Iterator[Row]:
    from annotation.core.assets import add_file
    from annotation.jobs.waiting import finish

    processes, waiting = args.jobs or cores(), defaultdict(list)
    files = list(find_files(args.paths))
    # Hashing releases the interpreter, so threads are enough to use every core.
    threads = ThreadPoolExecutor(processes)
    try:
        with progress("Reading", len(files)) as advance:
            examined = threads.map(lambda found: _examine(project, found), files)
            for done, (found, original) in enumerate(zip(files, examined, strict=True), 1):
                advance(done)
                if isinstance(original, dict):
                    yield {"file": found.path, **original}
                    continue
                intake = add_file(project, original, prepared)
                row = {"file": found.path, "outcome": "added" if intake.added else "duplicate"}
                if args.no_wait or not intake.job.unfinished:
                    yield row
                else:
                    waiting[intake.job.pk].append(row)
    finally:
        threads.shutdown(cancel_futures=True)
    with progress("Working", len(waiting)) as advance:
        for job in finish(waiting, processes, advance):
            for row in waiting[job.pk]:
                yield {"file": row["file"], "error": job.error} if job.error else row


def _examine(project: "Project", found: Found) -> "Original | dict[str, str]":
    from annotation.core.assets import examine
    from annotation.core.workflow import workflow_of

    if found.error:
        return {"error": found.error}
    try:
        if found.named or workflow_of(project).wants(Path(found.path)):
            return examine(Path(found.path))
    except OSError as error:
        return {"error": f"cannot read the file: {error.strerror}"}
    return {"outcome": "ignored"}
