"""Refusing a file of a station's set-up, by its name and with the cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.exceptions import ValidationError

from labeling.visibility.records import VisibilityError


def cause_of(error: Exception) -> str:
    return " ".join(error.messages) if isinstance(error, ValidationError) else str(error)


@contextmanager
def naming(file: str) -> Iterator[None]:
    try:
        yield
    except (ValidationError, VisibilityError) as error:
        raise ValidationError(f"{file}: {cause_of(error)}") from error


def size_of(path: Path, name: str) -> tuple[int, int]:
    """A picture's width and height."""
    from labeling.media.image import ImageError, load_image

    try:
        height, width = load_image(path).shape[:2]
    except ImageError as error:
        raise ValidationError(f"{name}: {error}") from error
    return width, height
