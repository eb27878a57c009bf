"""A version's frozen files: gzipped JSON Lines, with its rows in id order."""

import gzip
import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from annotation.core.workflow import ItemPicture, OwnFile, Row, workflow_of
from annotation.datasets.models import Dataset
from labeling.batches import batches
from labeling.files import writing

ROWS, OWN_FILES = "rows.jsonl.gz", "files.jsonl.gz"
COLUMNS = (
    *("id", "file", "label", "label_id", "source"),
    *("split", "group", "boxes", "sha256", "simulated"),
)
AT_ONCE = 500  # lines

Progress = Callable[[float], None]


def rows(dataset: Dataset, progress: Progress = lambda _: None) -> Iterator[Row]:
    for done, row in enumerate(_read(dataset.folder / ROWS)):
        progress(done / (dataset.items or 1))
        yield row


def entries(
    dataset: Dataset, progress: Progress = lambda _: None
) -> Iterator[tuple[Row, ItemPicture]]:
    """Each item's row, and its picture as it was when the version was frozen."""
    project, done = dataset.project, 0
    for batch in batches(rows(dataset), AT_ONCE):
        for entry in zip(batch, workflow_of(project).frozen_pictures(project, batch), strict=True):
            progress((done := done + 1) / (dataset.items or 1))
            yield entry


def own_files(dataset: Dataset) -> Iterator[OwnFile]:
    return (OwnFile(**fields) for fields in _read(dataset.folder / OWN_FILES))


def as_jsonl(dataset: Dataset) -> gzip.GzipFile:
    return gzip.open(dataset.folder / ROWS)


def write_rows(dataset: Dataset, frozen: Iterable[Row]) -> str:
    """Returns the checksum."""
    return _write(dataset.folder / ROWS, frozen)


def write_own_files(dataset: Dataset, files: Iterable[OwnFile]) -> None:
    _write(dataset.folder / OWN_FILES, map(asdict, files))


def _write(path: Path, records: Iterable[dict[str, Any]]) -> str:
    digest = hashlib.sha256()
    with writing(path) as draft, gzip.open(draft, "wb", compresslevel=1) as file:
        for batch in batches(records, AT_ONCE):
            lines = "".join(json.dumps(record) + "\n" for record in batch).encode()
            digest.update(lines)
            file.write(lines)
    return digest.hexdigest()


def _read(path: Path) -> Iterator[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        for lines in batches(file, AT_ONCE):  # twice as fast as a line at a time
            yield from json.loads(f"[{','.join(lines)}]")
