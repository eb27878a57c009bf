"""The visibility workflow's pages. The console is the project's review page."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from annotation.core.access import Access, project_page, render_page
from annotation.core.assets import pictures_address
from annotation.core.models import Project
from annotation.workflows.visibility import advice
from annotation.workflows.visibility.history import history, latest_report
from annotation.workflows.visibility.models import CNN, Scan, View
from annotation.workflows.visibility.stations import active
from labeling.visibility.rules import ALERTS
from labeling.visibility.settings import METHODS
from labeling.visibility.sun import LIGHTS

SCANS_A_PAGE = 25
HOURS = {"24": "Day", "168": "Week", "720": "Month"}


def overview(request: HttpRequest, project: Project) -> dict[str, Any]:
    scans = Scan.objects.filter(station__project=project).select_related("station", "job")
    scans = scans.prefetch_related("images", "reports", "station__views").order_by("-time")
    page = Paginator(scans, SCANS_A_PAGE).get_page(request.GET.get("page"))
    return {
        "stations": [
            (station, station.scans.order_by("time").last(), latest_report(station))
            for station in project.stations.all()
        ],
        "page": page,
        "scans": [(scan, _remarks(scan), [*scan.reports.all()][-1:]) for scan in page],
    }


def _remarks(scan: Scan) -> list[str]:
    images, remarks = {image.view_id: image for image in scan.images.all()}, []
    for view in scan.station.views.all():
        image = images.get(view.pk)
        if image is None or image.asset_id is None:
            faults = ["missing"]
        else:
            flags = {"late": image.late, "repeated": image.repeats, "unusable": image.unusable}
            faults = [
                name
                for name, on in (flags | {image.quality: image.quality != "good"}).items()
                if on
            ]
        remarks += [f"{view.direction} {fault}" for fault in faults]
    return remarks


@project_page("view", "visibility")
def history_page(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    station = get_object_or_404(access.project.stations, pk=pk)
    hours = request.GET.get("hours", "")
    hours = hours if hours in HOURS else next(iter(HOURS))
    return render_page(
        request,
        access,
        "visibility/history.html",
        station=station,
        hours=hours,
        spans=HOURS.items(),
        alerts=ALERTS,
        reports=history(station, int(hours)).reports[::-1][:300],
    )


@project_page("manage", "visibility")
def station_page(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    station = get_object_or_404(access.project.stations, pk=pk)
    return render_page(
        request,
        access,
        "visibility/station.html",
        station=station,
        coverage=advice.coverage(station),
        bands=advice.BAND_NAMES,
        rings=[(f"{advice.radius(edge)}", edge) for edge in advice.BAND_EDGES],
        methods=(*METHODS, CNN),
        threshold=station.thresholds.get(station.method),
    )


@project_page("manage", "visibility")
def view_page(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    project = access.project
    view = get_object_or_404(View, station__project=project, pk=pk)
    references = [(one, pictures_address(project, one.asset)) for one in view.references.all()]
    latest = view.images.exclude(asset=None).order_by("taken").last()
    # Landmarks are drawn on a reference if there is one, since boxes are in its position.
    fallback = latest and latest.asset and pictures_address(project, latest.asset)
    return render_page(
        request,
        access,
        "visibility/view.html",
        view=view,
        landmarks=active(view),
        references=references,
        lights=LIGHTS,
        backdrop=references[0][1] if references else fallback,
        suggestions=[
            (light, image, pictures_address(project, image.asset))
            for light, image in advice.suggested_references(view)
            if image.asset
        ],
    )
