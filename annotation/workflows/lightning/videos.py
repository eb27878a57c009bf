"""Taking videos in, and asking for their screening. Nothing here decodes."""

from django.db import transaction

from annotation.core.models import Asset
from annotation.core.workflow import Intake
from annotation.jobs.dispatch import enqueue
from annotation.jobs.models import Job
from annotation.workflows.lightning.models import Camera, Video

TASKS = "annotation.workflows.lightning.tasks"


def take_video(asset: Asset, camera: Camera) -> Intake:
    video = Video.objects.filter(asset=asset).select_related("job").first()
    if video is None:
        job = enqueue(f"{TASKS}.screen_video")
        Video.objects.create(
            project=asset.project,
            asset=asset,
            camera=camera,
            job=job,
            named_start=camera.start_in(asset.name),
        )
        return Intake(added=True, job=job)
    if video.job.state == Job.State.FAILED:
        screen_again(video.pk, **video.job.arguments)
        video.refresh_from_db()
    return Intake(added=False, job=video.job)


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
