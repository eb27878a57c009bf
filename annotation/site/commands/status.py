"""`skysift status`: a project's counts."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from annotation.site.console import print_table
from annotation.site.home import open_home
from annotation.site.lookups import project_named


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT")


def run(args: Namespace) -> int:
    open_home()
    from annotation.core.contents import status

    counts = status(project_named(args.project))
    if args.json:
        print(json.dumps(asdict(counts)))
    else:
        print_table(
            [counts.project, "Items"],
            [
                ["all", counts.items],
                ["waiting", counts.waiting],
                ["flagged", counts.flagged],
                ["labelled", counts.labelled],
                *([f"  {name}", count] for name, count in counts.classes.items()),
            ],
        )
    return 0
