"""Files that arrive through the browser or the API."""

import shutil
from collections import Counter
from pathlib import Path, PurePosixPath
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.db import transaction

from annotation.core.assets import as_text
from annotation.core.models import Project, Upload
from annotation.core.workflow import workflow_of
from annotation.jobs.dispatch import enqueue
from annotation.jobs.runner import Run

MOST_REMARKS = 200
DEEPEST = 30  # folders


def begin(project: Project) -> Upload:
    if not workflow_of(project).joint_uploads:
        raise ValidationError(f"A {project.workflow} project takes its files one at a time.")
    upload = Upload.objects.create(project=project)
    upload.folder.mkdir(exist_ok=True)
    return upload


def receive(upload: Upload, file: TemporaryUploadedFile, path: str) -> None:
    """`path` is its place among the other files: folders may name classes."""
    parts = PurePosixPath((path or str(file.name)).replace("\\", "/").lstrip("/")).parts
    if upload.job_id:
        raise ValidationError("This upload has been finished. Begin another.")
    if not parts or ".." in parts or len(parts) > DEEPEST:
        raise ValidationError("The path must lead to a file inside the upload.")
    target = upload.folder.joinpath(*parts)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.exists():
            raise ValidationError("This upload already has a file of that name.")
        Path(file.temporary_file_path()).rename(target)
    except OSError as error:
        raise ValidationError(f"Cannot store it: {error.strerror}.") from error


@transaction.atomic
def finish(upload_id: int, *, add_classes: bool, station: str) -> Upload:
    upload = Upload.objects.select_for_update().get(pk=upload_id)
    if upload.job_id is None:
        upload.job = enqueue(
            f"{__name__}.import_upload", urgent=True, add_classes=add_classes, station=station
        )
        upload.save()
    return upload


def import_upload(run: Run, **options: Any) -> None:
    upload = Upload.objects.get(job=run.job)
    counts, remarks = Counter[str](), list[dict[str, str]]()
    workflow = workflow_of(upload.project)
    prepared = workflow.prepare_import(upload.project, options)
    for outcome in workflow.import_upload(upload.project, upload.folder, prepared, run.progress):
        counts["refused" if outcome.error else outcome.outcome] += 1
        if remark := outcome.error or outcome.details.get("warning"):
            kind = "error" if outcome.error else "warning"
            remarks.append({"file": as_text(outcome.file), "kind": kind, "text": as_text(remark)})
    with run.commit():
        upload.counts = counts
        upload.remarks = sorted(remarks, key=lambda remark: remark["kind"])[:MOST_REMARKS]
        upload.save()
    shutil.rmtree(upload.folder)
