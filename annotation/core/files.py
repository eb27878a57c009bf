"""Writing a file so that a reader, or a crash, never meets half of it."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DRAFT = re.compile(r"\.[0-9a-f]{32}(\.\w+)?")  # the names that `writing` gives


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """Yields a path to write to, which becomes `path` if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield draft
        # The database will soon say that this file exists, and that must outlast a power cut.
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
