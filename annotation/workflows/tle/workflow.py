"""TLE images, as the shared parts see them."""

from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest

from annotation.core.assets import OriginalMissing, original_path, pictures_address
from annotation.core.contents import cameras_of
from annotation.core.models import Box, Item, Prediction, Project, State
from annotation.core.workflow import Feed, ItemPicture, Outcome, Workflow
from annotation.core.zips import Importing, import_uploaded, import_with_zips
from annotation.workflows.tle.captions import Captions
from annotation.workflows.tle.classes import GUIDE, NO_TLE
from annotation.workflows.tle.images import fits
from annotation.workflows.tle.models import TleImage
from labeling.media.folders import Found
from labeling.media.tables import TableError

LATEST_SHOWN = 12


class Tle(Workflow):
    name = "tle"
    title = "TLE"
    classes = GUIDE
    background = NO_TLE
    joint_uploads = True
    feed_option = "station"
    demo_job = "annotation.workflows.tle.tasks.simulate_demo"
    export_columns = ("width", "height", "station", "time")

    def add_import_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add(
            "--labels",
            metavar="FILE",
            help="a table of file,label, Label Studio's JSON or COCO; else folders name classes",
        )
        add("--add-classes", action="store_true", help="add classes that the project lacks")
        add("--station", metavar="NAME", help="for images whose station the table does not give")

    def prepare_import(self, project: Project, options: Mapping[str, Any]) -> Captions:
        captions = Captions(project, bool(options.get("add_classes")), options.get("station") or "")
        if table := options.get("labels"):
            try:
                captions.read(Path(table), str(table))
            except TableError as error:
                raise ValidationError(f"{table}: {error}") from error
        return captions

    def import_files(
        self,
        project: Project,
        files: Sequence[Found],
        prepared: Captions,
        progress: Callable[[float], None],
    ) -> Iterator[Outcome]:
        return _importing(prepared, progress, partial(import_with_zips, files))

    def import_upload(
        self, project: Project, folder: Path, prepared: Captions, progress: Callable[[float], None]
    ) -> Iterator[Outcome]:
        return _importing(prepared, progress, partial(import_uploaded, folder))

    def overview(self, request: HttpRequest, project: Project) -> dict[str, Any]:
        latest = project.items.select_related("label").order_by("-pk")[:LATEST_SHOWN]
        views = self.show(project, [item.pk for item in latest])
        return {"images": [(item, views[item.pk]) for item in latest]}

    def show(self, project: Project, item_ids: Sequence[int]) -> dict[int, dict[str, Any]]:
        views = {}
        images = TleImage.objects.filter(pk__in=item_ids).select_related("asset", "item")
        proposed = Prediction.objects.filter(item__in=item_ids, hidden=False)
        boxes = dict(proposed.values_list("item", "box"))
        for image in images:
            pictures, item = pictures_address(project, image.asset), image.item
            box = boxes.get(item.pk) if item.state == State.WAITING else None
            around = ",".join(map(str, item.boxes[0] if item.boxes else box or ()))
            views[image.pk] = {
                "pictures": pictures,
                "picture": f"{pictures}picture.jpg",
                "thumbnail": f"{pictures}thumbnail.jpg" + (around and f"?box={around}"),
                "file": image.asset.name,
                "time": image.time and image.time.isoformat("T", "milliseconds"),
                **{key: getattr(image, key) for key in ("width", "height", "station")},
            }
        return views

    def feeds(self, project: Project) -> list[Feed]:
        feeds = []
        for station in cameras_of(project):
            last = project.items.filter(camera=station).select_related("asset").latest("pk")
            feeds.append(Feed(station, last.asset.added, 0, None))
        return feeds

    def export(self, items: QuerySet[Item]) -> Iterator[Sequence[Any]]:
        for width, height, station, time in _images(items).values_list(*self.export_columns):
            yield width, height, station, time and time.isoformat("T", "milliseconds")

    def pictures(self, items: QuerySet[Item]) -> Iterator[ItemPicture]:
        from annotation.core.pictures import picture_file
        from labeling.media.image import ImageError

        for image in _images(items).select_related("asset"):
            asset, suffix = image.asset, image.plain_suffix
            try:
                path = original_path(asset) if suffix else picture_file(asset, "picture", "png")
            except (OriginalMissing, ImageError):
                path = None
            yield ItemPicture(image.pk, asset.sha256, path, suffix or ".png")

    def check_boxes(self, item_ids: Sequence[int], boxes: Sequence[Box]) -> None:
        for image in TleImage.objects.filter(pk__in=item_ids):
            if not all(min(box[2:]) > 0 and fits(box, image.width, image.height) for box in boxes):
                raise ValidationError("A box must have a size, and lie inside its picture.")


def _importing(
    captions: Captions,
    progress: Callable[[float], None],
    walk: Callable[[Importing], Iterator[Outcome]],
) -> Iterator[Outcome]:
    from annotation.workflows.tle.importing import ImageImport

    images = ImageImport(captions, progress)
    yield from walk(images.take)
    yield from images.leftovers()


def _images(items: QuerySet[Item]) -> QuerySet[TleImage]:
    return TleImage.objects.filter(item__in=items).order_by("pk")
