"""A station's reports over time."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from annotation.workflows.visibility.models import Report, Station
from labeling.visibility.rules import crossings


@dataclass(frozen=True)
class Published:
    scan: int
    time: datetime  # of the scan
    version: int
    author: str
    published: datetime
    metar: str
    prevailing: int | None
    statute_miles: str
    computed_metar: str  # differs only under an override
    reason: str
    crossed: list[int]  # in a history: the alert thresholds passed since the report before


@dataclass(frozen=True)
class Proposed:
    time: datetime
    prevailing: int | None


@dataclass(frozen=True)
class History:
    reports: list[Published]  # each scan's last version
    proposed: list[Proposed]


def published(report: Report) -> Published:
    return Published(
        *(report.scan_id, report.scan.time, report.version, report.author.username),
        *(report.published, report.metar, report.prevailing, report.statute_miles),
        *(report.computed["metar"], report.reason, []),
    )


def latest_report(station: Station) -> Report | None:
    reports = Report.objects.filter(scan__station=station).select_related("scan__station")
    return reports.order_by("scan__time", "version").last()


def history(station: Station, hours: int) -> History:
    """The hours up to its latest scan, so that an archive shows too."""
    last = station.scans.order_by("time").last()
    if last is None:
        return History([], [])
    start = last.time - timedelta(hours=hours)
    reports = Report.objects.filter(scan__station=station).order_by("scan__time", "version")
    earlier = reports.filter(scan__time__lt=start, prevailing__isnull=False).last()
    within = reports.filter(scan__time__gte=start).select_related("scan", "author")
    before, shown = earlier.prevailing if earlier else None, []
    for report in {report.scan_id: report for report in within}.values():
        shown.append(replace(published(report), crossed=crossings(before, report.prevailing)))
        before = before if report.prevailing is None else report.prevailing
    scans = station.scans.filter(time__gte=start).order_by("time")
    return History(
        shown, [Proposed(*row) for row in scans.values_list("time", "proposed_prevailing")]
    )
