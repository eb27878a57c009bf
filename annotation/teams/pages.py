"""The Team page, and the page behind an invitation link."""

from datetime import timedelta

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from annotation.accounts.forms import AccountForm
from annotation.accounts.models import User
from annotation.core import tally
from annotation.core.access import Access, project_page, render_page
from annotation.core.models import Action, Role, State
from annotation.teams import members
from annotation.teams.agreement import agreement
from annotation.teams.records import records

PERIODS = {"1": "24 hours", "7": "7 days", "30": "30 days", "365": "A year"}
REVERTS_SHOWN = 5


@project_page("review")
def team(request: HttpRequest, access: Access) -> HttpResponse:
    project, days = access.project, request.GET.get("days", "")
    days = days if days in PERIODS else "7"
    reverts = project.actions.filter(
        user__in=User.objects.all(), kind=Action.Kind.REVERT, undone_by=None
    )
    return render_page(
        request,
        access,
        "team.html",
        records=records(project, int(days)),
        days=days,
        periods=PERIODS.items(),
        agreement=agreement(project),
        flagged=tally.count(project, state=State.FLAGGED),
        unanswered=project.checks.filter(open=True, gold=False).count(),
        gold=project.checks.filter(open=True, gold=True).count(),
        members=project.memberships.select_related("user").order_by("user__username"),
        invitations=members.live_invitations().filter(project=project).order_by("pk"),
        roles=Role.choices,
        reverts=reverts.select_related("user").order_by("-created")[:REVERTS_SHOWN],
        since=timezone.now() - timedelta(days=1),
        until=timezone.now() + timedelta(minutes=1),
    )


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    if (invitation := members.invitation_for(secret)) is None:
        return render(request, "account/invitation_over.html", status=404)
    form, home = AccountForm(request.POST or None), redirect("project", invitation.project.slug)
    if not isinstance(request.user, User):
        if form.sign_up(request, lambda user: members.accept(invitation, user)):
            return home
    elif request.method == "POST":
        try:
            members.accept(invitation, request.user)
        except ValidationError:
            return render(request, "account/invitation_over.html", status=404)
        return home
    return render(request, "account/join.html", {"form": form, "invitation": invitation})
