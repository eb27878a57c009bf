"""Observation XML for export, and the patches that datasets hold and models see."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from zipfile import ZipFile

import cv2
import numpy as np
from django.db.models import QuerySet

from annotation.core.assets import OriginalMissing, is_intact, original_path
from annotation.core.files import writing
from annotation.core.models import Item, Project, State
from annotation.core.workflow import ItemPicture
from annotation.datasets.formats import UNSAFE
from annotation.workflows.visibility.judging import sightings_of, views_of
from annotation.workflows.visibility.models import PATCH_PIXELS, Scan, ScanImage, Sighting
from labeling.media.encoding import encode
from labeling.media.image import load_image
from labeling.media.pixels import Pixels
from labeling.visibility.landmarks import Landmark
from labeling.visibility.observation import Observation, write_observation
from labeling.visibility.sighting import patch


def write_scans(project: Project, archive: ZipFile, progress: Callable[[float], None]) -> None:
    """A folder for each scan that has labels. Proposals that nobody confirmed are left unjudged."""
    labelled = project.items.filter(state=State.LABELLED).values("unit")
    scans = (
        Scan.objects.filter(pk__in=labelled).select_related("station").order_by("station", "time")
    )
    for done, scan in enumerate(scans):
        progress(done / len(scans))
        station, seen = scan.station, sightings_of(scan)
        folder = (
            f"{UNSAFE.sub('_', station.name)}/{scan.time:%Y%m%dT%H%M%S%f}".removesuffix("000000")
            + "Z"
        )
        images = {
            image.view.direction: image for image in scan.images.select_related("view", "asset")
        }
        views = []
        for view in views_of(scan, seen, {one.item: one.label for one in seen}, ()):
            if image := images.get(view.direction):
                view = replace(view, quality="unusable" if image.unusable else image.quality)
                if image.asset and is_intact(image.asset):
                    suffix = "." + UNSAFE.sub("", Path(image.asset.name).suffix)
                    view = replace(view, image=UNSAFE.sub("_", view.direction) + suffix)
                    archive.write(image.asset.path, f"{folder}/{view.image}")
            views.append(view)
        whole = Observation(
            station.name, scan.time, tuple(views), station.latitude, station.longitude
        )
        archive.writestr(f"{folder}/observation.xml", write_observation(whole))


def patches(items: QuerySet[Item]) -> Iterator[ItemPicture]:
    rows = Sighting.objects.filter(item__in=items).order_by("pk")
    rows = rows.select_related("image__asset", "image__view", "landmark")
    for image, own in groupby(rows, lambda row: row.image):
        whole = cache(partial(_whole, image))  # decoded once, and only if a patch is missing
        for row in own:
            try:
                path = _patch_file(image, row.landmark.plain(""), whole)
            except OriginalMissing:
                path = None
            yield ItemPicture(
                row.pk, f"{path.parent.name}-{path.stem}" if path else "", path, ".png"
            )


def _whole(image: ScanImage) -> Pixels:
    assert image.asset
    picture = load_image(original_path(image.asset))
    return np.asarray(cv2.resize(picture, (image.view.width, image.view.height)))


def _patch_file(image: ScanImage, landmark: Landmark, whole: Callable[[], Pixels]) -> Path | None:
    if image.asset is None or landmark.box is None:
        return None
    across, down = image.shift or (0, 0)
    path = image.asset.derived / f"patch-{'-'.join(map(str, (*landmark.box, across, down)))}.png"
    if not path.exists():
        with writing(path) as draft:
            draft.write_bytes(encode(patch(whole(), landmark, (across, down), PATCH_PIXELS), "png"))
    return path
