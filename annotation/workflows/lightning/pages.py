"""The lightning workflow's pages."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from annotation.core.access import Access, project_page, render_page
from annotation.core.checks import unconcealed
from annotation.core.models import Project, State
from annotation.jobs.models import Job
from annotation.workflows.lightning.cameras import outdated
from annotation.workflows.lightning.classes import LIGHTNING
from annotation.workflows.lightning.funnel import funnel
from annotation.workflows.lightning.models import Video
from labeling.lightning.settings import METHODS

VIDEOS_A_PAGE = 25
FILTERS = {verdict: Q(verdict=verdict) for verdict in Video.Verdict.values}
FILTERS["failed"] = Q(job__state=Job.State.FAILED)
FILTER_NAMES = {"review": "With pulses", "quiet": "Quiet", "static": "Static", "failed": "Failed"}
PLOTS = [
    ("fq1", "FQ1, by video", "How unevenly the picture changes. Videos below the line are quiet."),
    ("fq2", "FQ2, by video", "The sharpest local rise and fall. Videos below the line are quiet."),
    ("pulse", "Pulse score", "Pulses at or above the line go to people."),
]


def overview(request: HttpRequest, project: Project) -> dict[str, Any]:
    shown, search = request.GET.get("show", ""), request.GET.get("q", "").replace("\0", "")
    videos = project.videos.filter(FILTERS.get(shown, Q()))
    if search:
        videos = videos.filter(asset__file__icontains=search)
    videos = videos.select_related("asset", "camera", "job").defer("candidates").order_by("-pk")
    return {
        "funnel": funnel(project),
        "videos": Paginator(videos, VIDEOS_A_PAGE).get_page(request.GET.get("page")),
        "shown": shown if shown in FILTERS else "",
        "filters": FILTER_NAMES.items(),
        "search": search,
        "cameras": project.cameras.all(),
    }


@project_page("view", "lightning")
def video_page(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    video = get_object_or_404(access.project.videos, pk=pk)
    samples = video.samples.exclude(item__state=State.WITHDRAWN).select_related("item__label")
    samples = samples.filter(item__in=video.asset.items.filter(unconcealed(access)))
    return render_page(
        request,
        access,
        "lightning/video.html",
        video=video,
        samples=samples.defer("trace").order_by("frame"),
        lightning_classes=LIGHTNING,
    )


@project_page("manage", "lightning")
def cameras_page(request: HttpRequest, access: Access) -> HttpResponse:
    cameras = access.project.cameras.annotate(video_count=Count("videos")).order_by("name")
    return render_page(request, access, "lightning/cameras.html", cameras=cameras)


@project_page("manage", "lightning")
def camera_page(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    camera = get_object_or_404(access.project.cameras, pk=pk)
    latest = camera.videos.exclude(verdict="").order_by("-pk").first()
    return render_page(
        request,
        access,
        "lightning/camera.html",
        camera=camera,
        latest=latest,
        example=latest and camera.start_in(latest.asset.name),
        methods=METHODS,
        plots=PLOTS,
        outdated=outdated(camera).count(),
        working=camera.videos.filter(job__state__in=Job.UNFINISHED).count(),
    )
