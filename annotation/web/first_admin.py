"""The page behind the one-time link that makes the first admin."""

from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.accounts.forms import AccountForm
from annotation.accounts.models import User
from annotation.accounts.users import is_setup_token


@login_not_required
@transaction.atomic
def first_admin(request: HttpRequest, token: str) -> HttpResponse:
    if not is_setup_token(token):
        return render(request, "account/link_used.html", status=404)
    form = AccountForm(request.POST or None)
    if form.sign_up(request, _make_site_admin):
        return redirect("projects")
    return render(request, "account/first_admin.html", {"form": form})


def _make_site_admin(user: User) -> None:
    user.is_superuser = True
    user.save()
