"""Importing what a zip holds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings

from annotation.core.workflow import Outcome
from labeling.media.archive import ArchiveError, is_zip, unpack
from labeling.media.folders import Found, find_files

Namer = Callable[[str], str]  # from a scratch file's path to the name that the user knows
# Imports files. With a namer they are scratch files, which it must copy.
Importing = Callable[[Sequence[Found], Namer | None], Iterator[Outcome]]


def import_with_zips(files: Sequence[Found], importing: Importing) -> Iterator[Outcome]:
    """Files stay where they are. A zip is opened if it was named, and not if it was only met."""
    zips = dict.fromkeys(f for f in files if f.named and not f.error and is_zip(f.path))
    for found in zips:
        yield from _import_zip(Path(found.path), found.path, importing)
    if len(files) > len(zips) or not zips:
        yield from importing([found for found in files if found not in zips], None)


def import_uploaded(folder: Path, importing: Importing) -> Iterator[Outcome]:
    """Zips at the top of an upload are opened."""
    zips = [path for path in sorted(folder.iterdir()) if path.is_file() and is_zip(path)]
    yield from _import_scratch(folder, "", importing, zips)
    for path in zips:
        yield from _import_zip(path, path.name, importing)


def _import_zip(path: Path, name: str, importing: Importing) -> Iterator[Outcome]:
    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as scratch:
        # Under the zip's own name, which may be a class or a direction.
        folder = Path(scratch, path.stem.strip(".") or "zip")
        try:
            yield from (Outcome(name, error=problem) for problem in unpack(path, folder))
        except ArchiveError as error:
            yield Outcome(name, error=str(error))
        else:
            yield from _import_scratch(folder, f"{name}/", importing)


def _import_scratch(
    folder: Path, prefix: str, importing: Importing, but: Sequence[Path] = ()
) -> Iterator[Outcome]:
    def named(path: str) -> str:
        inside = Path(path).is_relative_to(folder)
        return prefix + Path(path).relative_to(folder).as_posix() if inside else path

    files = [found for found in find_files([str(folder)]) if Path(found.path) not in but]
    yield from (replace(one, file=named(one.file)) for one in importing(files, named))
