"""The job that pre-labels a scan."""

from functools import lru_cache
from pathlib import Path

import cv2
from django.db import transaction

from annotation.core import proposals
from annotation.core.assets import OriginalMissing, is_intact, original_path
from annotation.core.models import Prediction, State
from annotation.jobs.runner import Run
from annotation.learning.loop import locked_loop, request_prelabelling
from annotation.workflows.visibility import scans
from annotation.workflows.visibility.judging import proposed_report
from annotation.workflows.visibility.models import CLASS_OF, CNN, Scan, ScanImage, Sighting
from labeling.media.image import ImageError, load_image
from labeling.visibility.records import Landmark, VisibilityError
from labeling.visibility.settings import METHODS
from labeling.visibility.sighting import Reference, clarity, picture_quality, sight

FOUND = ("quality", "note", "shift", "clarity", "reference", "sighted", "outdated")
REFERENCES_KEPT = 32  # prepared, in each worker process


def sight_scan(run: Run) -> None:
    scan = Scan.objects.filter(job=run.job).select_related("station").first()
    if scan is None:
        return  # a later job has taken its place
    cv2.setNumThreads(0)
    images = list(scan.images.filter(sighted=False).select_related("view", "asset"))
    sightings = []
    for done, image in enumerate(images):
        run.progress(done / len(images))
        if image.outdated:
            with transaction.atomic():
                scans.lock(scan.station)
                scans.refresh_landmarks(image)
        image.sighted, image.outdated, image.note = True, False, ""
        try:
            sightings += _sight(scan, image)
        except (ImageError, OriginalMissing, VisibilityError) as error:
            image.note = str(error)
            image.sightings.update(proposed="", score=None, doubtful=False)
    with run.commit():
        scans.lock(scan.station)
        if not Scan.objects.filter(pk=scan.pk, job=run.job).exists():
            return
        ScanImage.objects.bulk_update(images, FOUND)
        Sighting.objects.bulk_create(
            sightings,
            update_conflicts=True,
            unique_fields=["item"],
            update_fields=["method", "score", "proposed", "doubtful"],
        )
        _propose(scan, images)
        report = proposed_report(scan)
        scan.proposed_metar, scan.proposed_prevailing = report.metar, report.prevailing
        scan.save(update_fields=["proposed_metar", "proposed_prevailing"])
        if scan.station.method == CNN:
            request_prelabelling(locked_loop(scan.station.project))


def _propose(scan: Scan, images: list[ScanImage]) -> None:
    """Offer the rule's proposals to the grid too. A model's later take their place."""
    labels = dict(scan.station.project.labels.values_list("name", "pk"))
    proposals.remove(
        Prediction.objects.filter(item__sighting__image__in=images, model=None, outside="")
    )
    sound = Sighting.objects.filter(image__in=images, image__quality="good", item__prediction=None)
    proposals.propose(
        [
            Prediction(item_id=item, label_id=labels[CLASS_OF[state]])
            for item, state in sound.exclude(proposed="").values_list("pk", "proposed")
        ]
    )


def _sight(scan: Scan, image: ScanImage) -> list[Sighting]:
    if image.asset is None:
        return []
    station, view = scan.station, image.view
    picture = load_image(original_path(image.asset))
    earlier = view.images.filter(taken__lt=image.taken, asset__isnull=False)
    last = earlier.select_related("asset").order_by("-taken").first()
    previous = None
    if last and last.asset and is_intact(last.asset):
        previous = load_image(last.asset.path)
    rows = image.sightings.exclude(item__state=State.WITHDRAWN).select_related("landmark")
    sightings = [row for row in rows.order_by("landmark") if row.landmark.box]
    landmarks = tuple(row.landmark.plain(view.direction) for row in sightings)
    if picture.shape[:2] == (view.height, view.width):
        image.clarity = clarity(picture, landmarks)
    light, references = station.light(scan.time), list(view.references.select_related("asset"))
    # A noon reference fails at dawn, so one of another light is used only if there is no other.
    references = [one for one in references if one.light in ("", light)] or references
    if not references or not landmarks:
        image.quality = image.stated_fault or picture_quality(picture, previous)
        lack = "reference picture" if landmarks else "landmarks"
        raise VisibilityError(f"this view has no {lack} yet")
    method = station.method if station.method in METHODS else METHODS[0]
    prepared = [
        _prepared(original_path(one.asset), one.asset.sha256, landmarks) for one in references
    ]
    result = sight(picture, prepared, method, station.thresholds.get(method), previous)
    image.quality, image.shift = image.stated_fault or result.quality, list(result.shift)
    image.reference = references[result.reference].asset
    for row, one in zip(sightings, result.landmarks, strict=True):
        row.method, row.score, row.proposed, row.doubtful = (
            method,
            one.score,
            one.state,
            one.doubtful,
        )
    return sightings


@lru_cache(maxsize=REFERENCES_KEPT)
def _prepared(path: Path, sha256: str, landmarks: tuple[Landmark, ...]) -> Reference:
    return Reference(load_image(path), landmarks)
