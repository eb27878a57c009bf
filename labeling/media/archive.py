"""Unpacking a zip from anyone: plain files only, inside one folder, within limits."""

import contextlib
import errno
import filecmp
import io
import shutil
import stat
import uuid
import zipfile
import zlib
from pathlib import Path, PureWindowsPath

MAX_ENTRIES = 100_000
MAX_INDEX_BYTES = 32_000_000  # the list of entries, which is read whole before it can be counted
MAX_NAME, MAX_FOLDERS = 1000, 30  # characters, and folders within folders
MAX_BYTES = 50 * 10**9
# Pictures shrink a few times at most. Past the allowance, a far higher ratio means a zip bomb.
MAX_RATIO, ALLOWANCE = 100, 10**9

SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")  # the second begins an empty zip
DOCUMENTS = frozenset({".xlsx", ".xlsm", ".docx", ".pptx", ".ods", ".odt", ".odp", ".numbers"})
# Python cannot bound the memory that bzip2 and LZMA take, and no desktop writes them by default.
METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
ENCRYPTED, UTF8_NAME = 0x1, 0x800  # an entry's flags
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError)
TOO_MANY = f"it holds more than {MAX_ENTRIES:,} entries: split it"


class ArchiveError(Exception):
    """Why a zip cannot be unpacked, in a user's words."""


class _EntryError(Exception):
    """Why one entry is left out."""


def is_zip(path: str | Path) -> bool:
    """By content, so true of a zip cut short, but not of the office documents that are zips."""
    try:
        with Path(path).open("rb") as file:
            return file.read(4) in SIGNATURES and Path(path).suffix.lower() not in DOCUMENTS
    except OSError:
        return False


def unpack(path: str | Path, folder: str | Path) -> list[str]:
    """Write the zip's files under `folder`, and say which were left out and why.

    A file appears only when whole, and none is overwritten, so a second run finishes a first.
    """
    root, problems = Path(folder).resolve(), []
    try:
        with _BoundedFile(path) as file, zipfile.ZipFile(file) as archive:
            root.mkdir(parents=True, exist_ok=True)
            _check_limits(archive.infolist(), Path(path).stat().st_size, root)
            for entry in archive.infolist():
                name = _name(entry)
                if name.endswith("/") or "__MACOSX" in name.split("/"):
                    continue
                try:
                    _extract(archive, entry, _target(root, name))
                except _EntryError as error:
                    problems.append(f"{name}: {error}")
    except DAMAGE as error:
        raise ArchiveError("the zip is damaged or cut short: copy it again") from error
    except OSError as error:
        raise ArchiveError(f"cannot unpack it: {error.strerror}") from error
    return problems


class _BoundedFile(io.FileIO):
    """Refuses the one large read, of the index, whatever count of entries the zip claims."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > MAX_INDEX_BYTES:
            raise ArchiveError(TOO_MANY)
        return super().read(size)


def _check_limits(entries: list[zipfile.ZipInfo], packed: int, root: Path) -> None:
    """A stated size that is too small gains nothing: reading stops there and fails its checksum."""
    if len(entries) > MAX_ENTRIES:
        raise ArchiveError(TOO_MANY)
    total = sum(entry.file_size for entry in entries)
    if total > MAX_BYTES:
        raise ArchiveError(f"it unpacks to more than {MAX_BYTES // 10**9} GB: split it")
    if total > max(ALLOWANCE, MAX_RATIO * packed):
        raise ArchiveError(f"it unpacks to more than {MAX_RATIO} times its own size")
    if total > shutil.disk_usage(root).free:
        raise ArchiveError(
            f"unpacking it needs {total / 10**9:.1f} GB, more than the disk has free"
        )


def _name(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & UTF8_NAME:
        with contextlib.suppress(UnicodeError):  # macOS writes UTF-8 without saying so
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def _target(root: Path, name: str) -> Path:
    target = root / name
    climbs = PureWindowsPath(name).anchor or ".." in name.split("/")
    if len(name) > MAX_NAME or name.count("/") > MAX_FOLDERS:
        raise _EntryError("its name is too long")
    if climbs or root not in target.resolve().parents:
        raise _EntryError("its name leads outside the folder")
    return target


def _extract(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, target: Path) -> None:
    if stat.S_IFMT(entry.external_attr >> 16) == stat.S_IFLNK:
        raise _EntryError("it is a link, not a file")
    if entry.flag_bits & ENCRYPTED:
        raise _EntryError("it needs a password: zip it again without one")
    if entry.compress_type not in METHODS:
        raise _EntryError("its compression is unusual: zip it again with Deflate")
    partial = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with archive.open(entry) as source, partial.open("xb") as copy:
            shutil.copyfileobj(source, copy)
        if not target.exists():
            partial.rename(target)
        elif not filecmp.cmp(partial, target, shallow=False):
            raise _EntryError("another file has the same name")
    except DAMAGE as error:
        raise _EntryError("it is damaged") from error
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise _EntryError(f"cannot unpack it: {error.strerror}") from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
