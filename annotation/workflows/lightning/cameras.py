"""Changing a camera, and carrying the change to the videos it has already made."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from annotation.core.models import Project
from annotation.jobs.dispatch import enqueue
from annotation.jobs.runner import Run
from annotation.workflows.feeds import change_feed
from annotation.workflows.lightning.models import Camera, Video
from annotation.workflows.lightning.tuning import scores_of
from annotation.workflows.lightning.videos import rename_start, screen_again
from labeling.batches import batches

# Method, mask and merging are absent: they need decoding, so an admin asks for that separately.
CARRIED = ("name_pattern", "time_zone", "tuned", "audit_percent")
BATCH = 500


@transaction.atomic
def camera_named(project: Project, name: str, changes: Mapping[str, Any]) -> Camera:
    """The project's camera of that name, made if it is new."""
    project.lock()
    camera = project.cameras.filter(name=name).first() or Camera(project=project, name=name)
    return change_camera(camera, changes) if changes or not camera.pk else camera


@transaction.atomic
def change_camera(camera: Camera, changes: Mapping[str, Any]) -> Camera:
    carry = any(changes[key] != getattr(camera, key) for key in CARRIED if key in changes)
    change_feed(camera, changes)
    if carry and camera.videos.exists():
        enqueue(f"{__name__}.update_videos", urgent=True, camera=camera.pk)
    return camera


def remeasure_videos(camera: Camera) -> None:
    enqueue(f"{__name__}.update_videos", urgent=True, camera=camera.pk, remeasure=True)


def outdated(camera: Camera) -> QuerySet[Video]:
    """Its videos that were screened with another method, mask or merging."""
    return camera.videos.exclude(measured_with__in=["", camera.options_digest])


def update_videos(run: Run, camera: int, remeasure: bool = False) -> None:
    """A job. It queues only the videos whose result changes."""
    settings = Camera.objects.get(pk=camera)
    ids = list(settings.videos.order_by("pk").values_list("pk", flat=True))
    for number, batch in enumerate(batches(ids, BATCH)):
        run.progress(number * BATCH / len(ids))
        for video in Video.objects.filter(pk__in=batch).select_related("asset", "job"):
            rename_start(video, settings.start_in(video.asset.name))
            if remeasure and video.measured_with != settings.options_digest:
                screen_again(video.pk, remeasure=True)
            elif video.job.unfinished or _judged_otherwise(video, settings):
                screen_again(video.pk)


def _judged_otherwise(video: Video, camera: Camera) -> bool:
    if not video.verdict:
        return False
    pulses = scores_of(video).passing(camera.thresholds_for(video.method))
    return pulses != video.pulses or video.audit_percent != camera.audit_percent
