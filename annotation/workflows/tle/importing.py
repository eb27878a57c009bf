"""Importing images from folders and zips."""

import os
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from annotation.core.assets import Original
from annotation.core.reading import read_each
from annotation.core.workflow import Outcome
from annotation.core.zips import Namer
from annotation.workflows.stills import read_still
from annotation.workflows.tle.captions import Captions
from annotation.workflows.tle.images import Arrival, Importer
from annotation.workflows.tle.label_files import Export
from labeling.batches import batches
from labeling.media.folders import Found
from labeling.media.image import ImageError, is_image_candidate
from labeling.media.listings import Listing
from labeling.media.survey import Survey
from labeling.media.tables import TableError
from labeling.tle.exports import NotAnExport, may_be_export
from labeling.tle.ufocapture import Capture, capture_of, has_records

BATCH = 500  # images saved in one transaction
TABLE_SUFFIXES = (".csv", ".tsv")

Read = tuple[Survey, Original, Capture] | Outcome


class ImageImport:
    """One import, which may take several sets of files: those of a folder, and of each zip."""

    def __init__(self, given: Captions, progress: Callable[[float], None]) -> None:
        self.given, self.progress, self.importer = given, progress, Importer()
        self.exports = list(given.exports)
        self.spare: list[Export] = []  # those that came with no images, so are for a zip's
        self.has_records = cache(has_records)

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
        read = read_each(files, is_image_candidate, partial(self._read, keep_as), self.progress)
        for batch in batches(map(partial(_captioned, captions), read, files), BATCH):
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

    def _read(self, keep_as: Namer | None, found: Found) -> Read:
        try:
            seen, original = read_still(found.path, keep_as)
        except ImageError as error:
            return Outcome(found.path, error=str(error))
        recorded = not found.root or self.has_records(os.path.split(found.path)[0])
        return seen, original, capture_of(Path(found.path), recorded)


def _captioned(captions: Captions, read: Read, found: Found) -> Arrival | Outcome:
    if isinstance(read, Outcome):
        if read.error:
            captions.entry_for(found.path, found.root)  # so that it is not called missing too
        return read
    (seen, original, capture), entry = read, captions.entry_for(found.path, found.root)
    if entry.doubt:
        capture = replace(capture, warning="; ".join(filter(None, (capture.warning, entry.doubt))))
    size = seen.width, seen.height
    return Arrival(found.path, original, *size, seen.plain_suffix, capture, entry.placed(*size))
