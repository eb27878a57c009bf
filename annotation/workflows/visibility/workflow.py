"""Visibility, as the shared parts see it."""

from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from django.db.models import OuterRef, Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from annotation.core.assets import pictures_address
from annotation.core.models import Box, Item, Project, Role
from annotation.core.workflow import Balance, Feed, ItemPicture, Outcome, OwnFile, Row, Workflow
from annotation.core.zips import Importing, import_uploaded, import_with_zips
from annotation.workflows.feeds import watched
from annotation.workflows.visibility import exporting, pages, preparing
from annotation.workflows.visibility.models import (
    CLASS_OF,
    CNN,
    PATCH_PIXELS,
    Scan,
    Sighting,
)
from labeling.media.folders import Found
from labeling.visibility.records import OBSCURED, VISIBLE

# Tens of thousands of landmarks come each day, and old ones are not judged again.
PREDICTED_FOR = timedelta(days=2)
# The paper drew about 1,000 landmarks for each month of the year, from all its years together.
BY_MONTH = Balance("month", "1:1 in each month", lambda row: f"Month {row['time'][5:7]}", most=500)

Progress = Callable[[float], None]


class Visibility(Workflow):
    name = "visibility"
    title = "Visibility"
    classes = {
        CLASS_OF[VISIBLE]: "It can be seen and recognised.",
        CLASS_OF[OBSCURED]: "Fog, haze or precipitation hides it.",
    }
    background = CLASS_OF[OBSCURED]
    fixed_classes = True
    labelled_by = Role.OBSERVER
    shared_units = True
    joint_uploads = True
    feed_option = "station"
    demo_job = "annotation.workflows.visibility.demo.simulate"
    own_format = (
        "xml",
        "Observation XML",
        "A zip of scans with their pictures, which imports back.",
    )
    export_columns = (
        *("station", "time", "direction", "landmark", "distance"),
        *("landmark_box", "use", "view_size", "shift"),
    )
    identity_columns = ("time", "direction", "landmark")
    boxes_note = "Each box is a visible landmark's own, from the station's set-up, in its patch."
    balances = (BY_MONTH,)
    has_events = False  # a landmark is meant to look the same every day, and a scan has one time

    def add_import_arguments(self, parser: ArgumentParser) -> None:
        preparing.add_arguments(parser)

    def prepare_import(self, project: Project, options: Mapping[str, Any]) -> Any:
        return preparing.prepare(project, options)

    def import_files(
        self, project: Project, files: Sequence[Found], prepared: Any, progress: Progress
    ) -> Iterator[Outcome]:
        return import_with_zips(files, _importing(prepared, progress))

    def import_upload(
        self, project: Project, folder: Path, prepared: Any, progress: Progress
    ) -> Iterator[Outcome]:
        return import_uploaded(folder, _importing(prepared, progress))

    def overview(self, request: HttpRequest, project: Project) -> dict[str, Any]:
        return pages.overview(request, project)

    def show(self, project: Project, item_ids: Sequence[int]) -> dict[int, dict[str, Any]]:
        views = {}
        rows = Sighting.objects.filter(pk__in=item_ids).order_by("pk")
        for row in rows.select_related("item__asset", "landmark", "image__view"):
            asset, landmark, view = row.item.asset, row.landmark, row.image.view
            pictures, box = pictures_address(project, asset), landmark.box
            if box:
                across, down = row.image.shift or (0, 0)
                box = [max(0, box[0] + across), max(0, box[1] + down), *box[2:]]
            views[row.pk] = {
                "file": f"{landmark.name}, {landmark.distance:g} m {view.direction}",
                "picture": f"{pictures}picture.jpg",
                "thumbnail": f"{pictures}thumbnail.jpg?box={','.join(map(str, box or ()))}",
                "page": f"{reverse('review', args=[project.slug])}?item={row.pk}",
                "time": row.item.taken and row.item.taken.isoformat("T", "seconds"),
                "width": view.width,
                "height": view.height,
                "box": box,
            }
        return views

    def feeds(self, project: Project) -> list[Feed]:
        latest = Scan.objects.filter(station=OuterRef("pk")).order_by("-time")
        return watched(project.stations.all(), latest.values("received"), "scan__station")

    def export(self, items: QuerySet[Item]) -> Iterator[Sequence[Any]]:
        rows = Sighting.objects.filter(item__in=items).order_by("pk")
        for station, time, *rest, width, height, picture, shift in rows.values_list(
            *("image__view__station__name", "image__scan__time", "image__view__direction"),
            *("landmark__name", "landmark__distance", "landmark__box", "landmark__use"),
            *("image__view__width", "image__view__height", "image__asset", "image__shift"),
        ):
            cut = ([width, height], shift or [0, 0]) if picture else (None, None)
            yield station, time.isoformat(), *rest, *cut

    def pictures(self, items: QuerySet[Item]) -> Iterator[ItemPicture]:
        return exporting.patches(items)

    def frozen_pictures(self, project: Project, rows: Sequence[Row]) -> Iterator[ItemPicture]:
        return exporting.frozen_patches(project, rows)

    def boxes_in(self, row: Row) -> Sequence[Box]:
        sides = [min(side, PATCH_PIXELS) for side in row["landmark_box"][2:]]
        return [[*(-((side - PATCH_PIXELS) // 2) for side in sides), *sides]]

    def own_files(self, project: Project, rows: Iterable[Row]) -> Iterator[OwnFile]:
        return exporting.scan_files(rows)

    def predictable(self, items: QuerySet[Item]) -> QuerySet[Item]:
        recent = Q(unit__scan__received__gt=timezone.now() - PREDICTED_FOR)
        return items.filter(recent, unit__scan__station__method=CNN, sighting__image__sighted=True)

    def acceptable(self, items: QuerySet[Item]) -> QuerySet[Item]:
        return items.none()


def _importing(choices: Any, progress: Progress) -> Importing:
    from annotation.workflows.visibility.importing import import_scans

    return partial(import_scans, choices, progress)
