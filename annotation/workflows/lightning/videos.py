"""Taking videos in, and asking for their screening. Nothing here decodes."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.db import transaction

from annotation.core.assets import Original, complete_asset, examine, keep, register_assets
from annotation.core.models import Asset, Project
from annotation.core.reading import read_each
from annotation.core.workflow import Outcome
from annotation.jobs.dispatch import enqueue
from annotation.jobs.models import Job
from annotation.workflows.lightning.frame_labels import FrameLabels
from annotation.workflows.lightning.models import Camera, Video
from labeling.media.folders import Found
from labeling.media.tables import TableError

TASKS = "annotation.workflows.lightning.tasks"


def import_videos(
    camera: Camera,
    table: FrameLabels | None,
    files: Sequence[Found],
    progress: Callable[[float], None],
) -> Iterator[Outcome]:
    from labeling.media.video import is_video_candidate

    hashed = read_each(files, is_video_candidate, lambda found: examine(Path(found.path)), progress)
    for found, original in zip(files, hashed, strict=True):
        if isinstance(original, Outcome):
            yield original
            continue
        try:
            labels = table.take(Path(found.path)) if table else {}
        except TableError as error:
            yield Outcome(found.path, error=f"in the labels table, {error}")
            continue
        video, outcome = add_video(camera, original, labels)
        details = (
            {"warning": f"it stays with the camera {video.camera}"}
            if video.camera != camera
            else {}
        )
        yield Outcome(
            found.path, outcome, details=details, job=video.job if video.job.unfinished else None
        )
    if table:
        yield from (Outcome(table.name, error=why) for why in table.untaken())


def keep_upload(project: Project, upload: TemporaryUploadedFile) -> Original:
    from labeling.media.video import is_video_candidate

    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as folder:
        # Under its own name, which Django has cut down to one harmless part, since the name helps
        # to tell a damaged video from a sidecar.
        path = Path(folder, str(upload.name).encode()[-255:].decode(errors="ignore"))
        Path(upload.temporary_file_path()).rename(path)
        if not is_video_candidate(path):
            raise ValidationError("Not a video.")
        return keep(path, path.name, unless_in=project)


def add_video(
    camera: Camera, original: Original, labels: dict[str, int] | None = None
) -> tuple[Video, str]:
    """The video, and whether it was added or a duplicate. One that had failed is tried again."""
    grown = complete_asset(camera.project, original)
    asset = register_assets(camera.project, [original])[original.sha256]
    with transaction.atomic():
        Asset.objects.select_for_update(no_key=True).get(pk=asset.pk)
        video = Video.objects.filter(asset=asset).select_related("job").first()
        if video is None:
            video = Video.objects.create(
                project=camera.project,
                asset=asset,
                camera=camera,
                job=enqueue(f"{TASKS}.screen_video"),
                named_start=camera.start_in(asset.name),
                imported_labels=labels or {},
            )
            return video, "added"
        labels = labels or video.imported_labels
        changed = grown or labels != video.imported_labels
        video.imported_labels = labels
        video.save(update_fields=["imported_labels"])
        rename_start(video, video.camera.start_in(asset.name))
        if changed or video.job.state == Job.State.FAILED:
            screen_again(video.pk, remeasure=grown or video.job.arguments.get("remeasure", False))
            video.refresh_from_db()
        return video, "added" if grown else "duplicate"


def rename_start(video: Video, named: datetime | None) -> None:
    """Take the start that its name now gives."""
    if named != video.named_start:
        video.named_start = named
        with transaction.atomic():
            video.save(update_fields=["named_start"])
            video.date_items()


@transaction.atomic
def screen_again(video_id: int, *, remeasure: bool = False) -> None:
    """Judge a video by its camera's thresholds; with `remeasure`, by its method and mask too."""
    video = Video.objects.select_for_update().get(pk=video_id)
    if video.job.state == Job.State.QUEUED and not remeasure:
        return
    if video.job.unfinished:
        remeasure |= video.job.arguments.get("remeasure", False)
    # A job under way finds on finishing that it is no longer the video's, and saves nothing.
    video.job = enqueue(f"{TASKS}.screen_video", remeasure=remeasure)
    video.save(update_fields=["job"])
