"""`skysift doctor`: try what Skysift depends on, and say how to mend what fails."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import asdict

from annotation.site.console import UsageError, meanwhile, print_table
from annotation.site.doctor.finding import Finding
from annotation.site.doctor.machine import codecs, gpu
from annotation.site.doctor.services import broker, database, storage

CHECKS = {check.__name__: check for check in (database, broker, storage, codecs, gpu)}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("checks", nargs="*", metavar="CHECK", help=f"of {', '.join(CHECKS)}")


def run(args: Namespace) -> int:
    if unknown := set(args.checks) - set(CHECKS):
        raise UsageError(f"there is no check {min(unknown)!r}. They are: {', '.join(CHECKS)}.")
    if not args.json:
        _show("Check", "State", "Found")
    faulty = False
    for name in args.checks or CHECKS:
        with meanwhile(f"Checking the {name}..."):
            findings = list(_findings(name))
        for finding in findings:
            faulty |= finding.state == "fault"
            if args.json:
                print(json.dumps({"check": name, **asdict(finding)}), flush=True)
                continue
            _show(name, finding.state, finding.found)
            if finding.mend:
                _show("", "", finding.mend)
    return int(faulty)


def _show(check: str, state: str, text: str) -> None:
    """A line at a time, as each check ends, so the columns' widths are fixed."""
    print_table([check.ljust(max(map(len, CHECKS))), state.ljust(len("State")), text], [])


def _findings(name: str) -> Iterator[Finding]:
    try:
        yield from CHECKS[name]()
    except UsageError as error:
        yield Finding("fault", str(error), "Correct that, and run `skysift doctor` again.")
