"""Lightning, as the shared parts see it."""

from argparse import ArgumentParser
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest

from annotation.core.models import Asset, Item, Project, Role, derived_folder
from annotation.core.workflow import ExportRow, Intake, Workflow
from annotation.jobs.dispatch import enqueue
from annotation.workflows.lightning import cameras, classes, pages, videos
from annotation.workflows.lightning.models import Camera, Sample, time_at
from labeling.lightning.settings import METHODS

DEMO_AUDIT_PERCENT = 20  # with a handful of videos, the usual share would draw nothing


class Lightning(Workflow):
    name = "lightning"
    title = "Lightning"
    classes = classes.GUIDE
    labelled_by = Role.ANNOTATOR
    urls = "annotation.workflows.lightning.urls"
    export_columns = ("frame", "first", "last", "seconds", "time", "camera", "kind", "score")

    def add_import_arguments(self, parser: ArgumentParser) -> None:
        group = parser.add_argument_group("camera", "The settings given are saved on the camera.")
        group.add_argument("--camera", metavar="NAME", help="made if it is new")
        group.add_argument(
            "--name-pattern", help="the time in file names, as in %%d-%%m-%%Y_%%H%%M%%S"
        )
        group.add_argument("--time-zone", help="of the time in file names, as in Asia/Shanghai")
        group.add_argument("--method", choices=METHODS, help="how to screen")

    def prepare_import(self, project: Project, options: Mapping[str, Any]) -> Camera:
        keys = "name_pattern", "time_zone", "method"
        changes = {key: options[key] for key in keys if options.get(key) is not None}
        return cameras.camera_named(project, options.get("camera") or Camera.DEFAULT, changes)

    def wants(self, path: Path) -> bool:
        from labeling.media.video import is_video_candidate

        return is_video_candidate(path)

    def take(self, asset: Asset, prepared: Camera) -> Intake:
        return videos.take_video(asset, prepared)

    def start_demo(self, project: Project) -> None:
        camera = cameras.camera_named(project, "simulator", {"audit_percent": DEMO_AUDIT_PERCENT})
        enqueue(f"{videos.TASKS}.simulate_demo", camera=camera.pk)

    def overview(self, request: HttpRequest, project: Project) -> dict[str, Any]:
        return pages.overview(request, project)

    def show(self, project: Project, item_ids: Sequence[int]) -> dict[int, dict[str, Any]]:
        samples = Sample.objects.filter(pk__in=item_ids).select_related("video__asset")
        views = {}
        for sample in samples.defer("video__candidates").order_by("frame"):
            video = sample.video
            video.project = project
            # Neither kind nor score is sent: an audit sample must look like any pulse.
            views[sample.pk] = {
                "pictures": video.pictures,
                "page": f"/projects/{project.slug}/videos/{video.pk}/#{sample.frame}",
                "file": video.asset.name,
                "time": time_at(video.started, sample.seconds),
                **{key: getattr(video, key) for key in ("width", "height", "frames")},
                **{key: getattr(sample, key) for key in ("frame", "first", "last", "box", "trace")},
            }
        return views

    def export(self, items: QuerySet[Item]) -> Iterator[ExportRow]:
        for row in (
            Sample.objects.filter(item__in=items)
            .order_by("pk")
            .values_list(
                *("frame", "first", "last", "seconds", "kind", "score"),
                *("video__named_start", "video__tagged_start", "video__camera__name"),
                *("video__project", "video__asset__sha256"),
            )
        ):
            frame, first, last, seconds, kind, score, named, tagged, camera, project, sha256 = row
            time = time_at(named or tagged, seconds)
            values = frame, first, last, round(seconds, 4), time, camera, kind, score
            columns = dict(zip(self.export_columns, values, strict=True))
            yield ExportRow(columns, f"{derived_folder(project, sha256)}/tsc-{frame}.png")
