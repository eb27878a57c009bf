"""The `skysift` command. Only the chosen subcommand is imported, so each starts quickly."""

import argparse
import os
import sys
from importlib import import_module

from annotation.site.console import UsageError, add_json_option, say

# Each is a module in `commands` with add_arguments(parser) and run(args) -> exit status.
COMMANDS = {
    "screen": "Find light pulses in videos. Needs no database.",
    "sight": "Judge the landmarks in camera pictures. Needs no database.",
    "report": "Work out the METAR visibility group from observation XML. Needs no database.",
    "serve": "Run the web server, with a worker beside it.",
    "worker": "Run a worker alone.",
    "import": "Add files to a project, and wait for the work on them.",
    "status": "Count a project's items.",
    "train": "Train a model on a project's labels.",
    "predict": "Classify pictures with a project's current model.",
    "dataset": "Freeze, list and compare a project's dataset versions.",
    "export": "Write a project's labelled items.",
    "experiment": "Run one of the papers' studies on a project's labels.",
    "user": "Add a user, or give one a role in a project.",
    "token": "Print a new API token for a user.",
    "backup": "Write all that Skysift stores to one file, while people work.",
    "restore": "Fill an empty home from a backup.",
    "doctor": "Check the database, broker, storage, codecs and GPU.",
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="skysift", description="Annotation and review for sky cameras."
    )
    add_json_option(parser)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    chosen = next((word for word in sys.argv[1:] if not word.startswith("-")), None)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name == chosen:
            module = import_module(f"annotation.site.commands.{name.replace('import', 'import_')}")
            module.add_arguments(command)
            add_json_option(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(namespace=argparse.Namespace(json=False))


def main() -> int:
    try:
        args = parse_arguments()
        return int(args.run(args))
    except UsageError as error:
        say(f"skysift: {error}")
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader (`head`, say) has left; without this, Python complains again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
