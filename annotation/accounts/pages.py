"""The page of one's own API tokens, and the site admin's page of accounts."""

from typing import cast

from django.core.exceptions import PermissionDenied
from django.db.models import Count
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from annotation.accounts.models import User
from annotation.accounts.tokens import tokens_of


def tokens(request: HttpRequest) -> HttpResponse:
    context = {
        "tokens": tokens_of(cast(User, request.user)),
        "site": request.build_absolute_uri(reverse("projects")),
    }
    return render(request, "account/tokens.html", context)


def accounts(request: HttpRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied("Only an admin of the whole site sees its accounts.")
    people = User.objects.annotate(tokens=Count("auth_token_set")).order_by(Lower("username"))
    return render(request, "account/accounts.html", {"people": people})
