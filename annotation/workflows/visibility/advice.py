"""What a station's own record says about its set-up: gaps, references and thresholds."""

import math
from bisect import bisect_left
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from annotation.core.models import TRUSTED
from annotation.workflows.visibility import scans
from annotation.workflows.visibility.models import (
    CLASS_OF,
    CNN,
    ScanImage,
    Sighting,
    Station,
    View,
)
from labeling.visibility.records import VISIBLE
from labeling.visibility.settings import operating_threshold

BAND_EDGES = (600, 1500, 5000)  # metres, by ICAO
BAND_NAMES = ("To 600 m", "To 1,500 m", "To 5,000 m", "Beyond")
NEAREST, FARTHEST = 50, 30_000  # metres at the centre and at the rim of the map
LATEST_PICTURES, LATEST_DECISIONS = 2000, 20_000


@dataclass(frozen=True)
class Coverage:
    view: View
    counts: list[int]  # in each band
    points: list[tuple[str, str]]  # on the map
    label: tuple[str, str]

    @property
    def poor(self) -> bool:
        return not all(self.counts)


def radius(metres: float) -> float:
    """On a map of radius 100. Logarithmic, since 100 m matters as much as 10 km."""
    share = math.log(max(metres, NEAREST) / NEAREST) / math.log(FARTHEST / NEAREST)
    return round(100 * min(1, share), 1)


def _on_map(azimuth: float, out: float) -> tuple[str, str]:
    angle = math.radians(azimuth)
    return f"{out * math.sin(angle):.1f}", f"{-out * math.cos(angle):.1f}"


def coverage(station: Station) -> list[Coverage]:
    views, result = list(station.views.all()), []
    spread = min(40, 300 / max(len(views), 1))  # degrees across a picture, for drawing only
    for view in views:
        counts, points = [0] * len(BAND_NAMES), []
        for distance, box in view.landmarks.filter(retired=False).values_list("distance", "box"):
            counts[bisect_left(BAND_EDGES, distance)] += 1
            across = (box[0] + box[2] / 2) / view.width - 0.5 if box and view.width else 0
            points.append(_on_map(view.azimuth + spread * across, radius(distance)))
        result.append(Coverage(view, counts, points, _on_map(view.azimuth, 113)))
    return result


def suggested_references(view: View) -> list[tuple[str, ScanImage]]:
    """In each light, the clearest recent picture, unless it is a reference already."""
    good = view.images.filter(quality="good", unusable=False, clarity__isnull=False)
    best: dict[str, tuple[float, int, int | None]] = {}
    for pk, asset, clarity, taken in good.order_by("-taken").values_list(
        "pk", "asset", "clarity", "taken"
    )[:LATEST_PICTURES]:
        light = view.station.light(taken) or ""
        best[light] = max(best.get(light, (-math.inf, 0, 0)), (clarity or 0, pk, asset))
    used = set(view.references.values_list("asset", flat=True))
    return [
        (light, ScanImage.objects.get(pk=pk))
        for light, (_, pk, asset) in sorted(best.items())
        if asset not in used
    ]


def fit_threshold(station: Station, miss_percent: float) -> float:
    """Set the method's threshold for the fewest false "visible" at that rate of misses.

    Only on request: observers confirm most proposals, so a threshold that refitted itself to its
    own results would creep.
    """
    judged: QuerySet[Sighting] = Sighting.objects.filter(
        image__view__station=station,
        image__quality="good",
        item__source__in=TRUSTED,
        item__label__isnull=False,
    ).order_by("-pk")
    if station.method == CNN:
        visible = str(station.project.labels.get(name=CLASS_OF[VISIBLE]).pk)
        # Days that the model did not train on.
        trained = station.project.splits.filter(split="train").values("group")
        rows = judged.exclude(item__group__in=trained).values_list(
            "item__prediction__scores", "item__label__name"
        )
        pairs = [
            (scores.get(visible, 0), label) for scores, label in rows[:LATEST_DECISIONS] if scores
        ]
    else:
        scored = judged.filter(method=station.method, score__isnull=False)
        pairs = list(scored.values_list("score", "item__label__name")[:LATEST_DECISIONS])
    truths = [label == CLASS_OF[VISIBLE] for _, label in pairs]
    threshold = operating_threshold([score for score, _ in pairs], truths, miss_percent / 100)
    if threshold is None:
        raise ValidationError(
            f"Too few decisions: {sum(truths)} visible and {truths.count(False)} obscured so far."
        )
    station.thresholds[station.method] = threshold
    station.save(update_fields=["thresholds"])
    scans.set_up_changed(station)
    return threshold
