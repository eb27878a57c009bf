"""Original files: taking them in by their content, and finding them again."""

import hashlib
import os
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.db import transaction

from annotation.core.files import writing
from annotation.core.models import Asset, Project
from annotation.core.workflow import Intake, workflow_of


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


def examine(path: Path) -> Original:
    """Hash a file that stays where it is."""
    # The folder is resolved and the name is not: a link's own name may hold the start time.
    path = path.parent.resolve() / path.name
    stat, location = path.stat(), os.fsencode(path)
    name = location.decode(errors="replace")
    return Original(content_hash(path), name, location, stat.st_size, stat.st_mtime_ns)


def keep_upload(project: Project, upload: TemporaryUploadedFile) -> Original:
    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as folder:
        # Under its own name, which Django has cut down to one harmless part, since the name helps
        # to tell a damaged video from a sidecar.
        path = Path(folder, str(upload.name).encode()[-255:].decode(errors="ignore"))
        Path(upload.temporary_file_path()).rename(path)
        if not workflow_of(project).wants(path):
            raise ValidationError(f"Not a file that a {project.workflow} project takes.")
        return keep(path)


def keep(scratch: Path) -> Original:
    """Move a file of Skysift's own, such as an upload, into the home."""
    sha256 = content_hash(scratch)
    location = Path("uploads", sha256[:2], sha256)
    path = settings.HOME / location
    if not path.exists():
        with writing(path) as draft:
            shutil.move(scratch, draft)
    stat = path.stat()
    return Original(sha256, scratch.name, os.fsencode(location), stat.st_size, stat.st_mtime_ns)


def add_file(project: Project, original: Original, prepared: Any) -> Intake:
    """Give a file to the project's workflow. The same content twice is one asset."""
    known = project.assets.filter(sha256=original.sha256).first()
    moved = known is not None and not is_intact(known)  # may read the file: not under a lock
    with transaction.atomic():
        asset, _ = project.assets.update_or_create(
            sha256=original.sha256,
            defaults=asdict(original) if moved else {},
            create_defaults=asdict(original),
        )
        return workflow_of(project).take(asset, prepared)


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
