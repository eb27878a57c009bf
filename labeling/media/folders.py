"""Turning the paths that a user gives into the files to read."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class Found:
    path: str  # spelled as the user gave it, since results echo it
    named: bool  # given by name: if it is not media, it is refused rather than passed over
    error: str = ""
    root: str = ""  # the folder that the user gave, if it was found in one


def find_files(
    paths: Iterable[str], allowed: Callable[[str], bool] = lambda path: True
) -> Iterator[Found]:
    """Each file given, and each file under each folder given, in name order.

    Folders and links met on the way are passed over unless they are `allowed`.
    """
    for path in paths:
        if Path(path).is_dir():
            yield from (replace(found, root=path) for found in _walk(path, set(), allowed))
        elif Path(path).is_file():
            yield Found(path, named=True)
        else:
            cause = "not an ordinary file" if Path(path).exists() else "no such file or folder"
            yield Found(path, named=True, error=cause)


def _walk(folder: str, seen: set[Path], allowed: Callable[[str], bool]) -> Iterator[Found]:
    # Links to folders are followed, once each, so that a loop ends.
    if (real := Path(folder).resolve()) in seen:
        return
    seen.add(real)
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        yield Found(folder, named=True, error=f"cannot list the folder: {error.strerror}")
        return
    for entry in entries:
        if (entry.is_symlink() or entry.is_dir()) and not allowed(entry.path):
            continue
        if entry.is_dir():
            yield from _walk(entry.path, seen, allowed)
        elif entry.is_file():
            yield Found(entry.path, named=False)
        elif entry.is_symlink():
            yield Found(entry.path, named=False, error="a link to a file that is missing")
