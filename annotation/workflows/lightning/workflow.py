"""Lightning, as the shared parts see it."""

from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from django.db.models import OuterRef, QuerySet
from django.http import HttpRequest
from django.urls import reverse

from annotation.core.charts import Plot
from annotation.core.models import Box, Item, Project, derived_folder
from annotation.core.workflow import Feed, ItemPicture, Outcome, Row, Workflow
from annotation.workflows.feeds import watched
from annotation.workflows.lightning import cameras, pages, videos
from annotation.workflows.lightning.classes import GUIDE, NOTHING
from annotation.workflows.lightning.frame_labels import FrameLabels
from annotation.workflows.lightning.models import Camera, Sample, Video, time_at
from labeling.lightning.settings import METHODS
from labeling.media.folders import Found

Prepared = tuple[Camera, FrameLabels | None]


class Lightning(Workflow):
    name = "lightning"
    title = "Lightning"
    classes = GUIDE
    background = NOTHING
    fixed_classes = True  # tuning and the miss rate must know which are lightning
    feed_option = "camera"
    demo_job = f"{videos.TASKS}.simulate_demo"
    export_columns = (
        *("frame", "first", "last", "seconds", "time"),
        *("camera", "kind", "score", "pulse_box"),
    )
    identity_columns = ("frame",)
    boxes_note = "Each box is where screening found the pulse. No person drew or checked it."

    def add_import_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--labels", metavar="CSV", help="a table of file,frame,label")
        parser.add_argument("--add-classes", action="store_true", help="no effect: they are fixed")
        group = parser.add_argument_group("camera", "The settings given are saved on the camera.")
        group.add_argument("--camera", metavar="NAME", help="made if it is new")
        group.add_argument(
            "--name-pattern", help="the time in file names, as in %%d-%%m-%%Y_%%H%%M%%S"
        )
        group.add_argument("--time-zone", help="of the time in file names, as in Asia/Shanghai")
        group.add_argument("--method", choices=METHODS, help="how to screen")

    def prepare_import(self, project: Project, options: Mapping[str, Any]) -> Prepared:
        keys = "name_pattern", "time_zone", "method"
        changes = {key: options[key] for key in keys if options.get(key) is not None}
        table = FrameLabels(project, str(options["labels"])) if options.get("labels") else None
        return cameras.camera_named(
            project, options.get("camera") or Camera.DEFAULT, changes
        ), table

    def import_files(
        self,
        project: Project,
        files: Sequence[Found],
        prepared: Prepared,
        progress: Callable[[float], None],
    ) -> Iterator[Outcome]:
        return videos.import_videos(*prepared, files, progress)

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
                "picture": f"{video.pictures}tsc-{sample.frame}.jpg",
                "thumbnail": f"{video.pictures}thumbnail-{sample.frame}.jpg",
                "page": f"{reverse('video', args=(project.slug, video.pk))}#{sample.frame}",
                "file": video.asset.name,
                "time": time_at(video.started, sample.seconds),
                **{key: getattr(video, key) for key in ("width", "height", "frames")},
                **{key: getattr(sample, key) for key in ("frame", "first", "last", "box", "trace")},
            }
        return views

    def export(self, items: QuerySet[Item]) -> Iterator[Sequence[Any]]:
        for *span, seconds, named, tagged, camera, kind, score, box in _samples(items).values_list(
            *("frame", "first", "last", "seconds", "video__named_start", "video__tagged_start"),
            *("video__camera__name", "kind", "score", "box"),
        ):
            time = time_at(named or tagged, seconds)
            yield *span, round(seconds, 4), time, camera, kind, score, box

    def pictures(self, items: QuerySet[Item]) -> Iterator[ItemPicture]:
        for pk, project, sha256, frame in _samples(items).values_list(
            "pk", "video__project", "video__asset__sha256", "frame"
        ):
            path = Path(derived_folder(project, sha256), f"tsc-{frame}.png")
            yield ItemPicture(pk, f"{sha256}-{frame}", path, ".png")

    def boxes_in(self, row: Row) -> Sequence[Box]:
        # An audit sample's box is round a change that screening itself did not believe in.
        return [row["pulse_box"]] if row["kind"] == Sample.Kind.PULSE else []

    def plots(
        self, project: Project, rows: Iterable[Row], progress: Callable[[float], None]
    ) -> list[Plot]:
        from annotation.workflows.lightning.plots import card_plots

        return card_plots(rows, partial(self.frozen_pictures, project), progress)

    def feeds(self, project: Project) -> list[Feed]:
        latest = Video.objects.filter(camera=OuterRef("pk")).order_by("-pk")
        return watched(project.cameras.all(), latest.values("asset__added"), "video__camera")

    def acceptable(self, items: QuerySet[Item]) -> QuerySet[Item]:
        # The estimate of what screening missed must rest on people's labels.
        return items.exclude(sample__kind=Sample.Kind.AUDIT)


def _samples(items: QuerySet[Item]) -> QuerySet[Sample]:
    return Sample.objects.filter(item__in=items).order_by("pk")
