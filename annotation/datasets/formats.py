"""The export formats. Each writes rows as they come."""

import csv
import io
import json
import shutil
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TextIO

from django.utils.text import get_valid_filename

# Each row's columns, and the path of its picture.
Rows = Iterable[tuple[dict[str, Any], str]]

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(path: Path, columns: Sequence[str], rows: Rows) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        _write_table(file, columns, (row for row, _ in rows))


def write_jsonl(path: Path, columns: Sequence[str], rows: Rows) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row, _ in rows)


def write_imagefolder(path: Path, columns: Sequence[str], rows: Rows) -> None:
    """A zip of CLASS/SPLIT-ID.png, with labels.csv.

    With a folder per split, a split that lacks a class would number the others differently.
    """
    with zipfile.ZipFile(path, "w") as archive, TemporaryFile(dir=path.parent) as spool:

        def pictures() -> Iterator[dict[str, Any]]:
            for row, picture in rows:
                folder = get_valid_filename(row["label"])
                name = f"{folder}/{row['split']}-{row['id']}{Path(picture).suffix}"
                archive.write(picture, name)
                yield {"image": name, **row}

        table = io.TextIOWrapper(spool, encoding="utf-8", newline="", write_through=True)
        _write_table(table, ["image", *columns], pictures())
        spool.seek(0)
        with archive.open("labels.csv", "w") as entry:
            shutil.copyfileobj(spool, entry)


def _write_table(file: TextIO, columns: Sequence[str], rows: Iterable[dict[str, Any]]) -> None:
    writer = csv.writer(file)
    writer.writerow(columns)
    writer.writerows([_as_text(row[column]) for column in columns] for row in rows)


def _as_text(cell: object) -> object:
    """A spreadsheet would run a file named like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


WRITERS: dict[str, Callable[[Path, Sequence[str], Rows], None]] = {
    "csv": write_csv,
    "jsonl": write_jsonl,
    "imagefolder": write_imagefolder,
}
