"""Rows as CSV."""

import csv
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import TextIO

from annotation.core.workflow import Row

FORMULA_STARTS = frozenset("=+-@\t\r")


def write_csv(file: TextIO, columns: Sequence[str], rows: Iterable[Row]) -> None:
    writer = csv.writer(file)
    writer.writerow(columns)
    writer.writerows(
        # A spreadsheet would run a file named like a formula.
        [f"'{cell}" if type(cell) is str and cell[:1] in FORMULA_STARTS else cell for cell in cells]
        for cells in map(itemgetter(*columns), rows)
    )
