"""Observation XML for export, and the patches that datasets hold and models see."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from django.db.models import Max, QuerySet

from annotation.core.assets import OriginalMissing, original_path
from annotation.core.models import Asset, Box, Item, Project
from annotation.core.workflow import ItemPicture, OwnFile, Row
from annotation.datasets.bundle import safe_name
from annotation.workflows.visibility.judging import sightings_of, views_of
from annotation.workflows.visibility.models import PATCH_PIXELS, STATE_OF, Scan, Sighting
from labeling.batches import batches
from labeling.files import writing
from labeling.visibility.observation import write_observation
from labeling.visibility.records import Landmark, Observation

if TYPE_CHECKING:
    from labeling.media.pixels import Pixels


def scan_files(rows: Iterable[Row]) -> Iterator[OwnFile]:
    """A folder for each scan among the rows. Its other landmarks are left unjudged."""
    states: defaultdict[int, dict[int, str]] = defaultdict(dict)  # of scans not yet written
    for batch in batches(rows):
        labels = {row["id"]: STATE_OF[row["label"]] for row in batch}
        for item, scan in Item.objects.filter(pk__in=labels).values_list("pk", "unit"):
            states[scan][item] = labels[item]
        ends = Item.objects.filter(unit__in=states).values_list("unit").annotate(Max("pk"))
        for scan in sorted(scan for scan, last in ends if last <= batch[-1]["id"]):
            yield from _scan_files(scan, states.pop(scan))
    for scan in sorted(states):
        yield from _scan_files(scan, states[scan])


def _scan_files(pk: int, states: Mapping[int, str]) -> Iterator[OwnFile]:
    scan = Scan.objects.select_related("station").get(pk=pk)
    station = scan.station
    folder = f"{safe_name(station.name)}/{scan.time:%Y%m%dT%H%M%S%f}".removesuffix("000000") + "Z"
    images = {image.view.direction: image for image in scan.images.select_related("view", "asset")}
    views = []
    for view in views_of(scan, sightings_of(scan), states, ()):
        if image := images.get(view.direction):
            view = replace(view, quality="unusable" if image.unusable else image.quality)
            if image.asset:
                suffix = safe_name(Path(image.asset.name).suffix[1:])
                view = replace(view, image=f"{safe_name(view.direction)}.{suffix}")
                yield OwnFile(f"{folder}/{view.image}", sha256=image.asset.sha256)
        views.append(view)
    whole = Observation(station.name, scan.time, tuple(views), station.latitude, station.longitude)
    yield OwnFile(f"{folder}/observation.xml", write_observation(whole).decode())


@dataclass(frozen=True)
class Cut:
    """All that decides a patch's pixels."""

    item: int
    asset: Asset | None
    view_size: Sequence[int]
    box: Box | None
    shift: Sequence[int]


def patches(items: QuerySet[Item]) -> Iterator[ItemPicture]:
    rows = Sighting.objects.filter(item__in=items).order_by("pk")
    for row in rows.select_related("image__asset", "image__view", "landmark"):
        image, size = row.image, (row.image.view.width, row.image.view.height)
        yield _patch(Cut(row.pk, image.asset, size, row.landmark.box, image.shift or (0, 0)))


def frozen_patches(project: Project, rows: Sequence[Row]) -> Iterator[ItemPicture]:
    """Sighting a scan again can change its shift, so the rows' own is used."""
    hashes = {row["sha256"] for row in rows}
    assets = {asset.sha256: asset for asset in project.assets.filter(sha256__in=hashes)}
    for row in rows:
        asset = assets[row["sha256"]] if row["shift"] else None
        yield _patch(Cut(row["id"], asset, row["view_size"], row["landmark_box"], row["shift"]))


def _patch(cut: Cut) -> ItemPicture:
    if cut.asset is None or cut.box is None:
        return ItemPicture(cut.item, "", None, ".png")
    path = cut.asset.derived / f"patch-{'-'.join(map(str, (*cut.box, *cut.shift)))}.png"
    key = f"{cut.asset.sha256}-{path.stem}"
    if not path.exists():
        from labeling.media.encoding import encode
        from labeling.media.image import ImageError
        from labeling.visibility.patches import patch

        try:
            whole = _whole(original_path(cut.asset), cut.asset.sha256, *cut.view_size)
        except (OriginalMissing, ImageError):
            return ItemPicture(cut.item, key, None, ".png")
        (x, y, width, height), (across, down) = cut.box, cut.shift
        landmark = Landmark("", 0, (x, y, width, height))
        with writing(path) as draft:
            draft.write_bytes(encode(patch(whole, landmark, (across, down), PATCH_PIXELS), "png"))
    return ItemPicture(cut.item, key, path, ".png")


@lru_cache(maxsize=1)  # a view's landmarks come one after another
def _whole(path: Path, sha256: str, width: int, height: int) -> "Pixels":
    import cv2
    import numpy as np

    from labeling.media.image import load_image

    return np.asarray(cv2.resize(load_image(path), (width, height)))
