"""`skysift import`: add files to a project where they lie, and wait for the work on them."""

from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from annotation.jobs.cores import cores
from annotation.site.console import (
    Row,
    UsageError,
    add_json_option,
    positive,
    progress,
    report,
    say,
)
from annotation.site.home import open_home
from annotation.site.lookups import as_usage_errors
from labeling.media.folders import Found, find_files
from labeling.media.watching import settled_files

if TYPE_CHECKING:
    from annotation.core.models import Project


def add_arguments(parser: ArgumentParser) -> None:
    open_home()  # workflows bring their own options
    from annotation.core.workflow import WORKFLOWS

    workflows = parser.add_subparsers(dest="workflow", required=True)
    for name, workflow in WORKFLOWS.items():
        own = workflows.add_parser(name, help=f"add files to a {name} project")
        own.add_argument("paths", nargs="+", metavar="PATH", help="a file or a folder")
        own.add_argument("--project", required=True, metavar="SLUG", help="made if it is new")
        own.add_argument("--watch", action="store_true", help="keep taking new files until Ctrl-C")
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
    if args.watch:
        say("Watching. Ctrl-C stops.")
    rounds = (
        filter(None, settled_files(args.paths)) if args.watch else [list(find_files(args.paths))]
    )
    return max(
        report(
            _import(project, prepared, files, args),
            as_json=args.json,
            columns=["File", "Outcome", "Note"],
            cells=_cells,
        )
        for files in rounds
    )


def _cells(row: Row) -> list[object]:
    return [row["file"], row.get("outcome", "refused"), row.get("error") or row.get("warning", "")]


def _import(
    project: "Project", prepared: Any, files: list[Found], args: Namespace
) -> Iterator[Row]:
    from annotation.core.workflow import workflow_of
    from annotation.jobs.waiting import finish

    if not files:
        say("No files were found.")
    waiting = defaultdict(list)
    with as_usage_errors(), progress("Reading", 1) as advance:
        for outcome in workflow_of(project).import_files(project, files, prepared, advance):
            if outcome.job and not args.no_wait:
                waiting[outcome.job.pk].append(replace(outcome, job=None))
            else:
                yield outcome.as_row()
    with progress("Working", len(waiting)) as advance:
        for job in finish(waiting, args.jobs or cores(), advance):
            yield from (replace(outcome, error=job.error).as_row() for outcome in waiting[job.pk])
