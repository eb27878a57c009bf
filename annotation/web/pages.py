"""The pages that all workflows share."""

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.core.access import Access, project_page, projects_of, render_page
from annotation.core.labels import with_examples
from annotation.core.models import Project
from annotation.core.projects import status
from annotation.core.workflow import WORKFLOWS, workflow_of
from annotation.datasets.exporting import formats_of


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    try:
        Project.objects.exists()
    except DatabaseError:
        return HttpResponse("the database does not answer\n", "text/plain", status=503)
    return HttpResponse("ok\n", "text/plain")


def projects(request: HttpRequest) -> HttpResponse:
    mine = projects_of(request.user).order_by("simulated", "name")
    cards = [(project, workflow_of(project), status(project)) for project in mine]
    return render(request, "projects.html", {"cards": cards, "workflows": WORKFLOWS.values()})


@project_page("view")
def overview(request: HttpRequest, access: Access) -> HttpResponse:
    project = access.project
    own = workflow_of(project).overview(request, project)
    counts = status(project)
    return render_page(
        request,
        access,
        f"{project.workflow}/overview.html",
        status=counts,
        upload=project.uploads.exclude(job=None).select_related("job").order_by("pk").last(),
        classes=list(counts.classes.items()),
        **own,
    )


@project_page("label")
def review(request: HttpRequest, access: Access) -> HttpResponse:
    offered = [pair for pair in with_examples(access.project) if not pair[0].retired]
    return render_page(request, access, f"{access.project.workflow}/review.html", labels=offered)


@project_page("manage")
def classes(request: HttpRequest, access: Access) -> HttpResponse:
    if workflow_of(access.project).fixed_classes:
        raise Http404
    return render_page(request, access, "edit_classes.html", labels=with_examples(access.project))


@project_page("manage")
def exports(request: HttpRequest, access: Access) -> HttpResponse:
    return render_page(
        request,
        access,
        "exports.html",
        status=status(access.project),
        formats=formats_of(access.project),
        exports=access.project.exports.select_related("job").order_by("-pk"),
    )
