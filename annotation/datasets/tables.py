"""Rows as CSV."""

import csv
from collections.abc import Iterable, Sequence
from typing import TextIO

from annotation.core.workflow import Row

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(file: TextIO, columns: Sequence[str], rows: Iterable[Row]) -> None:
    writer = csv.writer(file)
    writer.writerow(columns)
    writer.writerows([_as_text(row[column]) for column in columns] for row in rows)


def _as_text(cell: object) -> object:
    """A spreadsheet would run a file named like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
