"""Writing a backup while people and workers go on changing the home."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from annotation.site.backup import tables
from annotation.site.backup.archive import Writer, is_backup, write_archive
from annotation.site.backup.files import KEY, check_link, kept_files
from annotation.site.console import UsageError
from labeling.files import writing

CONTENTS = "contents.json"


@dataclass(frozen=True)
class Summary:
    made: str
    rows: int
    files: int


def save(path: Path, progress: Callable[[float], None]) -> Summary:
    """`progress` is told how many files have been copied."""
    migrations = tables.applied_migrations()
    if not migrations:
        raise UsageError(f"there is nothing to back up in {settings.HOME}. Is SKYSIFT_HOME right?")
    if unknown := tables.unknown_migrations(migrations):
        raise UsageError(f"the tables of {unknown[0][0]} need a later release, or a plugin.")
    if settings.HOME in path.resolve().parents:
        raise UsageError("write the backup outside the home, or it would be lost with it.")
    if os.path.lexists(path) and not is_backup(path):
        raise UsageError(f"{path} exists and is not a backup. Name a new file.")
    known = tables.tables_after(migrations)
    with writing(path) as draft, write_archive(draft) as archive:
        # A file is written before the row that names it, and removed after that row. So copying
        # before the snapshot gets those that are about to go, and copying after it the new ones.
        copied: dict[int, int] = {}
        _copy_changed(archive, copied, progress)
        with tables.snapshot():
            made = timezone.now().isoformat(timespec="seconds")
            _copy_changed(archive, copied, progress)
            described = {name: _dump(archive, name, table) for name, table in known.items()}
        contents = {
            "made": made,
            "migrations": migrations,
            "tables": described,
            "files": len(copied),
            # Read last, so that no new row gets the id, and with it the folder, of a later one.
            "last_ids": tables.last_ids(known),
        }
        archive.add(f"home/{KEY}", settings.SECRET_KEY.encode())
        archive.add(CONTENTS, json.dumps(contents).encode())
    return Summary(made, sum(rows for _, _, rows in described.values()), len(copied))


def _copy_changed(
    archive: Writer, copied: dict[int, int], progress: Callable[[float], None]
) -> None:
    for name in kept_files(settings.HOME):
        path = f"{settings.HOME}/{name}"
        try:
            if hash(name) in copied and copied[hash(name)] == _version(os.stat(path)):  # noqa: PTH116
                continue
            with open(path, "rb") as file:  # noqa: PTH123 - a Path costs as much as the copy
                stat = os.fstat(file.fileno())
                archive.add_file(f"home/{name}", file, stat.st_size, stat.st_mtime)
            copied[hash(name)] = _version(stat)
            progress(len(copied))
        except FileNotFoundError:
            check_link(Path(path))  # else it was removed since it was listed


def _version(stat: os.stat_result) -> int:
    return hash((stat.st_ino, stat.st_size, stat.st_mtime_ns))


def _dump(archive: Writer, name: str, table: tables.Table) -> tuple[list[str], int, int]:
    """The table's columns, and its counts of parts and rows."""
    parts = rows = 0
    for count, part in tables.dump(table):
        archive.add(part_name(name, parts), part)
        parts, rows = parts + 1, rows + count
    return list(tables.fields_of(table)), parts, rows


def part_name(table: str, number: int) -> str:
    return f"tables/{table}/{number}.json.gz"
