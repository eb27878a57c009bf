"""Importing images from folders and zips."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from PIL import ExifTags, Image

from annotation.core.assets import examine, keep
from annotation.core.reading import read_each
from annotation.core.workflow import Outcome
from annotation.core.zips import Namer
from annotation.workflows.tle.captions import Captions
from annotation.workflows.tle.images import Arrival, Importer
from labeling.media.folders import Found
from labeling.media.image import ImageError, is_image_candidate, load_image
from labeling.media.tables import TableError
from labeling.tle.labels import read_labels
from labeling.tle.ufocapture import capture_of

Progress = Callable[[float], None]

BATCH = 200  # images saved in one transaction
PLAIN_SUFFIXES = {"JPEG": ".jpg", "PNG": ".png"}
TABLE_SUFFIXES = (".csv", ".tsv")


def import_images(
    given: Captions,
    importer: Importer,
    progress: Progress,
    files: Sequence[Found],
    name: Namer | None,
) -> Iterator[Outcome]:
    folders = [Path(root) for root in {found.root for found in files} if root]
    captions = given
    if name and folders:
        # Scratch files have no place beside a table, so its names count from their top.
        captions = replace(given, table_folder=folders[0].resolve(), used=set())
        if given.table is None and (table := _table_among(files)):
            try:
                captions.table, captions.table_name = read_labels(table), name(str(table))
                captions.table_folder = table.parent.resolve()
            except TableError as error:
                yield Outcome(str(table), error=str(error))
    yield from _import(importer, captions, files, name, progress)
    yield from (Outcome(captions.table_name, error=why) for why in captions.unmatched(folders))


def _table_among(files: Sequence[Found]) -> Path | None:
    """The highest one named labels, or else the only table."""
    tables = [Path(found.path) for found in files if found.path.lower().endswith(TABLE_SUFFIXES)]
    tables = [table for table in tables if not table.name.startswith(".")]
    so_named = [table for table in tables if table.stem.lower() == "labels"]
    return min(so_named or tables * (len(tables) == 1), key=lambda t: len(t.parts), default=None)


def _import(
    importer: Importer,
    captions: Captions,
    files: Sequence[Found],
    keep_as: Namer | None,
    progress: Progress,
) -> Iterator[Outcome]:
    def read(found: Found) -> Arrival | Outcome:
        path = Path(found.path)
        entry, doubt = captions.entry_for(path, Path(found.root or path.parent))
        try:
            height, width = load_image(path).shape[:2]
        except ImageError as error:
            return Outcome(found.path, error=str(error))
        capture = capture_of(path)
        capture = replace(capture, warning="; ".join(filter(None, (capture.warning, doubt))))
        # Copied, not moved: an import that is cut short must find its files again.
        original = keep(path, keep_as(found.path), shutil.copyfile) if keep_as else examine(path)
        return Arrival(found.path, original, width, height, _plain_suffix(path), capture, entry)

    arrivals = read_each(files, is_image_candidate, read, progress)
    while batch := list(islice(arrivals, BATCH)):
        yield from importer.add(captions, batch)


def _plain_suffix(path: Path) -> str:
    try:
        with Image.open(path, formats=list(PLAIN_SUFFIXES)) as image:
            deep = ";16" in str(image.tile[0].args)
            upright = image.getexif().get(ExifTags.Base.Orientation, 1) == 1
            plain = image.mode in ("L", "RGB") and upright and not deep
            return PLAIN_SUFFIXES.get(image.format or "", "") if plain else ""
    except OSError:
        return ""
