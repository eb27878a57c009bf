"""Making and disabling users, and the one-time link that makes the first."""

import logging

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.crypto import constant_time_compare, salted_hmac

from annotation.accounts.models import User

log = logging.getLogger(__name__)


def find_user(name: str) -> User | None:
    # Logging in ignores case, and saving makes wide letters plain, so such names are one user.
    return User.objects.filter(username__iexact=User.normalize_username(name)).first()


def user_named(name: str) -> User:
    if (user := find_user(name)) is None:
        raise ValidationError(f"there is no user {name!r}. Add one with `skysift user add`.")
    return user


def create_user(name: str, password: str | None) -> User:
    """Without a password the user can act through an API token only."""
    if find_user(name):
        raise ValidationError(f"There is already a user named {name}.")
    user = User(username=name)
    set_password(user, password)
    user.full_clean()
    user.save()
    return user


def set_password(user: User, password: str | None) -> None:
    if password is not None:
        validate_password(password, user)
    user.set_password(password)


@transaction.atomic
def set_active(user: User, active: bool) -> None:
    """A disabled user's password, sessions and tokens are all refused."""
    if not active:
        keep_an_admin(user)
    user.is_active = active
    user.save(update_fields=["is_active"])
    log.info("%s %s", user, "enabled" if active else "disabled")


def keep_an_admin(leaving: User) -> None:
    """Inside a transaction: refuse to leave the site with no admin who can log in."""
    admins = User.objects.filter(is_superuser=True, is_active=True).order_by("pk")
    if list(admins.select_for_update(no_key=True)) == [leaving]:
        raise ValidationError(f"{leaving} is the only admin of the whole site. Add another first.")


def setup_token() -> str | None:
    """The secret part of the first-admin link, or None once the site has an admin."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    return salted_hmac("skysift.setup", "first admin", algorithm="sha256").hexdigest()[:32]


def is_setup_token(text: str) -> bool:
    token = setup_token()
    return token is not None and constant_time_compare(text, token)
