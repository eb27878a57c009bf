"""Writing a file so that a reader, or a crash, never meets half of it."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DRAFT = re.compile(r"\.[0-9a-f]{32}(\.\w+)?")  # the names that `writing` gives


@contextmanager
def writing(path: Path, *, flush: bool = True) -> Iterator[Path]:
    """Yields a path to write to, which becomes `path` if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield draft
        if flush:
            # The database will soon say that this file exists, and that must outlast a power cut.
            with draft.open("rb") as written:
                os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    """Without waiting for the disk, since a cache writes a file for every picture."""
    with writing(path, flush=False) as draft:
        draft.write_bytes(content)
