"""Saving images that have been read, with the labels that came with them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from django.core.exceptions import ValidationError
from django.db import transaction

from annotation.core.assets import Original, as_text, register_assets
from annotation.core.decisions import add_items, decide
from annotation.core.file_names import time_in
from annotation.core.models import Asset, Box, Decision, Item, Label, Source, State, Unit
from annotation.core.workflow import Outcome
from annotation.workflows.tle.captions import Captions, UnknownClass
from annotation.workflows.tle.models import TleImage
from labeling.tle.labels import Entry
from labeling.tle.ufocapture import Capture

ROUNDING = 2  # pixels by which a box converted from fractions may overshoot the picture
LONGEST_NAME = 80
UNKNOWN, UNLISTED = Capture(), Entry("")


@dataclass(frozen=True)
class Arrival:
    file: str
    original: Original
    width: int
    height: int
    plain_suffix: str = ""
    capture: Capture = UNKNOWN
    entry: Entry = UNLISTED


def fits(box: Box, width: int, height: int, slack: int = 0) -> bool:
    x, y, w, h = box
    return x < width and y < height and x + w <= width + slack and y + h <= height + slack


class Importer:
    """One import. It remembers the labels given, since two copies of a picture may disagree."""

    def __init__(self) -> None:
        self.given: dict[str, tuple[Label, str]] = {}

    def add(self, captions: Captions, batch: Sequence[Arrival | Outcome]) -> list[Outcome]:
        checked = [one if isinstance(one, Outcome) else self._check(captions, one) for one in batch]
        good = [one for one in checked if not isinstance(one, Outcome)]
        assets = register_assets(captions.project, [arrival.original for arrival, _ in good])
        with transaction.atomic():
            captions.project.lock()
            known = Item.objects.filter(image__asset__in=assets.values())
            items = {item.asset_id: item for item in known}
            fresh: dict[Asset, Arrival] = {}
            for arrival, _ in good:
                if (asset := assets[arrival.original.sha256]).pk not in items:
                    fresh.setdefault(asset, arrival)
            items |= _create(captions, fresh)
            decisions: dict[int, Decision] = {}
            for arrival, label in good:
                item = items[assets[arrival.original.sha256].pk]
                if arrival.entry.group[:LONGEST_NAME] not in ("", item.group):
                    Item.objects.filter(pk=item.pk).update(group=arrival.entry.group[:LONGEST_NAME])
                boxes = [] if not label or label.background else _clipped(arrival)
                if label and (item.label_id, item.boxes, item.source) != (
                    label.pk,
                    boxes,
                    Source.IMPORT,
                ):
                    decisions[item.pk] = Decision(
                        item_id=item.pk,
                        state=State.LABELLED,
                        label_id=label.pk,
                        boxes=boxes,
                        source=Source.IMPORT,
                    )
            waiting = [pk for asset in fresh if (pk := items[asset.pk].pk) not in decisions]
            decide(
                [
                    *decisions.values(),
                    *(Decision(item_id=pk, state=State.WAITING) for pk in waiting),
                ]
            )
        added = {id(arrival) for arrival in fresh.values()}
        return [
            one if isinstance(one, Outcome) else _outcome(one[0], id(one[0]) in added)
            for one in checked
        ]

    def _check(
        self, captions: Captions, arrival: Arrival
    ) -> tuple[Arrival, Label | None] | Outcome:
        entry, size = arrival.entry, (arrival.width, arrival.height)
        if entry.error:
            return Outcome(arrival.file, error=entry.error)
        if not all(fits(box, *size, ROUNDING) for box in entry.boxes):
            return Outcome(
                arrival.file, error=f"a box reaches outside its {size[0]}x{size[1]} picture"
            )
        if not entry.label:
            return arrival, None
        try:
            label = captions.label_named(as_text(entry.label))
        except UnknownClass as error:
            return Outcome(arrival.file, error=str(error))
        except ValidationError as error:
            return Outcome(arrival.file, error=f"class {entry.label!r}: {' '.join(error.messages)}")
        first, file = self.given.setdefault(arrival.original.sha256, (label, arrival.file))
        if first != label:
            return Outcome(
                arrival.file, error=f"the same picture is labelled {first.name} as {file}"
            )
        return arrival, label


def _create(captions: Captions, fresh: dict[Asset, Arrival]) -> dict[int, Item]:
    project = captions.project
    units = Unit.objects.bulk_create(Unit(project_id=project.pk) for _ in fresh)
    images = []
    for unit, (asset, arrival) in zip(units, fresh.items(), strict=True):
        station = as_text(arrival.entry.station or captions.station or arrival.capture.station)
        station = station[:LONGEST_NAME]
        taken = _taken(arrival)
        item = Item(project_id=project.pk, unit_id=unit.pk, asset_id=asset.pk)
        item.group, item.camera, item.taken = _group(arrival, station, taken), station, taken
        images.append(
            TleImage(
                item=item,
                asset_id=asset.pk,
                width=arrival.width,
                height=arrival.height,
                plain_suffix=arrival.plain_suffix,
                station=station,
                time=arrival.capture.time,
            )
        )
    add_items(image.item for image in images)
    TleImage.objects.bulk_create(images)
    return {image.asset_id: image.item for image in images}


def _group(arrival: Arrival, station: str, taken: datetime | None) -> str:
    """The table's group, else a station's night, whose pictures share a sky and a storm."""
    if arrival.entry.group:
        return arrival.entry.group[:LONGEST_NAME]
    if taken:
        return f"{station} {taken - timedelta(hours=12):%Y-%m-%d}"
    return arrival.original.sha256


def _taken(arrival: Arrival) -> datetime | None:
    # A name's time has no zone, which is good enough to tell one night from the next.
    return arrival.capture.time or time_in(Path(arrival.file).name, "", "UTC")


def _clipped(arrival: Arrival) -> list[list[int]]:
    return [
        [x, y, min(w, arrival.width - x), min(h, arrival.height - y)]
        for x, y, w, h in arrival.entry.boxes
    ]


def _outcome(arrival: Arrival, added: bool) -> Outcome:
    details: dict[str, object] = {"width": arrival.width, "height": arrival.height}
    if arrival.capture.warning:
        details["warning"] = arrival.capture.warning
    return Outcome(arrival.file, "added" if added else "duplicate", details=details)
