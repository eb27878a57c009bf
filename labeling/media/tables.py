"""The one table reader: CSV as spreadsheets and people save it."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

from labeling.media.text import TextError, read_text

MAX_BYTES = 32_000_000
MAX_CELLS = 4_000_000  # half a million rows with boxes
MAX_TITLE_LINES = 100
SEPARATORS = ",;\t|"
# A table has few accented letters: each further code page gets more of these ones misread.
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp932"]
# What R, pandas, databases and spreadsheets put where there is no number.
NO_NUMBER = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "none", "null", "\\n"})
PLAIN_NUMBER = re.compile(r"[0-9]{1,30}(\.[0-9]{1,2})?")  # as most are: it can be read only one way
INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\x1a"))
# After a column's name. Any other unit stays part of the name, so that the column is not misread.
USUAL_UNIT = re.compile(r" ?[(\[](m|metres|meters|px|pixels)[)\]]$")
END = "\0"  # no text holds it: if it doesn't come out as a row, a quotation mark swallowed it

split_rows = partial(csv.reader, skipinitialspace=True)


class TableError(Exception):
    """What is wrong with a table, and on which line, in a user's words."""


@dataclass(frozen=True)
class Row:
    line: int  # from 1, as an editor counts
    cells: dict[str, str]  # by lower-case header; every column is there, "" if blank

    def number(self, column: str, most: float = math.inf) -> float | None:
        """The cell's number, as `read_number` reads it."""
        return read_number(self.cells.get(column, ""), f"line {self.line}: {column}", most)


def read_number(written: str, what: str, most: float = math.inf) -> float | None:
    """The number written, or None if it is blank.

    `1,500` may be a decimal or thousands. It is refused, unless 1500 is more than `most`.
    """
    if PLAIN_NUMBER.fullmatch(written):
        return float(written)
    if written.casefold() in NO_NUMBER:
        return None
    text = unicodedata.normalize("NFKC", written).replace("\N{MINUS SIGN}", "-")
    text = re.sub(r"(?<=\d)[ '](?=\d{3}\b)", "", text)
    said = f"{what} is {written!r}"
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        whole = re.sub("[.,]", "", text)
        if int(whole) <= most:
            raise TableError(f"{said}, which is ambiguous: write {whole} or {text}0")
    if both := re.fullmatch(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+", text):
        text = text.replace(both[1], "")
    if not re.fullmatch(r"[-+]?(\d{1,30}([.,]\d*)?|[.,]\d+)([eE][-+]?\d\d?)?", text):
        raise TableError(f"{said}, which is not a number")
    return float(text.replace(",", "."))


def read_table(
    path: str | Path, required: Sequence[str], optional: Sequence[str] = ()
) -> list[Row]:
    """The rows under the first line that names all `required` columns.

    Every column is returned. Naming one as `optional` has it checked like a required one.
    """
    try:
        text = read_text(path, MAX_BYTES, ENCODINGS).translate(INVISIBLE)
    except TextError as error:
        raise TableError(str(error)) from error
    lines = io.StringIO(text, newline=None)
    first, separator, header = _find_header(lines, required)
    used = [name for name in (*required, *optional) if name in header]
    if twice := [name for name in used if header.count(name) > 1]:
        raise TableError(f"line {first}: there are two columns named {twice[0]}")

    rows: list[Row] = []
    for line, cells in _records(lines, separator, first):
        if not any(cells) or cells[0].startswith(("# ", "```")) or _names(cells) == header:
            continue  # the header comes again where tables were joined
        if any(cells[len(header) :]):
            raise TableError(
                f"line {line}: it has more cells than the header's {len(header)}: "
                f"put quotation marks around a cell that holds {separator!r}"
            )
        cells += [""] * (len(header) - len(cells))
        row = Row(line, {name: cell for name, cell in zip(header, cells, strict=False) if name})
        if broken := [name for name in used if "\n" in row.cells[name]]:
            raise TableError(f"line {line}: {broken[0]} runs over several lines: check its quotes")
        rows.append(row)
        if len(rows) * len(header) > MAX_CELLS:
            raise TableError(f"it has more than {MAX_CELLS:,} cells: split it")
    return rows


def _find_header(lines: io.StringIO, required: Sequence[str]) -> tuple[int, str, list[str]]:
    """Its line, separator and names. The separator is the one that brings the names out."""
    separators, nearest, missing = SEPARATORS, 0, list(required)
    for number in range(1, MAX_TITLE_LINES + 2):
        line = lines.readline(csv.field_size_limit()).lstrip("#")
        if declared := re.match(r'"?sep=([^"\n])', line, re.IGNORECASE):
            separators += declared[1]
        splits = [
            (mark, _names(next(split_rows([line], delimiter=mark), []))) for mark in separators
        ]
        for separator, names in sorted(splits, key=lambda split: -len(split[1])):
            absent = [name for name in required if name not in names]
            if not absent:
                return number, separator, names
            if len(absent) < len(missing):
                nearest, missing = number, absent
    if nearest:
        raise TableError(f"line {nearest}: the header has no column named {' or '.join(missing)}")
    raise TableError(f"it has no header: begin it with the line {','.join(required)}")


def _records(lines: io.StringIO, separator: str, above: int) -> Iterator[tuple[int, list[str]]]:
    """Each record's first line and trimmed cells, given how many lines were read before."""
    reader = split_rows(chain(lines, [END]), delimiter=separator)
    line = above + 1
    try:
        for cells in reader:
            if cells == [END]:
                return
            if cells and cells[-1].endswith(END):
                break
            yield line, [cell.strip() for cell in cells]
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise TableError(f"line {line}: a cell is too long: check its quotes") from error
    raise TableError(f"line {line}: a quotation mark is never closed")


def _names(cells: list[str]) -> list[str]:
    names = (" ".join(unicodedata.normalize("NFKC", cell).split()).lower() for cell in cells)
    return [USUAL_UNIT.sub("", name) for name in names]
