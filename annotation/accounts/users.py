"""Making users, and the one-time link that makes the first."""

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.utils.crypto import constant_time_compare, salted_hmac

from annotation.accounts.models import User


def find_user(name: str) -> User | None:
    # Logging in ignores case, so names that differ only by case are one user.
    return User.objects.filter(username__iexact=name).first()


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


def setup_token() -> str | None:
    """The secret part of the first-admin link, or None once the site has an admin."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    return salted_hmac("skysift.setup", "first admin", algorithm="sha256").hexdigest()[:32]


def is_setup_token(text: str) -> bool:
    token = setup_token()
    return token is not None and constant_time_compare(text, token)
