"""Putting pictures and observations into scans. Nothing here decodes."""

from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime, timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from annotation.core.decisions import add_items, decide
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
REPEAT_SHARE = 0.1  # of the interval: a view seen again this soon is not the next rotation
EARLIEST = datetime(1900, 1, 1, tzinfo=UTC)
RESIGHTED = 50  # the latest scans, when a station's set-up changes


def image_for(view: View, taken: datetime, *, from_xml: bool = False) -> ScanImage:
    """The place of a view's picture of that time. Call it with the station locked."""
    station, reach = view.station, ROTATION_SHARE * view.station.interval
    check_time(station, taken)
    again = timedelta() if from_xml else REPEAT_SHARE * station.interval
    if known := view.images.filter(taken__range=(taken - again, taken + again)).first():
        return known
    near = station.scans.filter(time__gt=taken - reach, time__lt=taken + reach / 2)
    lacking = near.exclude(images__view=view)
    # The rotation under way, else one whose later pictures arrived first.
    scan = min(lacking, key=lambda s: (s.time > taken, abs(s.time - taken)), default=None)
    return image_in(scan or scan_at(station, taken), view, taken)


def image_in(scan: Scan, view: View, taken: datetime) -> ScanImage:
    return ScanImage.objects.get_or_create(scan=scan, view=view, defaults={"taken": taken})[0]


def check_time(station: Station, time: datetime) -> None:
    if not EARLIEST < time < timezone.now() + station.interval:
        # It would stay the latest scan, and look fresh, until that time came.
        raise ValidationError(
            f"its time, {time:%Y-%m-%d %H:%M %Z}, cannot be: is the time zone right?"
        )


def scan_at(station: Station, time: datetime) -> Scan:
    return station.scans.filter(time=time).first() or Scan.objects.create(
        unit=Unit.objects.create(project_id=station.project_id), station=station, time=time
    )


def scan_holding(station: Station, time: datetime, hashes: Collection[str]) -> Scan | None:
    """The scan of this rotation that its pictures began, if they came before their XML."""
    near = station.scans.filter(time__gte=time, time__lt=time + ROTATION_SHARE * station.interval)
    return near.filter(images__asset__sha256__in=hashes).order_by("time").first()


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
    rows = _sightings_moved_to(landmarks, image)
    items = {landmark: item for landmark, item, _ in rows}
    wanted = {landmark.pk for landmark in landmarks}
    changes = [
        Decision(item_id=item, state=State.WAITING if landmark in wanted else State.WITHDRAWN)
        for landmark, item, state in rows
        if state == (State.WITHDRAWN if landmark in wanted else State.WAITING)
    ]
    decide(changes)
    scan, new = image.scan, [landmark for landmark in landmarks if landmark.pk not in items]
    # A night's scans show the same fog, so they share a split, from one local noon to the next.
    solar = scan.time + timedelta(hours=(scan.station.longitude or 0) / 15 - 12)
    group = f"{scan.station_id} {solar:%Y-%m-%d}"
    where = {"group": group, "camera": scan.station.name, "taken": scan.time}
    made = add_items(
        Item(project_id=asset.project_id, unit_id=scan.pk, asset=asset, **where) for _ in new
    )
    Sighting.objects.bulk_create(
        Sighting(item=item, image=image, landmark=landmark)
        for item, landmark in zip(made, new, strict=True)
    )
    return items | {landmark.pk: item.pk for item, landmark in zip(made, new, strict=True)}


def _sightings_moved_to(
    landmarks: Sequence[Landmark], image: ScanImage
) -> list[tuple[int, int, str]]:
    """Each one's landmark, item and state. An edited landmark keeps its item, and so its label."""
    by_name = {landmark.name.casefold(): landmark.pk for landmark in landmarks}
    rows = image.sightings.values_list("landmark", "pk", "item__state", "landmark__name")
    present, moved = {row[0] for row in rows}, []
    for landmark, item, state, name in rows:
        successor = by_name.get(name.casefold())
        if successor and successor not in present and state != State.WITHDRAWN:
            Sighting.objects.filter(pk=item).update(landmark=successor)
            moved.append((successor, item, state))
        else:
            moved.append((landmark, item, state))
    return moved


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
