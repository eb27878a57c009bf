"""Original files: taking them in by their content, and finding them again."""

import hashlib
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from django.conf import settings

from annotation.core.models import Asset, Project
from labeling.files import writing
from labeling.media.isolation import sign_of_life

CHUNK = 1 << 20  # bytes


class OriginalMissing(Exception):
    def __init__(self) -> None:
        super().__init__(
            "the original file has been moved or changed: search for it on the Folders page, "
            "or import it again from where it is now"
        )


@dataclass(frozen=True)
class Original:
    sha256: str
    file: str
    location: bytes
    size: int
    modified_ns: int
    zeros: int = 0
    simulated: bool = False


def _digest(path: Path, size: int = sys.maxsize, padding: int = 0) -> tuple[str, int]:
    """The hash of a file's first bytes, padded with zeros, and how many zeros they end in."""
    digest, zeros = hashlib.sha256(), 0
    with path.open("rb") as file:
        while chunk := file.read(min(size, CHUNK)):
            digest.update(chunk)
            size -= len(chunk)
            filled = len(chunk.rstrip(b"\0"))
            zeros = len(chunk) - filled + (0 if filled else zeros)
            sign_of_life()  # gigabytes from a network share take minutes
    for left in range(padding, 0, -CHUNK):
        digest.update(bytes(min(left, CHUNK)))
    return digest.hexdigest(), zeros


def as_text(path: str | Path) -> str:
    """A path as a database can hold it, whatever bytes its name is made of."""
    return os.fsencode(path).decode(errors="replace")


def whole_path(path: Path) -> Path:
    """The folder is resolved and the name is not: a link's own name may hold its time."""
    return path.parent.resolve() / path.name


def examine(path: Path) -> Original:
    """Hash a file that stays where it is."""
    path = whole_path(path)
    stat, (sha256, zeros) = path.stat(), _digest(path)
    return Original(sha256, as_text(path), os.fsencode(path), stat.st_size, stat.st_mtime_ns, zeros)


def keep(
    scratch: Path,
    name: str,
    transfer: Callable[[Path, Path], object] = shutil.move,
    unless_in: Project | None = None,
) -> Original:
    """Bring a file of Skysift's own, such as an upload, into the home."""
    sha256, _ = _digest(scratch)
    known = unless_in.assets.filter(sha256=sha256).first() if unless_in else None
    if known and is_intact(known):
        return Original(sha256, known.file, bytes(known.location), known.size, known.modified_ns)
    location = Path("uploads", sha256[:2], sha256)
    path = settings.HOME / location
    if not path.exists():
        with writing(path) as draft:
            transfer(scratch, draft)
    stat = path.stat()
    return Original(sha256, as_text(name), os.fsencode(location), stat.st_size, stat.st_mtime_ns)


def register_assets(project: Project, originals: Sequence[Original]) -> dict[str, Asset]:
    """The assets by hash. Known content is one asset, which follows its file if that has moved."""
    first = {original.sha256: original for original in reversed(originals)}
    assets = Asset.objects.filter(project=project, sha256__in=first)
    for asset in assets:
        original = first.pop(asset.sha256)
        if not is_intact(asset):
            Asset.objects.filter(pk=asset.pk).update(**asdict(original))
    new = (Asset(project=project, **asdict(original)) for original in reversed(first.values()))
    Asset.objects.bulk_create(new, ignore_conflicts=True)  # another import may be beside this one
    return {asset.sha256: asset for asset in assets.all()}


def complete_assets(project: Project, originals: Sequence[Original]) -> set[str]:
    """Where a file was imported while still being copied, make that asset the whole file.

    Returns their hashes. Their items keep their labels and pictures.
    """
    by_location = {original.location: original for original in originals}
    grown = set()
    for part in project.assets.filter(file__in=[original.file for original in originals]):
        whole = by_location.get(bytes(part.location))
        if not whole or whole.sha256 == part.sha256:
            continue
        if not project.assets.filter(sha256=whole.sha256).exists() and _began_as(whole, part):
            before, part.sha256 = part.derived, whole.sha256
            if before.exists():
                measures = shutil.ignore_patterns("*.npz")  # they are of the part
                shutil.copytree(before, part.derived, ignore=measures, dirs_exist_ok=True)
            Asset.objects.filter(pk=part.pk).update(**asdict(whole))
            shutil.rmtree(before, ignore_errors=True)
            grown.add(whole.sha256)
    return grown


def _began_as(whole: Original, part: Asset) -> bool:
    """Some copiers set a file's whole size aside, and its end is zeros until they reach it."""
    filled = part.size - part.zeros
    longer = filled < whole.size - whole.zeros or part.size < whole.size
    try:
        return longer and _digest(part.path, filled, part.zeros)[0] == part.sha256
    except OSError:
        return False


def is_intact(asset: Asset) -> bool:
    try:
        stat = asset.path.stat()
        if stat.st_size != asset.size:
            return False
        if stat.st_mtime_ns == asset.modified_ns:
            return True
        if _digest(asset.path)[0] != asset.sha256:
            return False
    except OSError:
        return False
    Asset.objects.filter(pk=asset.pk).update(modified_ns=stat.st_mtime_ns)
    return True


def original_path(asset: Asset) -> Path:
    """Cameras reuse names, so what lies at the path now may be other footage."""
    if not is_intact(asset):
        raise OriginalMissing
    return asset.path


def is_original(path: Path) -> bool:
    """Whether this very file, under any of its names, is some project's original."""
    alike = Asset.objects.filter(size=path.stat().st_size)
    return any(asset.path.exists() and asset.path.samefile(path) for asset in alike)


def pictures_address(project: Project, asset: Asset) -> str:
    """Where the API serves a still image's pictures."""
    return f"{project.api}images/{asset.sha256}/"
