"""A backup file: a plain tar that begins with a mark, followed by the SHA-256 of that tar."""

import hashlib
import io
import os
import shutil
import tarfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, BinaryIO, cast

from annotation.site.console import UsageError

MARK = "skysift-backup-1"
SUM_BYTES = 64
BLOCK = 1 << 20


class _Summed:
    def __init__(self, file: BinaryIO) -> None:
        self.file, self.sum, self.tell = file, hashlib.sha256(), file.tell

    def write(self, data: bytes) -> int:
        self.sum.update(data)
        return self.file.write(data)


class Writer:
    def __init__(self, tar: tarfile.TarFile) -> None:
        self.tar = tar

    def add(self, name: str, content: bytes) -> None:
        self.add_file(name, io.BytesIO(content), len(content), time.time())

    def add_file(self, name: str, file: IO[bytes], size: int, modified: float) -> None:
        member = tarfile.TarInfo(name)
        member.size, member.mtime, member.mode = size, int(modified), 0o600
        self.tar.addfile(member, file)
        _forget_members(self.tar)


@contextmanager
def write_archive(path: Path) -> Iterator[Writer]:
    path.touch(mode=0o600)
    with path.open("wb", buffering=BLOCK) as file:
        summed = _Summed(file)
        with tarfile.TarFile(
            fileobj=cast(BinaryIO, summed), mode="w", format=tarfile.GNU_FORMAT, copybufsize=BLOCK
        ) as tar:
            writer = Writer(tar)
            writer.add(MARK, b"")
            yield writer
        file.write(summed.sum.hexdigest().encode())


def is_backup(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(MARK) + 1) == MARK.encode() + b"\0"


def verify(path: Path, progress: Callable[[float], None]) -> None:
    if not is_backup(path):
        raise UsageError(f"{path} is not a file that `skysift backup` wrote.")
    found, left = hashlib.sha256(), path.stat().st_size - SUM_BYTES
    with path.open("rb") as file:
        while left > 0 and (block := file.read(min(left, BLOCK))):
            found.update(block)
            left -= len(block)
            progress(file.tell())
        if file.read() != found.hexdigest().encode():
            raise UsageError(f"{path} is damaged or cut short. Copy it again, or use another.")


def unpack(path: Path, folder: Path, progress: Callable[[float], None]) -> None:
    """Plain files only, and all inside `folder`. Of two with one name, the later is kept."""
    with path.open("rb") as file, tarfile.TarFile(fileobj=file) as tar:
        while member := tar.next():
            _forget_members(tar)
            if member.type != tarfile.REGTYPE or {"", ".", ".."} & set(member.name.split("/")):
                raise UsageError(f"{member.name!r} in {path} could reach outside the home.")
            target = folder / member.name
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as copy:
                shutil.copyfileobj(cast(IO[bytes], tar.extractfile(member)), copy, BLOCK)
            os.utime(target, (member.mtime, member.mtime))
            progress(member.offset_data + member.size)


def _forget_members(tar: tarfile.TarFile) -> None:
    """It keeps a record of each, and a home may hold millions."""
    tar.members.clear()  # type: ignore[attr-defined]
