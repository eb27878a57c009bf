"""Importing images from folders and zips."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from PIL import ExifTags, Image

from annotation.core.assets import examine, keep
from annotation.core.reading import read_each
from annotation.core.workflow import Outcome
from annotation.workflows.tle.captions import Captions
from annotation.workflows.tle.images import Arrival, Importer
from labeling.media.archive import ArchiveError, is_zip, unpack
from labeling.media.folders import Found, find_files
from labeling.media.image import ImageError, is_image_candidate, load_image
from labeling.media.tables import TableError
from labeling.tle.labels import read_labels
from labeling.tle.ufocapture import capture_of

Progress = Callable[[float], None]

BATCH = 200  # images saved in one transaction
PLAIN_SUFFIXES = {"JPEG": ".jpg", "PNG": ".png"}
TABLE_SUFFIXES = (".csv", ".tsv")


def import_images(
    captions: Captions, files: Sequence[Found], progress: Progress
) -> Iterator[Outcome]:
    """Files stay where they are. The images in a zip that is named are copied into the home."""
    importer = Importer()
    zips = dict.fromkeys(
        found for found in files if found.named and not found.error and is_zip(found.path)
    )
    yield from _import(importer, captions, [f for f in files if f not in zips], None, progress)
    for found in zips:
        yield from _import_zip(importer, captions, Path(found.path), found.path, progress)
    folders = [Path(root) for root in {found.root for found in files} if root]
    yield from (Outcome(captions.table_name, error=why) for why in captions.unmatched(folders))


def import_scratch(captions: Captions, folder: Path, progress: Progress) -> Iterator[Outcome]:
    """A folder of Skysift's own, which is about to be deleted. Zips at its top are opened."""
    importer = Importer()
    yield from _import_scratch(importer, captions, folder, "", progress)
    for path in sorted(folder.iterdir()):
        if path.is_file() and is_zip(path):
            yield from _import_zip(importer, captions, path, path.name, progress)


def _import_zip(
    importer: Importer, captions: Captions, path: Path, name: str, progress: Progress
) -> Iterator[Outcome]:
    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as scratch:
        # Under the zip's own name, which may be a class.
        folder = Path(scratch, path.stem.strip(".") or "zip")
        try:
            yield from (Outcome(name, error=problem) for problem in unpack(path, folder))
        except ArchiveError as error:
            yield Outcome(name, error=str(error))
        else:
            yield from _import_scratch(importer, captions, folder, f"{name}/", progress)


def _import_scratch(
    importer: Importer, given: Captions, folder: Path, prefix: str, progress: Progress
) -> Iterator[Outcome]:
    def named(path: str | Path) -> str:
        return prefix + Path(path).relative_to(folder).as_posix()

    files = list(find_files([str(folder)]))
    captions = replace(given, table_folder=folder.resolve(), used=set())
    if given.table is None and (table := _table_among(files)):
        try:
            captions.table, captions.table_name = read_labels(table), named(table)
            captions.table_folder = table.parent.resolve()
        except TableError as error:
            yield Outcome(named(table), error=str(error))
    for outcome in _import(importer, captions, files, named, progress):
        yield replace(outcome, file=named(outcome.file))
    if given.table is None:
        yield from (Outcome(captions.table_name, error=why) for why in captions.unmatched([folder]))


def _table_among(files: list[Found]) -> Path | None:
    """The highest one named labels, or else the only table."""
    tables = [Path(found.path) for found in files if found.path.lower().endswith(TABLE_SUFFIXES)]
    tables = [table for table in tables if not table.name.startswith(".")]
    so_named = [table for table in tables if table.stem.lower() == "labels"]
    return min(so_named or tables * (len(tables) == 1), key=lambda t: len(t.parts), default=None)


def _import(
    importer: Importer,
    captions: Captions,
    files: Sequence[Found],
    keep_as: Callable[[str], str] | None,
    progress: Progress,
) -> Iterator[Outcome]:
    def read(found: Found) -> Arrival | Outcome:
        path = Path(found.path)
        entry = captions.entry_for(path, Path(found.root or path.parent))
        try:
            height, width = load_image(path).shape[:2]
        except ImageError as error:
            return Outcome(found.path, error=str(error))
        # Copied, not moved: an import that is cut short must find its files again.
        original = keep(path, keep_as(found.path), shutil.copyfile) if keep_as else examine(path)
        return Arrival(
            found.path, original, width, height, _plain_suffix(path), capture_of(path), entry
        )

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
