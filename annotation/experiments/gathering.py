"""A version's labels, as a study takes them."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

from annotation.core.assets import is_intact
from annotation.core.models import Source
from annotation.core.workflow import Row
from annotation.datasets import manifest
from annotation.datasets.models import Dataset
from annotation.workflows.visibility.models import Reference, ScanImage, Sighting
from inference.studies.cases import Case
from inference.studies.patches import Light, Scene
from labeling.batches import batches
from labeling.visibility.records import Landmark


def gather(dataset: Dataset, progress: Callable[[float], None]) -> list[Case]:
    """Without labels that a model made or whose class is retired, and pictures that are gone."""
    retired = {label["name"] for label in dataset.facts["classes"] if label["retired"]}

    def counts(row: Row) -> bool:
        return row["source"] != Source.MODEL and row["label"] not in retired

    if dataset.project.workflow == "visibility":
        rows = filter(counts, manifest.rows(dataset, progress))
        references = cache(_references)
        return [light for batch in batches(rows) for light in _lights(batch, references)]
    return [
        Case(
            _key(picture.key),
            picture.path,
            row["label"],
            row["group"],
            row.get("camera") or "",
            by_rule=row["source"] == Source.RULE,
        )
        for row, picture in manifest.entries(dataset, progress)
        if counts(row) and picture.path
    ]


def _key(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:32]


def _lights(
    rows: Sequence[Row], references: Callable[[int], list[tuple[str, str, Path]]]
) -> Iterator[Light]:
    """The boxes and shifts are the version's own; the references are the views' present ones."""
    image_of = dict(
        Sighting.objects.filter(pk__in=[row["id"] for row in rows]).values_list("pk", "image")
    )
    by_image = defaultdict(list)
    for row in rows:
        if row["landmark_box"]:
            by_image[image_of[row["id"]]].append(row)
    images = ScanImage.objects.filter(pk__in=by_image, unusable=False)
    for image in images.select_related("asset", "scan__station"):
        own, asset = by_image[image.pk], image.asset
        clear = references(image.view_id)
        # A reference would match itself.
        if not (asset and is_intact(asset)) or asset.sha256 in {sha256 for sha256, _, _ in clear}:
            continue
        light = image.scan.station.light(image.scan.time)
        alike = [one for one in clear if one[1] in ("", light)] or clear
        landmarks = [Landmark(r["landmark"], r["distance"], tuple(r["landmark_box"])) for r in own]
        across, down = own[0]["shift"] or (0, 0)
        scene = Scene(
            asset.path,
            tuple(own[0]["view_size"]),
            (across, down),
            tuple(landmarks),
            tuple(path for _, _, path in alike),
        )
        for row, landmark in zip(own, landmarks, strict=True):
            yield Light(
                _key(asset.sha256, landmark.box, scene.shift),
                asset.path,
                row["label"],
                row["group"],
                by_rule=row["source"] == Source.RULE,
                scene=scene,
                landmark=landmark,
            )


def _references(view: int) -> list[tuple[str, str, Path]]:
    """Each one's hash, light and path."""
    own = Reference.objects.filter(view=view).select_related("asset")
    return [(one.asset.sha256, one.light, one.asset.path) for one in own if is_intact(one.asset)]
