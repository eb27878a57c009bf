"""Taking videos in, and asking for their screening. Nothing here decodes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.db import transaction

from annotation.core.assets import Original, complete_assets, examine, keep, register_assets
from annotation.core.models import Asset, Project
from annotation.core.reading import read_each
from annotation.core.workflow import Outcome
from annotation.jobs.dispatch import enqueue, enqueue_many
from annotation.jobs.models import Job
from annotation.workflows.lightning.frame_labels import FrameLabels
from annotation.workflows.lightning.models import Camera, Video
from labeling.batches import batches
from labeling.media.folders import Found
from labeling.media.tables import TableError

TASKS = "annotation.workflows.lightning.tasks"
BATCH = 50  # videos saved in one transaction


@dataclass(frozen=True)
class Arrival:
    original: Original
    labels: dict[str, int] = field(default_factory=dict)  # by frame number


def import_videos(
    camera: Camera,
    table: FrameLabels | None,
    files: Sequence[Found],
    progress: Callable[[float], None],
) -> Iterator[Outcome]:
    from labeling.media.video import is_video_candidate

    def read(found: Found) -> Arrival | Outcome:
        return Arrival(examine(Path(found.path)))

    def labelled(found: Found, result: Arrival | Outcome) -> Arrival | Outcome:
        try:
            if table and isinstance(result, Arrival):
                return Arrival(result.original, table.take(Path(found.path)))
        except TableError as error:
            return Outcome(found.path, error=f"in the labels table, {error}")
        return result

    hashed = read_each(files, is_video_candidate, read, progress)
    for batch in batches(zip(files, hashed, strict=True), BATCH):
        results = [labelled(*pair) for pair in batch]
        added = iter(add_videos(camera, [one for one in results if isinstance(one, Arrival)]))
        for (found, _), result in zip(batch, results, strict=True):
            yield result if isinstance(result, Outcome) else _outcome(found, camera, *next(added))
    if table:
        yield from (Outcome(table.name, error=why) for why in table.untaken())


def _outcome(found: Found, camera: Camera, video: Video, outcome: str) -> Outcome:
    elsewhere = video.camera_id != camera.pk
    details = {"warning": f"it stays with the camera {video.camera}"} if elsewhere else {}
    job = video.job if video.job.unfinished else None
    return Outcome(found.path, outcome, details=details, job=job)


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


def add_video(camera: Camera, original: Original) -> tuple[Video, str]:
    return add_videos(camera, [Arrival(original)])[0]


def add_videos(camera: Camera, arrivals: Sequence[Arrival]) -> list[tuple[Video, str]]:
    """Each one's video, and whether it was added or a duplicate."""
    originals = [arrival.original for arrival in arrivals]
    grown = complete_assets(camera.project, originals)
    assets = register_assets(camera.project, originals)
    ids = [asset.pk for asset in assets.values()]
    results, new = [], []
    with transaction.atomic():
        list(Asset.objects.filter(pk__in=ids).select_for_update(no_key=True).order_by("pk"))
        known = Video.objects.filter(asset__in=ids).select_related("job", "camera", "asset")
        videos = {video.asset_id: video for video in known}
        for arrival in arrivals:
            asset = assets[arrival.original.sha256]
            if video := videos.get(asset.pk):
                has_grown = asset.sha256 in grown
                grown.discard(asset.sha256)
                if video.pk:
                    _meet_again(video, arrival.labels or video.imported_labels, has_grown)
                results.append((video, "added" if has_grown else "duplicate"))
            else:
                video = videos[asset.pk] = Video(project=camera.project, asset=asset, camera=camera)
                video.named_start = camera.start_in(asset.name)
                new.append(video)
                results.append((video, "added"))
            video.imported_labels = arrival.labels or video.imported_labels
        for video, job in zip(new, enqueue_many(f"{TASKS}.screen_video", len(new)), strict=True):
            video.job = job
        Video.objects.bulk_create(new)
    return results


def _meet_again(video: Video, labels: dict[str, int], grown: bool) -> None:
    """It is screened again only if it has changed, or had failed."""
    relabelled = labels != video.imported_labels
    if relabelled:
        video.imported_labels = labels
        video.save(update_fields=["imported_labels"])
    # A file that was moved under a name with no time keeps the time that it had.
    rename_start(video, video.camera.start_in(video.asset.name) or video.named_start)
    if grown or relabelled or video.job.state == Job.State.FAILED:
        screen_again(video.pk, remeasure=grown or video.job.arguments.get("remeasure", False))
        video.refresh_from_db()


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
    # Its failure is now history, and leaves the status page.
    Job.objects.filter(pk=video.job_id, state=Job.State.FAILED).update(state=Job.State.CANCELLED)
    # A job under way finds on finishing that it is no longer the video's, and saves nothing.
    video.job = enqueue(f"{TASKS}.screen_video", remeasure=remeasure)
    video.save(update_fields=["job"])
