"""What commands print: results on standard output, all else on standard error."""

import argparse
import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

Row = Mapping[str, Any]


class UsageError(Exception):
    """A mistake in how a command was called. It is shown without a traceback, with exit 2."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def add_json_option(parser: argparse.ArgumentParser) -> None:
    # No default, or a subcommand's would undo a --json given before its name.
    parser.add_argument(
        "--json", action="store_true", default=argparse.SUPPRESS, help="print JSON Lines"
    )


def positive(text: str) -> int:
    """An argparse type for counts."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def report(
    rows: Iterable[Row],
    *,
    as_json: bool,
    columns: Sequence[str],
    cells: Callable[[Row], Sequence[object]],
) -> int:
    """Print JSON Lines as they come, or one table. Returns 1 if any row has an "error"."""
    refused, kept = False, []
    for row in rows:
        refused |= "error" in row
        if as_json:
            print(json.dumps(row), flush=True)
        else:
            kept.append(cells(row))
    if kept:
        print_table(columns, kept)
    return int(refused)


def print_table(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    lines = [[_printable(cell) for cell in row] for row in (columns, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip(), flush=True)


def _printable(cell: object) -> str:
    # A file's name may hold escape codes, which a terminal would obey.
    return "".join(letter if letter.isprintable() else "?" for letter in str(cell))


@contextmanager
def meanwhile(words: str) -> Iterator[None]:
    """On a terminal, says what is under way, and wipes that when it is done."""
    shown = sys.stderr.isatty()
    print(f"{words}\r" * shown, end="", file=sys.stderr, flush=True)
    try:
        yield
    finally:
        print("\x1b[K" * shown, end="", file=sys.stderr, flush=True)


@contextmanager
def progress(description: str, total: int) -> Iterator[Callable[[float], None]]:
    """A bar with the time left, on a terminal only. Call the result with the amount done."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import Progress

    # No refresh thread: callers fork.
    with Progress(
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task(description, total=total)
        bar.refresh()
        drawn = 0.0

        def advance(done: float) -> None:
            nonlocal drawn
            bar.update(task, completed=done)
            if time.monotonic() - drawn > 0.1:  # drawing costs more than reading a small file
                bar.refresh()
                drawn = time.monotonic()

        yield advance
