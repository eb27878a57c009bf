"""Which of the server's files a project's admin may have read."""

import os
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ValidationError

OUTSIDE = "a link that leads outside the watch roots"


def is_allowed(path: str | Path) -> bool:
    """The home is never allowed: it holds the secret key and other projects' files."""
    real = Path(os.path.realpath(path))
    under_a_root = any(real.is_relative_to(root) for root in settings.WATCH_ROOTS)
    return under_a_root and not real.is_relative_to(settings.HOME)


def checked_folder(text: str) -> str:
    """The folder's real path. A refusal tells nothing of what lies outside the roots."""
    if not settings.WATCH_ROOTS:
        raise ValidationError("This server allows no folder: set SKYSIFT_WATCH_ROOTS.")
    if not (Path(text).is_absolute() and is_allowed(text)):
        roots = ", ".join(map(str, settings.WATCH_ROOTS))
        raise ValidationError(f"Give a whole path under {roots}, outside Skysift's home.")
    if not os.path.isdir(real := os.path.realpath(text)):  # noqa: PTH112 - false for any bad name
        raise ValidationError("There is no such folder on the server. Is its disk mounted?")
    return real


def why_unusable(path: str) -> str:
    """Asked before each use, since roots, links and mounts change."""
    if not is_allowed(path):
        return "It is not under this worker's SKYSIFT_WATCH_ROOTS."
    try:
        os.scandir(path).close()
    except OSError as error:
        return f"It cannot be read: {error.strerror}. Is its disk mounted?"
    return ""
