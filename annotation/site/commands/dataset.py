"""`skysift dataset`: freeze, list and compare a project's versions."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from annotation.site.console import UsageError, add_json_option, progress, report
from annotation.site.home import open_home
from annotation.site.lookups import as_usage_errors, project_named

if TYPE_CHECKING:
    from annotation.core.models import Project


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    def action(name: str, function: Any, summary: str, *names: str) -> ArgumentParser:
        one = actions.add_parser(name, help=summary, description=summary)
        for positional in ("project", *names):
            one.add_argument(positional, metavar=positional.upper())
        add_json_option(one)
        one.set_defaults(action=function)
        return one

    freeze = action("freeze", _freeze, "Freeze labelled items as a named version.", "name")
    add_filter_option(freeze)
    freeze.add_argument("--balance", default="", help="class, or for visibility month")
    freeze.add_argument("--no-wait", action="store_true", help="leave its card to a worker")
    action("list", _list, "List the versions.")
    action("compare", _compare, "Count what changed between two versions.", "before", "after")


def add_filter_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--filter",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="as in the grid's address, such as source=person; may be repeated",
    )


def filter_of(args: Namespace) -> dict[str, Any]:
    given: dict[str, list[str]] = {}
    for pair in args.filter:
        key, _, value = pair.partition("=")
        if not value:
            raise UsageError(f"--filter {pair}: give KEY=VALUE, such as source=person")
        given.setdefault(key, []).append(value)
    return {key: values if len(values) > 1 else values[0] for key, values in given.items()}


def run(args: Namespace) -> int:
    open_home()
    with as_usage_errors():
        return int(args.action(project_named(args.project), args))


def _freeze(project: "Project", args: Namespace) -> int:
    from annotation.datasets.versions import freeze

    dataset = freeze(project, args.name, filter=filter_of(args), balance=args.balance)
    _wait("Freezing", dataset.job_id)
    dataset.refresh_from_db()
    if dataset.survey_job_id and not args.no_wait:
        _wait("Finishing its card", dataset.survey_job_id)
    return _list(project, args, pk=dataset.pk)


def _wait(description: str, job: int) -> None:
    from annotation.jobs.waiting import finish

    with progress(description, 1) as advance:
        list(finish([job], 1, advance))


def _list(project: "Project", args: Namespace, **which: int) -> int:
    rows = []
    for dataset in project.datasets.filter(**which).select_related("job").order_by("pk"):
        row = {"name": dataset.name, "created": dataset.created.isoformat("T", "seconds")}
        straddling = dataset.survey and dataset.survey["straddling"]["count"]
        facts = {"items": dataset.items, "straddling": straddling, "checksum": dataset.checksum}
        rows.append(row | ({"error": dataset.job.error} if dataset.job.error else facts))
    status = report(
        rows,
        as_json=args.json,
        columns=["Name", "Frozen", "Items", "Straddling", "Checksum"],
        cells=lambda row: [
            *("" if row.get(key) is None else row[key] for key in ("name", "created", "items")),
            "" if row.get("straddling") is None else row["straddling"],
            row.get("error") or row["checksum"],
        ],
    )
    return status if which else 0


def _compare(project: "Project", args: Namespace) -> int:
    from annotation.datasets.comparing import compare
    from annotation.datasets.versions import version_named

    found = compare(version_named(project, args.before), version_named(project, args.after))
    same = {"kind": "unchanged", "before": "", "after": "", "count": found.unchanged}
    return report(
        [*map(asdict, found.changes), same],
        as_json=args.json,
        columns=["Change", "From", "To", "Items"],
        cells=lambda row: [row[key] for key in same],
    )
