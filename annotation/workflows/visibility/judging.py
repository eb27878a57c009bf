"""A scan as an observer sees it, the report that it comes to, and publishing that."""

import uuid
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, replace

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F

from annotation.core.access import Access
from annotation.core.actions import Press, perform
from annotation.core.models import Action, Source, State
from annotation.workflows.visibility.models import (
    CLASS_OF,
    CNN,
    PATCH_PIXELS,
    STATE_OF,
    Report,
    Scan,
    Sighting,
    Station,
)
from labeling.visibility import groups, records, rules
from labeling.visibility.records import OBSCURED, VISIBLE, Landmark

TEN_KILOMETRES_CODE = 9999  # what an observer types for 10 km or more
CNN_THRESHOLD, CNN_DOUBT = 0.5, 0.25  # the chance of "visible", and how near to it is doubtful


@dataclass(frozen=True)
class Seen:
    """One landmark in a scan."""

    item: int
    view: int
    name: str
    distance: float
    box: list[int] | None
    use: str
    label: str  # a state that a person or an archive gave, or ""
    proposed: str
    score: float | None
    doubtful: bool
    patch: list[float] | None  # the box that a model saw, if the proposal is a model's


@dataclass(frozen=True)
class Override:
    prevailing: int
    reason: str
    minimum: int | None = None
    direction: str = ""


def sightings_of(scan: Scan) -> list[Seen]:
    station = scan.station
    visible = station.project.labels.get(name=CLASS_OF[VISIBLE]).pk if station.method == CNN else 0
    rows = Sighting.objects.filter(image__scan=scan).exclude(item__state=State.WITHDRAWN)
    seen = []
    for row in rows.order_by("landmark__distance", "pk").values(
        *("pk", "proposed", "score", "doubtful"),
        view=F("image__view"),
        quality=F("image__quality"),
        shift=F("image__shift"),
        name=F("landmark__name"),
        distance=F("landmark__distance"),
        box=F("landmark__box"),
        use=F("landmark__use"),
        label=F("item__label__name"),
        scores=F("item__prediction__scores"),
    ):
        proposed, score, doubtful, patch = row["proposed"], row["score"], row["doubtful"], None
        if visible and row["scores"]:  # until the model has run, reference matching stands in
            score = row["scores"].get(str(visible), 0)
            proposed, doubtful = _by_model(station, score)
            patch = _patch_box(row["box"], row["shift"] or (0, 0))
        seen.append(
            Seen(
                *(row["pk"], row["view"], row["name"], row["distance"], row["box"], row["use"]),
                label=STATE_OF.get(row["label"], ""),
                # A wet, dirty, dazzled or frozen picture preselects nothing.
                proposed=proposed if row["quality"] == "good" else "",
                score=score,
                doubtful=doubtful,
                patch=patch,
            )
        )
    return seen


def _patch_box(box: Sequence[int], shift: Sequence[int]) -> list[float]:
    x, y = (box[axis] + shift[axis] + (box[axis + 2] - PATCH_PIXELS) / 2 for axis in (0, 1))
    return [x, y, PATCH_PIXELS, PATCH_PIXELS]


def _by_model(station: Station, chance: float) -> tuple[str, bool]:
    threshold = station.thresholds.get(CNN, CNN_THRESHOLD)
    return VISIBLE if chance > threshold else OBSCURED, abs(chance - threshold) < CNN_DOUBT


def views_of(
    scan: Scan, seen: list[Seen], states: Mapping[int, str], unusable: Collection[int]
) -> list[records.View]:
    """Every view of the station, since one that is missing still owns its share of the horizon."""
    marks = defaultdict(list)
    for one in seen:
        box = (one.box[0], one.box[1], one.box[2], one.box[3]) if one.box else None
        marks[one.view].append(
            (Landmark(one.name, one.distance, box, use=one.use), states.get(one.item, ""))
        )
    return [
        records.View(
            view.direction,
            view.azimuth,
            quality="unusable" if view.pk in unusable else "good",
            marks=tuple(records.Mark(*pair) for pair in marks[view.pk]),
        )
        for view in scan.station.views.all()
    ]


