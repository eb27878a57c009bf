"""Importing images from folders and zips."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from annotation.core.assets import Original, as_text, examine, keep
from annotation.core.reading import read_each
from annotation.core.workflow import Outcome
from annotation.core.zips import Namer
from annotation.workflows.tle.captions import Captions
from annotation.workflows.tle.images import Arrival, Importer
from annotation.workflows.tle.label_files import Export
from labeling.batches import batches
from labeling.media.folders import Found
from labeling.media.image import ImageError, is_image_candidate
from labeling.media.listings import Listing
from labeling.media.survey import JPEG_START, Survey, survey, survey_jpeg
from labeling.media.tables import TableError
from labeling.tle.exports import NotAnExport, may_be_export
from labeling.tle.ufocapture import capture_of, has_records

BATCH = 500  # images saved in one transaction
TABLE_SUFFIXES = (".csv", ".tsv")
MOST_HELD = 64_000_000  # bytes of a JPEG that are read at once, to be both checked and hashed


class ImageImport:
    """One import, which may take several sets of files: those of a folder, and of each zip."""

    def __init__(self, given: Captions, progress: Callable[[float], None]) -> None:
        self.given, self.progress, self.importer = given, progress, Importer()
        self.exports = list(given.exports)
        self.spare: list[Export] = []  # those that came with no images, so are for a zip's
        self.resolved, self.has_records = cache(os.path.realpath), cache(has_records)

    def take(self, files: Sequence[Found], keep_as: Namer | None) -> Iterator[Outcome]:
        folders = [Path(root) for root in {found.root for found in files} if root]
        captions = self.given
        if keep_as and folders:
            captions = replace(captions, exports=list(captions.exports))
            if captions.table:
                # Scratch files have no place beside a table, so its names count from their top.
                captions.table = copy(captions.table)
                captions.table.listing = Listing(captions.table.listing.entries, folders[0])
            elif not captions.exports:
                yield from self._find_labels(captions, files, keep_as)
        for export in captions.exports:
            export.meet([found.path for found in files])
        self.spare = [export for export in captions.exports if not export.keys] or self.spare
        read = partial(self._read, captions, keep_as)
        for batch in batches(read_each(files, is_image_candidate, read, self.progress), BATCH):
            yield from self.importer.add(captions, batch)
        if table := captions.table:
            yield from (Outcome(table.name, error=why) for why in table.faults(folders))

    def leftovers(self) -> Iterator[Outcome]:
        return (Outcome(one.name, error=why) for one in self.exports for why in one.faults())

    def _find_labels(
        self, captions: Captions, files: Sequence[Found], name: Namer
    ) -> Iterator[Outcome]:
        """The highest table named labels, else other tools' exports, else the only table."""

        def read(paths: Sequence[Path]) -> Iterator[Outcome]:
            for path in paths:
                try:
                    captions.read(path, name(str(path)))
                except NotAnExport:
                    pass
                except TableError as error:
                    yield Outcome(str(path), error=str(error))

        paths = [path for found in files if not (path := Path(found.path)).name.startswith(".")]
        tables = [path for path in paths if path.suffix.lower() in TABLE_SUFFIXES]
        if so_named := [table for table in tables if table.stem.lower() == "labels"]:
            yield from read([min(so_named, key=lambda table: len(table.parts))])
        else:
            yield from read([p for p in paths if p.suffix.lower() == ".json" and may_be_export(p)])
            yield from read(tables if len(tables) == 1 and not captions.exports else [])
        self.exports += captions.exports
        if not (captions.table or captions.exports):
            captions.exports = self.spare

    def _read(self, captions: Captions, keep_as: Namer | None, found: Found) -> Arrival | Outcome:
        path, (folder, name) = Path(found.path), os.path.split(found.path)
        entry = captions.entry_for(found.path, found.root)
        try:
            seen, original = _sound_jpeg(f"{self.resolved(folder).rstrip('/')}/{name}") or (
                survey(path),
                None,
            )
        except ImageError as error:
            return Outcome(found.path, error=str(error))
        if keep_as:  # copied, not moved: an import that is cut short must find its files again
            original = keep(path, keep_as(found.path), shutil.copyfile)
        capture = capture_of(path, recorded=not found.root or self.has_records(folder))
        if entry.doubt:
            warning = "; ".join(filter(None, (capture.warning, entry.doubt)))
            capture = replace(capture, warning=warning)
        size, original = (seen.width, seen.height), original or examine(path)
        return Arrival(found.path, original, *size, seen.plain_suffix, capture, entry.placed(*size))


def _sound_jpeg(path: str) -> tuple[Survey, Original] | None:
    """Most images are JPEGs, and one read serves for both their check and their hash."""
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123 - a Path costs as much as the read
        stat = os.fstat(file.fileno())
        if stat.st_size > MOST_HELD:
            return None
        data = file.read(stat.st_size)
    if not (data.startswith(JPEG_START) and (seen := survey_jpeg(data))):
        return None
    sha256 = hashlib.sha256(data).hexdigest()
    return seen, Original(sha256, as_text(path), os.fsencode(path), len(data), stat.st_mtime_ns)
