"""The form with which people make their own account, from a link."""

from collections.abc import Callable

from django import forms
from django.contrib.auth import login
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest

from annotation.accounts.models import User
from annotation.accounts.users import create_user


class AccountForm(forms.Form):
    username = forms.CharField(
        widget=forms.TextInput({"autofocus": True, "autocomplete": "username"})
    )
    password = forms.CharField(
        strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )

    def sign_up(self, request: HttpRequest, welcome: Callable[[User], object]) -> bool:
        """Make the user, `welcome` them and log them in. If any of it is refused, say why."""
        if not self.is_valid():
            return False
        try:
            with transaction.atomic():
                user = create_user(self.cleaned_data["username"], self.cleaned_data["password"])
                welcome(user)
        except ValidationError as error:
            self.add_error(None, ValidationError(error.messages))
            return False
        login(request, user)
        return True
