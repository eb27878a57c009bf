"""Which of the home's files a backup holds."""

import os
from collections.abc import Iterator
from pathlib import Path

KEY = "secret-key"
# Every other folder is kept, a plugin's too.
REMADE = frozenset({"scratch", "features", "lost+found"})
NOT_YET_IMPORTED = "scratch/upload-*"


def kept_folders(home: Path) -> list[Path]:
    folders = (one for one in sorted(home.iterdir()) if one.is_dir() and one.name not in REMADE)
    return [*folders, *home.glob(NOT_YET_IMPORTED)]


def kept_files(home: Path) -> Iterator[str]:
    """Relative to the home, and without the key."""
    for top in kept_folders(home):
        for folder, _, names in os.walk(top, onerror=_unless_gone):
            inside = folder.removeprefix(f"{home}/")
            # One that begins with a dot is still being written.
            yield from (f"{inside}/{name}" for name in names if not name.startswith("."))


def _unless_gone(error: OSError) -> None:
    """Left to itself, `os.walk` would pass in silence over a folder that it cannot read."""
    if not isinstance(error, FileNotFoundError):
        raise error
