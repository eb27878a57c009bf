"""The export formats. Each writes rows as they come."""

import csv
import io
import json
import re
import shutil
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TextIO

from annotation.core.assets import OriginalMissing
from annotation.core.workflow import ItemPicture
from annotation.jobs.runner import JobError

# Each row's columns, and its picture where the format holds one.
Rows = Iterable[tuple[dict[str, Any], ItemPicture | None]]

UNSAFE = re.compile(r'[\x00-\x1f/\\:*?"<>|.]')  # in a folder's name, on some system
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
    with (
        zipfile.ZipFile(path, "w", strict_timestamps=False) as archive,
        TemporaryFile(dir=path.parent) as spool,
    ):

        def pictures() -> Iterator[dict[str, Any]]:
            for row, picture in rows:
                if picture is None or picture.path is None:
                    raise JobError(f"{row['file']}: {OriginalMissing()}")
                folder = UNSAFE.sub("_", row["label"])
                name = f"{folder}/{row['split']}-{row['id']}{picture.suffix}"
                archive.write(picture.path, name)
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
