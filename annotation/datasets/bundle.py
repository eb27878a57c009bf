"""A zip whose bytes depend only on what is put in it, with each file's checksum."""

import hashlib
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from io import SEEK_END, BufferedRandom
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, cast
from zipfile import ZipFile, ZipInfo

UNSAFE = re.compile(r'[\x00-\x1f/\\:*?"<>|.%]')  # in a file's name, on some system
CHECKSUMS = "SHA256SUMS"
UNIX = 3


def safe_name(text: str) -> str:
    """Escaped as in an address, so that two names never become one."""
    return UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", text)


class Bundle:
    """Nothing is compressed: pictures already are, and zlib's output differs between builds."""

    def __init__(self, archive: ZipFile, sums: IO[bytes], scratch: Path) -> None:
        self.archive, self.sums, self.scratch = archive, sums, scratch

    def add(self, name: str, content: bytes) -> None:
        self.archive.writestr(_entry(name), content)
        self._note(name, hashlib.sha256(content).hexdigest())

    def add_folder(self, name: str) -> None:
        self.archive.writestr(_entry(f"{name}/"), b"")

    def add_spooled(self, name: str, spool: IO[bytes]) -> str:
        """Returns its checksum."""
        spool.seek(0)
        digest = hashlib.file_digest(cast(BufferedRandom, spool), "sha256").hexdigest()
        _copy(spool, self.archive, name)
        self._note(name, digest)
        return digest

    def spool(self) -> IO[bytes]:
        """For a file that grows while others are added."""
        return TemporaryFile(dir=self.scratch)

    def _note(self, name: str, digest: str) -> None:
        self.sums.write(f"{digest}  {name}\n".encode())


@contextmanager
def bundling(path: Path) -> Iterator[Bundle]:
    with ZipFile(path, "w") as archive, TemporaryFile(dir=path.parent) as sums:
        yield Bundle(archive, sums, path.parent)
        _copy(sums, archive, CHECKSUMS)


def _entry(name: str) -> ZipInfo:
    entry = ZipInfo(name)  # dated 1980
    entry.create_system = UNIX
    entry.external_attr = (0o40755 if entry.is_dir() else 0o100644) << 16
    return entry


def _copy(spool: IO[bytes], archive: ZipFile, name: str) -> None:
    entry = _entry(name)
    entry.file_size = spool.seek(0, SEEK_END)  # from which the zip knows whether it needs 64 bits
    spool.seek(0)
    with archive.open(entry, "w") as target:
        shutil.copyfileobj(spool, target)
