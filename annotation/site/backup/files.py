"""Which of the home's files a backup holds."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

KEY = "secret-key"
# Every other folder is kept, a plugin's too.
REMADE = frozenset({"scratch", "features", "lost+found"})
UNFINISHED_STUDY = re.compile(r"experiments/\d+/scratch")  # a resumed one makes it again
NOT_YET_IMPORTED = "scratch/upload-*"


def kept_folders(home: Path) -> list[Path]:
    inside = (one for one in sorted(home.iterdir()) if one.name not in REMADE)
    # A link to nothing may be a folder whose disk is not mounted.
    folders = (one for one in inside if one.is_dir() or (one.is_symlink() and not one.exists()))
    return [*folders, *home.glob(NOT_YET_IMPORTED)]


def kept_files(home: Path) -> Iterator[str]:
    """Relative to the home, and without the key."""
    for top in kept_folders(home):
        check_link(top)
        for folder, below, names in os.walk(top, onerror=_unless_gone, followlinks=True):
            inside = folder.removeprefix(f"{home}/")
            if UNFINISHED_STUDY.fullmatch(inside):
                below.clear()
                continue
            # One that begins with a dot is still being written.
            yield from (f"{inside}/{name}" for name in names if not name.startswith("."))


def check_link(path: Path) -> None:
    if path.is_symlink() and not path.exists():
        raise OSError(f"{path} is a link to nothing. Mount its disk, or remove the link.")


def _unless_gone(error: OSError) -> None:
    """Left to itself, `os.walk` would pass in silence over a folder that it cannot read."""
    if not isinstance(error, FileNotFoundError):
        raise error
