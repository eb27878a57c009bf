"""All that the console needs to show one scan."""

from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from annotation.core.assets import pictures_address
from annotation.core.models import Asset
from annotation.workflows.visibility.history import Published, published
from annotation.workflows.visibility.judging import Seen, sightings_of
from annotation.workflows.visibility.models import Scan, ScanImage
from labeling.visibility.rules import counts

STALE_INTERVALS = 2  # one missed rotation is a hiccup


@dataclass(frozen=True)
class ShownView:
    id: int
    direction: str
    azimuth: float
    width: int
    height: int
    pictures: str | None  # None if its picture is missing
    reference: str | None
    quality: str
    note: str
    late: bool
    repeats: int
    unusable: bool
    shift: list[int]
    landmarks: list[Seen]


@dataclass(frozen=True)
class ShownScan:
    id: int
    station: int
    station_name: str
    units: str
    time: datetime
    age_seconds: float
    stale_after_seconds: float
    light: str | None
    latest: int  # the station's newest scan
    busy: bool  # pre-labelling is still to finish
    views: list[ShownView]
    reports: list[Published]


def show_scan(scan: Scan) -> ShownScan:
    station, light = scan.station, scan.station.light(scan.time)
    seen = [one for one in sightings_of(scan) if counts(one.use, light)]
    images = {image.view_id: image for image in scan.images.select_related("asset", "reference")}

    def address(asset: Asset | None) -> str | None:
        return pictures_address(station.project, asset) if asset else None

    views = []
    for view in station.views.all():
        image = images.get(view.pk) or ScanImage()
        views.append(
            ShownView(
                *(view.pk, view.direction, view.azimuth, view.width, view.height),
                pictures=address(image.asset),
                reference=address(image.reference),
                quality=image.quality,
                note=image.note,
                late=image.late,
                repeats=len(image.repeats),
                unusable=image.unusable,
                shift=image.shift or [0, 0],
                landmarks=[one for one in seen if one.view == view.pk],
            )
        )
    age = timezone.now() - scan.time
    return ShownScan(
        *(scan.pk, station.pk, station.name, station.units, scan.time, age.total_seconds()),
        stale_after_seconds=STALE_INTERVALS * station.interval.total_seconds(),
        light=light,
        latest=station.scans.latest("time").pk,
        busy=bool(scan.job and scan.job.unfinished),
        views=views,
        reports=[published(report) for report in scan.reports.select_related("author")],
    )
