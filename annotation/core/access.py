"""Who may do what. Pages, the API and pictures all ask here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, Literal

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from annotation.accounts.models import User
from annotation.core.models import Project, Role
from annotation.core.workflow import workflow_of
from inference.recipes import DEFAULT_RECIPES

Right = Literal["view", "label", "review", "manage"]
View = Callable[..., HttpResponseBase]


@dataclass(frozen=True)
class Access:
    """A user in a project."""

    project: Project
    user: User
    role: str

    @property
    def scope(self) -> str:
        """A key for what a browser stores. Unsent labels must never reach a namesake project."""
        return f"{self.user.pk}.{self.project.created.timestamp()}"

    @property
    def view(self) -> bool:
        return True

    @property
    def label(self) -> bool:
        return self.review or self.role == workflow_of(self.project).labelled_by

    @property
    def review(self) -> bool:
        """Settle flags, and change other people's labels."""
        return self.role in (Role.ADMIN, Role.REVIEWER)

    @property
    def manage(self) -> bool:
        """Add files, export, and change settings."""
        return self.role == Role.ADMIN


def projects_of(user: User | AnonymousUser) -> QuerySet[Project]:
    if user.is_superuser:
        return Project.objects.all()
    return Project.objects.filter(memberships__user=user.pk or 0)


def require(user: User | AnonymousUser, slug: str, right: Right, workflow: str = "") -> Access:
    """Someone else's project is a 404, so that its name does not leak."""
    if not isinstance(user, User):
        raise Http404
    if user.is_superuser:
        project, role = get_object_or_404(Project, slug=slug), str(Role.ADMIN)
    else:
        member = get_object_or_404(user.memberships.select_related("project"), project__slug=slug)
        project, role = member.project, member.role
    if workflow not in ("", project.workflow):
        raise Http404
    access = Access(project, user, role)
    if not getattr(access, right):
        raise PermissionDenied(f"Your role in this project, {role}, does not allow that.")
    return access


def project_page(right: Right, workflow: str = "") -> Callable[[View], View]:
    """Turns a view's `slug` into an `Access`, for users who have the right."""

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: HttpRequest, slug: str, **parts: Any) -> HttpResponseBase:
            return view(request, require(request.user, slug, right, workflow), **parts)

        return checked

    return decorate


def render_page(
    request: HttpRequest, access: Access, template: str, **context: Any
) -> HttpResponse:
    """A template in the folder of the project's workflow takes the place of the shared one."""
    project, workflow = access.project, workflow_of(access.project)
    shared = {
        "project": project,
        "workflow": workflow,
        "may": access,
        "learns": project.workflow in DEFAULT_RECIPES,
        # Where units are shared, the review page is their own, and the queue has another.
        "queue_page": reverse("checks" if workflow.shared_units else "review", args=[project.slug]),
        "tabs": [f"{project.workflow}/tabs.html", "tabs.html"],
    }
    return render(request, [f"{project.workflow}/{template}", template], shared | context)
