"""Original files: taking them in by their content, and finding them again."""

import hashlib
import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from django.conf import settings

from annotation.core.files import writing
from annotation.core.models import Asset, Project


class OriginalMissing(Exception):
    def __init__(self) -> None:
        super().__init__(
            "the original file has been moved or changed: import it again from where it is now"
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
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def as_text(path: str | Path) -> str:
    """A path as a database can hold it, whatever bytes its name is made of."""
    return os.fsencode(path).decode(errors="replace")


def examine(path: Path) -> Original:
    """Hash a file that stays where it is."""
    # The folder is resolved and the name is not: a link's own name may hold the start time.
    path = path.parent.resolve() / path.name
    stat = path.stat()
    return Original(
        content_hash(path), as_text(path), os.fsencode(path), stat.st_size, stat.st_mtime_ns
    )


def keep(
    scratch: Path, name: str, transfer: Callable[[Path, Path], object] = shutil.move
) -> Original:
    """Bring a file of Skysift's own, such as an upload, into the home."""
    sha256 = content_hash(scratch)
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
    return f"/api/v1/projects/{project.slug}/images/{asset.sha256}/"