def proposed_report(scan: Scan) -> rules.Report:
    seen = sightings_of(scan)
    unusable = set(scan.images.filter(unusable=True).values_list("view", flat=True))
    views = views_of(scan, seen, {one.item: one.label or one.proposed for one in seen}, unusable)
    return rules.report(views, scan.station.light(scan.time))


@dataclass(frozen=True)
class Judgement:
    """What is on an observer's screen."""

    visible: Collection[int] = ()
    obscured: Collection[int] = ()
    unusable: Collection[int] = ()  # views
    minimum_direction: str = ""
    amends: int | None = None  # how many reports it shows, and
    expected: str = ""  # the group that it shows; both are checked if given

    @property
    def states(self) -> dict[int, str]:
        return dict.fromkeys(self.visible, VISIBLE) | dict.fromkeys(self.obscured, OBSCURED)


def preview(scan: Scan, judgement: Judgement) -> tuple[rules.Report, list[int]]:
    """The report, and the items whose flip alone would change its group."""
    seen, light = sightings_of(scan), scan.station.light(scan.time)
    views = views_of(scan, seen, judgement.states, judgement.unusable)
    decisive = rules.decisive(views, light)
    directions = dict(scan.station.views.values_list("pk", "direction"))
    items = [one.item for one in seen if (directions[one.view], one.name) in decisive]
    return rules.report(views, light, judgement.minimum_direction or None), items


@transaction.atomic
def publish(
    access: Access, scan: Scan, id: uuid.UUID, judgement: Judgement, override: Override | None
) -> Report:
    """Publish exactly what the observer saw. The proposals among it become their labels."""
    Scan.objects.select_for_update().get(pk=scan.pk)
    if known := Report.objects.filter(id=id).first():
        if known.scan_id != scan.pk:
            raise ValidationError("That id belongs to another report.")
        return known
    computed, _ = preview(scan, judgement)
    if judgement.amends not in (None, scan.reports.count()):
        raise ValidationError(
            "Someone has published this scan meanwhile. Look at their report first."
        )
    if judgement.expected not in ("", computed.metar):
        raise ValidationError(
            f"The station's set-up has changed, and the group is now {computed.metar}."
        )
    ours = Sighting.objects.filter(image__scan=scan).exclude(image__view__in=judgement.unusable)
    given = ours.values_list("pk", "item__source", "item__label__name")
    states = judgement.states
    for state, name in CLASS_OF.items():
        items = [
            pk for pk, *now in given if states.get(pk) == state and now != [Source.PERSON, name]
        ]
        if items:
            perform(access, Press(uuid.uuid4(), Action.Kind.LABEL, items, label=name, seen=True))
    scan.images.update(unusable=False)
    scan.images.filter(view__in=judgement.unusable).update(unusable=True)
    report = Report(id=id, scan=scan, version=scan.reports.count() + 1, author=access.user)
    report.computed, report.metar = asdict(computed), computed.metar
    report.prevailing, report.statute_miles = computed.prevailing, computed.statute_miles
    if override:
        _apply(override, report)
    report.save(force_insert=True)
    return report


def _apply(override: Override, report: Report) -> None:
    if override.minimum is not None and (
        override.minimum > override.prevailing or not override.direction
    ):
        raise ValidationError(
            "A minimum needs a direction, and cannot exceed the prevailing value."
        )
    if override.prevailing == TEN_KILOMETRES_CODE:
        override = replace(override, prevailing=10_000)
    report.metar = groups.group_for(
        override.prevailing, override.minimum, override.direction or None
    )
    report.prevailing, report.reason = override.prevailing, override.reason
    report.statute_miles = groups.statute_miles(override.prevailing)
