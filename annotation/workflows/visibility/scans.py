"""Putting pictures and observations into scans. Nothing here decodes."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from annotation.core.decisions import decide
from annotation.core.models import Asset, Decision, Item, Source, State, Unit
from annotation.jobs.dispatch import enqueue
from annotation.jobs.models import Job
from annotation.workflows.visibility.models import (
    CLASS_OF,
    Landmark,
    Scan,
    ScanImage,
    Sighting,
    Station,
    View,
)
from annotation.workflows.visibility.stations import active

TASKS = "annotation.workflows.visibility.tasks"
# Of the interval. A rotation ends before the next begins, and clocks wander a little.
ROTATION_SHARE = 0.9
RESIGHTED = 50  # the latest scans, when a station's set-up changes


def image_for(view: View, taken: datetime) -> ScanImage:
    """The place of a view's picture of that time. Call it with the station locked."""
    station, reach = view.station, ROTATION_SHARE * view.station.interval
    near = station.scans.filter(time__gt=taken - reach, time__lt=taken + reach / 2)
    if known := view.images.filter(scan__in=near, taken=taken).first():
        return known
    # The rotation under way, else one whose later pictures arrived first.
    scans = sorted(
        near.exclude(images__view=view), key=lambda s: (s.time > taken, abs(s.time - taken))
    )
    scan = scans[0] if scans else station.scans.filter(time=taken).first()
    if scan is None:
        unit = Unit.objects.create(project_id=station.project_id)
        scan = Scan.objects.create(unit=unit, station=station, time=taken)
    return ScanImage.objects.get_or_create(scan=scan, view=view, defaults={"taken": taken})[0]


def attach(image: ScanImage, asset: Asset) -> tuple[str, str]:
    """Give a place its picture. Returns the outcome, and a warning."""
    if image.asset_id == asset.pk:
        return "duplicate", ""
    if image.asset_id:
        # The first stays: an observer may be looking at it.
        image.repeats = sorted({*image.repeats, asset.sha256})
        image.save(update_fields=["repeats"])
        return "duplicate", f"the scan already has another picture towards {image.view.direction}"
    scan = image.scan
    image.late = scan.reports.exists() or timezone.now() > scan.received + scan.station.interval
    image.asset, image.awaited, image.sighted = asset, "", False
    image.save()
    Item.objects.filter(sighting__image=image).update(asset=asset)
    return "added", ""


def add_sightings(image: ScanImage, asset: Asset, landmarks: Sequence[Landmark]) -> dict[int, int]:
    """Make these the picture's landmarks, and keep any that are judged. Items by landmark."""
    rows = image.sightings.values_list("landmark", "pk", "item__state")
    items = {landmark: item for landmark, item, _ in rows}
    wanted = {landmark.pk for landmark in landmarks}
    changes = [
        Decision(item_id=item, state=State.WAITING if landmark in wanted else State.WITHDRAWN)
        for landmark, item, state in rows
        if state == (State.WITHDRAWN if landmark in wanted else State.WAITING)
    ]
    decide(changes)
    scan, new = image.scan, [landmark for landmark in landmarks if landmark.pk not in items]
    # A day's scans show the same weather, so they share a split.
    group = f"{scan.station_id} {scan.time:%Y-%m-%d}"
    made = Item.objects.bulk_create(
        Item(project_id=asset.project_id, unit_id=scan.pk, asset=asset, group=group) for _ in new
    )
    Sighting.objects.bulk_create(
        Sighting(item=item, image=image, landmark=landmark)
        for item, landmark in zip(made, new, strict=True)
    )
    return items | {landmark.pk: item.pk for item, landmark in zip(made, new, strict=True)}


def import_states(station: Station, states: Mapping[int, str]) -> None:
    """Label items from an archive."""
    labels = dict(station.project.labels.values_list("name", "pk"))
    imported = Item.objects.filter(pk__in=states, source=Source.IMPORT)
    before = dict(imported.values_list("pk", "label"))
    decide(
        [
            Decision(item_id=item, state=State.LABELLED, label_id=label, source=Source.IMPORT)
            for item, state in states.items()
            if (label := labels[CLASS_OF[state]]) != before.get(item)
        ]
    )


def request_sighting(scan_id: int, *, urgent: bool = False) -> Job | None:
    """The job that pre-labels what the scan still needs. Call it with the station locked."""
    scan = Scan.objects.get(pk=scan_id)
    if scan.job and scan.job.state == Job.State.QUEUED:
        return scan.job
    if scan.proposed_metar and not scan.images.filter(sighted=False).exists():
        return None
    # An observer waits for a fresh scan, so it goes before any backlog of screening.
    urgent |= timezone.now() - scan.time < 3 * scan.station.interval
    scan.job = enqueue(f"{TASKS}.sight_scan", urgent=urgent)
    scan.save(update_fields=["job"])
    return scan.job


def lock(station: Station) -> None:
    Station.objects.select_for_update(no_key=True).get(pk=station.pk)


@transaction.atomic
def set_up_changed(station: Station, view: View | None = None) -> None:
    """Pre-label the latest unpublished scans again, with the station as it now is."""
    lock(station)
    latest = station.scans.filter(reports=None).order_by("-time").values_list("pk", flat=True)
    for place, scan_id in enumerate(latest[:RESIGHTED]):
        images = ScanImage.objects.filter(scan=scan_id, **({"view": view} if view else {}))
        images.update(sighted=False, outdated=True)
        request_sighting(scan_id, urgent=place == 0)


def refresh_landmarks(image: ScanImage) -> None:
    """Bring a picture's landmarks into line with its view's, unless an archive has judged them."""
    if image.asset and not image.sightings.filter(item__source=Source.IMPORT).exists():
        add_sightings(image, image.asset, active(image.view))
