"""The pages that all workflows share."""

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.db.models import Exists, OuterRef
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.accounts.models import User
from annotation.core import queue
from annotation.core.access import Access, project_page, projects_of, render_page
from annotation.core.contents import cameras_of, status
from annotation.core.filters import SHOWN_STATES
from annotation.core.labels import with_examples
from annotation.core.models import Project, Source
from annotation.core.projects import demo_under_way
from annotation.core.workflow import WORKFLOWS, workflow_of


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
        "overview.html",
        status=counts,
        simulating=demo_under_way(project),
        to_do=access.label and queue.waiting(access),
        proposed=project.items.filter(proposed__isnull=False).exists(),
        upload=project.uploads.exclude(job=None).select_related("job").order_by("pk").last(),
        classes=list(counts.classes.items()),
        **own,
    )


@project_page("label")
def review(request: HttpRequest, access: Access) -> HttpResponse:
    offered = [pair for pair in with_examples(access.project) if not pair[0].retired]
    return render_page(request, access, "review.html", labels=offered)


@project_page("label")
def checks(request: HttpRequest, access: Access) -> HttpResponse:
    """Where units are shared, second opinions and flags have a page of their own."""
    if not workflow_of(access.project).shared_units:
        raise Http404
    return render_page(request, access, "plain_review.html", labels=with_examples(access.project))


@project_page("view")
def grid(request: HttpRequest, access: Access) -> HttpResponse:
    project = access.project
    people = User.objects.filter(Exists(project.items.filter(by=OuterRef("pk"))))
    return render_page(
        request,
        access,
        "grid.html",
        labels=project.labels.all(),
        offered=project.labels.filter(retired=False),
        states=SHOWN_STATES,
        sources=Source.values,
        people=people.order_by("username"),
        cameras=cameras_of(project),
    )


@project_page("manage")
def classes(request: HttpRequest, access: Access) -> HttpResponse:
    if workflow_of(access.project).fixed_classes:
        raise Http404
    return render_page(request, access, "edit_classes.html", labels=with_examples(access.project))
