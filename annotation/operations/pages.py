"""The status page, and a project's folders."""

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.accounts.api import IsSiteAdmin
from annotation.core.access import Access, project_page, render_page
from annotation.jobs.models import Worker
from annotation.operations.failures import describe, failed_jobs
from annotation.operations.folders import Counts, counts_of, refused_in
from annotation.operations.status import site_status

ROWS, SEARCHES_SHOWN = 25, 5


def status(request: HttpRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied(IsSiteAdmin.message)
    page = Paginator(failed_jobs().order_by("-pk"), ROWS).get_page(request.GET.get("page"))
    context = {"site": site_status(), "page": page, "failures": describe(list(page))}
    return render(request, "operations/status.html", context)


@project_page("manage")
def folders(request: HttpRequest, access: Access) -> HttpResponse:
    watched = access.project.folders.all()
    counts = counts_of(watched)
    return render_page(
        request,
        access,
        "operations/folders.html",
        roots=settings.WATCH_ROOTS,
        folders=[
            (folder, counts.get(folder.pk, Counts()))
            for folder in watched.select_related("job").order_by("path")
        ],
        page=Paginator(refused_in(watched).order_by("-pk"), ROWS).get_page(request.GET.get("page")),
        searches=access.project.searches.select_related("job").order_by("-pk")[:SEARCHES_SHOWN],
        unserved=not any(
            worker.alive and "cpu" in worker.queues for worker in Worker.objects.all()
        ),
    )
