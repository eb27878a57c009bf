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
    simulated: bool = False


def content_hash(path: Path) -> str:
    return _hash_of_first(path, sys.maxsize)


def _hash_of_first(path: Path, size: int) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(min(size, 1 << 20)):
            digest.update(chunk)
            size -= len(chunk)
            sign_of_life()  # gigabytes from a network share take minutes
    return digest.hexdigest()


def as_text(path: str | Path) -> str:
    """A path as a database can hold it, whatever bytes its name is made of."""
    return os.fsencode(path).decode(errors="replace")


def whole_path(path: Path) -> Path:
    """The folder is resolved and the name is not: a link's own name may hold its time."""
    return path.parent.resolve() / path.name


def examine(path: Path) -> Original:
    """Hash a file that stays where it is."""
    path = whole_path(path)
    stat = path.stat()
    return Original(
        content_hash(path), as_text(path), os.fsencode(path), stat.st_size, stat.st_mtime_ns
    )


def keep(
    scratch: Path,
    name: str,
    transfer: Callable[[Path, Path], object] = shutil.move,
    unless_in: Project | None = None,
) -> Original:
    """Bring a file of Skysift's own, such as an upload, into the home."""
    sha256 = content_hash(scratch)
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
    """`complete_asset` of each, with one query if none is known. Returns the grown ones' hashes."""
    namesakes = project.assets.filter(file__in=[original.file for original in originals])
    sizes = dict(namesakes.order_by("-size").values_list("file", "size"))
    longer = (one for one in originals if one.size > sizes.get(one.file, one.size))
    return {original.sha256 for original in longer if complete_asset(project, original)}


def complete_asset(project: Project, original: Original) -> bool:
    """If this file was imported while it was still being copied, make that asset the whole file.

    Its items keep their labels and pictures. Stored measures (.npz) are of the part, and go.
    """
    if project.assets.filter(sha256=original.sha256).exists():
        return False
    for part in project.assets.filter(file=original.file, size__lt=original.size):
        here = bytes(part.location) == original.location
        if here and _hash_of_first(part.path, part.size) == part.sha256:
            before = part.derived
            part.sha256 = original.sha256
            if before.exists():
                measures = shutil.ignore_patterns("*.npz")
                shutil.copytree(before, part.derived, ignore=measures, dirs_exist_ok=True)
            Asset.objects.filter(pk=part.pk).update(**asdict(original))
            shutil.rmtree(before, ignore_errors=True)
            return True
    return False


def is_intact(asset: Asset) -> bool:
    try:
        stat = asset.path.stat()
        if stat.st_size != asset.size:
            return False
        if stat.st_mtime_ns == asset.modified_ns:
            return True
        if content_hash(asset.path) != asset.sha256:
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
