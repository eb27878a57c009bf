"""The page behind the one-time link that makes the first admin."""

from django import forms
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.accounts.users import create_user, is_setup_token


class FirstAdminForm(forms.Form):
    username = forms.CharField(
        widget=forms.TextInput({"autofocus": True, "autocomplete": "username"})
    )
    password = forms.CharField(
        strip=False,
        help_text="At least 8 characters.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


@login_not_required
@transaction.atomic
def first_admin(request: HttpRequest, token: str) -> HttpResponse:
    if not is_setup_token(token):
        return render(request, "account/link_used.html", status=404)
    form = FirstAdminForm(request.POST or None)
    if form.is_valid():
        name, password = form.cleaned_data["username"], form.cleaned_data["password"]
        try:
            user = create_user(name, password, site_admin=True)
        except ValidationError as error:
            form.add_error(None, ValidationError(error.messages))
        else:
            login(request, user)
            return redirect("projects")
    return render(request, "account/first_admin.html", {"form": form})
